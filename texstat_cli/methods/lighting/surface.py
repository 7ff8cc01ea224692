"""The model of light: one smooth surface, which moves the level and may scale the contrast."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from texstat_cli.engine.arrays import Array
from texstat_cli.methods.lighting.basis import Family, shapes
from texstat_cli.methods.lighting.grid import Grid
from texstat_cli.methods.lighting.noise import Noise
from texstat_cli.methods.lighting.registration import Registration
from texstat_cli.methods.lighting.regression import (
    log_evidence,
    posterior_covariance,
    relevant_scales,
)

# The coupling's prior standard deviation: black lies some three deviations or more from the mean.
COUPLING_SCALE = 0.3
COUPLING_STEPS = 3
# By dimension, the nodes along an axis. Between them a line is within 0.1% of a shadow.
NODES = {1: 513, 2: 65, 3: 25}


@dataclass(frozen=True)
class Surface:
    """A surface h, in standard deviations of the field, and its coupling k to the contrast.

    observed = exp(k h) true + (exp(k h) - 1) / k, about the field's mean. That is a gain about a
    black level of -1 / k. At k = 0 the light is added, and in a negative k changes its sign.

    Attributes
    ----------
    grid : Grid
        The blocks that it was fitted to.
    last : Family
        The last family of shapes in it.
    coefficients, scales : Array
        Each shape's weight, and its prior scale.
    coupling : float
        k.
    evidence : float
        The log marginal likelihood, less that of even light.
    """

    grid: Grid
    last: Family
    coefficients: Array
    scales: Array
    coupling: float = 0.0
    evidence: float = 0.0

    def heights(self, places: Sequence[Array]) -> Array:
        """The height h on the lattice with these coordinates, each from 0 to 1."""
        values, _ = shapes(self.grid.shape, places, self.last)
        return np.asarray(values @ self.coefficients).reshape([len(along) for along in places])

    @cached_property
    def at_blocks(self) -> Array:
        """The height h at each block."""
        return self.heights(self.grid.centres()).ravel()

    def levelled(self, places: Sequence[Array], seen: Array) -> Array:
        """The height less its mean over the `seen` blocks, and kept near their range."""
        measured = self.at_blocks[seen]
        margin = np.ptp(measured) / 2
        heights = np.clip(self.heights(places), measured.min() - margin, measured.max() + margin)
        return np.asarray(heights - measured.mean())

    def offset_and_gain(self, places: Sequence[Array], seen: Array) -> tuple[Array, Array]:
        """On a lattice, such that observed = gain true + offset."""
        heights = self.levelled(places, seen)
        if not self.coupling:
            return heights, np.ones(heights.shape)
        growth = np.expm1(self.coupling * heights)
        return growth / self.coupling, 1 + growth

    def unexplained(self, found: Registration) -> tuple[Array, Array]:
        """The shifts less (1 + k level) dh, and the stretches less k dh."""
        rise = self.grid.differences(self.at_blocks)
        return (
            found.shift - (1 + self.coupling * found.level) * rise,
            found.stretch - self.coupling * rise,
        )


def node_places(ndim: int) -> list[Array]:
    """The coordinates, from 0 to 1 along each axis, of the nodes at which shading is kept."""
    return [np.linspace(0, 1, NODES[ndim])] * ndim


def link_terms(grid: Grid, last: Family) -> tuple[Array, Array]:
    """Each shape's difference along each link, and the shapes' families."""
    values, families = shapes(grid.shape, grid.centres(), last)
    return grid.differences(values), families


def fit_surface(
    found: Registration,
    noises: tuple[Noise, Noise],
    last: Family,
    couplings: tuple[float, float],
) -> Surface:
    """Fit the surface to the shifts, and its coupling to the shifts and the stretches.

    The two are fitted in turn, the coupling by Gauss-Newton steps.
    """
    terms, families = link_terms(found.grid, last)
    shifts = noises[0].products(np.column_stack([found.shift, terms, terms * found.level[:, None]]))
    stretches = noises[1].products(np.column_stack([found.stretch, terms]))
    plain = slice(1, 1 + len(families))
    levered = slice(1 + len(families), None)

    def equations(coupling: float) -> tuple[Array, Array]:
        mixed = shifts[plain] + coupling * shifts[levered]
        return mixed[:, plain] + coupling * mixed[:, levered], mixed[:, 0]

    coupling = float(np.clip(0, *couplings))
    scales = relevant_scales(*equations(coupling), families)
    for _ in range(COUPLING_STEPS):
        normal, target = equations(coupling)
        weights = posterior_covariance(normal, scales) @ target
        # What any change of shape could explain as well is no evidence of the coupling.
        free = posterior_covariance(normal, np.ones(len(scales)))
        cross = (shifts[plain, levered] + coupling * shifts[levered, levered]) @ weights
        score = (shifts[0, levered] - cross) @ weights - cross @ free @ (target - normal @ weights)
        from_shifts = weights @ shifts[levered, levered] @ weights - cross @ free @ cross
        from_stretches = weights @ stretches[1:, 1:] @ weights
        total = coupling * from_shifts + score + stretches[0, 1:] @ weights
        precision = from_shifts + from_stretches + COUPLING_SCALE**-2
        coupling = float(np.clip(total / precision, *couplings))
    normal, target = equations(coupling)
    scales = relevant_scales(normal, target, families)
    weights = posterior_covariance(normal, scales) @ target
    evidence = log_evidence(normal, target, scales)
    return Surface(found.grid, last, weights, scales, coupling, evidence)
