"""A small picture of a field of any size."""

from __future__ import annotations

import numpy as np

from texstat_cli.engine.arrays import Array, Shape, pool
from texstat_cli.engine.field import Field
from texstat_cli.engine.rows import Pixels, band_height, spans
from texstat_cli.engine.threads import in_threads


def block_shape(shape: Shape, longest: int) -> Shape:
    """Choose the blocks of a preview."""
    side = -(-max(shape) // longest)
    return tuple(min(side, length) for length in shape)


def preview(field: Field, longest: int) -> Array:
    """Average a field over blocks."""
    block = block_shape(field.shape, longest)

    def shrink(start: int, stop: int) -> Array:
        values, valid = field.band(start, stop)
        values = values.astype(field.working_type)
        if valid is None:
            valid = np.ones(values.shape, bool)
        else:
            values[~valid] = 0
        counts = pool(valid, block).astype(float)
        return np.asarray(pool(values, block) / np.where(counts > 0, counts, np.nan))

    return np.concatenate(list(field.sweep(shrink, band_height(field.shape, block[0]))))


def block_maxima(pixels: Pixels, longest: int) -> Array:
    """Shrink a map such that its narrow peaks keep their height."""
    block = block_shape(pixels.shape, longest)

    def shrink(span: tuple[int, int]) -> Array:
        values = pixels[span[0] : span[1]]
        for axis, side in enumerate(block):
            if side > 1:
                values = np.fmax.reduceat(values, np.arange(0, values.shape[axis], side), axis)
        return values

    bands = spans(pixels.shape[0], band_height(pixels.shape, block[0]))
    return np.concatenate(list(in_threads(shrink, bands)))
