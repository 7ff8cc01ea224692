"""Call a function on many inputs, a few ahead at a time, and hand back its results in order."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import BrokenExecutor, Executor, Future
from dataclasses import dataclass
from typing import Any, TypeVar

from texstat_cli.batch.executors import cluster, processes
from texstat_cli.batch.worker import interruptible

Value = TypeVar("Value")
Call = tuple[Any, ...]

# Jobs waiting for each worker: enough that one slow file does not idle the others.
AHEAD = 8
DIED = "ended the process that was analysing it, probably for lack of memory."


@dataclass(frozen=True)
class Workers:
    """So many local processes, or the cluster at this address. `out` is where they write."""

    jobs: int = 1
    scheduler: str | None = None
    out: str | None = None


def run_all(
    work: Callable[..., Value],
    calls: Sequence[Call],
    workers: Workers,
    lost: Callable[[Call, str], Value],
) -> Generator[Value, None, None]:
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


def _on_processes(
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


def _submitted(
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
