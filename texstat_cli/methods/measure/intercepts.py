"""Each phase's mean intercept and anisotropy, from counts of crossings."""

import itertools
import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from texstat_cli.engine.arrays import Array, Shape, pool, ratio
from texstat_cli.engine.cells import Cells, Sums, cell_side
from texstat_cli.engine.directions import unit_steps
from texstat_cli.engine.field import Field
from texstat_cli.engine.rows import band_height
from texstat_cli.methods.assess.estimate import variances_of_means
from texstat_cli.methods.assess.modes import modes_of
from texstat_cli.methods.distributions import Variance
from texstat_cli.results.measurement import Intercept, Length

# Beyond this the longest direction meets too few boundaries to be measured.
LARGEST_ANISOTROPY = 100.0
# Pixels are packed as bits, this many to a byte along the last axis.
BITS = 8


def mean_intercepts(
    field: Field, labels: Sequence[float], *, between_crossings: bool = False
) -> list[Intercept | None]:
    """Measure L = 2 V / P: twice a phase's fraction over its boundary's crossings per length.

    The chance of a crossing in a step h is fitted as sqrt(h' M h), with the mean intercept length
    tensor M, and P is the mean of that over all unit steps, raised for any facets.
    """
    counts = count_crossings(field, labels)
    cells = Cells(field.shape, counts.side, 0.0, Sums(*(counts.pixels,) * 3))
    pairs = _totals(counts.pairs)
    if not pairs.all() or not modes_of(cells).suffice:
        return [None] * len(labels)
    measured = {}
    channels = []
    for phase, (area, crossings) in enumerate(zip(counts.areas, counts.crossings, strict=True)):
        chances = _totals(crossings) / pairs
        if not chances.any():
            continue
        if between_crossings:
            area = counts.pixels / 2
        fraction = float(area.sum() / counts.pixels.sum())
        tensor, misfit = _tensor(counts.steps, chances)
        measured[phase] = (fraction, tensor * (1 + misfit * _facet_gain(counts.steps)) ** 2)
        # Each cell's pull on log L, which is that on the area less that on the crossings.
        lengths = np.linalg.norm(counts.steps, axis=1)
        expected = np.tensordot(chances / lengths, counts.pairs, 1)
        found = np.tensordot(1 / lengths, crossings, 1)
        pull = area / fraction - counts.pixels - (found - expected) / (chances / lengths).sum()
        channels.append(ratio(pull, counts.pixels))
    errors = variances_of_means(np.array(channels), cells) if channels else []
    intercepts = {
        phase: _intercept(*measured[phase], error, field.pixel_size)
        for phase, error in zip(measured, errors, strict=True)
    }
    return [intercepts.get(phase) for phase in range(len(labels))]


def _totals(grids: Array) -> Array:
    return np.asarray(grids.reshape(len(grids), -1).sum(1))


def _tensor(steps: Array, chances: Array) -> tuple[Array, float]:
    """Fit the squared rates, with one weight for every direction, and give the relative misfit."""
    squares = (steps**2).sum(1)
    design = (steps[:, :, None] * steps[:, None]).reshape(len(steps), -1) / squares[:, None]
    rates = chances**2 / squares
    entries = np.linalg.lstsq(design, rates)[0]
    return entries.reshape(steps.shape[1], -1), float(
        np.std(rates - design @ entries) / rates.mean()
    )


def _facet_gain(steps: Array) -> float:
    """Find how far an ellipse falls short of a square's or a cube's rate, for each unit of misfit.

    Few directions meet flat faces at their shallowest. An ellipse itself leaves no misfit.
    """
    tensor, misfit = _tensor(steps, np.abs(steps).sum(1))
    true = np.abs(unit_steps(len(tensor))).sum(1).mean()
    return float(true / _rate(tensor) - 1) / misfit


def _rate(tensor: Array) -> float:
    units = unit_steps(len(tensor))
    return float(np.sqrt(np.maximum(((units @ tensor) * units).sum(1), 0)).mean())


def _length(fraction: float, tensor: Array, half_width: float) -> Length:
    length = 2 * fraction / _rate(tensor)
    return Length(length, (length * math.exp(-half_width), length * math.exp(half_width)))


