"""How the means and the variances of a set of blocks scatter, in a form that merges."""

from __future__ import annotations

import math
from typing import NamedTuple

from texstat_cli.engine.arrays import Array

# A block with fewer valid pixels than this share scatters too much to stand for its size.
LEAST_VALID = 0.75


class Scatter(NamedTuple):
    """A mergeable variance: the count, the mean and the sum of squared deviations."""

    size: int = 0
    mean: float = 0.0
    deviations: float = 0.0

    @classmethod
    def of(cls, values: Array) -> Scatter:
        """Summarise an array."""
        if not values.size:
            return cls()
        mean = values.sum() / values.size
        centred = (values - mean).ravel()
        return cls(values.size, float(mean), float(centred @ centred))

    def merge(self, other: Scatter) -> Scatter:
        """Summarise both sets: the deviations add, with gap² n₁ n₂ / n for the gap in means."""
        size = self.size + other.size
        gap = other.mean - self.mean
        share = other.size / max(size, 1)
        deviations = self.deviations + other.deviations + gap**2 * self.size * share
        return Scatter(size, self.mean + gap * share, deviations)

    @property
    def variance(self) -> float:
        """The unbiased variance, or NaN for fewer than two values."""
        return self.deviations / (self.size - 1) if self.size > 1 else math.nan


class BlockScatter(NamedTuple):
    """The scatter of the blocks' means, and that of their variances."""

    means: Scatter = Scatter()
    variances: Scatter = Scatter()

    def merge(self, other: BlockScatter) -> BlockScatter:
        """Summarise both sets of blocks."""
        return BlockScatter(self.means.merge(other.means), self.variances.merge(other.variances))


def scatter_from_sums(
    pixels: Array | None, total: Array, squares: Array, full: int
) -> BlockScatter:
    """Summarise blocks by their means, m = Σx / n, and variances, (Σx² - m Σx) / (n - 1)."""
    if pixels is not None and pixels.min() < full:
        kept = pixels >= max(2, LEAST_VALID * full)
        pixels = pixels[kept]
        total = total[kept]
        squares = squares[kept]
    count = full if pixels is None else pixels
    means = total * (1 / count)
    variances = squares - total * means
    variances *= 1 / (count - 1)
    return BlockScatter(Scatter.of(means), Scatter.of(variances))
