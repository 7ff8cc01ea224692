"""The variance of block means and block variances against block size (Blanc et al. 2008, section IV)."""

from __future__ import annotations

import functools
import math
from collections.abc import Sequence

import numpy as np

from texstat_cli.engine.arrays import Array, Shape
from texstat_cli.engine.blocks import Layout, block_scatter
from texstat_cli.engine.cells import MOST_CELLS, Cells, cell_side, summarise
from texstat_cli.engine.field import Field, describe_shape
from texstat_cli.errors import InputError
from texstat_cli.methods.autocovariance import predicted_variances
from texstat_cli.results.curve import CurveResult, Point, Slope
from texstat_cli.settings.curve import CurveSettings, Sampling

# A harmonic's curve has deep notches. This many sides average them out, and give Table I to within 0.2.
FITTED_SIDES = 24
# Overlapping blocks step by this part of their side. A finer step gains only a few percent in precision.
STEPS_PER_SIDE = 4
# By dimension, the fitted range must span so many cells for whole cells to give it enough sides.
FEWEST_CELLS = {1: 8, 2: 8, 3: 3}
RANDOM_BLOCKS = 4096
# The default curve starts at about this part of the image's side: far left of anything that is fitted.
FINEST_PART = 1024


def measure_curve(field: Field, settings: CurveSettings) -> CurveResult:
    fit = fit_range(field.shape, settings)
    sides = settings.sides or (
        *_small_sides(field.shape, fit[0]),
        *fitted_sides(field.shape, settings.fit),
    )
    result = curve_at(field, sorted(set(sides)), fit, settings)
    if not any(point.var_mean > 0 or point.var_variance > 0 for point in result.curve):
        summarise(field)  # refuses a constant field
    if not any(point.blocks > 1 for point in result.curve):
        raise InputError(f"has no two blocks of side {min(sides)} with enough valid pixels.")
    return result


def curve_at(
    field: Field,
    sides: Sequence[int],
    fit: tuple[int, int],
    settings: CurveSettings,
    cells: Cells | None = None,
) -> CurveResult:
    if max(sides) > min(field.shape):
        raise InputError(
            f"is {describe_shape(field.shape)}: too small for blocks of side {max(sides)}."
        )
    scatter = block_scatter(
        field,
        [_layout(field.shape, side, settings.sampling, settings.seed) for side in sides],
        cells,
    )
    predicted = predicted_variances(field, sides) if settings.predict else [None] * len(sides)
    points = tuple(
        Point(side, side**field.ndim, means.size, means.variance, variances.variance, prediction)
        for side, (means, variances), prediction in zip(
            sides, map(scatter.__getitem__, sides), predicted, strict=True
        )
    )
    rows = [
        (point.side, point.var_mean, point.var_variance)
        for point in points
        if fit[0] <= point.side <= fit[1]
    ]
    fitted, *variances = np.reshape(rows, (-1, 3)).T
    mean, variance = (
        _slope(fitted, values, limit, field.shape, settings.sampling)
        for values, limit in zip(variances, slope_limits(field.ndim), strict=True)
    )
    return CurveResult(points, fit, mean, variance)


def slope_limits(ndim: int) -> tuple[float, float]:
    """The slowest decays that a stationary field allows: section IV.C, carried to any dimension."""
    return -min(1, 2 / ndim), -1 / ndim


def fit_range(shape: Shape, settings: CurveSettings) -> tuple[int, int]:
    if settings.fit is None and settings.sides:
        return min(settings.sides), max(settings.sides)
    return settings.fit or _default_range(shape)


def fitted_sides(shape: Shape, fit: tuple[int, int] | None) -> list[int]:
    """Evenly spaced in the logarithm. By default they are whole cells, which `assess` has already summed."""
    low, high = fit or _default_range(shape)
    unit = max(cell_side(shape))
    if fit or high - low < FEWEST_CELLS[len(shape)] * unit:
        unit = 1
    sides = np.rint(np.geomspace(math.ceil(low / unit), high // unit, FITTED_SIDES))
    return sorted({int(side) * unit for side in sides})


def _default_range(shape: Shape) -> tuple[int, int]:
    low = max(2, min(shape) // 16)
    return low, max(low, min(shape) // 4)


def _small_sides(shape: Shape, below: int) -> list[int]:
    return [
        2**level
        for level in range(1, (below - 1).bit_length())
        if 2**level * FINEST_PART >= min(shape)
    ]


@functools.lru_cache(256)
def _layout(shape: Shape, side: int, sampling: Sampling, seed: int) -> Layout:
    if sampling == "random":
        rng, count = np.random.default_rng((seed, side)), round(RANDOM_BLOCKS ** (1 / len(shape)))
        places = (rng.choice(n - side + 1, min(count, n - side + 1), replace=False) for n in shape)
        return Layout(side, tuple(map(np.sort, places)), disjoint=False)
    steps = [side] * len(shape) if sampling == "disjoint" else _overlap_steps(shape, side)
    starts = tuple(
        np.arange(0, length - side + 1, step) for length, step in zip(shape, steps, strict=True)
    )
    return Layout(side, starts, disjoint=min(steps) == side)


def _overlap_steps(shape: Shape, side: int) -> list[int]:
    """A quarter of the side, rounded to the cells. Blocks so small as to be plentiful need not overlap."""
    steps = []
    for length, cell in zip(shape, cell_side(shape), strict=True):
        unit = (
            cell if side >= 2 * cell else 1 if length <= 2 * MOST_CELLS[len(shape)] else cell // 2
        )
        steps.append(min(side, unit * math.ceil(side / STEPS_PER_SIDE / unit)))
    return steps


def _slope(sides: Array, variances: Array, limit: float, shape: Shape, sampling: Sampling) -> Slope:
    sides, variances = sides[variances > 0], variances[variances > 0]
    if len(sides) < 2:
        return Slope(None, None, None, limit)
    x, y = len(shape) * np.log(sides), np.log(variances)
    weights = (x - x.mean()) / ((x - x.mean()) ** 2).sum()
    slope = weights @ y
    intercept = y.mean() - slope * x.mean()
    roughness = ((y - intercept - slope * x) ** 2).sum() / max(1, len(x) - 2) * (weights @ weights)
    chance = weights @ _log_covariance(sides, shape, sampling) @ weights
    return Slope(float(slope), math.sqrt(chance + roughness), float(intercept), limit)


def _log_covariance(sides: Array, shape: Shape, sampling: Sampling) -> Array:
    """How the curve's points vary together when blocks are much larger than the texture's features.

    They share their pixels, so the scatter about the line alone would understate the error severalfold.
    """
    small, large = np.minimum.outer(sides, sides), np.maximum.outer(sides, sides)
    overlap = small - small**2 / (3 * large)
    if sampling == "disjoint":
        np.fill_diagonal(overlap, sides)
    covariance: Array = 2 * np.prod(
        [overlap / (length - (small + large) / 3) for length in shape], axis=0
    )
    return covariance
