"""A large image at a small scale, where what is too large to stand out in one tile shows."""

from __future__ import annotations

import math
from dataclasses import replace

import numpy as np

from texstat_cli.engine.arrays import Array, Shape
from texstat_cli.engine.boxes import shape_of, within
from texstat_cli.engine.colour import channels_in
from texstat_cli.engine.field import Field
from texstat_cli.engine.preview import block_averages
from texstat_cli.engine.rows import Pixels
from texstat_cli.methods.scan import tiles
from texstat_cli.methods.scan.findings import Outline
from texstat_cli.methods.scan.grids import at_pixels
from texstat_cli.methods.scan.tiles import NARROWEST, Picture


def shrinkage(shape: Shape) -> int | None:
    """Choose how many pixels lie along each of an overview's."""
    if len(shape) != 2:
        return None
    wanted = 1 if max(shape) <= tiles.TILE else math.ceil(2 * max(shape) / tiles.TILE)
    factor = min(wanted, min(shape) // NARROWEST)
    return factor if math.prod(shape) <= (factor * tiles.TILE) ** 2 else None


def overview(field: Field, factor: int) -> Picture:
    """Average an image in blocks."""

    def shrunk(values: Pixels) -> Array:
        return block_averages(Field(values, field.mask), (factor, factor), 0.5)

    values = shrunk(field.values)
    valid = ~np.isnan(values)
    colour = None
    if field.colour is not None:
        colour = np.nan_to_num(np.dstack([shrunk(one) for one in channels_in(field.colour)]))
    return Picture(np.nan_to_num(values), None if valid.all() else valid, colour)


def enlarged(outline: Outline, factor: int, shape: Shape) -> Outline:
    """Bring an `outline` from an overview, shrunk by `factor`, to an image of this `shape`."""
    box = tuple(
        slice(side.start * factor, min(side.stop * factor, length))
        for side, length in zip(outline.box, shape, strict=True)
    )
    rows, columns = within(box, box)
    mask = np.empty(shape_of(box), bool)
    for start in range(0, rows.stop, tiles.TILE):
        band = slice(start, min(start + tiles.TILE, rows.stop))
        mask[band] = at_pixels(outline.mask, factor, (band, columns), (factor - 1) / 2) >= 0.5
    return replace(outline, box=box, mask=mask)
