"""Stripes and evanescent textures put their power on lines through the origin of the spectrum.

Such a ridge runs through the slow modes too, and would pass for drift if it were not allowed for.
"""

import functools
from typing import Any, NamedTuple

import numpy as np

from texstat_cli.engine.arrays import NEGLIGIBLE, Array
from texstat_cli.methods.assess.modes import COMPARISON_RADIUS, Modes
from texstat_cli.methods.distributions import Clipped

# Directions in a quarter turn: neighbours are under one index apart where a ridge is measured.
DIRECTIONS = 61
# A ridge is measured out to this index. Much less would let a sharp step pass for a ridge.
REACH = 30
# Standard errors of excess along a line that make it a ridge. Chance gives them in about 3% of
# channels, at little cost.
EVIDENCE = 3.7
# Shared ridges: one with this much evidence in one channel is fitted in the others too.
SHARED_EVIDENCE = 6.0
# Power is clipped at this times its expectation.
CLIP = Clipped.at(5)
# The variance of a scoring step with clipped power, in units of its inverse information.
STEP_VARIANCE = 2.2
# A ridge's crest is the modes with at least this share of its greatest power.
CREST = 0.3


class Ridges(NamedTuple):
    """Ridges of unit height, one a row: their power in each kind of mode, and their covariances."""

    directions: tuple[int, ...]
    comparison: Array
    slow: Array
    near: Array
    covariances: Array

    @classmethod
    def none(cls, modes: Modes) -> Ridges:
        """Make the empty set."""
        tested = len(modes.tested)
        return cls(
            directions=(),
            comparison=np.empty((0, len(modes.comparison))),
            slow=np.empty((0, tested + 1)),
            near=np.empty(0),
            covariances=np.empty((0, tested, tested)),
        )

    @classmethod
    def along(cls, directions: tuple[int, ...], modes: Modes) -> Ridges:
        """Make ridges in these directions."""
        return cls(
            directions=directions,
            comparison=_power(modes.comparison, directions),
            slow=_power(modes.slow, directions),
            near=_near(modes),
            covariances=np.array([_covariance(each, modes.tested) for each in directions]),
        )

    def refit(
        self, heights: Array, power: Array, smooth: Array, inside: Array
    ) -> tuple[Array, Array]:
        """Take one scoring step for the heights, and give them with their variances."""
        crests = (self.comparison > CREST * self.comparison.max(1, keepdims=True)) & self.near
        if not heights.any():
            pairs = zip(crests, self.comparison, strict=True)
            heights = np.array([np.median(power[crest] / shape[crest]) for crest, shape in pairs])
        expected = smooth + heights @ self.comparison
        beyond_guard = inside.cumsum() > 0
        used = self.near * np.maximum(inside, crests.any(0) & beyond_guard)
        slopes = used * self.comparison / expected
        information = (slopes**2).sum(1) + NEGLIGIBLE
        step = slopes @ CLIP.excess(power / expected) / information
        heights = np.maximum(heights + step, heights / 5)
        return heights, STEP_VARIANCE / information

    def independent_modes(self, heights: Array, expected: Array) -> float:
        """Count the tested modes as Satterthwaite does: one ridge moves several together."""
        covariance = np.tensordot(heights, self.covariances, 1)
        correlation = covariance / np.sqrt(np.outer(expected, expected))
        np.fill_diagonal(correlation, 1)
        return float(len(expected) ** 2 / (correlation**2).sum())


def strongest_ridges(ratios: Array, inside: Array, modes: Modes) -> list[int | None]:
    """Find in each channel the direction, if any, along which the power clearly exceeds its fit."""
    if modes.ndim == 1:
        return [None] * len(ratios)
    shapes = _shapes(modes)
    near = shapes.shape[1]
    inside = inside[:, :near]
    excess = inside * CLIP.excess(ratios[:, :near])
    variances = CLIP.variance * inside @ shapes.T**2 + 1
    evidence = excess @ shapes.T / np.sqrt(variances)

    common = int(evidence.max(0).argmax())
    found: list[int | None] = []
    for own in evidence:
        if own.max() > EVIDENCE:
            found.append(int(own.argmax()))
        elif own[common] > 0 and evidence.max() > SHARED_EVIDENCE:
            found.append(common)
        else:
            found.append(None)
    return found


@functools.lru_cache(2)
def _shapes(modes: Modes) -> Array:
    return np.ascontiguousarray(_power(modes.comparison[_near(modes)]))


def _near(modes: Modes) -> Array:
    return np.asarray((modes.comparison**2).sum(1) <= REACH**2)


def _power(indices: Array, directions: Any = slice(None)) -> Array:
    """Give one row a direction. A volume has its axes (layers) and the planes across (fibres)."""
    if indices.shape[1] == 2:
        return np.asarray(_atlas()[directions, ...][:, indices[:, 0], indices[:, 1]])
    flat = (indices == 0).T
    return np.vstack([flat.sum(0) - flat == 2, flat])[directions, :].astype(float)


def _covariance(direction: int, indices: Array) -> Array:
    if indices.shape[1] != 2:
        return np.zeros((len(indices), len(indices)))
    down, across = _line(direction)
    responses = _response(down, indices[:, 0]) * _response(across, indices[:, 1])
    return np.asarray((responses @ responses.conj().T).real)


def _line(direction: int) -> tuple[Array, Array]:
    """List frequencies along a ridge, as cosine indices, close enough to sum to the integral."""
    angle = direction / (DIRECTIONS - 1) * np.pi / 2
    distance = np.arange(0.5, 1.3 * COMPARISON_RADIUS[2])
    return distance * np.sin(angle), distance * np.cos(angle)


def _response(frequencies: Array, indices: Array) -> Array:
    """Take the Fourier transform of each unit cosine, about the middle of the field."""
    k = indices[:, None]
    parity = 1 - 2 * (k % 2)
    lobes = np.sinc((frequencies - k) / 2) + parity * np.sinc((frequencies + k) / 2)
    return np.asarray(lobes * 1j**k * np.where(k == 0, 0.5, 0.5**0.5))


@functools.cache
def _atlas() -> Array:
    """Tabulate the power of a unit ridge by direction and mode."""
    steps = 8
    frequencies = np.arange(1.3 * COMPARISON_RADIUS[2] * steps + 1) / steps
    table = np.abs(_response(frequencies, np.arange(COMPARISON_RADIUS[2] + 1))).T ** 2
    lines = np.array([_line(direction) for direction in range(DIRECTIONS)])
    down, across = table[np.rint(steps * lines).astype(int).swapaxes(0, 1)]
    return np.asarray(down.mT @ across)
