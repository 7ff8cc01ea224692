"""A small picture of a field of any size."""

import math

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
    """Shrink a field until no side is longer than this."""
    return block_averages(field, block_shape(field.shape, longest))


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


def block_averages(field: Field, block: Shape, least: float = 0.0) -> Array:
    """Average a field over blocks, with NaN where no more than the `least` share is valid."""

    def shrink(start: int, stop: int) -> Array:
        band = field.band(start, stop)
        values = band.values if band.valid is None else np.where(band.valid, band.values, 0)
        counts = pool(band.known, block)
        counts[counts <= least * math.prod(block)] = np.nan
        return np.asarray(pool(values.astype(np.result_type(values, np.float32)), block) / counts)

    return np.concatenate(list(field.sweep(shrink, band_height(field.shape, block[0]))))