def _intercept(
    fraction: float, tensor: Array, variance: Variance, pixel_size: tuple[float, ...] | None
) -> Intercept:
    half_width = variance.half_width()
    in_pixels = _length(fraction, tensor, half_width)
    true_shape = tensor if pixel_size is None else tensor / np.outer(pixel_size, pixel_size)
    squared_rates, axes = np.linalg.eigh(true_shape)
    bounded = squared_rates[-1] < LARGEST_ANISOTROPY**2 * squared_rates[0]
    longest = axes[:, 0] * np.sign(axes[np.abs(axes[:, 0]).argmax(), 0])
    return Intercept(
        length=in_pixels.length,
        interval=in_pixels.interval,
        standard_error=variance.error * in_pixels.length,
        degrees_of_freedom=variance.freedom,
        anisotropy=math.sqrt(squared_rates[-1] / squared_rates[0]) if bounded else None,
        direction=tuple(longest.tolist()),
        physical=None if pixel_size is None else _length(fraction, true_shape, half_width),
    )


class Crossings(NamedTuple):
    """Counts in each cell of a grid whose cells have this `side`.

    `pixels` counts the valid ones, and `areas` those of each phase. For each of `steps`, `pairs`
    counts the valid pairs that step apart, and `crossings` (phase first) those with just one
    pixel in the phase.
    """

    side: Shape
    steps: Array
    pixels: Array
    areas: Array
    pairs: Array
    crossings: Array


def count_crossings(field: Field, labels: Sequence[float]) -> Crossings:
    """Compare each pixel with its neighbours along 4 directions, or 13 in a volume."""
    usual = cell_side(field.shape)
    side = (*usual[:-1], max(usual[-1], BITS))
    steps = [s for s in itertools.product((-1, 0, 1), repeat=field.ndim) if s > (0,) * field.ndim]
    # A tall cell is counted in slabs, so that a band stays small.
    slab = min(side[0], 1 << (band_height(field.shape).bit_length() - 1))
    in_bytes = (slab, *side[1:-1], side[-1] // BITS)
    exact = np.array(labels).astype(field.values.dtype)

    def count(start: int, stop: int) -> Array:
        values, valid = field.band(start, min(stop + 1, field.shape[0]))
        rows = stop - start
        inside = _neighbours(np.ones(values.shape, bool) if valid is None else valid, rows, steps)
        inside[1:] &= inside[0]
        counts = [_tally(inside, in_bytes)]
        for label in exact:
            phase = _neighbours(values == label, rows, steps)
            phase[1:] ^= phase[0]
            phase &= inside
            counts.append(_tally(phase, in_bytes))
        return np.array(counts)

    slabs = np.concatenate(list(field.sweep(count, band_height(field.shape, slab))), 2)
    counts = pool(slabs, (1, 1, side[0] // slab, *(1,) * (field.ndim - 1))).astype(float)
    return Crossings(
        side=side,
        steps=np.array(steps),
        pixels=counts[0, 0],
        areas=counts[1:, 0],
        pairs=counts[0, 1:],
        crossings=counts[1:, 1:],
    )


def _neighbours(chosen: Array, rows: int, steps: Sequence[Shape]) -> Array:
    """As bits: the first rows, and then their neighbours at each step; 0 beyond the border."""
    packed = np.packbits(chosen, -1)
    inner = (rows, *packed.shape[1:])
    framed = np.zeros([length + 2 for length in inner], np.uint8)
    framed[tuple(slice(1, length + 1) for length in packed.shape)] = packed
    middle = framed[..., 1:-1]
    # NumPy multiplies bytes faster than it shifts them.
    sideways = {
        -1: (middle >> 1) | (framed[..., :-2] * np.uint8(128)),
        0: middle,
        1: (middle * np.uint8(2)) | (framed[..., 2:] >> 7),
    }
    planes = np.empty((len(steps) + 1, *inner), np.uint8)
    for plane, (*across, along) in zip(planes, [(0,) * chosen.ndim, *steps], strict=True):
        box = (slice(1 + move, 1 + move + n) for move, n in zip(across, inner, strict=False))
        plane[...] = sideways[along][tuple(box)]
    return planes


def _tally(planes: Array, cell: Shape) -> Array:
    down = pool(np.bitwise_count(planes).astype(np.float32), (1, cell[0], *(1,) * len(cell[1:])))
    return pool(down, (1, 1, *cell[1:]))
