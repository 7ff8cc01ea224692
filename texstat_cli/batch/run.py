"""Call a function on many inputs, on this machine or a Dask cluster, and keep their order."""

import os
import signal
import sys
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, Executor, Future
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any

from texstat_cli.batch import worker
from texstat_cli.batch.worker import interruptible
from texstat_cli.engine.machine import cores, memory
from texstat_cli.errors import SettingsError
from texstat_cli.io.formats import TIFF_SUFFIXES
from texstat_cli.io.write import remove_abandoned

Call = tuple[Any, ...]

# Jobs waiting for each worker: enough that one slow file does not idle the others.
AHEAD = 8
DIED = "ended the process that was analysing it, probably for lack of memory."
# A worker's peak: this much, and for a file that is decoded whole this many times its size.
WORKER_BYTES = 600 * 2**20
DECODED_RATIO = 12
STREAMED = (*TIFF_SUFFIXES, ".npy", ".mrc", ".nii", ".h5", ".hdf5")
# ProcessPoolExecutor refuses more on Windows.
MOST_WINDOWS_WORKERS = 61
CONNECT_SECONDS = 15


@dataclass(frozen=True)
class Workers:
    """So many local processes, or the cluster at this address. `out` is where they write."""

    jobs: int = 1
    scheduler: str | None = None
    out: str | None = None


def run_all[Value](
    work: Callable[..., Value],
    calls: Sequence[Call],
    workers: Workers,
    lost: Callable[[Call, str], Value],
) -> Generator[Value]:
    """Make each call on a worker. A lone local call is made in this process."""
    if workers.scheduler:
        with cluster(workers.scheduler) as (executor, width):
            for call, future in _submitted(executor, work, deque(calls), width):
                error = future.exception()
                if error is None:
                    yield future.result()
                else:
                    yield lost(call, f"failed on the cluster: {type(error).__name__}: {error}")
    elif len(calls) == 1:
        yield work(*calls[0])
    else:
        yield from _on_processes(work, deque(calls), workers, lost)


def _on_processes[Value](
    work: Callable[..., Value],
    waiting: deque[Call],
    workers: Workers,
    lost: Callable[[Call, str], Value],
) -> Iterator[Value]:
    """A death breaks the pool and names no culprit, so the first unfinished call is tried alone."""
    while waiting:
        try:
            with processes(workers.jobs, workers.out) as executor:
                for _, future in _submitted(executor, work, waiting, lambda: workers.jobs):
                    yield future.result()
        except BrokenExecutor:
            call = waiting.popleft()
            try:
                with processes(1, workers.out) as executor:
                    result = executor.submit(interruptible, work, *call).result()
            except BrokenExecutor:
                result = lost(call, DIED)
            yield result


def _submitted[Value](
    executor: Executor, work: Callable[..., Value], waiting: deque[Call], width: Callable[[], int]
) -> Iterator[tuple[Call, Future[Value]]]:
    """A call leaves `waiting` only once its result has been taken."""
    running: deque[Future[Value]] = deque()
    while waiting:
        ahead = min(len(waiting), AHEAD * max(1, width()))
        for index in range(len(running), ahead):
            running.append(executor.submit(interruptible, work, *waiting[index]))
        yield waiting[0], running.popleft()
        waiting.popleft()


def default_jobs(paths: Iterable[str]) -> int:
    """Choose a worker for each core, or as many as the memory holds with the largest file."""
    sizes = (
        os.path.getsize(path)
        for path in paths
        if not path.lower().endswith(STREAMED) and os.path.isfile(path)
    )
    each = WORKER_BYTES + DECODED_RATIO * max(sizes, default=0)
    return max(1, min(cores(), memory() // each))


@contextmanager
def processes(workers: int, out: str | None = None) -> Iterator[Executor]:
    """Start a pool of processes, and stop them however the block ends."""
    import multiprocessing
    from concurrent.futures import ProcessPoolExecutor

    if sys.platform == "win32":
        workers = min(workers, MOST_WINDOWS_WORKERS)
    # Forking spares each worker the imports. It is safe here, as no thread has been left running.
    context = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")
    executor = ProcessPoolExecutor(workers, context, worker.start)
    try:
        with worker.signals_held():
            executor.submit(os.getpid)  # the first call forks the workers
        yield executor
    except BaseException:
        for child in multiprocessing.active_children():
            if child.pid:
                with suppress(OSError):
                    os.kill(child.pid, signal.SIGINT)
        executor.shutdown(cancel_futures=True)
        if out:
            remove_abandoned(out)
        raise
    finally:
        executor.shutdown(cancel_futures=True)


@contextmanager
def cluster(address: str) -> Iterator[tuple[Executor, Callable[[], int]]]:
    """Connect to a Dask scheduler."""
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
