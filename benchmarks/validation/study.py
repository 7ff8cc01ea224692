"""What every study is given: workers for its trials, and the page for its table."""

from collections.abc import Callable
from dataclasses import dataclass
from multiprocessing.pool import Pool
from typing import Any

import numpy as np

from benchmarks.pages import Page
from texstat_cli.engine.arrays import Array
from texstat_cli.engine.threads import THREADS

ALPHA = 0.05
SHAPE = (384, 448)
# A quick run makes one trial in this many.
QUICK_DIVISOR = 20


@dataclass(frozen=True)
class Study:
    """Runs seeded trials on a pool of processes."""

    pool: Pool
    page: Page

    def trials(self, trial: Callable[..., Any], count: int, *arguments: object) -> list[Any]:
        """Call `trial(seed, *arguments)` for so many seeds, from 0."""
        if self.page.quick:
            count = max(2, count // QUICK_DIVISOR)
        return self.pool.starmap(trial, [(seed, *arguments) for seed in range(count)])

    def means(self, trial: Callable[..., Any], count: int, *arguments: object) -> Array:
        """Average each of the figures that a trial returns."""
        return np.mean(self.trials(trial, count, *arguments), 0)


def one_thread() -> None:
    """Keep a worker to one core, as the pool fills them all."""
    THREADS.set(1)


def covers(interval: tuple[float, float], truth: float) -> bool:
    """Say whether an interval holds the truth."""
    return interval[0] <= truth <= interval[1]
