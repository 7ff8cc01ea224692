"""A stratified sample of a field's pixels, grouped in blocks."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from texstat_cli.engine.arrays import Array, Shape
from texstat_cli.engine.field import Field

MOST_BLOCKS = 256
MOST_BLOCKS_ALONG = 64
# A block needs enough pixels for a histogram, and gains little from more than the most.
FEWEST_IN_BLOCK = 48
MOST_IN_BLOCK = 256
# This share of the values at each end may be hot or dead pixels.
EXTREME = 0.001
# An extreme value that this share of the pixels have is the detector's limit.
CLIPPED = 0.005
GOLDEN_RATIO = (1 + math.sqrt(5)) / 2


@dataclass(frozen=True)
class Sample:
    """One pixel from each stratum of a regular grid.

    Attributes
    ----------
    values : Array
        Their grey levels, and 0 where they do not count.
    valid, clipped : Array
        Which of them count, and which of those lie at the detector's limit.
    blocks : Shape
        The blocks along each axis. Each holds the same number of strata.
    quantum : float
        The usual gap between neighbouring grey levels.
    """

    values: Array
    valid: Array
    clipped: Array
    blocks: Shape
    quantum: float

    def block_numbers(self) -> Array:
        """The flat index of each pixel's block."""
        numbers = np.arange(math.prod(self.blocks)).reshape(self.blocks)
        for axis, count in enumerate(self.blocks):
            numbers = numbers.repeat(self.values.shape[axis] // count, axis)
        return numbers


def draw_sample(field: Field) -> Sample:
    """Take at most about 65,000 pixels, the same ones from a flipped copy."""
    blocks = _share_out(field.shape, min(MOST_BLOCKS, field.size / FEWEST_IN_BLOCK))
    blocks = tuple(min(count, MOST_BLOCKS_ALONG) for count in blocks)
    block = tuple(length // count for length, count in zip(field.shape, blocks, strict=True))
    in_block = _share_out(block, MOST_IN_BLOCK * MOST_BLOCKS / math.prod(blocks))
    halves = tuple(count * max(1, side // 2) for count, side in zip(blocks, in_block, strict=True))
    places = [_jittered(field.shape, halves, axis) for axis in range(field.ndim)]
    rows = places[0]
    flat = np.ravel_multi_index(places, field.shape)
    values = np.zeros(rows.shape)
    valid = np.ones(rows.shape, bool)

    def take(start: int, stop: int) -> None:
        band = field.band(start, stop)
        inside = (start <= rows) & (rows < stop)
        index = flat[inside] - start * (field.size // field.shape[0])
        values[inside] = band.values.take(index)
        if band.valid is not None:
            valid[inside] = band.valid.take(index)

    list(field.sweep(take))
    ordered = np.sort(values[valid])
    clipped = np.zeros_like(valid)
    for limit in _clipping_levels(ordered):
        clipped |= values == limit
    return Sample(np.where(valid, values, 0), valid, clipped & valid, blocks, _quantum(ordered))


def _share_out(shape: Shape, total: float) -> Shape:
    """Parts along each axis, as near cubes as may be, about `total` in all and 2 pixels or more."""
    counts = [1] * len(shape)
    waiting = sorted(range(len(shape)), key=shape.__getitem__)
    while waiting:
        side = (math.prod(shape[axis] for axis in waiting) / max(total, 1)) ** (1 / len(waiting))
        axis = waiting.pop(0)
        counts[axis] = min(max(round(shape[axis] / side), 1), shape[axis])
        total /= counts[axis]
    return tuple(counts)


def _jittered(shape: Shape, halves: Shape, axis: int) -> Array:
    """Each stratum's pixel along an axis. A regular grid would beat against a periodic texture."""
    serial = np.arange(math.prod(halves), dtype=float).reshape(halves)
    # A quadratic Weyl sequence is as good as random here, and spares importing numpy.random.
    chance = serial**2 * GOLDEN_RATIO ** (1 / (axis + 1))
    chance -= np.floor(chance)
    edges = np.arange(halves[axis] + 1) * shape[axis] // (2 * halves[axis])
    upright = (-1, *[1] * (len(shape) - axis - 1))
    places = edges[:-1].reshape(upright) + (chance * np.diff(edges).reshape(upright)).astype(int)
    for other in range(len(shape)):
        mirrored = np.flip(places, other)
        if other == axis:
            mirrored = shape[axis] - 1 - mirrored
        places = np.concatenate([places, mirrored], other)
    return np.asarray(places)


def _clipping_levels(ordered: Array) -> list[float]:
    if not ordered.size:
        return []
    extreme = int(EXTREME * ordered.size)
    inner = int((EXTREME + CLIPPED) * ordered.size) + 1
    ends = (ordered, ordered[::-1]) if inner < ordered.size else ()
    return [end[extreme] for end in ends if end[extreme] == end[inner]]


def _quantum(ordered: Array) -> float:
    gaps = np.diff(ordered)
    gaps = np.sort(gaps[gaps > 0])
    return float(gaps[gaps.size // 2]) if gaps.size else 0.0
