"""Large pores and patches of another phase. Unlike shading, they have an edge."""

from __future__ import annotations

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from texstat_cli.engine.arrays import Array, along, pool, ratio

# By dimension, cells along an axis on which edges are sought.
CELLS = {1: 256, 2: 64, 3: 24}
# An edge is a jump of this many robust standard deviations of all jumps, and this many of the texture.
EDGE_EVIDENCE, EDGE_HEIGHT = 4.5, 0.75
# The slope that shading gives is the running median over this many jumps.
SLOPE_SPAN = 9


def without_objects(values: Array, valid: Array) -> Array:
    """The valid pixels of the largest part that no edge divides."""
    side = [max(1, length // CELLS[values.ndim]) for length in values.shape]
    counts = pool(valid, side)
    means = ratio(pool(values * valid, side), counts)
    if min(means.shape) < 2 * SLOPE_SPAN:
        return valid
    filled = counts >= counts.max() / 2
    within = ratio(pool(values**2 * valid, side), counts) - means**2
    edges = _edges(np.where(filled, means, np.median(means[filled])), filled, float(np.median(within[filled])))
    if not edges.any():
        return valid
    from scipy import ndimage

    labels, count = ndimage.label(~ndimage.binary_dilation(edges))
    sizes = np.bincount(labels.ravel(), counts.ravel())
    if not count or sizes[1:].max() < 0.3 * sizes.sum():
        return valid
    matrix = labels == 1 + sizes[1:].argmax()
    return np.asarray(
        valid & matrix[np.ix_(*(np.arange(length) // s for length, s in zip(values.shape, side, strict=True)))]
    )


def _edges(means: Array, filled: Array, within: float) -> Array:
    smooth = _running_median(means, 3, tuple(range(means.ndim)))
    spread = np.sqrt(max(within, 0) + (1.48 * np.median(np.abs(means - smooth))) ** 2)
    edges = np.zeros(means.shape, bool)
    for axis in range(means.ndim):
        ahead, behind = along(axis, np.s_[2:]), along(axis, np.s_[:-2])
        jumps, known = smooth[ahead] - smooth[behind], filled[ahead] & filled[behind]
        if known.any():
            least = EDGE_EVIDENCE * 1.48 * np.median(np.abs(jumps[known] - np.median(jumps[known])))
            sudden = np.abs(jumps - _running_median(jumps, SLOPE_SPAN, (axis,)))
            edges[along(axis, np.s_[1:-1])] |= known & (sudden > max(least, EDGE_HEIGHT * spread))
    return edges


def _running_median(values: Array, span: int, axes: tuple[int, ...]) -> Array:
    margins = [(span // 2 * (axis in axes),) * 2 for axis in range(values.ndim)]
    windows = sliding_window_view(np.pad(values, margins, "symmetric"), (span,) * len(axes), axes)
    return np.asarray(np.sort(windows.reshape(*values.shape, -1))[..., span ** len(axes) // 2])
