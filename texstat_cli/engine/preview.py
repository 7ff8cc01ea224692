"""A small picture of a field of any size."""

from __future__ import annotations

import numpy as np

from texstat_cli.engine.arrays import Array, Shape, pool
from texstat_cli.engine.field import Field
from texstat_cli.engine.rows import Pixels, band_height, spans
from texstat_cli.engine.threads import in_threads


def block_shape(shape: Shape, longest: int) -> Shape:
    """Choose the blocks of a preview.

    Parameters
    ----------
    shape
        Of the whole.
    longest
        The most blocks along any axis.

    Returns
    -------
    Shape
        Pixels along each axis of a block: a square, unless the whole is narrower than that.
    """
    side = -(-max(shape) // longest)
    return tuple(min(side, length) for length in shape)


def preview(field: Field, longest: int) -> Array:
    """Average a field over blocks.

    Parameters
    ----------
    field
        Of any size. It is read in bands.
    longest
        The most blocks along any axis.

    Returns
    -------
    Array
        The mean of each block's valid pixels, or NaN if it has none.
    """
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
    """Shrink a map such that its narrow peaks keep their height.

    Parameters
    ----------
    pixels
        Of any size. They are read in bands.
    longest
        The most blocks along any axis.

    Returns
    -------
    Array
        The highest value in each of `preview`'s blocks, or NaN if all are NaN.
    """
    block = block_shape(pixels.shape, longest)

    def shrink(span: tuple[int, int]) -> Array:
        values = pixels[span[0] : span[1]]
        for axis, side in enumerate(block):
            if side > 1:
                values = np.fmax.reduceat(values, np.arange(0, values.shape[axis], side), axis)
        return values

    bands = spans(pixels.shape[0], band_height(pixels.shape, block[0]))
    return np.concatenate(list(in_threads(shrink, bands)))
