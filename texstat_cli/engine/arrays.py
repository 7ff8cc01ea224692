"""Array types, and sums over a regular grid of cells."""

import functools
import math
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

type Array = NDArray[Any]
type Shape = tuple[int, ...]

# Rec. 601, as in Pillow, OpenCV and JPEG itself.
LUMINANCE = (0.299, 0.587, 0.114)
# Clipping more than this share of the pixels changes an image's moments.
MOST_CLIPPED = 0.001
# Added to a divisor, or under a logarithm: far below any value near 1, and far below any at all.
NEGLIGIBLE = 1e-9
TINY = 1e-250


def as_type(values: Array, dtype: np.dtype[Any]) -> Array:
    """Convert values to a type: rounded and clipped, if it is an integer's."""
    if dtype.kind == "f" or values.dtype == dtype:
        return values.astype(dtype, copy=False)
    limits = np.iinfo(dtype)
    rounded = np.rint(values, dtype=np.result_type(values, np.float32))
    # Unlike np.clip, these leave no NaN to be cast.
    np.fmax(rounded, limits.min, out=rounded)
    np.fmin(rounded, limits.max, out=rounded)
    return np.asarray(rounded.astype(dtype))


def grid_shape(shape: Sequence[int], cell: Sequence[int]) -> Shape:
    """Count the cells along each axis. The last may be partly filled."""
    return tuple(-(-length // side) for length, side in zip(shape, cell, strict=True))


def along(axis: int, index: slice) -> tuple[slice, ...]:
    """Make the index that slices only this axis."""
    return (slice(None),) * axis + (index,)


def outer(vectors: Iterable[Array]) -> Array:
    """Take the outer product, which has an axis for each vector."""
    return functools.reduce(np.multiply.outer, vectors)


def ratio(top: Array, bottom: Array) -> Array:
    """Divide, and give 0 where the divisor is not positive."""
    shape = np.broadcast_shapes(top.shape, bottom.shape)
    quotient = np.zeros(shape, np.result_type(top, bottom, np.float32))
    return np.divide(top, bottom, out=quotient, where=bottom > 0)


def pool(values: Array, cell: Sequence[int]) -> Array:
    """Sum the values in each cell of a regular grid."""
    if values.dtype == bool:
        values = values.astype(np.float32)
    for axis, side in enumerate(cell):
        if missing := -values.shape[axis] % side:
            values = np.concatenate([values, np.zeros_like(values.take([0] * missing, axis))], axis)
        if side == 2:
            values = values[along(axis, np.s_[::2])] + values[along(axis, np.s_[1::2])]
        elif side > 1 and axis == values.ndim - 1:
            # NumPy is slow to sum a short last axis; BLAS is not.
            sums = values.reshape(-1, side) @ np.ones(side, values.dtype)
            values = sums.reshape(*values.shape[:-1], -1)
        elif side > 1:
            split = (*values.shape[:axis], -1, side, *values.shape[axis + 1 :])
            values = values.reshape(split).sum(axis + 1)
    return values


def pool_products(first: Array, second: Array, cell: Sequence[int]) -> Array:
    """Do as `pool(first * second, cell)`, without storing the products."""
    if len(first) % cell[0]:
        return pool(first * second, cell)
    stacked = [values.reshape(-1, cell[0], *values.shape[1:]) for values in (first, second)]
    return pool(np.einsum("ik...,ik...->i...", *stacked), (1, *cell[1:]))


def cell_overlaps(length: int, side: int, low: int, high: int) -> Array:
    """Count the positions low <= i < high in each cell of this side, along one axis."""
    edges = np.arange(0, length + side, side)
    return np.diff(np.clip(edges, low, max(low, high))).astype(float)


def transform(values: Array, matrices: Sequence[Array]) -> Array:
    """Apply a separable transform."""
    for behind, matrix in enumerate(reversed(matrices)):
        axis = values.ndim - 1 - behind
        shape = (*values.shape[:axis], len(matrix), *values.shape[axis + 1 :])
        if behind:
            values = matrix @ values.reshape(*values.shape[: axis + 1], -1)
        else:
            values = values.reshape(-1, values.shape[-1]) @ matrix.T
        values = values.reshape(shape)
    return values


def hat_weights(positions: Array, nodes: int) -> Array:
    """Make the matrix that interpolates linearly from nodes 0, 1, 2 and so on to positions."""
    distances = np.abs(np.clip(positions, 0, nodes - 1)[:, None] - np.arange(nodes))
    return np.asarray(np.maximum(1 - distances, 0))


def least_squared_distances(points: Array, remembered: Array) -> Array:
    """Measure from each point to the nearest remembered, in blocks that stay in the cache."""
    terms = np.vstack([-2 * remembered.T, (remembered**2).sum(1)])
    lifted = np.pad(points, ((0, 0), (0, 1)), constant_values=1)
    blocks = np.array_split(lifted, 1 + len(points) * len(remembered) // 2**19)
    least = np.concatenate([(block @ terms).min(1) for block in blocks])
    return np.asarray(least + (points**2).sum(1))


def squared_norms(points: Array) -> Array:
    """Give the sum of squares of `points` along their last axis."""
    if points.shape[-1] <= 3:  # einsum is slow along so short an axis
        return np.asarray(functools.reduce(np.add, map(np.square, np.moveaxis(points, -1, 0))))
    return np.asarray(np.einsum("...i,...i->...", points, points))


def cube_side(count: float, ndim: int) -> int:
    """Find the side of the square or the cube that holds about so many points."""
    return round(math.pow(count, 1 / ndim))
