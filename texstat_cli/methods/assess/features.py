"""Are there enough features in view to judge the field by?

A coarse pattern may instead be a few parts, such as layers or a patch. Those are what a user means
by nonstationary, whereas nine fibres are only too few.
"""

import math
from typing import NamedTuple

import numpy as np

from texstat_cli.engine.arrays import Array, along, pool, ratio
from texstat_cli.engine.cells import Cells
from texstat_cli.methods.assess.evidence import Evidence
from texstat_cli.methods.assess.regions import strips_of
from texstat_cli.methods.assess.texture import Texture

# Equation 11 of Blanc et al. needs about 100 integral ranges (Lantuéjoul 1991). The test holds its
# level down to half that.
FEWEST_RANGES = 50
# An image or a volume also needs this many features, counted over these shares of the variance.
FEWEST_FEATURES = 225
SHARES = (1 / 8, 1 / 4)
# A few large grains that show only as thin outlines hold little of the variance. They leave the
# structure check unable to see a drift of this size.
BLIND = 0.3
FEW_OUTLINES = (
    "too small for its texture: it holds only a few grains or outlines. Take a wider field"
)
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


class Shortfall(NamedTuple):
    """Too few of `what` are in view: `found`, where `needed` are.

    If `testable`, there are enough integral ranges for the test to hold its level.
    """

    what: str
    found: float
    needed: int
    testable: bool

    def reason(self, ndim: int) -> str:
        """Say what is missing, and what to do."""
        # Detrending flatters the count in so small a field, so aim well past the limit.
        times = math.ceil((3 * self.needed / max(self.found, 1)) ** (1 / ndim))
        larger = "wider" if ndim > 1 else "longer"
        return (
            f"too small for its texture: it holds about {max(1, int(self.found))} {self.what}, "
            f"and {self.needed} are needed. To be safe, take a field {times} times {larger}"
        )


def shortfall(textures: list[Texture], colours: list[Texture]) -> Shortfall | None:
    """Count what is in view, both as integral ranges and as features."""
    ranges = min(texture.ranges_in_view for texture in textures)
    if ranges < FEWEST_RANGES:
        return Shortfall("integral ranges (independent samples)", ranges, FEWEST_RANGES, False)
    if textures[0].modes.ndim == 1:
        return None
    features = count_features(textures + colours)
    if features < FEWEST_FEATURES:
        return Shortfall("independent patches", features, FEWEST_FEATURES, True)
    return None


def is_blind(structure: Evidence | None, alpha: float) -> bool:
    """Say whether the structure check could have missed even a gross change, at most scales."""
    if structure is None:
        return False
    return bool(
        np.median([structure.detectable(each, alpha) for each in structure.findings]) > BLIND
    )


def count_features(textures: list[Texture]) -> float:
    """Count features as k / s, where the k slowest modes hold a share s of the variance.

    For independent patches that is their number. Integral ranges, which look only at S(0),
    overcount features that are evenly spaced or that lie on a fine texture.
    """
    power = sum(texture.detrended.coefficients.comparison[0] ** 2 for texture in textures)
    variance = sum(texture.detrended.variance for texture in textures)
    modes = textures[0].modes
    held = np.cumsum(power) / modes.total
    counts = [math.inf]
    for share in SHARES:
        needed = int(np.searchsorted(held, share * variance))
        if needed < len(held):
            counts.append((needed + 1) / share)
    return min(counts)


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
