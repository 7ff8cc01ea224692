"""What every detector hands to the one calibration."""

from __future__ import annotations

import functools
import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

import cv2
import numpy as np

from texstat_cli.engine.arrays import Array, Shape

# Robust statistics of a map are taken from about this many of its points.
SAMPLED = 8000


@dataclass(frozen=True)
class Departure:
    """A map of squared departures from the texture's norm, with a point every `step` pixels from `offset`.

    Peaks are sought where `searched`, among its highest `share`. Those of a `thin` map may be lines, and
    `by_mass` judges them by their extent as well as their height. `tail` is the scale of the peaks'
    exponential tail where theory gives one; in any case it is at least `least_tail` of their height.
    `profile` gives, for a peak, a map that is better to outline it on.
    """

    name: str
    values: Array
    searched: Array
    step: int
    share: float
    least_tail: float
    tail: float | None = None
    thin: bool = False
    by_mass: bool = False
    offset: float = 0.0
    profile: Callable[[int, int], Array] | None = None

    def at_pixels(self, shape: Shape, values: Array | None = None, origin: Shape = (0, 0)) -> Array:
        """The map, or other values on its grid, interpolated over a box of pixels."""
        to_grid = (
            np.array([[1, 0, origin[1] - self.offset], [0, 1, origin[0] - self.offset]]) / self.step
        )
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        source = self.values if values is None else values
        return np.asarray(
            cv2.warpAffine(
                source, to_grid, shape[::-1], flags=flags, borderMode=cv2.BORDER_REPLICATE
            )
        )


@dataclass(frozen=True)
class Survey:
    """One detector's look at one image: the maps that are tested, and the heat map made of them.

    `diameter` is Priebe's T, with a map whose highest peak it is.
    """

    departures: list[Departure]
    score: Array
    diameter: tuple[float, Departure] | None = None


class Detector(Protocol):
    """`reach` is how far a pixel is felt, and pieces of an image start at multiples of `step`."""

    @property
    def reach(self) -> int: ...

    @property
    def step(self) -> int: ...

    def __call__(self, values: Array, valid: Array | None) -> Survey: ...


def depth_inside(shape: Shape, valid: Array | None) -> Array:
    """Each pixel's distance from the border, or from the nearest that is not valid."""
    if valid is None:
        down, across = (
            np.minimum(np.arange(1, n + 1), np.arange(n, 0, -1)).astype(np.float32) for n in shape
        )
        return np.asarray(np.minimum.outer(down, across))
    # Scattered missing pixels are holes in the texture, not its edge.
    inside = cv2.morphologyEx(valid.astype(np.uint8), cv2.MORPH_CLOSE, np.ones((3, 3), np.uint8))
    return np.asarray(cv2.distanceTransform(np.pad(inside, 1), cv2.DIST_L2, 3)[1:-1, 1:-1])


def blurred(values: Array, sigma: float, border: int = cv2.BORDER_REFLECT) -> Array:
    side = 2 * math.ceil(3 * sigma) + 1
    return np.asarray(cv2.GaussianBlur(values, (side, side), sigma, borderType=border))


def scattered(valid: Array) -> tuple[Array, ...]:
    """Indices of evenly scattered valid points. A golden-ratio walk cannot lock on to a period."""
    places = np.flatnonzero(valid) if valid.any() else np.arange(valid.size)
    return np.unravel_index(places[_scatter(len(places))], valid.shape)


@functools.lru_cache(32)
def _scatter(size: int) -> Array:
    return (
        np.arange(size)
        if size <= SAMPLED
        else np.sort(np.arange(SAMPLED) * 0.6180339887498949 % 1 * size).astype(np.intp)
    )


def centre_and_spread(sample: Array) -> tuple[float, float]:
    """The median and a standard deviation from quantiles. The outer ones serve where the middle is all one value."""
    ordered = np.sort(sample)
    lowest, low, median, high, highest = ordered[
        (np.array([0.01, 0.16, 0.5, 0.84, 0.99]) * (len(ordered) - 1)).astype(int)
    ]
    spread = max((high - low) / 2, (highest - lowest) / 4.65 / 2)
    return float(median), float(spread or ordered.std() or 1)
