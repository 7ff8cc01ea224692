"""Ramps and vignettes, fitted between the material's steps."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from texstat_cli.engine.arrays import Array
from texstat_cli.methods.lighting.basis import Family
from texstat_cli.methods.lighting.noise import Noise, estimate_noise
from texstat_cli.methods.lighting.registration import Registration
from texstat_cli.methods.lighting.steps import find_steps
from texstat_cli.methods.lighting.surface import Surface, fit_surface, link_terms

# No block's level, in standard deviations, or log contrast is trusted to better than this.
SHIFT_FLOOR = 0.02
STRETCH_FLOOR = 0.01
# Steps are sought as if each link had this many times that error.
STEP_FLOOR = 2.8
# A step in level, or in contrast, stands out by this many standard errors.
SHIFT_STEP = 3.0
STRETCH_STEP = 3.5
# Where few links are cut, few steps are missed, and the allowance for them falls in proportion.
MANY_CUT = 0.2
LEAST_CAUTION = 0.2


@dataclass(frozen=True)
class StiffFit:
    """A polynomial surface, and what its fit found of the material.

    Attributes
    ----------
    surface : Surface
        The light.
    steps : Array
        Which links cross a step in level.
    shift_noise, stretch_noise : Noise
        The material's part in the other links.
    couplings : tuple of float
        The range that its coupling was kept to.
    """

    surface: Surface
    steps: Array
    shift_noise: Noise
    stretch_noise: Noise
    couplings: tuple[float, float]


def fit_stiff(
    found: Registration, couplings: tuple[float, float], start: Surface | None = None
) -> StiffFit:
    """Cut the links that cross steps, and fit a quartic to the rest."""
    grid = found.grid
    terms, _ = link_terms(grid, Family.QUADRATIC)
    shifts, stretches = start.unexplained(found) if start else (found.shift, found.stretch)
    leverage = 1 + (start.coupling if start else 0) * found.level

    def of_links(variance: Array) -> Array:
        return np.where(found.known, grid.sums(variance), np.inf)

    shifts, steps, outliers = find_steps(
        grid,
        shifts,
        terms * leverage[:, None],
        of_links(found.shift_variance),
        STEP_FLOOR * SHIFT_FLOOR,
        SHIFT_STEP,
    )
    used = found.known & ~steps & ~outliers
    caution = float(np.clip(found.share(~used) / MANY_CUT, LEAST_CAUTION, 1))
    shift_noise = estimate_noise(grid, shifts, found.shift_variance, used, SHIFT_FLOOR, caution)
    stretches, contrast_steps, outliers = find_steps(
        grid,
        stretches,
        terms,
        of_links(found.stretch_variance),
        STEP_FLOOR * STRETCH_FLOOR,
        STRETCH_STEP,
    )
    used = used & ~contrast_steps & ~outliers
    stretch_noise = estimate_noise(grid, stretches, found.stretch_variance, used, STRETCH_FLOOR)
    surface = fit_surface(found, (shift_noise, stretch_noise), Family.QUARTIC, couplings)
    return StiffFit(surface, steps, shift_noise, stretch_noise, couplings)
