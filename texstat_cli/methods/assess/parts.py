"""Is a coarse pattern a few parts, such as layers or a patch, rather than a few features?

Neither can be tested against a texture of its own kind. But parts are what a user means by
nonstationary, whereas nine fibres are only too few.
"""

import math

import numpy as np

from texstat_cli.engine.arrays import Array, along, pool, ratio
from texstat_cli.engine.cells import Cells
from texstat_cli.methods.assess.regions import strips_of

# The pattern is seen on so many blocks each way.
BLOCKS = 32
# Parts have a texture: at least this share of the variance lies within the blocks.
FINE_SHARE = 0.04
# The most borders that lines cross, added over the axes: for one patch or step, and for layers.
PATCH_CROSSINGS = 2.3
LAYER_CROSSINGS = 6.0
# Layers are sought by profiles of so many strips. Their profile explains
# this much more of the blocks' variance than the one across it does.
STRIPS = 32
LAYERED = 0.5
# A series has steps if so many jumps between its blocks hold this share of all their squares.
# Those of a random walk hold about half.
STEPS = 4
STEPPED = 0.85


def has_parts(cells: Cells) -> bool:
    """Say whether a field is a patch, a few layers or a few steps, on a finer texture."""
    sums = cells.sums
    side = [math.ceil(length / BLOCKS) for length in sums.pixels.shape]
    pixels = pool(sums.pixels, side)
    mean = sums.total.sum() / pixels.sum()
    means = ratio(pool(sums.total, side), pixels) - mean
    if pixels.ndim == 1:
        return _has_steps(means[pixels > 0])
    between = float((pixels * means**2).sum())
    total = sums.squares.sum() - mean**2 * pixels.sum()
    if not 0 < between < (1 - FINE_SHARE) * total:
        return False
    crossings = _crossings(means, pixels)
    if crossings > LAYER_CROSSINGS:
        return False
    return crossings <= PATCH_CROSSINGS or _layering(means, pixels) > LAYERED * between


def _has_steps(means: Array) -> bool:
    jumps = np.sort(np.diff(means) ** 2)
    return bool(len(jumps) > 4 * STEPS and jumps[-STEPS:].sum() > STEPPED * jumps.sum())


def _crossings(means: Array, pixels: Array) -> float:
    """Cut the blocks half way between high and low, and count the changes along a line."""
    filled = pixels > pixels.max() / 2
    values = means[filled]
    level = (values.min() + values.max()) / 2
    for _ in range(5):
        if values.min() <= level < values.max():
            level = (values[values > level].mean() + values[values <= level].mean()) / 2
    high = means > level
    count = 0.0
    for axis in range(means.ndim):
        both = filled[along(axis, np.s_[1:])] & filled[along(axis, np.s_[:-1])]
        lines = np.count_nonzero(filled.any(axis))
        count += np.count_nonzero(np.diff(high, axis=axis) & both) / lines
    return count


def _layering(means: Array, pixels: Array) -> float:
    """Sum the squares that the best profile explains, less those of the one across it."""
    explained = []
    for strips in strips_of(pixels.shape, STRIPS):
        totals = np.bincount(strips, (pixels * means).ravel())
        explained.append(ratio(totals**2, np.bincount(strips, pixels.ravel())).sum())
    best = int(np.argmax(explained))
    return float(explained[best] - explained[best - len(explained) // 2])
