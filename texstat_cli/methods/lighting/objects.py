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
# If edges leave no part with this share of the pixels, they are the texture's own, and only higher ones count.
LEAST_MATRIX, STRICTNESS = 0.3, (1.0, 1.6, 2.5)


def without_objects(values: Array, valid: Array) -> Array:
    """The valid pixels of the part, undivided by any edge, that has the most texture."""
    side = [max(1, length // CELLS[values.ndim]) for length in values.shape]
    counts = pool(valid, side)
    means = ratio(pool(values * valid, side), counts)
    if min(means.shape) < 2 * SLOPE_SPAN:
        return valid
    filled = counts >= counts.max() / 2
    within = ratio(pool(values**2 * valid, side), counts) - means**2
    # A large, quiet pore must not set the standard for the texture around it, hence the upper quartile.
    heights = _edge_heights(
        np.where(filled, means, np.median(means[filled])),
        filled,
        float(np.sort(within[filled])[3 * filled.sum() // 4]),
    )
    for strictness in STRICTNESS:
        if not (edges := heights > strictness).any():
            break
        from scipy import ndimage

        labels, count = ndimage.label(~ndimage.binary_dilation(edges))
        texture = np.bincount(labels.ravel(), (counts * np.sqrt(np.maximum(within, 0))).ravel())[1:]
        if (
            count
            and counts[matrix := labels == 1 + texture.argmax()].sum()
            >= LEAST_MATRIX * counts.sum()
        ):
            cells = np.ix_(
                *(np.arange(length) // s for length, s in zip(values.shape, side, strict=True))
            )
            return np.asarray(valid & matrix[cells])
    return valid


def _edge_heights(means: Array, filled: Array, within: float) -> Array:
    """In units of the least that makes an edge."""
    smooth = _running_median(means, 3, tuple(range(means.ndim)))
    spread = np.sqrt(max(within, 0) + robust_spread(means - smooth) ** 2)
    heights = np.zeros(means.shape)
    for axis in range(means.ndim):
        ahead, behind, middle = (along(axis, part) for part in (np.s_[2:], np.s_[:-2], np.s_[1:-1]))
        jumps, known = smooth[ahead] - smooth[behind], filled[ahead] & filled[behind]
        if known.any():
            least = max(
                EDGE_EVIDENCE * robust_spread(jumps[known] - np.median(jumps[known])),
                EDGE_HEIGHT * spread,
                1e-300,
            )
            sudden = np.abs(jumps - _running_median(jumps, SLOPE_SPAN, (axis,)))
            heights[middle] = np.maximum(heights[middle], known * sudden / least)
    return heights


def robust_spread(deviations: Array) -> float:
    """The standard deviation, if they are normal, from their median size."""
    return 1.4826 * float(np.median(np.abs(deviations)))


def _running_median(values: Array, span: int, axes: tuple[int, ...]) -> Array:
    margins = [(span // 2 * (axis in axes),) * 2 for axis in range(values.ndim)]
    windows = sliding_window_view(np.pad(values, margins, "symmetric"), (span,) * len(axes), axes)
    return np.asarray(np.sort(windows.reshape(*values.shape, -1))[..., span ** len(axes) // 2])
