"""The variance of block means and variances against block size (Blanc et al. 2008, section IV)."""

import functools
import math
from collections.abc import Sequence

import numpy as np

from texstat_cli.engine.arrays import Array, Shape, grid_shape
from texstat_cli.engine.blocks import LARGEST_TABLE, Blocks, block_scatter
from texstat_cli.engine.cells import MOST_CELLS, Cells, cell_side, summarise
from texstat_cli.engine.field import Field, describe_shape
from texstat_cli.engine.rows import LARGE_FIELD
from texstat_cli.errors import InputError
from texstat_cli.methods.autocovariance import predicted_variances
from texstat_cli.results.curve import CurveResult, Point, Slope
from texstat_cli.settings.curve import CurveSettings, Sampling

# A harmonic's curve has deep notches. This many sides average them out, and give the paper's
# Table I to within 0.2.
FITTED_SIDES = 24
# Overlapping blocks step by this part of their side. A finer step gains only a few percent.
STEPS_PER_SIDE = 4
# By dimension, the fitted range must span so many cells for whole cells to give it enough sides.
FEWEST_CELLS = {1: 8, 2: 8, 3: 3}
RANDOM_BLOCKS = 4096
# The default curve starts at about this part of the image's side, far below what is fitted.
FINEST_PART = 1024


def measure_curve(field: Field, settings: CurveSettings) -> CurveResult:
    """Measure the curves at the sides that were asked for, or else at the default ones."""
    fit = fit_range(field.shape, settings)
    sides = settings.sides
    if not sides:
        sides = (*_small_sides(field.shape, fit[0]), *fitted_sides(field.shape, settings.fit))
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
    """Measure Var(block mean) and Var(block variance) at each side: equations 19 to 21."""
    shape = field.shape
    if max(sides) > min(shape):
        raise InputError(f"is {describe_shape(shape)}: too small for blocks of side {max(sides)}.")
    sizes = [_lay_blocks(shape, side, settings.sampling, settings.seed) for side in sides]
    scatter = block_scatter(field, sizes, cells)
    predicted = predicted_variances(field, sides) if settings.predict else [None] * len(sides)
    points = tuple(
        Point(
            side=side,
            n=side**field.ndim,
            blocks=scatter[side].means.size,
            var_mean=scatter[side].means.variance,
            var_variance=scatter[side].variances.variance,
            predicted_var_mean=prediction,
        )
        for side, prediction in zip(sides, predicted, strict=True)
    )
    fitted = [point for point in points if fit[0] <= point.side <= fit[1]]
    x = np.array([point.side for point in fitted], float)
    of_means = np.array([point.var_mean for point in fitted])
    of_variances = np.array([point.var_variance for point in fitted])
    mean_limit, variance_limit = slope_limits(field.ndim)
    disjoint = settings.sampling == "disjoint"
    return CurveResult(
        curve=points,
        fit=fit,
        mean=fit_slope(x, of_means, mean_limit, shape, disjoint=disjoint),
        variance=fit_slope(x, of_variances, variance_limit, shape, disjoint=disjoint),
    )


def slope_limits(ndim: int) -> tuple[float, float]:
    """Give the slowest stationary decays in d dimensions, after section IV.C.

    They are -min(1, 2 / d) for the mean, and -1 / d for the variance.
    """
    return -min(1, 2 / ndim), -1 / ndim


def fit_range(shape: Shape, settings: CurveSettings) -> tuple[int, int]:
    """Choose the sides to fit over: `fit`, or all the `sides`, or 1/16 to 1/4 of the field."""
    if settings.fit is None and settings.sides:
        return min(settings.sides), max(settings.sides)
    return settings.fit or _default_range(shape)


