"""Moving windows, and smooth surfaces stretched over the pixels."""

from __future__ import annotations

import numpy as np

from texstat_cli.engine.arrays import Array, Shape, outer, ratio, transform
from texstat_cli.engine.field import Field, describe_shape
from texstat_cli.errors import InputError


def require_window(shape: Shape, side: int) -> None:
    if side > min(shape):
        raise InputError(
            f"is {describe_shape(shape)}: smaller than the window of {side}. Choose a smaller --window."
        )


def box_sums(values: Array, side: int) -> Array:
    """The sum in the window about each pixel. Pixels beyond the border count as 0."""
    if values.ndim == 2:
        import cv2  # six times faster than SciPy here

        return np.asarray(
            cv2.boxFilter(values, -1, (side, side), normalize=False, borderType=cv2.BORDER_CONSTANT)
        )
    from scipy import ndimage

    return np.asarray(ndimage.uniform_filter(values, side, mode="constant") * side**values.ndim)


def box_counts(shape: Shape, valid: Array | None, side: int) -> Array:
    if valid is not None:
        return np.rint(box_sums(valid.astype(np.float32), side))
    starts = [np.arange(length) - side // 2 for length in shape]
    return outer(
        (np.minimum(s + side, len(s)) - np.maximum(s, 0)).astype(np.float32) for s in starts
    )


def local_moments(field: Field, start: int, stop: int, side: int) -> tuple[Array, Array]:
    """The mean and variance of the valid pixels in the window about each pixel of these rows."""
    top = max(0, start - side // 2)
    values, valid = field.centred(top, min(stop + side // 2, field.shape[0]))
    own = slice(start - top, stop - top)
    weight = ratio(np.ones(1, values.dtype), box_counts(values.shape, valid, side)[own])
    mean = box_sums(values, side)[own] * weight
    return mean + field.centre, np.maximum(box_sums(values**2, side)[own] * weight - mean**2, 0)


class Stretched:
    """A grid of nodes, interpolated linearly so that its corners meet those of a field of this shape."""

    def __init__(self, nodes: Array, shape: Shape) -> None:
        across = [
            _interpolation(count, length)
            for count, length in zip(nodes.shape[1:], shape[1:], strict=True)
        ]
        self.rows, self.length = transform(nodes, across).astype(nodes.dtype), shape[0]

    def band(self, start: int, stop: int) -> Array:
        positions = _positions(len(self.rows), self.length, start, stop)
        band = np.empty((stop - start, *self.rows.shape[1:]), self.rows.dtype)
        for node in range(int(positions[0]), int(positions[-1]) + 1):
            rows = slice(*positions.searchsorted((node, node + 1)))
            np.multiply.outer(
                (positions[rows] - node).astype(band.dtype),
                self.rows[node + 1] - self.rows[node],
                out=band[rows],
            )
            band[rows] += self.rows[node]
        return band


def _positions(nodes: int, length: int, start: int, stop: int) -> Array:
    return (np.arange(start, stop) + 0.5) / length * (nodes - 1)


def _interpolation(nodes: int, length: int) -> Array:
    return np.asarray(
        np.maximum(1 - np.abs(_positions(nodes, length, 0, length)[:, None] - np.arange(nodes)), 0)
    )
