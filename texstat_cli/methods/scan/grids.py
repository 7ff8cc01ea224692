"""Smoothing, sampling and shapes, on a picture or on a coarser grid laid over it."""

import functools
import math

import numpy as np

from texstat_cli.engine.arrays import Array
from texstat_cli.engine.boxes import Box, shape_of
from texstat_cli.engine.morphology import length_of, pieces_of
from texstat_cli.engine.opencv import cv2

# Robust statistics of a map are taken from this many of its points.
SAMPLED = 3000
NEIGHBOURS = np.ones((3, 3), np.uint8)
# A line's length squared is at least this many times its area. A disc gives 1.3.
SLENDER = 8.0


def blurred(values: Array, sigma: float, *, zero_beyond: bool = False) -> Array:
    """Smooth with a Gaussian. The border is a mirror, unless there are zeros beyond it."""
    border = cv2.BORDER_CONSTANT if zero_beyond else cv2.BORDER_REFLECT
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


def filled(mask: Array) -> Array:
    """Fill the holes that are small beside a mask. A ring of cracks stays a ring."""
    numbers, areas = pieces_of(np.pad(~mask, 1, constant_values=True), connectivity=4)
    is_small = 4 * areas < np.count_nonzero(mask)
    is_small[numbers[0, 0]] = False
    return np.asarray(mask | is_small[numbers[1:-1, 1:-1]])


def is_slender(mask: Array) -> bool:
    """Say whether a mask that is not empty is long and thin, as a crack is, however it bends."""
    return bool(length_of(mask) ** 2 > SLENDER * np.count_nonzero(mask))
