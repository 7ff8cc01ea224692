"""The mask of a specimen at full resolution, made a band at a time."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from texstat_cli.engine.arrays import Array, Shape, along
from texstat_cli.engine.field import Field
from texstat_cli.engine.rows import Pixels, Rows, shared_rows
from texstat_cli.methods.specimen.boxes import Box
from texstat_cli.methods.specimen.samples import is_streamed


@dataclass(frozen=True)
class Cells:
    """Blocks of `strides` pixels, and which of them are `kept`."""

    kept: Array
    strides: Shape

    @classmethod
    def between(cls, inside: Array, strides: Shape) -> Cells:
        """Keep a block only if the samples at all its corners are inside the specimen."""
        kept = inside.copy()
        for axis, stride in enumerate(strides):
            if stride > 1:
                kept[along(axis, slice(-1))] &= kept[along(axis, slice(1, None))]
        return cls(kept, strides)

    def rows(self, start: int, stop: int, shape: Shape) -> Array:
        """Some rows of a field of this shape, pixel by pixel."""
        blocks = np.arange(start, stop) // self.strides[0]
        kept = self.kept[blocks[0] : blocks[-1] + 1]
        for axis in range(1, len(shape)):
            kept = kept.repeat(self.strides[axis], axis)[along(axis, slice(shape[axis]))]
        return np.asarray(kept[blocks - blocks[0]])


def specimen_mask(field: Field, picture: Box, cells: Cells | None, drawn: Sequence[Box]) -> Pixels:
    """Join what was found to the field's own mask."""
    shape = tuple(side.stop - side.start for side in picture)

    def read(start: int, stop: int) -> Array:
        mask = np.zeros((stop - start, *field.shape[1:]), bool)
        shared = shared_rows(start, stop, picture[0])
        if shared is None:
            return mask
        in_band, rows = shared
        within = mask[in_band, *picture[1:]]
        within[...] = True if cells is None else cells.rows(rows.start, rows.stop, shape)
        for box in drawn:
            covered = shared_rows(rows.start, rows.stop, box[0])
            if covered is not None:
                within[covered[0], *box[1:]] = False
        if field.mask is not None:
            mask &= field.mask[start:stop]
        return mask

    rows = Rows(field.shape, np.dtype(bool), read)
    return rows if is_streamed(field) else rows[:]
