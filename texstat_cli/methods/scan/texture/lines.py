"""A bank of line filters: the second derivative across a direction, summed along it."""

import math
from typing import NamedTuple

import numpy as np

from texstat_cli.engine.arrays import Array
from texstat_cli.engine.opencv import cv2
from texstat_cli.engine.robust import robust_spread
from texstat_cli.engine.rows import spans
from texstat_cli.methods.scan.texture.features import LEAST_ENERGY

DIRECTIONS = 12
# A filter sums 8 points over this many of a level's own. Each shift along it doubles the sum.
LENGTH = 24
DOUBLINGS = (LENGTH // 8, LENGTH // 4, LENGTH // 2)
# So many points go through all the filters at a time, and stay in the processor's cache.
BLOCK = 2**16


def line_strengths(smooth: Array, trust: Array, sample: Array, sign: int) -> tuple[Array, Array]:
    """Measure the strongest line through each point, each direction against its own spread."""
    height, width = smooth.shape
    margin = sum(DOUBLINGS) // 2 + 3
    # Rows keep their padded length, so that every shift is a slice of one flat array.
    stride = width + 2 * margin
    first = margin * stride + margin
    parts = _curvature_parts(smooth, trust, margin)
    filters = [_Filter.along(index * math.pi / DIRECTIONS, stride) for index in range(DIRECTIONS)]
    picks = (first + sample // width * stride + sample % width)[::2]
    spreads = np.array([one.spread(parts, picks) for one in filters])
    strength = np.zeros(height * stride, np.float32)
    for start, stop in spans(len(strength), BLOCK):
        dark = strength[start:stop]
        bright = np.zeros_like(dark)
        for one, spread in zip(filters, spreads.tolist(), strict=True):
            response = one.response(parts, first + start, first + stop)
            response *= 1 / spread
            if sign <= 0:
                np.maximum(dark, response, out=dark)
            if sign >= 0:
                np.minimum(bright, response, out=bright)
        np.maximum(dark, -bright, out=dark)
    return strength.reshape(height, -1)[:, :width], spreads


class _Filter(NamedTuple):
    """One direction. `shifts` and `middle`, that of the points summed, are flat offsets."""

    angle: float
    shifts: list[int]
    middle: int

    @classmethod
    def along(cls, angle: float, stride: int) -> _Filter:
        steps = np.rint(np.outer(DOUBLINGS, (math.sin(angle), math.cos(angle)))).astype(int)
        return cls(angle, (steps @ (stride, 1)).tolist(), int(steps.sum(0) // 2 @ (stride, 1)))

    def curvature(self, parts: list[Array], places: slice | Array) -> Array:
        """Twice the second derivative across the direction."""
        mean, cosine, sine = (part[places] for part in parts)
        turn = 2 * self.angle
        steered: Array = cv2.addWeighted(
            cosine.reshape(1, -1), math.cos(turn), sine.reshape(1, -1), math.sin(turn), 0
        ).reshape(mean.shape)
        steered += mean
        return steered

    def response(self, parts: list[Array], start: int, stop: int) -> Array:
        reached = slice(start - self.middle, stop - self.middle + sum(self.shifts))
        summed = self.curvature(parts, reached)
        for shift in self.shifts:
            summed = summed[:-shift] + summed[shift:]
        return summed

    def spread(self, parts: list[Array], picks: Array) -> float:
        offsets = np.array([-self.middle])
        for shift in self.shifts:
            offsets = np.append(offsets, offsets + shift)
        terms = self.curvature(parts, offsets[:, None] + picks)
        # A period that cancels along the line must not make that direction oversensitive.
        independent = math.sqrt(len(terms)) * robust_spread(terms[len(terms) // 2])
        return max(robust_spread(terms.sum(0)), independent, LEAST_ENERGY)


def _curvature_parts(smooth: Array, trust: Array, margin: int) -> list[Array]:
    """The three maps that every direction's second derivative is a sum of, padded and flat."""
    xx, xy, yy = (np.outer(*cv2.getDerivKernels(*order, 3)) for order in ((0, 2), (1, 1), (2, 0)))
    parts = np.zeros((3, *np.add(smooth.shape, 2 * margin)), np.float32)
    for part, kernel in zip(parts, (xx + yy, yy - xx, -2 * xy), strict=True):
        response: Array = cv2.filter2D(smooth, -1, kernel, borderType=cv2.BORDER_REFLECT)
        np.multiply(response, trust, out=part[margin:-margin, margin:-margin])
    return list(parts.reshape(3, -1))