def fitted_sides(shape: Shape, fit: tuple[int, int] | None) -> list[int]:
    """Space sides evenly in the logarithm, over `fit` or else over the default range.

    By default they are whole multiples of one unit, so that one set of sums serves them all.
    """
    low, high = fit or _default_range(shape)
    unit = 1 if fit else _side_unit(shape)
    sides = np.rint(np.geomspace(math.ceil(low / unit), high // unit, FITTED_SIDES))
    return sorted({int(side) * unit for side in sides})


def _side_unit(shape: Shape) -> int:
    """The cells that `assess` has already summed, unless the default range spans too few."""
    low, high = _default_range(shape)
    unit = max(cell_side(shape))
    while unit > 1 and high - low < FEWEST_CELLS[len(shape)] * unit:
        unit = unit // 2 if math.prod(shape) > LARGE_FIELD else 1
    return unit


def _default_range(shape: Shape) -> tuple[int, int]:
    low = max(2, min(shape) // 16)
    return low, max(low, min(shape) // 4)


def _small_sides(shape: Shape, below: int) -> list[int]:
    powers_of_two = (2**level for level in range(1, (below - 1).bit_length()))
    return [side for side in powers_of_two if side * FINEST_PART >= min(shape)]


@functools.lru_cache(256)
def _lay_blocks(shape: Shape, side: int, sampling: Sampling, seed: int) -> Blocks:
    places = [length - side + 1 for length in shape]
    if sampling == "random":
        rng = np.random.default_rng((seed, side))
        per_axis = round(RANDOM_BLOCKS ** (1 / len(shape)))
        drawn = (rng.choice(count, min(per_axis, count), replace=False) for count in places)
        return Blocks(side, tuple(map(np.sort, drawn)), disjoint=False)
    steps = [side] * len(shape) if sampling == "disjoint" else _overlap_steps(shape, side)
    # A long strip has so many blocks that overlapping them would only cost memory.
    if math.prod(grid_shape(places, steps)) > LARGEST_TABLE // 4:
        steps = [side] * len(shape)
    starts = tuple(np.arange(0, count, step) for count, step in zip(places, steps, strict=True))
    return Blocks(side, starts, disjoint=min(steps) == side)


def _overlap_steps(shape: Shape, side: int) -> list[int]:
    """A quarter of the side, rounded up to the cells. Plentiful small blocks need not overlap."""
    smallest_unit = _side_unit(shape)
    if smallest_unit == max(cell_side(shape)) or side % smallest_unit:
        smallest_unit = 1
    steps = []
    for length, cell in zip(shape, cell_side(shape), strict=True):
        if side >= 2 * cell:
            unit = cell
        elif length <= 2 * MOST_CELLS[len(shape)]:
            unit = 1
        else:
            unit = cell // 2
        unit = max(unit, smallest_unit)
        steps.append(min(side, unit * math.ceil(side / STEPS_PER_SIDE / unit)))
    return steps


def fit_slope(
    sides: Array, variances: Array, limit: float, shape: Shape, *, disjoint: bool
) -> Slope:
    """Fit log(variance) = intercept + slope * log(n) by least squares, for blocks of n pixels.

    The slope is a weighted sum, w·y. Its variance is w'Cw for the covariance C that the points
    have by chance, plus s² w·w for their scatter s about the line.
    """
    positive = variances > 0
    sides = sides[positive]
    if len(sides) < 2:
        return Slope(None, None, None, limit)
    x = len(shape) * np.log(sides)
    y = np.log(variances[positive])
    weights = (x - x.mean()) / ((x - x.mean()) ** 2).sum()
    slope = weights @ y
    intercept = y.mean() - slope * x.mean()
    residual_variance = ((y - intercept - slope * x) ** 2).sum() / max(1, len(x) - 2)
    roughness = residual_variance * (weights @ weights)
    chance = weights @ _log_covariance(sides, shape, disjoint) @ weights
    return Slope(float(slope), math.sqrt(chance + roughness), float(intercept), limit)


def _log_covariance(sides: Array, shape: Shape, disjoint: bool) -> Array:
    """How the points vary together, when blocks are much larger than the texture's features.

    They share their pixels, so the scatter about the line alone would understate the error
    severalfold. For sides a <= b, C = 2 Π (a - a² / 3b) / (L - (a + b) / 3) over the lengths L.
    """
    small = np.minimum.outer(sides, sides)
    large = np.maximum.outer(sides, sides)
    overlap = small - small**2 / (3 * large)
    if disjoint:
        np.fill_diagonal(overlap, sides)
    along_axes = [overlap / (length - (small + large) / 3) for length in shape]
    return np.asarray(2 * np.prod(along_axes, axis=0))
