"""Moving windows, and smooth surfaces stretched over the pixels."""

import math
from typing import Any

import numpy as np

from texstat_cli.engine.arrays import Array, Shape, outer, ratio
from texstat_cli.engine.field import Field, describe_shape
from texstat_cli.engine.opencv import cv2
from texstat_cli.errors import InputError


def require_window(shape: Shape, side: int) -> None:
    """Raise `InputError` if a window of this side does not fit in a field of this shape."""
    if side > min(shape):
        raise InputError(
            f"is {describe_shape(shape)}: smaller than the window of {side}. "
            "Choose a smaller --window."
        )


def local_moments(field: Field, start: int, stop: int, side: int) -> tuple[Array, Array]:
    """Take the moments of the valid pixels in the window about each pixel of some rows."""
    top = max(0, start - side // 2)
    values, valid = field.centred(top, min(stop + side // 2, field.shape[0]))
    own = slice(start - top, stop - top)
    if valid is None:
        down, *across = (_shares(length, side, values.dtype) for length in values.shape)
        weight = outer([down[own], *across])
    else:
        counts = np.rint(_box_sums(valid.astype(np.float32), side)[own])
        weight = ratio(np.ones(1, values.dtype), counts)
    mean = _box_sums(values, side)[own]
    mean *= weight
    variance = _box_sums(np.square(values, out=values), side)[own]
    variance *= weight
    variance -= np.square(mean, out=weight)
    mean += field.centre
    return mean, np.maximum(variance, 0, out=variance)


def _box_sums(values: Array, side: int) -> Array:
    """The sum in the window about each pixel. Pixels beyond the border count as 0."""
    if values.ndim == 2:
        # OpenCV is six times faster than SciPy here.
        return np.asarray(
            cv2.boxFilter(values, -1, (side, side), normalize=False, borderType=cv2.BORDER_CONSTANT)
        )
    from scipy import ndimage

    return np.asarray(ndimage.uniform_filter(values, side, mode="constant") * side**values.ndim)


def _shares(length: int, side: int, dtype: np.dtype[Any]) -> Array:
    """Along an axis, one over the number of pixels in each window."""
    starts = np.arange(length) - side // 2
    return np.asarray(1 / (np.minimum(starts + side, length) - np.maximum(starts, 0)), dtype)


class Stretched:
    """A grid of nodes, interpolated linearly so that its corners meet those of a field."""

    def __init__(self, nodes: Array, shape: Shape) -> None:
        self.nodes = nodes
        self.shape = shape
        self._across = [
            _neighbours(count, length, 0, length, nodes.dtype)
            for count, length in zip(nodes.shape[1:], shape[1:], strict=True)
        ]
        # A wide field's next band lies between the same rows of nodes, so they are kept.
        self._last: tuple[tuple[int, int], Array] | None = None

    def band(self, start: int, stop: int) -> Array:
        """The surface at the pixels of these rows."""
        before, share = _neighbours(len(self.nodes), self.shape[0], start, stop, self.nodes.dtype)
        span = (int(before[0]), int(before[-1]) + 2)
        nodes = self.nodes[slice(*span)]
        before -= span[0]
        if len(before) < len(nodes) - 1 or math.prod(self.shape[1:]) < len(nodes):
            # Few rows, or short ones, are best placed between the nodes before they are widened.
            upright = share.reshape(-1, *[1] * (nodes.ndim - 1))
            return self._widened(nodes[before] + upright * np.diff(nodes, axis=0)[before])
        last = self._last
        if last is None or last[0] != span:
            last = (span, self._widened(nodes).reshape(len(nodes), -1))
            self._last = last
        # One product writes each pixel once.
        weights = np.zeros((len(before), len(nodes)), nodes.dtype)
        weights[np.arange(len(before)), before] = 1 - share
        weights[np.arange(len(before)), before + 1] = share
        return np.asarray(weights @ last[1]).reshape(-1, *self.shape[1:])

    def _widened(self, rows: Array) -> Array:
        """Rows of nodes, at the field's full width."""
        for axis, (before, share) in enumerate(self._across, 1):
            rise = np.diff(rows, axis=axis).take(before, axis)
            rise *= share.reshape(-1, *[1] * (rows.ndim - 1 - axis))
            rows = rows.take(before, axis)
            rows += rise
        return rows


def _neighbours(
    nodes: int, length: int, start: int, stop: int, dtype: np.dtype[Any]
) -> tuple[Array, Array]:
    """For each pixel along an axis, the node before it, and how far it lies towards the next."""
    positions = (np.arange(start, stop) + 0.5) / length * (nodes - 1)
    before = positions.astype(np.intp)
    return before, (positions - before).astype(dtype)
