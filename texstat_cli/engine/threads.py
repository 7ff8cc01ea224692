"""One large image uses all cores, as NumPy and OpenCV release the interpreter's lock."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextvars import ContextVar

from texstat_cli.engine.machine import cores

# Fewer bands than this do not repay starting threads.
FEWEST_FOR_THREADS = 3

# A batch lowers this, as its workers already fill the cores.
THREADS: ContextVar[int | None] = ContextVar("threads", default=None)


def in_threads[Item, Value](
    work: Callable[[Item], Value], items: Sequence[Item], fewest: int = FEWEST_FOR_THREADS
) -> Iterator[Value]:
    """Apply a function to each item, on threads."""
    threads = THREADS.get() or cores()
    if threads == 1 or len(items) < fewest:
        yield from map(work, items)
        return
    with ThreadPoolExecutor(threads, initializer=THREADS.set, initargs=(1,)) as executor:
        running: deque[Future[Value]] = deque()
        for item in items:
            running.append(executor.submit(work, item))
            if len(running) > 2 * threads:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()
