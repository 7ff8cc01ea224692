"""Local shadows: a flexible surface, kept only where it cannot be the material."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from texstat_cli.engine.arrays import Array
from texstat_cli.methods.lighting.basis import Family
from texstat_cli.methods.lighting.black_level import phase_couplings
from texstat_cli.methods.lighting.noise import Noise, estimate_noise
from texstat_cli.methods.lighting.registration import Registration
from texstat_cli.methods.lighting.regression import added_term
from texstat_cli.methods.lighting.ringing import contour_sums, ringing
from texstat_cli.methods.lighting.robust import residuals
from texstat_cli.methods.lighting.scene import Scene
from texstat_cli.methods.lighting.stiff import SHIFT_FLOOR, STRETCH_FLOOR, StiffFit
from texstat_cli.methods.lighting.surface import Surface, fit_surface, link_terms, node_places

# Away from a shadow, the texture is at least this white.
LEAST_WHITENESS = 0.7
# If it has one peak, this share of its links are uncut, and that share join blocks that are alike.
LEAST_CLEAR = 0.3
LEAST_ALIKE = 0.95
# A shift this far from the stiff surface pairs unlike phases.
LARGEST_SHIFT = 1.5
# The precision of a link in the rough fit that gives the noise, against a unit ridge.
ROUGH_PRECISION = 10.0
# A smaller shadow than this, in RMS standard deviations, is not worth the flexibility.
LEAST_SHADOW = 0.05
# A step rings by more than this share of the shadow's RMS, and by so many standard errors more.
MOST_RINGING = 0.06
RINGING_ERRORS = 2.0
# What many specimens share is the microscope's, unless it is plainly a step.
MOST_SHARED_RINGING = 0.16
# A gain shows in the contrast by this many standard errors.
GAIN_EVIDENCE = 4.0
# With fewer specimens, a soft patch in one of them would pass for a shadow on them all.
FEWEST_TO_TRUST = 4


def find_shadow(
    scenes: Sequence[Scene], found: Registration, stiff: StiffFit, couplings: tuple[float, float]
) -> Surface | None:
    """See whether what the stiff fit cut out as steps is a shadow.

    A shadow lies on an even texture, has a soft edge, and either moves distinct peaks or dims
    the contrast as it dims the level.
    """
    shared = len(scenes) >= FEWEST_TO_TRUST
    if not (shared or _may_be_shadow(found, stiff)):
        return None
    noises = _noises(found, stiff.surface)
    flexible = fit_surface(found, noises, Family.SHADOW, couplings)
    shadow = flexible.at_blocks - stiff.surface.at_blocks
    if shadow[found.seen].std() < LEAST_SHADOW:
        return None
    if not (shared or found.separable or _dims_contrast(found, shadow, noises[1])):
        return None
    closer = found
    if len(scenes) == 1:
        nodes = node_places(len(found.grid.shape))
        closer = scenes[0].register_under(*flexible.offset_and_gain(nodes, found.seen))
        if closer.separable:
            couplings = phase_couplings(scenes[0], flexible, found.seen)
    flexible = fit_surface(closer, _noises(closer, flexible), Family.SHADOW, couplings)
    return None if _rings(scenes, closer, flexible, stiff.surface) else flexible


def _dims_contrast(found: Registration, shadow: Array, noise: Noise) -> bool:
    terms, _ = link_terms(found.grid, Family.QUADRATIC)
    columns = np.column_stack([found.stretch, found.grid.differences(shadow), terms])
    gain, precision = added_term(noise.products(columns), np.ones(terms.shape[1]))
    return abs(gain) * math.sqrt(precision) > GAIN_EVIDENCE


def _may_be_shadow(found: Registration, stiff: StiffFit) -> bool:
    used = stiff.shift_noise.link_precision > 0
    banded = any(links.size and not links.any() for links in found.grid.by_axis(used))
    if banded or not stiff.steps.any() or stiff.shift_noise.whiteness < LEAST_WHITENESS:
        return False
    local = found.share(used) > LEAST_CLEAR and found.share(found.known) > LEAST_ALIKE
    return found.separable or local


def _noises(found: Registration, start: Surface) -> tuple[Noise, Noise]:
    """With no step cut, from what a rough flexible fit leaves."""
    shifts, stretches = start.unexplained(found)
    used = found.known & (np.abs(shifts) < LARGEST_SHIFT)
    if start.last != Family.SHADOW:
        terms, _ = link_terms(found.grid, Family.SHADOW)
        both = np.column_stack([shifts, stretches])
        shifts, stretches = residuals(both, terms, ROUGH_PRECISION * used).T
    return (
        estimate_noise(found.grid, shifts, found.shift_variance, used, SHIFT_FLOOR),
        estimate_noise(found.grid, stretches, found.stretch_variance, used, STRETCH_FLOOR),
    )


def _rings(scenes: Sequence[Scene], found: Registration, flexible: Surface, stiff: Surface) -> bool:
    nodes = node_places(len(found.grid.shape))
    offset, gain = flexible.offset_and_gain(nodes, found.seen)
    shadow = flexible.heights(nodes) - stiff.heights(nodes)
    depths = (flexible.at_blocks - stiff.at_blocks)[found.seen]
    shadow = (shadow - depths.min()) / np.ptp(depths)
    sums = []
    for scene in scenes:
        even = (scene.values - scene.at_pixels(offset)) / scene.at_pixels(gain)
        sums.append(contour_sums(scene, even, scene.at_pixels(shadow), separable=found.separable))
    mean_square, error = ringing(sums)
    most = MOST_SHARED_RINGING if len(scenes) >= FEWEST_TO_TRUST else MOST_RINGING
    return bool(mean_square > most**2 * depths.var() + RINGING_ERRORS * error)
