"""Where jobs run: on this machine's cores, or on a Dask cluster."""

from __future__ import annotations

import os
import signal
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import Executor
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, TypeVar

from texstat_cli.engine.threads import cores
from texstat_cli.errors import SettingsError
from texstat_cli.io.discover import TIFF_SUFFIXES

Value = TypeVar("Value")

# A worker's peak: this much, and for a file that is decoded whole this many times its size.
WORKER_BYTES, DECODED_RATIO = 600 * 2**20, 12
STREAMED = (*TIFF_SUFFIXES, ".npy")
CONNECT_SECONDS = 15


def default_jobs(paths: Iterator[str]) -> int:
    """All cores, within the memory there is."""
    sizes = (
        os.path.getsize(path)
        for path in paths
        if not path.lower().endswith(STREAMED) and os.path.isfile(path)
    )
    return max(1, min(cores(), _memory() // (WORKER_BYTES + DECODED_RATIO * max(sizes, default=0))))


def _memory() -> int:
    limits = [sys.maxsize]
    with suppress(AttributeError, ValueError):
        limits.append(os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE"))
    for container_limit in (
        "/sys/fs/cgroup/memory.max",
        "/sys/fs/cgroup/memory/memory.limit_in_bytes",
    ):
        with suppress(OSError, ValueError):
            limits.append(int(Path(container_limit).read_text()))
    return min(limits)


@contextmanager
def processes(workers: int) -> Iterator[Executor]:
    import multiprocessing
    from concurrent.futures import ProcessPoolExecutor

    # Forking spares each worker the imports. It is safe here, as no thread has been left running.
    context = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")
    executor = ProcessPoolExecutor(workers, context, initializer=_Interruption.install)
    try:
        yield executor
    except BaseException:
        for child in multiprocessing.active_children():
            with suppress(OSError):
                os.kill(child.pid or 0, signal.SIGINT)
        raise
    finally:
        executor.shutdown(cancel_futures=True)


class _Interruption:
    """Ctrl-C unwinds a busy worker, so that it removes its half-written file, and leaves an idle one quiet."""

    busy = seen = False

    @classmethod
    def install(cls) -> None:
        signal.signal(signal.SIGINT, cls.handle)

    @classmethod
    def handle(cls, *_: object) -> None:
        first, cls.seen = not cls.seen, True
        if cls.busy and first:
            raise KeyboardInterrupt


def interruptible(work: Callable[..., Value], *arguments: Any) -> Value:
    if _Interruption.seen:
        raise KeyboardInterrupt
    _Interruption.busy = True
    try:
        return work(*arguments)
    finally:
        _Interruption.busy = False


@contextmanager
def cluster(address: str) -> Iterator[tuple[Executor, Callable[[], int]]]:
    """The executor, and a way to ask how many jobs it can run now: a cluster may grow."""
    try:
        from distributed import Client
    except ImportError as error:
        raise SettingsError(
            '--scheduler needs Dask. In the texstat folder, run: pip install ".[dask]"'
        ) from error
    try:
        client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise SettingsError(f"No Dask scheduler answers at {address}.") from error
    with client:
        yield client.get_executor(pure=False), lambda: sum(client.nthreads().values())
