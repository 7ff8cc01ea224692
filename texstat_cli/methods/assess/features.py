"""Are there enough features in view to judge, and if not, are the few that there are layers?"""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from texstat_cli.engine.arrays import Array, pool, ratio
from texstat_cli.methods.assess.texture import Texture

# Equation 11 of Blanc et al. needs about 100 integral ranges (Lantuéjoul 1991). The test holds its
# level down to half that.
FEWEST_RANGES = 50
# An image or a volume also needs this many features, counted over these shares of the variance.
FEWEST_FEATURES = 225
SHARES = (1 / 8, 1 / 4)
# Layers are sought on so many blocks each way, in so many directions and strips.
BLOCKS = 32
DIRECTIONS = 36
STRIPS = 24
# Their profile explains this much more of the blocks' variance than the one across it does.
LAYERED = 0.5
# And they have a texture: at least this share of the variance lies within the blocks.
FINE_SHARE = 0.04
# A series has steps if so many jumps between its blocks hold this share of all their squares.
# Those of a random walk hold about half.
STEPS = 4
STEPPED = 0.85


@dataclass(frozen=True)
class Shortfall:
    """Too few of `what` are in view: `found`, where `needed` are."""

    what: str
    found: float
    needed: int

    def reason(self, ndim: int) -> str:
        """Say what is missing, and what to do."""
        # Detrending flatters the count in so small a field, so aim well past the limit.
        times = math.ceil((3 * self.needed / max(self.found, 1)) ** (1 / ndim))
        larger = "wider" if ndim > 1 else "longer"
        return (
            f"too small for its texture: it holds about {max(1, int(self.found))} {self.what}, "
            f"and {self.needed} are needed. To be safe, take a field {times} times {larger}"
        )


def shortfall(textures: list[Texture]) -> Shortfall | None:
    """Count what is in view, both as integral ranges and as features.

    Parameters
    ----------
    textures
        The grey levels, or the phases.

    Returns
    -------
    Shortfall or None
        None if there is enough.
    """
    ranges = min(texture.ranges_in_view for texture in textures)
    if ranges < FEWEST_RANGES:
        return Shortfall("integral ranges (independent samples)", ranges, FEWEST_RANGES)
    if textures[0].modes.ndim == 1:
        return None
    features = count_features(textures)
    if features < FEWEST_FEATURES:
        return Shortfall("independent patches", features, FEWEST_FEATURES)
    return None


def count_features(textures: list[Texture]) -> float:
    """Count features as k / s, where the k slowest modes hold a share s of the variance.

    For independent patches that is their number. Integral ranges, which look only at S(0),
    overcount features that are evenly spaced or that lie on a fine texture.

    Parameters
    ----------
    textures
        The grey levels, or the phases, whose powers are added.

    Returns
    -------
    float
        The least over SHARES; infinite if the comparison modes do not hold even those.
    """
    power = sum(texture.detrended.coefficients.comparison[0] ** 2 for texture in textures)
    variance = sum(texture.detrended.variance for texture in textures)
    modes = textures[0].modes
    # Under a mask, neighbouring modes repeat each other's power.
    held = np.cumsum(power) * modes.independence / modes.total
    counts = [math.inf]
    for share in SHARES:
        needed = int(np.searchsorted(held, share * variance))
        if needed < len(held):
            counts.append((needed + 1) * modes.independence / share)
    return min(counts)


def is_layered(texture: Texture) -> bool:
    """Say whether the coarse pattern changes along one direction only, and has a fine texture.

    Parameters
    ----------
    texture
        Of any field. The layers of a series are levels with steps between them.

    Returns
    -------
    bool
    """
    sums = texture.channel.cells.sums
    side = [math.ceil(length / BLOCKS) for length in sums.pixels.shape]
    pixels = pool(sums.pixels, side)
    mean = sums.total.sum() / pixels.sum()
    excess = pool(sums.total, side) - mean * pixels
    if pixels.ndim == 1:
        return _has_steps((excess / np.maximum(pixels, 1))[pixels > 0])
    between = float(ratio(excess**2, pixels).sum())
    total = sums.squares.sum() - mean**2 * pixels.sum()
    if not 0 < between < (1 - FINE_SHARE) * total:
        return False
    explained = np.array([_profile_variance(excess, pixels, way) for way in _ways(pixels.ndim)])
    best = int(explained.argmax())
    across = explained[best - len(explained) // 2]
    return bool(explained[best] - across > LAYERED * between)


def _has_steps(means: Array) -> bool:
    jumps = np.sort(np.diff(means) ** 2)
    return bool(len(jumps) > 4 * STEPS and jumps[-STEPS:].sum() > STEPPED * jumps.sum())


def _ways(ndim: int) -> Array:
    """List unit vectors: half a turn of them in an image, and the axes of a volume."""
    if ndim == 3:
        return np.eye(3)
    angles = np.arange(DIRECTIONS) * np.pi / DIRECTIONS
    return np.column_stack([np.cos(angles), np.sin(angles)])


def _profile_variance(excess: Array, pixels: Array, way: Array) -> float:
    """Sum the squares between strips across this direction."""
    places = np.indices(pixels.shape).reshape(pixels.ndim, -1).T / pixels.shape
    distances = places @ way * STRIPS
    strips = (distances - distances.min()).astype(int)
    totals = np.bincount(strips, excess.ravel())
    return float(ratio(totals**2, np.bincount(strips, pixels.ravel())).sum())
