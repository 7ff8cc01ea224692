"""Take the slow trend out of a field's mean, so that it is not blamed on the variance too."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from texstat_cli.engine.arrays import Array, ratio, transform
from texstat_cli.engine.cells import Cells
from texstat_cli.methods.assess.modes import Coefficients, Modes

# Step following: the trend has a step if the power falls by this ratio both from it to so many
# nearest modes, and from them to the next.
STEP_RATIO = 3.0
NEAR_MODES = 32
# It is then followed with a blur of this share of the field, which leaves only a thin line.
STEP_BLUR = 0.015


@dataclass(frozen=True)
class Detrended:
    """A field less the slow trend in its mean.

    `variance` is the pixels' about the trend, `squares` each cell's, and `slopes` are the trend's.
    """

    cells: Cells
    means: Array
    coefficients: Coefficients
    variance: float
    squares: Array
    slopes: tuple[Array, ...]


def detrend(cells: Cells, modes: Modes) -> Detrended:
    """Project the cells' means on the trend's basis, and find the squared residuals."""
    means = cells.sums.means
    within = ratio(cells.sums.deviations, modes.pixels)
    coefficients = modes.split(means[None])
    trend = modes.expand(coefficients.trend)[0]
    squares = within + (means - trend) ** 2
    variance = modes.average(squares)
    if _has_step(coefficients):
        trend = trend + _blurred(means - trend, modes)
        squares = within + (means - trend) ** 2
    slopes = tuple(np.gradient(trend, side, axis=axis) for axis, side in enumerate(cells.side))
    return Detrended(cells, means, coefficients, variance, squares, slopes)


def _has_step(coefficients: Coefficients) -> bool:
    power = coefficients.comparison[0] ** 2
    if len(power) < 4 * NEAR_MODES:
        return False
    slow = (coefficients.trend[0, 1:] ** 2).mean()
    near = power[:NEAR_MODES].mean()
    far = power[2 * NEAR_MODES : 8 * NEAR_MODES].mean()
    return bool(slow > STEP_RATIO * near and near > STEP_RATIO * far)


def _blurred(grid: Array, modes: Modes) -> Array:
    kernels = [
        np.exp(-0.5 * (np.subtract.outer(centres, centres) / STEP_BLUR) ** 2)
        for centres in modes.positions
    ]
    return ratio(transform(grid * modes.pixels, kernels), transform(modes.pixels, kernels))
