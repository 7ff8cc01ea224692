"""Local shadows: a flexible surface, kept only where it cannot be the material."""

from __future__ import annotations

import math

import numpy as np

from texstat_cli.engine.arrays import pool
from texstat_cli.methods.lighting.basis import Family
from texstat_cli.methods.lighting.noise import Noise, estimate_noise
from texstat_cli.methods.lighting.registration import Registration
from texstat_cli.methods.lighting.regression import added_term
from texstat_cli.methods.lighting.robust import residuals
from texstat_cli.methods.lighting.steps import find_steps
from texstat_cli.methods.lighting.stiff import SHIFT_FLOOR, STEP_FLOOR, STRETCH_FLOOR, StiffFit
from texstat_cli.methods.lighting.surface import Surface, fit_surface, link_terms

# Away from a shadow the texture is this white and, if it has one peak, holds this share of links.
LEAST_WHITENESS = 0.7
LEAST_CLEAR = 0.5
# It lies on one material, so this share of the links join blocks that are alike.
LEAST_ALIKE = 0.95
# A shift this far from the stiff surface pairs unlike phases.
LARGEST_SHIFT = 1.5
# The precision of a link in the rough fit that gives the noise, against a unit ridge.
ROUGH_PRECISION = 10.0
# A smaller shadow than this, in RMS standard deviations, is not worth the flexibility.
LEAST_SHADOW = 0.05
# Steps of this many standard errors may remain on this share of the links.
PLAIN_STEP = 4.0
MOST_STEPS = 0.03
# Soft shadows have a sharpness of up to 0.3, and steps of 0.5 or more.
MOST_SHARPNESS = 0.4
# A gain shows in the contrast by this many standard errors.
GAIN_EVIDENCE = 4.0
# An outline is drawn on this many parts of a block, along each axis.
OUTLINE_PARTS = 4


def find_shadow(
    found: Registration, stiff: StiffFit, couplings: tuple[float, float], *, shared: bool = False
) -> Surface | None:
    """See whether what the stiff fit cut out as steps is a shadow.

    A shadow lies on an even texture, has a soft edge, and either moves distinct peaks or dims
    the contrast as it dims the level.

    Parameters
    ----------
    found
        The shifts and stretches.
    stiff
        The stiff fit to them.
    couplings
        As for `fit_surface`.
    shared
        Whether they are the means of many specimens. What those share need only be soft.

    Returns
    -------
    Surface or None
        All the light, with its shadows; None if there is no shadow.
    """
    if not (shared or _may_be_shadow(found, stiff)):
        return None
    noises = _noises(found, stiff.surface)
    flexible = fit_surface(found, noises, Family.SHADOW, couplings)
    shadow = flexible.at_blocks - stiff.surface.at_blocks
    if shadow[found.seen].std() < LEAST_SHADOW:
        return None
    if _leaves_steps(found, flexible):
        return None
    if _sharpness(found, flexible, stiff.surface, noises[0]) > MOST_SHARPNESS:
        return None
    if shared or found.separable:
        return flexible
    terms, _ = link_terms(found.grid, Family.QUADRATIC)
    columns = np.column_stack([found.stretch, found.grid.differences(shadow), terms])
    gain, precision = added_term(noises[1].products(columns), np.ones(terms.shape[1]))
    return flexible if abs(gain) * math.sqrt(precision) > GAIN_EVIDENCE else None


def refit_shadow(found: Registration, start: Surface, couplings: tuple[float, float]) -> Surface:
    """Fit the flexible surface again, to what was measured with `start` taken out."""
    return fit_surface(found, _noises(found, start), Family.SHADOW, couplings)


def _may_be_shadow(found: Registration, stiff: StiffFit) -> bool:
    local = found.separable or found.share(stiff.shift_noise.link_precision > 0) > LEAST_CLEAR
    even = stiff.shift_noise.whiteness > LEAST_WHITENESS
    one_material = found.share(found.known) > LEAST_ALIKE
    return bool(stiff.steps.any() and local and even and one_material)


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


def _leaves_steps(found: Registration, flexible: Surface) -> bool:
    shifts, _ = flexible.unexplained(found)
    variance = np.where(found.known, found.grid.sums(found.shift_variance), np.inf)
    no_terms = np.empty((len(shifts), 0))
    floor = STEP_FLOOR * SHIFT_FLOOR
    _, steps, _ = find_steps(found.grid, shifts, no_terms, variance, floor, PLAIN_STEP)
    return found.share(steps) > MOST_STEPS


def _sharpness(found: Registration, flexible: Surface, stiff: Surface, noise: Noise) -> float:
    """The share of the shadow's depth that a step along its half-way contour takes over."""
    grid = found.grid
    parts = (OUTLINE_PARTS,) * len(grid.shape)
    places = grid.centres(OUTLINE_PARTS)
    measured = (flexible.at_blocks - stiff.at_blocks)[found.seen]
    half_way = (measured.min() + measured.max()) / 2
    above = flexible.heights(places) - stiff.heights(places) > half_way
    step = np.ptp(measured) * pool(above, parts).ravel() / math.prod(parts)
    terms, _ = link_terms(grid, Family.SHADOW)
    leverage = 1 + flexible.coupling * found.level
    shapes = np.column_stack([grid.differences(step), terms]) * leverage[:, None]
    products = noise.products(np.column_stack([found.shift, shapes]))
    return added_term(products, flexible.scales)[0]
