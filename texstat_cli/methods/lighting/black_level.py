"""Where black lies, from how the light moves a second phase against the commonest one.

A peak's own width is no guide: it is mostly the camera's noise, which the light does not scale.
"""

from __future__ import annotations

import math

import numpy as np

from texstat_cli.engine.arrays import Array
from texstat_cli.methods.lighting.robust import median, robust_spread
from texstat_cli.methods.lighting.scene import Scene
from texstat_cli.methods.lighting.surface import Surface, node_places
from texstat_cli.methods.lighting.vetoes import BLUR, density_of

# Pixels of another phase lie this many of the commonest peak's widths from it.
APART = 5.0
# Those that are not on an edge lie beyond this share of the distance that few of them pass.
PURE = 0.85
FEW = 0.1
FEWEST_PIXELS = 40
ROUNDS = 10
HUBER = 1.5
LEAST_GAIN = 0.1
# Neighbouring pixels are alike, so this many count as one.
PIXELS_TO_ONE = 4
# A coupling with a larger standard error than this gives way to a plain gain.
LARGEST_ERROR = 0.05


def phase_couplings(scene: Scene, surface: Surface, seen: Array) -> tuple[float, float]:
    """Fix the coupling by the gap between two phases.

    Where the commonest phase is at m, the gap is D (1 + c (m - mean m)). It would close at the
    black level b = mean m - 1 / c, and k = -1 / b. If the pixels cannot tell, black is taken to
    be at 0, as under a lamp.
    """
    offset, gain = surface.offset_and_gain(node_places(len(scene.grid.shape)), seen)
    offset = scene.at_pixels(offset)
    gain = scene.at_pixels(gain)
    even = (scene.values - offset) / gain
    bins, density = density_of(even, max(BLUR, scene.quantum))
    commonest = float(even[density[bins].argmax()])
    level = offset + gain * commonest
    gaps = scene.values - level
    gaps *= np.sign(gaps.mean())
    # Nothing but the peak's own tail lies on the side away from the other phase.
    apart = gaps > APART * robust_spread(gaps[gaps < 0])
    if np.count_nonzero(apart) < FEWEST_PIXELS:
        return scene.couplings
    centre = float(level.mean())
    slope, error = _widening(gaps[apart], level[apart] - centre)
    if error < LARGEST_ERROR and slope * centre < 1:
        coupling = slope / (1 - slope * centre)
    elif scene.mean > 0:
        coupling = scene.spread / scene.mean
    else:
        return scene.couplings
    coupling = float(np.clip(coupling, *scene.couplings))
    return coupling, coupling


def _widening(gaps: Array, rises: Array) -> tuple[float, float]:
    """The slope c, by Huber's regression of the gaps on the commonest phase's level; its error."""
    slope = 0.0
    error = math.inf
    for _ in range(ROUNDS):
        levelled = gaps / np.maximum(1 + slope * rises, LEAST_GAIN)
        pure = levelled > PURE * np.sort(levelled)[int((1 - FEW) * len(levelled))]
        deviations = levelled[pure] / median(levelled[pure]) - 1
        limit = HUBER * robust_spread(deviations)
        deviations = np.clip(deviations, -limit, limit)
        centred = rises[pure] - rises[pure].mean()
        squares = float(centred @ centred)
        if not squares:
            return 0.0, math.inf
        slope = float(np.clip(slope + deviations @ centred / squares, -1, 1))
        error = float(deviations.std()) * math.sqrt(PIXELS_TO_ONE / squares)
    return slope, error
