"""Two signs that a smooth surface has followed the material, and not the light."""

from __future__ import annotations

import numpy as np

from texstat_cli.engine.arrays import Array
from texstat_cli.methods.lighting.robust import median, robust_spread
from texstat_cli.methods.lighting.scene import Scene

# The histogram for the entropy: its reach, its bin and its blur, in standard deviations.
REACH = 6.0
BIN = 0.02
BLUR = 0.08
# Standard scores are limited to this in the skewness, which a few pixels would otherwise set.
MOST_SCORE = 3.0
# Mixing shows as a fall in skewness from the darker half of the blocks to the brighter: of this
# much, of this much for each standard deviation of rise, and of this share of its own scatter.
LEAST_FALL = 0.35
LEAST_FALL_PER_RISE = 0.12
LEAST_FALL_IN_SCATTER = 0.85
# At least this share of that fall happens between the material's steps.
LEAST_GRADUAL = 0.4


def blurs_histogram(scene: Scene, even: Array, gain: Array) -> bool:
    """Say whether the correction spreads the histogram. Removing light gathers it.

    A relief that rises slowly and falls in steps would otherwise add up to a false ramp.
    """
    blur = max(BLUR, scene.quantum)
    return bool(_entropy(even, blur) + np.log(gain).mean() > _entropy(scene.values, blur))


def follows_mixing(
    scene: Scene, even: Array, heights: Array, seen: Array, used: Array | None
) -> bool:
    """Say whether the histogram changes its shape along the surface, which light cannot do.

    More of a bright phase raises the level and lowers the skewness, even if the phases are too
    fine to make two peaks. A decarburised layer does so.
    """
    deviations, spreads = scene.deviations(even)
    scores = np.clip(deviations / spreads[scene.numbers], -MOST_SCORE, MOST_SCORE)
    skewness = scene.block_means(scores * scores * scores)
    upper = seen & (heights > median(heights[seen]))
    lower = seen & ~upper
    fall = median(skewness[lower]) - median(skewness[upper])
    rise = median(heights[upper]) - median(heights[lower])
    scatter = robust_spread(skewness[seen] - median(skewness[seen]))
    least = max(
        LEAST_FALL, LEAST_FALL_PER_RISE * rise / even.std(), LEAST_FALL_IN_SCATTER * scatter
    )
    if fall <= least or used is None:
        return bool(fall > least)
    climbs = scene.grid.differences(heights)[used]
    gradual_fall = (
        -rise * (scene.grid.differences(skewness)[used] @ climbs) / (climbs @ climbs or 1)
    )
    return bool(gradual_fall > LEAST_GRADUAL * fall)


def density_of(values: Array, blur: float) -> tuple[Array, Array]:
    """Each value's bin, and the bins' shares of a Gaussian kernel density of this bandwidth."""
    bins = np.rint((np.clip(values, -REACH, REACH) + REACH) / BIN).astype(np.intp)
    reach = round(4 * blur / BIN)
    kernel = np.exp(-0.5 * (np.arange(-reach, reach + 1) * BIN / blur) ** 2)
    density = np.convolve(np.bincount(bins), kernel)
    return bins + reach, density / density.sum()


def _entropy(values: Array, blur: float) -> float:
    _, shares = density_of(values, blur)
    shares = shares[shares > 0]
    return -float(shares @ np.log(shares))
