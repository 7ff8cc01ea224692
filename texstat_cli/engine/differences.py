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
    inner = (slice(1, -1),) * values.ndim
    slopes = np.zeros((values.ndim, *values.shape), values.dtype)
    complete = np.zeros(values.shape, bool)
    complete[inner] = True if valid is None else valid[inner]
    for axis, slope in enumerate(slopes):
        after, before = ((*inner[:axis], way, *inner[axis + 1 :]) for way in np.s_[2:, :-2])
        np.subtract(values[after], values[before], out=slope[inner])
        if valid is not None:
            complete[inner] &= valid[after] & valid[before]
    if valid is None:
        lines = [np.pad(np.ones(max(length - 2, 0)), 1)[:length] for length in values.shape]
        count = outer(
            pool(line, [cell]) for line, cell in zip([lines[0][own], *lines[1:]], side, strict=True)
        )
    else:
        slopes *= complete
        count = pool(complete[own], side)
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
