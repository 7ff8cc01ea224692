"""Where jobs run: on this machine's cores, or on a Dask cluster."""

from __future__ import annotations

import os
import signal
import sys
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor
from contextlib import contextmanager, suppress

from texstat_cli.batch import worker
from texstat_cli.engine.machine import cores, memory
from texstat_cli.errors import SettingsError
from texstat_cli.io.formats import TIFF_SUFFIXES
from texstat_cli.io.write import remove_abandoned

# A worker's peak: this much, and for a file that is decoded whole this many times its size.
WORKER_BYTES = 600 * 2**20
DECODED_RATIO = 12
STREAMED = (*TIFF_SUFFIXES, ".npy", ".mrc", ".nii", ".h5", ".hdf5")
# ProcessPoolExecutor refuses more on Windows.
MOST_WINDOWS_WORKERS = 61
CONNECT_SECONDS = 15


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
