"""Central differences of a band, summed over cells: the structure tensor."""

from __future__ import annotations

import itertools
import math

import numpy as np

from texstat_cli.engine.arrays import Array, Shape, along, outer, pool, pool_products
from texstat_cli.engine.field import Band


def axis_pairs(ndim: int) -> list[tuple[int, int]]:
    """List the entries of a symmetric tensor."""
    return list(itertools.combinations_with_replacement(range(ndim), 2))


def tensor_sums(band: Band, own: slice, side: Shape) -> list[Array]:
    """Count the pixels of its `own` rows that have all their neighbours, then sum `axis_pairs`."""
    values, valid = band
    flat = values.ravel()
    slopes = np.empty((values.ndim, flat.size), values.dtype)
    # Differences along the flat array are quickest. Those that wrap lie on the border.
    for axis, slope in enumerate(slopes):
        step = math.prod(values.shape[axis + 1 :])
        np.subtract(flat[2 * step :], flat[: -2 * step], out=slope[step:-step])
    slopes = slopes.reshape(-1, *values.shape)
    lines = [np.ones(length) for length in values.shape]
    for axis, line in enumerate(lines):
        line[[0, -1]] = slopes[:, *along(axis, slice(1))] = slopes[
            :, *along(axis, slice(-1, None))
        ] = 0
    lines[0] = lines[0][own]
    if valid is None:
        count = outer(pool(line, [cell]) for line, cell in zip(lines, side, strict=True))
    else:
        complete = valid.copy()
        for axis, shift in itertools.product(range(values.ndim), (-1, 1)):
            complete &= np.roll(valid, shift, axis)
        slopes *= complete
        count = pool(complete[own] & outer(line > 0 for line in lines), side)
    pairs = axis_pairs(values.ndim)
    return [count, *(pool_products(slopes[a, own], slopes[b, own], side) for a, b in pairs)]


def whole_bins(band: Band, bins: Shape) -> Array:
    """Average each bin, with NaN for one that lacks any pixel."""
    values, valid = band
    means = pool(values, bins) / math.prod(bins)
    if valid is not None:
        means[pool(valid, bins) < math.prod(bins)] = np.nan
    for axis, (length, side) in enumerate(zip(values.shape, bins, strict=True)):
        means[along(axis, slice(length // side, None))] = np.nan
    return means
