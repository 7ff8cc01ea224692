"""The blurred edges between phases: how wide they are, and where to cut them."""

from __future__ import annotations

import itertools
import math

import numpy as np

from texstat_cli.engine.arrays import Array
from texstat_cli.engine.field import Band
from texstat_cli.methods.segment.filters import near

WIDEST_EDGE = 6
# The shifts from half way that a threshold may take, as shares of its gap, smallest first.
SHIFTS = np.array(sorted(np.linspace(-0.08, 0.08, 33), key=abs))


def edge_half_width(band: Band, levels: Array) -> int:
    """Measure how blurred the edges are, from their slope half way across the widest gap.

    Parameters
    ----------
    band
        A sample, after any filter.
    levels
        The phases', in rising order.

    Returns
    -------
    int
        gap / (2 slope) in pixels, with the upper quartile of the slopes; at least 1.
    """
    widest = int(np.diff(levels).argmax())
    gap = levels[widest + 1] - levels[widest]
    values = band.values.ravel()
    half_way = np.abs(values - (levels[widest] + gap / 2)) < gap / 8
    places = np.flatnonzero(half_way if band.valid is None else half_way & band.valid.ravel())
    places = places[:: 1 + places.size // 4096]
    if not places.size:
        return 1
    squares = np.zeros(places.size)
    for axis in range(band.values.ndim):
        step = math.prod(band.values.shape[axis + 1 :])
        rise = values.take(places + step, mode="clip") - values.take(places - step, mode="clip")
        squares += (rise.astype(float) / 2) ** 2
    slope = math.sqrt(np.sort(squares)[places.size * 3 // 4])
    return max(1, round(gap / max(2 * slope, gap / WIDEST_EDGE)))


def conserving_thresholds(band: Band, levels: Array, edge: int) -> Array:
    """Move each threshold so that the pixels along its edges keep their total grey level.

    Blur draws the half-way contour into a small pore, but loses none of the pore's darkness.
    So along the edges, count(v <= threshold) should equal sum (high - v) / (high - low).

    Parameters
    ----------
    band
        A sample, after any filter.
    levels
        The phases', in rising order.
    edge
        From `edge_half_width`.

    Returns
    -------
    Array
        A threshold between each two levels.
    """
    values, valid = band
    thresholds = (levels[1:] + levels[:-1]) / 2
    counted = np.ones(values.shape, bool) if valid is None else valid
    above = [counted, *(values > float(cut) for cut in thresholds), np.zeros_like(counted)]
    beside = [
        near(counted & lower & ~upper, edge + 1) for lower, upper in itertools.pairwise(above)
    ]
    two_meet = counted & (np.sum(beside, 0, dtype=np.uint8) == 2)
    for k, gap in enumerate(np.diff(levels)):
        rim = np.sort(values[two_meet & beside[k] & beside[k + 1]])
        darkness = (levels[k + 1] * rim.size - rim.sum(dtype=float)) / gap
        candidates = thresholds[k] + SHIFTS * gap
        counts = rim.searchsorted(candidates.astype(rim.dtype), "right")
        thresholds[k] = candidates[np.abs(counts - darkness).argmin()]
    return np.asarray(thresholds)
