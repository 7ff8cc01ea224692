"""Some of a field's pixels: those on a grid, or whole tiles of them."""

import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from texstat_cli.engine.arrays import Array, Shape
from texstat_cli.engine.boxes import box_at
from texstat_cli.engine.field import Field
from texstat_cli.engine.rows import Pixels, band_height
from texstat_cli.engine.threads import in_threads

# Rows further apart than this are read one by one, and not with all that lies between.
WIDEST_GAP = 32
# A tile's side, by dimension: large against any filter, so that the seams count for little.
TILE = {1: 4096, 2: 96, 3: 32}
# Tiles take this share of a field, but within these numbers of pixels.
SHARE = 1 / 16
FEWEST_PIXELS = 2**18
MOST_PIXELS = 2**21
# Squares of larger values would overflow a float32.
LARGEST_SINGLE = np.float64(1e15)
# Enough values for a histogram, a mixture or a correlation.
SAMPLED = 2**15


@dataclass(frozen=True)
class Points:
    """Grey levels on a grid, and which are `known`. The others are 0."""

    values: Array
    known: Array

    def section(self, axis: int, index: int) -> Points:
        """Take the plane at one index along an axis of a volume."""
        return Points(self.values.take(index, axis), self.known.take(index, axis))


def spaced(start: int, stop: int, count: int) -> Array:
    """List up to `count` evenly spaced indices, from `start` to the last before `stop`."""
    return np.linspace(start, stop - 1, min(count, stop - start)).astype(int)


def gather(pixels: Pixels, indices: Sequence[Array]) -> Array:
    """Read the pixels on a grid, given its rising indices along each axis."""
    rows, *across = indices

    def read(group: Array) -> Array:
        part = pixels[group[0] : group[-1] + 1]
        part = part if len(group) == len(part) else part[group - group[0]]
        for axis, places in enumerate(across, 1):
            part = part if len(places) == part.shape[axis] else part.take(places, axis)
        return np.array(part)

    if isinstance(pixels, np.ndarray):
        return read(rows)
    breaks = (np.diff(rows) > WIDEST_GAP) | (np.diff(rows // band_height(pixels.shape)) > 0)
    return np.concatenate(list(in_threads(read, np.split(rows, np.flatnonzero(breaks) + 1))))


def points_at(field: Field, indices: Sequence[Array]) -> Points:
    """Read a field's grey levels and validity on a grid."""
    values = gather(field.values, indices)
    known = np.isfinite(values)
    if field.mask is not None:
        known &= gather(field.mask, indices)
    return Points(values if known.all() else np.where(known, values, 0), known)


def as_single(values: Array) -> Array:
    """Convert to float32, with 0 for NaN, and nothing too vast to square."""
    if values.dtype.kind == "f":
        values = np.clip(np.where(np.isnan(values), 0, values), -LARGEST_SINGLE, LARGEST_SINGLE)
    return values.astype(np.float32, order="C")


def tiles_of(field: Field) -> Field:
    """Cut tiles on an even grid, and lay them end to end along the first axis."""
    wanted = min(max(SHARE * field.size, FEWEST_PIXELS), MOST_PIXELS)
    share = wanted / field.size
    while True:
        sample = _mosaic(field, share)
        valid = sample.size if sample.mask is None else np.count_nonzero(sample.mask[:])
        if valid >= FEWEST_PIXELS / 4 or share > 0.5:
            return sample
        share *= 4  # a thin specimen slips between the tiles


def _mosaic(field: Field, share: float) -> Field:
    tile = [min(TILE[field.ndim], length) if share <= 0.5 else length for length in field.shape]
    tops, *across = _starts(field.shape, tuple(tile), share)
    boxes = [box_at((0, *corner), tuple(tile)) for corner in itertools.product(*across)]

    def tiles_at(top: int) -> list[Array]:
        band = field.band(top, top + tile[0])
        known = band.known
        used = [box for box in boxes if known[box].any()] or boxes[:1]
        colour = [] if field.colour is None else [field.colour[top : top + tile[0]]]
        parts = (band.values, known, *colour)
        return [np.concatenate([part[box] for box in used]) for part in parts]

    values, mask, *colour = map(np.concatenate, zip(*map(tiles_at, tops), strict=True))
    return Field(
        values,
        None if mask.all() else mask,
        colour=colour[0] if colour else None,
        stored_type=field.depth,
    )


def _starts(shape: Shape, tile: Shape, share: float) -> list[list[int]]:
    """Along each axis, tiles in the middles of equal parts."""
    starts = []
    long_axes = max(1, sum(length >= 2 * side for length, side in zip(shape, tile, strict=True)))
    for length, side in zip(shape, tile, strict=True):
        count = min(math.ceil(length / side * share ** (1 / long_axes)), length // side)
        starts.append([int((i + 0.5) * length / count - side / 2) for i in range(count)])
    return starts
