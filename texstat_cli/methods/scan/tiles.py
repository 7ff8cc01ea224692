"""A field as the pictures that a detector can take: a mosaic's tiles, or a volume's slices."""

import itertools
import math
from dataclasses import dataclass
from typing import NamedTuple

from texstat_cli.engine.arrays import Array, Shape
from texstat_cli.engine.boxes import Box
from texstat_cli.engine.field import Band, Field

# A tile's longest side: its maps stay within 150 MiB.
TILE = 1400
# The default method needs this many pixels each way, and any picture this many valid ones.
NARROWEST = 64
FEWEST_PIXELS = 256


@dataclass(frozen=True)
class Picture:
    """Pixels in memory, in two dimensions. `valid` is None when all of them count."""

    values: Array
    valid: Array | None = None
    colour: Array | None = None

    def crop(self, box: Box) -> Picture:
        """Give the part inside a `box`."""
        valid = None if self.valid is None or self.valid[box].all() else self.valid[box]
        return Picture(self.values[box], valid, None if self.colour is None else self.colour[box])

    def kept(self) -> Array:
        """Give the valid values, in any shape."""
        return self.values if self.valid is None else self.values[self.valid]

    def has_texture(self) -> bool:
        """Say whether enough pixels are valid, and they are not all the same."""
        kept = self.kept()
        return bool(kept.size >= FEWEST_PIXELS and kept.min() < kept.max())

    @property
    def known(self) -> Array:
        """Which pixels count."""
        return Band(self.values, self.valid).known


class Tile(NamedTuple):
    """The detector sees `box` of an image or of slice `plane`, and answers for `core`."""

    box: Box
    core: Box
    plane: int | None = None


def strips(shape: Shape, reach: int, step: int) -> list[list[Tile]]:
    """Cut a field into tiles, grouped so that each row of a file is read about once."""
    down, across = (_cuts(length, reach, step) for length in shape[-2:])

    def tile(rows: Box, columns: Box, plane: int | None = None) -> Tile:
        return Tile((rows[0], columns[0]), (rows[1], columns[1]), plane)

    if len(shape) == 2:
        return [[tile(rows, columns) for columns in across] for rows in down]
    return [
        [tile(rows, columns, plane) for rows in down for columns in across]
        for plane in range(shape[0])
    ]


def _cuts(length: int, reach: int, step: int) -> list[Box]:
    """Along one axis, what each tile sees and what it answers for."""
    count = math.ceil(length / max(TILE, 4 * reach, 8 * step))
    edges = [length * part // count // step * step for part in range(count)] + [length]
    halo = math.ceil(reach / step) * step
    return [
        (slice(max(0, start - halo), min(length, stop + halo)), slice(start, stop))
        for start, stop in itertools.pairwise(edges)
    ]


def read_strip(field: Field, strip: list[Tile]) -> list[Picture]:
    """Read the pixels of each tile of a strip."""
    plane = strip[0].plane
    rows = strip[0].box[0] if plane is None else slice(plane, plane + 1)
    values, valid = field.band(rows.start, rows.stop)
    colour = None if field.colour is None else field.colour[rows]
    band = Picture(values, valid, colour)
    if plane is None:
        return [band.crop((slice(None), tile.box[1])) for tile in strip]
    layer = Picture(values[0], *(None if part is None else part[0] for part in (valid, colour)))
    return [layer.crop(tile.box) for tile in strip]
