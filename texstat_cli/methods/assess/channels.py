"""What is tested for drift: grids of cell values whose mean is constant if the field is stationary."""

from __future__ import annotations

import functools
import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from texstat_cli.engine.arrays import Array, ratio, transform
from texstat_cli.engine.cells import Cells
from texstat_cli.engine.differences import axis_pairs
from texstat_cli.methods.assess.drift import Split
from texstat_cli.methods.assess.modes import Modes

# A scale counts if differences could be taken over this share of the pixels.
LEAST_COVERAGE = 0.3
# The fitted variance that divides the structure channels is kept above this share of its mean.
LEAST_VARIANCE = 0.1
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
            slopes = tuple(np.gradient(trend, side, axis=axis) for axis, side in enumerate(cells.side))
            tilt = sum(slope**2 * ((side**2 - 1) / 12) for slope, side in zip(slopes, cells.side, strict=True))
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


@dataclass(frozen=True)
class Structure:
    """At one scale, relative changes in the features' size, then in each component of their `typical` shape.

    Shape is the traceless part of the structure tensor: in an image, about the log of the elongation.
    """

    grids: Array
    typical: Array


def average(grid: Array, modes: Modes) -> float:
    return float(grid.ravel() @ modes.pixels.ravel()) / modes.total


def structure(parts: Sequence[Detrended], modes: Modes) -> list[Structure]:
    """Gradient energy against the variance, and its directions against the energy. Gain cancels from both.

    A segmented image has one part for each phase; their sum does not depend on the labels' values.
    """
    squares = np.sum([part.squares for part in parts], 0)
    variance = average(squares, modes)
    if variance <= 0:
        return []
    level = np.maximum(modes.expand(modes.project(squares[None]))[0] / variance, LEAST_VARIANCE)
    # Once they are relative to the variance, single precision is ample, and twice as fast.
    squares, level, pixels = (
        grid.astype(np.float32) for grid in (squares / variance, level, modes.pixels / modes.total)
    )
    scales = []
    for scale, gradients in enumerate(parts[0].cells.gradients):
        if average(gradients.share, modes) >= LEAST_COVERAGE:
            tensor = functools.reduce(np.add, (_tensor(part, scale, variance) for part in parts))
            weight = np.minimum(2 * gradients.share, 1, dtype=np.float32) / level
            scales.append(_at_scale(tensor * weight, squares * weight, pixels, gradients.count > 0))
    return [scale for scale in scales if scale]


def _at_scale(tensor: Array, squares: Array, pixels: Array, measured: Array) -> Structure | None:
    flat, pixels = tensor.reshape(len(tensor), -1), pixels.ravel()
    energy = np.array([a == b for a, b in axis_pairs(squares.ndim)], np.float32) @ flat
    mean_energy, mean_square = energy @ pixels, squares.ravel() @ pixels
    if min(mean_energy, mean_square) <= 1e-9:
        return None
    size = squares.ravel() / (2 * mean_square) - energy / (2 * mean_energy)
    traceless = _traceless(squares.ndim).astype(np.float32) / mean_energy @ flat
    typical = traceless @ pixels
    shape = traceless - np.outer(typical / mean_energy, energy)
    # Along its principal axes the shape's components are uncorrelated, so that their evidence adds.
    turn = np.linalg.eigh(np.einsum("ai,bi->ab", shape, shape))[1].T
    grids = _extended(np.vstack([size, turn @ shape]).reshape(-1, *squares.shape), measured)
    return Structure(grids, turn @ typical)


def _extended(grids: Array, measured: Array) -> Array:
    """Border cells have no differences and copy their neighbours: a hole there would spread every ridge."""
    for axis in range(measured.ndim):
        used = np.flatnonzero(measured.any(tuple(other for other in range(measured.ndim) if other != axis)))
        rows = np.moveaxis(grids, axis + 1, 0)
        rows[: used[0]], rows[used[-1] + 1 :] = rows[used[0]], rows[used[-1]]
    return grids


def _tensor(part: Detrended, scale: int, unit: float) -> Array:
    """Mean products of differences, less what the trend in the mean adds to them."""
    gradients = part.cells.gradients[scale]
    steps = [
        (2 * bins / unit**0.5 * slope).astype(np.float32)
        for bins, slope in zip(gradients.bins, part.slopes, strict=True)
    ]
    tensor = (gradients.products * (1 / unit / np.maximum(gradients.count, 1))).astype(np.float32)
    for products, (a, b) in zip(tensor, axis_pairs(len(steps)), strict=True):
        products -= steps[a] * steps[b]
    return np.asarray(tensor)


def _traceless(ndim: int) -> Array:
    """Rows that take a tensor, listed as `axis_pairs` does, to coordinates that rotate rigidly."""
    if ndim == 1:
        return np.empty((0, 1))
    if ndim == 2:
        return np.array([[-1.0, 0, 1], [0, 2, 0]])
    third = 1 / math.sqrt(3)
    rows: Array = np.array(
        [
            [0, 0, 0, -1, 0, 1],
            [2 * third, 0, 0, -third, 0, -third],
            [0, 2, 0, 0, 0, 0],
            [0, 0, 2, 0, 0, 0],
            [0, 0, 0, 0, 2, 0],
        ]
    )
    return 1.5 * rows
