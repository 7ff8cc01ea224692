"""Work that needs all the inputs before any one of them can be answered."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import TypeVar

from texstat_cli.batch.job import cause, pictures_of
from texstat_cli.batch.run import Workers, run_all
from texstat_cli.engine.field import Field
from texstat_cli.engine.threads import THREADS
from texstat_cli.io.discover import Input
from texstat_cli.settings import ReadSettings

Value = TypeVar("Value")


def measure_all(
    measure: Callable[[Field], Value], inputs: Sequence[Input], read: ReadSettings, workers: Workers
) -> Iterator[tuple[Input, Value | str]]:
    """Each picture's measurement, or the reason that it has none."""
    base = Path.cwd() if workers.scheduler else Path()
    calls = [(measure, item, read, base, 1 if len(inputs) > 1 else None) for item in inputs]
    results: Iterator[list[Value | str]] = run_all(_measure, calls, workers, lambda _, why: [why])
    for item, found in zip(inputs, results, strict=True):
        yield from ((item, value) for value in found)


def _measure(
    measure: Callable[[Field], Value],
    item: Input,
    read: ReadSettings,
    base: Path,
    threads: int | None,
) -> list[Value | str]:
    THREADS.set(threads)
    try:
        with pictures_of(item, read, base) as loaders:
            return [measure(load().field) for load in loaders.values()]
    except Exception as error:  # the caller decides whether a bad file matters
        return [cause(error)]
