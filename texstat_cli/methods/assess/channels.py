"""What is tested for drift: grids of cell values whose mean is constant if the field is stationary."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from texstat_cli.engine.arrays import Array, ratio, transform
from texstat_cli.engine.cells import Cells
from texstat_cli.methods.assess.drift import Split
from texstat_cli.methods.assess.modes import Modes

# A trend leaks if the power falls by this ratio both from it to the nearest modes, and from them to the next.
NEAR_MODES, LEAK_RATIO = 32, 3.0
# It is then followed with a blur of this share of the field, which leaves a step only a thin line.
LEAK_BLUR = 0.015


@dataclass(frozen=True)
class Detrended:
    """A field less the slow trend in its mean. `squares` is each cell's mean squared residual."""

    cells: Cells
    means: Array
    split: Split
    variance: float
    squares: Array
    slopes: tuple[Array, ...]

    @classmethod
    def of(cls, cells: Cells, modes: Modes) -> Detrended:
        means, within = cells.sums.means, ratio(cells.sums.deviations, modes.pixels)
        split = Split.of(means[None], modes)

        def about(trend: Array) -> tuple[Array, tuple[Array, ...]]:
            slopes = tuple(
                np.gradient(trend, side, axis=axis) for axis, side in enumerate(cells.side)
            )
            tilt = sum(
                slope**2 * ((side**2 - 1) / 12)
                for slope, side in zip(slopes, cells.side, strict=True)
            )
            return within - tilt + (means - trend) ** 2, slopes

        trend = modes.expand(split.trend)[0]
        squares, slopes = about(trend)
        variance = max(average(squares, modes), 0)
        if _leaks(split):
            squares, slopes = about(trend + _blurred(means - trend, modes))
        return cls(cells, means, split, variance, squares, slopes)


def _leaks(split: Split) -> bool:
    """Whether a strong, sharp trend leaves a residue that would be blamed on the variance."""
    power = split.reference[0] ** 2
    if len(power) < 4 * NEAR_MODES:
        return False
    near, far = power[:NEAR_MODES].mean(), power[2 * NEAR_MODES : 8 * NEAR_MODES].mean()
    return bool(near > LEAK_RATIO * far and (split.trend[0, 1:] ** 2).mean() > LEAK_RATIO * near)


def _blurred(grid: Array, modes: Modes) -> Array:
    kernels = [np.exp(-0.5 * (np.subtract.outer(x, x) / LEAK_BLUR) ** 2) for x in modes.positions]
    return ratio(transform(grid * modes.pixels, kernels), transform(modes.pixels, kernels))


def average(grid: Array, modes: Modes) -> float:
    return float(grid.ravel() @ modes.pixels.ravel()) / modes.total
