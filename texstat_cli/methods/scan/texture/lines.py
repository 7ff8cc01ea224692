"""A bank of line filters: the second derivative across a direction, summed along it."""

from __future__ import annotations

import math
from collections.abc import Iterator

import cv2
import numpy as np

from texstat_cli.engine.arrays import Array
from texstat_cli.methods.scan.grids import robust_spread
from texstat_cli.methods.scan.texture.features import LEAST_ENERGY

DIRECTIONS = 12
# A filter sums 8 points over this many of a level's own. Each shift along it doubles the sum.
LENGTH = 24
DOUBLINGS = (LENGTH // 8, LENGTH // 4, LENGTH // 2)


def line_strengths(
    smooth: Array, trust: Array, sample: Array, spreads: Array | None, sign: int
) -> tuple[Array, Array]:
    """Measure the strongest line through each point, each direction against its own spread.

    Parameters
    ----------
    smooth
        The luminance, smoothed to the width of the lines that are sought.
    trust
        From 0 to 1: how far each point's derivatives count.
    sample
        The flat indices of the points that a spread is measured on.
    spreads
        Each direction's usual spread, if it is known.
    sign
        -1 for dark lines, 1 for bright ones, 0 for both.

    Returns
    -------
    strength : Array
        The largest response over its spread.
    spreads : Array
        Those that were used.
    """
    height, width = smooth.shape
    margin = sum(DOUBLINGS) // 2 + 3
    # Rows keep their padded length, so that every shift is a slice of one flat array.
    stride = width + 2 * margin
    first = margin * stride + margin
    picks = sample // width * stride + sample % width
    dark = np.zeros(height * stride, np.float32)
    bright = np.zeros_like(dark)
    used = []
    for index, (angle, curvature) in enumerate(_curvatures(smooth, trust, margin)):
        shifts = np.rint(np.outer(DOUBLINGS, (math.sin(angle), math.cos(angle)))).astype(int)
        summed = curvature
        for shift in shifts @ (stride, 1):
            summed = summed[:-shift] + summed[shift:]
        middle = shifts.sum(0) // 2 @ (stride, 1)
        response = summed[first - middle :][: len(dark)]
        if spreads is None:
            # A period that cancels along the line must not make that direction oversensitive.
            independent = math.sqrt(2 ** len(DOUBLINGS)) * robust_spread(curvature[first + picks])
            used.append(max(robust_spread(response[picks]), independent, LEAST_ENERGY))
        else:
            used.append(spreads[index])
        response *= 1 / float(used[-1])
        np.maximum(dark, response, out=dark)
        np.minimum(bright, response, out=bright)
    strength = np.maximum(dark, -bright) if sign == 0 else {-1: dark, 1: -bright}[sign]
    return strength.reshape(height, -1)[:, :width], np.array(used)


def _curvatures(smooth: Array, trust: Array, margin: int) -> Iterator[tuple[float, Array]]:
    """Each direction, and twice the second derivative across it, padded and flattened."""
    xx, xy, yy = (
        cv2.Sobel(smooth, -1, *order, borderType=cv2.BORDER_REFLECT)
        for order in ((2, 0), (1, 1), (0, 2))
    )
    mean, cosine, sine = (
        cv2.copyMakeBorder(part * trust, *(margin,) * 4, cv2.BORDER_CONSTANT)
        for part in (xx + yy, yy - xx, -2 * xy)
    )
    for angle in np.arange(DIRECTIONS) * math.pi / DIRECTIONS:
        steered: Array = cv2.addWeighted(cosine, math.cos(2 * angle), sine, math.sin(2 * angle), 0)
        steered += mean
        yield angle, steered.ravel()
