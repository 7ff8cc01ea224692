"""A small field that stands for a large one."""

from __future__ import annotations

import itertools
import math

import numpy as np

from texstat_cli.engine.arrays import Array, Shape
from texstat_cli.engine.field import Field

# A tile's side, by dimension: large against any filter, so that the seams count for little.
TILE = {1: 4096, 2: 96, 3: 32}
# The sample is this share of the field, but within these numbers of pixels.
SHARE = 1 / 16
FEWEST_PIXELS = 2**18
MOST_PIXELS = 2**21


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
    tile = field.shape
    if share <= 0.5:
        tile = tuple(min(TILE[field.ndim], length) for length in field.shape)
    tops, *across = _starts(field.shape, tile, share)
    boxes = [
        (slice(None), *(slice(x, x + side) for x, side in zip(corner, tile[1:], strict=True)))
        for corner in itertools.product(*across)
    ]
    values: list[Array] = []
    masks: list[Array] = []
    colours: list[Array] = []
    for top in tops:
        band = field.band(top, top + tile[0])
        valid = np.broadcast_to(True, band.values.shape) if band.valid is None else band.valid
        used = [box for box in boxes if valid[box].any()] or boxes[:1]
        values.append(np.concatenate([band.values[box] for box in used]))
        masks.append(np.concatenate([valid[box] for box in used]))
        if field.colour is not None:
            colour = field.colour[top : top + tile[0]]
            colours.append(np.concatenate([colour[box] for box in used]))
    return Field(
        np.concatenate(values),
        np.concatenate(masks),
        colour=np.concatenate(colours) if colours else None,
    )


def _starts(shape: Shape, tile: Shape, share: float) -> list[list[int]]:
    """Along each axis, tiles in the middles of equal parts."""
    starts = []
    long_axes = max(1, sum(length >= 2 * side for length, side in zip(shape, tile, strict=True)))
    for length, side in zip(shape, tile, strict=True):
        count = min(math.ceil(length / side * share ** (1 / long_axes)), length // side)
        starts.append([int((i + 0.5) * length / count - side / 2) for i in range(count)])
    return starts
