"""Smoothing, sampling and boxes, on a picture or on a coarser grid laid over it."""

from __future__ import annotations

import functools
import math
from typing import TypeAlias

import cv2
import numpy as np

from texstat_cli.engine.arrays import Array, Shape

Box: TypeAlias = tuple[slice, ...]

# Robust statistics of a map are taken from this many of its points.
SAMPLED = 3000
NEIGHBOURS = np.ones((3, 3), np.uint8)


def blurred(values: Array, sigma: float, border: int = cv2.BORDER_REFLECT) -> Array:
    """Smooth with a Gaussian."""
    side = 2 * math.ceil(2.6 * sigma) + 1
    smooth = cv2.GaussianBlur(values, (side, side), sigma, borderType=border)
    return np.asarray(smooth).reshape(values.shape)


def halved(values: Array) -> Array:
    """Go one level up a Gaussian pyramid."""
    coarse = np.asarray(cv2.pyrDown(values))
    return coarse.reshape(*coarse.shape[:2], *values.shape[2:])


def at_pixels(grid: Array, step: float, box: Box, offset: float = 0.0) -> Array:
    """Interpolate a coarse grid over a box of pixels."""
    rows, columns = box
    to_grid = np.array([[1, 0, columns.start - offset], [0, 1, rows.start - offset]]) / step
    return np.asarray(
        cv2.warpAffine(
            grid.astype(np.float32, copy=False),
            to_grid,
            shape_of(box)[::-1],
            flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP,
            borderMode=cv2.BORDER_REPLICATE,
        )
    )


def scattered(allowed: Array) -> Array:
    """Choose evenly scattered points, by a golden-ratio walk, which cannot lock on to a period."""
    if allowed.all() or not allowed.any():
        return _walk(allowed.size)
    places = np.flatnonzero(allowed)
    return np.asarray(places[_walk(len(places))])


@functools.lru_cache(64)
def _walk(size: int) -> Array:
    if size <= SAMPLED:
        return np.arange(size)
    golden = (math.sqrt(5) - 1) / 2
    return np.sort(np.arange(SAMPLED) * golden % 1 * size).astype(np.intp)


def quantile(sample: Array, share: float) -> float:
    """Average the two nearest order statistics, at a tenth of the cost of `numpy.quantile`."""
    ordered = np.sort(sample)
    place = share * (len(sample) - 1)
    return (float(ordered[math.floor(place)]) + float(ordered[math.ceil(place)])) / 2


def robust_spread(sample: Array) -> float:
    """Estimate a standard deviation that outliers do not move."""
    ordered = np.sort(sample)
    outside = round(0.16 * (len(ordered) - 1))
    return float(ordered[-1 - outside] - ordered[outside]) / 2 or float(ordered.std(dtype=float))


def whole_box(shape: Shape) -> Box:
    """Give the box that holds every point of a grid of this `shape`."""
    return tuple(slice(0, length) for length in shape)


def shape_of(box: Box) -> Shape:
    """Give the number of points along each side of a `box`."""
    return tuple(side.stop - side.start for side in box)


def widened(box: Box, margin: int, shape: Shape) -> Box:
    """Give a `box` a `margin` all round, as far as a grid of this `shape` allows."""
    return tuple(
        slice(max(0, side.start - margin), min(length, side.stop + margin))
        for side, length in zip(box, shape, strict=True)
    )


def common_box(first: Box, second: Box) -> Box | None:
    """Give what a `first` and a `second` box share, if anything."""
    common = tuple(
        slice(max(one.start, other.start), min(one.stop, other.stop))
        for one, other in zip(first, second, strict=True)
    )
    return common if all(side.start < side.stop for side in common) else None


def within(box: Box, outer: Box) -> Box:
    """Count a `box` from the corner of an `outer` one."""
    return tuple(
        slice(side.start - around.start, side.stop - around.start)
        for side, around in zip(box, outer, strict=True)
    )
