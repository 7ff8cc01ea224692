"""How a worker process stops: without a half-written file, and never later than its parent."""

import _thread
import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

# How long a worker that must stop may take to remove its half-written file.
GRACE_SECONDS = 2


@dataclass
class _State:
    busy: bool = False
    interrupted: bool = False
    stopping: bool = False


_state = _State()


@contextmanager
def signals_held() -> Iterator[None]:
    """Hold back signals while workers are forked. One that came before `start` would be lost."""
    if sys.platform != "linux":
        yield
        return
    before = signal.pthread_sigmask(signal.SIG_BLOCK, (signal.SIGINT, signal.SIGTERM))
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def start() -> None:
    """Prepare a new worker process."""
    import multiprocessing

    signal.signal(signal.SIGINT, _on_interrupt)
    parent = multiprocessing.parent_process()
    assert parent is not None
    if sys.platform != "win32":
        # A handler would not do. The parent's raises SystemExit, which the pool takes for a
        # result, and any handler may have to wait for a blocked call. So a thread waits instead.
        signal.pthread_sigmask(signal.SIG_BLOCK, (signal.SIGTERM,))
        _stop_after(lambda: signal.sigwait((signal.SIGTERM,)))
    _stop_after(parent.join)
    if sys.platform != "win32":
        signal.pthread_sigmask(signal.SIG_UNBLOCK, (signal.SIGINT,))


def interruptible[Value](work: Callable[..., Value], *arguments: Any) -> Value:
    """Call `work`, such that it is unwound before the process ends."""
    if _state.interrupted:
        raise KeyboardInterrupt
    try:
        _state.busy = True
        return work(*arguments)
    finally:
        _state.busy = False
        if _state.stopping:
            os._exit(1)


def _on_interrupt(*_: object) -> None:
    """Unwind a busy worker once, and leave an idle one quiet."""
    is_first = not _state.interrupted
    _state.interrupted = True
    if _state.busy and is_first:
        raise KeyboardInterrupt


def _stop_after(wait: Callable[[], object]) -> None:
    """Start a thread that ends the process as soon as `wait` returns."""

    def watch() -> None:
        wait()
        _state.stopping = True
        if _state.busy:
            _interrupt_main_thread()
            time.sleep(GRACE_SECONDS)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


def _interrupt_main_thread() -> None:
    if sys.platform == "win32":
        _thread.interrupt_main()
    else:
        signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGINT)
