"""The default detector's filters, on a pyramid: lines, and local energies."""

from __future__ import annotations

import math
from dataclasses import dataclass

import cv2
import numpy as np

from texstat_cli.engine.arrays import Array
from texstat_cli.methods.scan.evidence import blurred, centre_and_spread, scattered

LEVELS = 4
COARSEST = 2 ** (LEVELS - 1)
DIRECTIONS = 12
# A line filter is a second derivative across, of this width, summed along by these doublings: 24 pixels.
LINE_WIDTH, LINE_STEPS = 1.5, (3, 6, 12)
# In a level's own pixels from the border: responses fade in over the first, and are typical beyond the second.
FADE, CLEAR = 2.0, 5.0


@dataclass(frozen=True)
class Level:
    """The image with a point every `step` pixels, each one's `depth` inside it, and a sample of its points."""

    values: Array
    depth: Array
    step: int
    sample: tuple[Array, ...]

    @property
    def trust(self) -> Array:
        """Filters near the border see the padding."""
        return np.asarray(np.minimum(self.depth / (FADE * self.step), 1))


def pyramid(values: Array, depth: Array) -> list[Level]:
    levels = []
    for step in (2**level for level in range(LEVELS)):
        own = np.ascontiguousarray(depth[::step, ::step])
        levels.append(Level(values, own, step, scattered(own > min(CLEAR * step, own.max() / 2))))
        values = cv2.pyrDown(values)
    return levels


def lines(level: Level) -> tuple[Array, Array]:
    """The strongest dark and bright line through each point, each direction measured against its own norm."""
    smooth, trust, reach = blurred(level.values, LINE_WIDTH), level.trust, sum(LINE_STEPS) // 2 + 3
    xx, xy, yy = (
        cv2.Sobel(smooth, -1, *order, borderType=cv2.BORDER_REFLECT)
        for order in ((2, 0), (1, 1), (0, 2))
    )
    mean, cos, sin = (np.pad(part * trust, reach) for part in (xx + yy, yy - xx, -2 * xy))
    (height, width), stride = smooth.shape, mean.shape[1]
    picks = level.sample[0] * stride + level.sample[1]
    # Rows are kept at their padded length, so that every shift is a slice of one flat array.
    dark, bright = np.zeros((2, height * stride), np.float32)
    for angle in np.arange(DIRECTIONS) * math.pi / DIRECTIONS:
        response = cv2.addWeighted(cos, math.cos(2 * angle), sin, math.sin(2 * angle), 0)
        response += mean
        summed, first = response.ravel(), reach * stride + reach
        # A period that cancels along the line is no reason to trust it more than independent terms.
        least = math.sqrt(2 ** len(LINE_STEPS)) * centre_and_spread(summed[first + picks])[1]
        shifts = np.rint(np.outer(LINE_STEPS, (math.sin(angle), math.cos(angle)))).astype(int)
        for shift in shifts @ (stride, 1):
            summed = summed[:-shift] + summed[shift:]
        z: Array = summed[first - shifts.sum(0) // 2 @ (stride, 1) :][: height * stride]
        z *= 1 / max(centre_and_spread(z[picks])[1], least)
        np.maximum(dark, z, out=dark)
        np.minimum(bright, z, out=bright)
    return dark.reshape(height, -1)[:, :width] ** 2, bright.reshape(height, -1)[:, :width] ** 2


def energies(level: Level) -> list[Array]:
    """Rectified slopes in four directions, and the rectified curvature."""
    framed, (height, width) = np.pad(level.values, 1, "reflect"), level.values.shape

    def shifted(y: int, x: int) -> Array:
        return framed[1 + y : height + 1 + y, 1 + x : width + 1 + x]

    slopes = [
        cv2.absdiff(shifted(y, x), shifted(-y, -x)) for y, x in ((0, 1), (1, 1), (1, 0), (1, -1))
    ]
    return [*slopes, np.abs(cv2.Laplacian(level.values, -1))]
