"""The result of `curve`."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from texstat_cli.results.shown import Shown
from texstat_cli.results.specimen import LeftOut


@dataclass(frozen=True)
class Point:
    """Blocks of one size: `n` pixels in each of `blocks` blocks."""

    side: int
    n: int
    blocks: int
    var_mean: float
    var_variance: float
    predicted_var_mean: float | None = None


@dataclass(frozen=True)
class Slope:
    """A line through log(variance) against log(n). A stationary slope is `limit` or steeper."""

    slope: float | None
    standard_error: float | None
    intercept: float | None
    limit: float


@dataclass(frozen=True)
class Correlation:
    """The autocorrelation at each lag, in pixels and in metres.

    `probabilities` are, by phase, those that two points so far apart both lie in it.
    """

    lag: tuple[float, ...]
    value: tuple[float, ...]
    physical_lag: tuple[float, ...] | None
    probabilities: Mapping[str, tuple[float, ...]] | None


@dataclass(frozen=True)
class CurveResult(Shown):
    """The points, the sides that were fitted over, and the slopes of the two curves."""

    curve: tuple[Point, ...]
    fit: tuple[int, int]
    mean: Slope
    variance: Slope
    left_out: tuple[LeftOut, ...] = ()
    correlation: Correlation | None = None

    @property
    def n(self) -> NDArray[np.float64]:
        """The pixels in a block, at each point."""
        return np.array([point.n for point in self.curve], float)

    @property
    def var_mean(self) -> NDArray[np.float64]:
        """The variance of the blocks' means, at each point."""
        return np.array([point.var_mean for point in self.curve])

    @property
    def var_variance(self) -> NDArray[np.float64]:
        """The variance of the blocks' variances, at each point."""
        return np.array([point.var_variance for point in self.curve])
