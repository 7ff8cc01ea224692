"""One pixel from each of about 65,000 strata, grouped in about 256 blocks."""

import functools
import math
from dataclasses import dataclass

import numpy as np

from texstat_cli.engine.arrays import Array, Shape
from texstat_cli.engine.field import Field
from texstat_cli.engine.sampling import Points
from texstat_cli.engine.windows import Stretched

MOST_BLOCKS = 256
MOST_BLOCKS_ALONG = 64
# A block needs enough pixels for a histogram, and gains little from more than the most.
FEWEST_IN_BLOCK = 48
MOST_IN_BLOCK = 256


@dataclass(frozen=True)
class Sample(Points):
    """Points all over a field, and the number of equal `blocks` of them along each axis."""

    blocks: Shape

    def block_numbers(self) -> Array:
        """Give the flat index of each known point's block."""
        numbers = np.arange(math.prod(self.blocks)).reshape(self.blocks)
        for axis, count in enumerate(self.blocks):
            numbers = numbers.repeat(self.values.shape[axis] // count, axis)
        return np.asarray(numbers[self.known])

    def at_points(self, nodes: Array) -> Array:
        """Interpolate a surface, whose nodes span the field, at the known points."""
        return np.asarray(Stretched(nodes, self.known.shape).band(0, len(self.known))[self.known])


def draw_sample(field: Field) -> Sample:
    """Take the same pixels as from a flipped copy."""
    blocks = _share_out(field.shape, min(MOST_BLOCKS, field.size / FEWEST_IN_BLOCK))
    blocks = tuple(min(count, MOST_BLOCKS_ALONG) for count in blocks)
    block = tuple(length // count for length, count in zip(field.shape, blocks, strict=True))
    in_block = _share_out(block, MOST_IN_BLOCK * MOST_BLOCKS / math.prod(blocks))
    halves = tuple(count * max(1, side // 2) for count, side in zip(blocks, in_block, strict=True))
    places = _jittered(field.shape, halves)
    row = field.size // field.shape[0]
    values = np.zeros(places.shape)
    known = np.ones(places.shape, bool)

    def take(start: int, stop: int) -> None:
        band = field.band(start, stop)
        inside = (start * row <= places) & (places < stop * row)
        values[inside] = band.values.take(places[inside] - start * row)
        if band.valid is not None:
            known[inside] = band.valid.take(places[inside] - start * row)

    list(field.sweep(take))
    return Sample(np.where(known, values, 0), known, blocks)


@functools.lru_cache(2)
def _jittered(shape: Shape, halves: Shape) -> Array:
    """Choose each stratum's flat index. A regular grid would beat against a periodic texture."""
    rng = np.random.default_rng(0)
    places = []
    for axis, (length, strata) in enumerate(zip(shape, np.indices(halves), strict=True)):
        place = ((strata + rng.random(halves)) * length / (2 * halves[axis])).astype(int)
        for other in range(len(shape)):
            mirrored = np.flip(place, other)
            place = np.concatenate(
                [place, length - 1 - mirrored if other == axis else mirrored], other
            )
        places.append(place)
    return np.asarray(np.ravel_multi_index(places, shape))


def _share_out(shape: Shape, total: float) -> Shape:
    """Choose about `total` parts, as near cubes as may be."""
    counts = [1] * len(shape)
    waiting = sorted(range(len(shape)), key=shape.__getitem__)
    while waiting:
        side = (math.prod(shape[axis] for axis in waiting) / max(total, 1)) ** (1 / len(waiting))
        axis = waiting.pop(0)
        counts[axis] = min(max(round(shape[axis] / side), 1), shape[axis])
        total /= counts[axis]
    return tuple(counts)
