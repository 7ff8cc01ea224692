"""How a worker process stops: without a half-written file, and never later than its parent."""

from __future__ import annotations

import _thread
import os
import signal
import sys
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, TypeVar

if TYPE_CHECKING:
    from multiprocessing.queues import SimpleQueue

Value = TypeVar("Value")

# How long a worker whose parent has died may take to remove its half-written file.
GRACE_SECONDS = 2


@dataclass
class _State:
    busy: bool = False
    interrupted: bool = False
    terminated: bool = False


_state = _State()


def start(process_ids: SimpleQueue[int]) -> None:
    """Prepare a new worker process, and tell the parent its id."""
    signal.signal(signal.SIGINT, _on_interrupt)
    # A forked worker inherits a handler that raises SystemExit. The pool would take that for a
    # result, and the worker would live on while the parent waits for it to end.
    signal.signal(signal.SIGTERM, _on_terminate)
    threading.Thread(target=_end_with_parent, daemon=True).start()
    process_ids.put(os.getpid())


def interruptible(work: Callable[..., Value], *arguments: Any) -> Value:
    """Call `work`, such that a signal unwinds it before the process ends."""
    if _state.interrupted:
        raise KeyboardInterrupt
    try:
        _state.busy = True
        return work(*arguments)
    finally:
        _state.busy = False
        if _state.terminated:
            os._exit(1)


def _on_interrupt(*_: object) -> None:
    """Unwind a busy worker once, and leave an idle one quiet."""
    is_first = not _state.interrupted
    _state.interrupted = True
    if _state.busy and is_first:
        raise KeyboardInterrupt


def _on_terminate(*_: object) -> None:
    _state.terminated = True
    if not _state.busy:
        os._exit(1)
    _on_interrupt()


def _end_with_parent() -> None:
    import multiprocessing

    parent = multiprocessing.parent_process()
    assert parent is not None
    parent.join()
    if sys.platform == "win32":
        _thread.interrupt_main(signal.SIGTERM)
    else:
        signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGTERM)
    if _state.busy:
        time.sleep(GRACE_SECONDS)
    os._exit(1)
