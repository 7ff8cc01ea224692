"""Stripes and evanescent textures put their power on lines through the origin of the spectrum.

Such a ridge runs through the slow modes too, and would pass for drift if it were not allowed for.
"""

from __future__ import annotations

import functools
from dataclasses import dataclass

import numpy as np

from texstat_cli.engine.arrays import Array
from texstat_cli.methods.assess.modes import REFERENCE_RADIUS, Modes

# Directions in a quarter turn: neighbours are under one index apart where a ridge is measured.
DIRECTIONS = 61
# A ridge is measured out to this index. Much less would let a sharp step explain itself away as a ridge.
REACH = 30
# Standard errors of excess along a line. Chance reaches it in about 3% of channels, at little cost.
EVIDENCE, SUSTAINED, PLAIN = 3.7, 1.0, 6.0
# Power is clipped at this times its expectation, which leaves a chi-square variate this mean and variance.
CLIP, CLIPPED_MEAN, CLIPPED_VARIANCE = 5.0, 0.9555, 1.49
# A ridge's crest is the modes with at least this share of its greatest power.
CREST = 0.3


@dataclass(frozen=True)
class Ridges:
    """The power that unit ridges give to each reference mode, and to zero and the tested modes (`slow`)."""

    directions: tuple[int, ...]
    reference: Array
    slow: Array
    near: Array
    covariances: Array

    @classmethod
    def none(cls, modes: Modes) -> Ridges:
        tested = len(modes.tested)
        return cls(
            (),
            np.empty((0, len(modes.reference))),
            np.empty((0, tested + 1)),
            np.empty(0),
            np.empty((0, tested, tested)),
        )

    @classmethod
    def along(cls, directions: tuple[int, ...], modes: Modes) -> Ridges:
        slow = np.vstack([np.zeros(modes.pixels.ndim, int), modes.tested])
        covariances = np.array([_covariance(direction, modes.tested) for direction in directions])
        chosen = list(directions)
        return cls(
            directions,
            _power(modes.reference)[chosen],
            _power(slow)[chosen],
            _near(modes),
            covariances,
        )

    def refit(
        self, heights: Array, power: Array, smooth: Array, inside: Array
    ) -> tuple[Array, Array]:
        """One scoring step for the ridges' heights, and their variances."""
        crests = (self.reference > CREST * self.reference.max(1, keepdims=True)) & self.near
        if not heights.any():
            heights = np.array(
                [
                    np.median(power[crest] / shape[crest])
                    for crest, shape in zip(crests, self.reference, strict=True)
                ]
            )
        expected = smooth + heights @ self.reference
        beyond_guard = inside.cumsum() > 0
        slopes = (
            self.near * np.maximum(inside, crests.any(0) & beyond_guard) * self.reference / expected
        )
        information = (slopes**2).sum(1) + 1e-12
        step = slopes @ (np.minimum(power / expected, CLIP) - CLIPPED_MEAN) / information
        heights = np.maximum(heights + step, heights / 5)
        # Modes across an oblique ridge repeat each other, so only its length counts.
        lengths = REACH * 0.6 if self.covariances.any() else np.inf
        return heights, np.maximum(2.2 / information, 2.2 * heights**2 / lengths)

    def independent_modes(self, heights: Array, expected: Array) -> float:
        """Satterthwaite's count: one ridge moves several modes together."""
        correlation = np.tensordot(heights, self.covariances, 1) / np.sqrt(
            np.outer(expected, expected)
        )
        np.fill_diagonal(correlation, 1)
        return float(len(expected) ** 2 / (correlation**2).sum())


def strongest_ridges(ratios: Array, inside: Array, modes: Modes) -> list[int | None]:
    """For each channel's power over its fit, the direction with clear excess, if any."""
    if modes.pixels.ndim == 1:
        return [None] * len(ratios)
    near = _shapes(modes).shape[1]
    shapes, inside = _shapes(modes), inside[:, :near]
    excess, weights = (
        inside * (np.minimum(ratios[:, :near], CLIP) - CLIPPED_MEAN),
        CLIPPED_VARIANCE * inside,
    )
    halves = (np.s_[: near // 3], np.s_[near // 3 :])
    sums = np.array([excess[:, half] @ shapes[:, half].T for half in halves])
    variances = np.array([weights[:, half] @ shapes[:, half].T ** 2 for half in halves]) + 0.5
    # A harmonic's peak raises one stretch of a line; a ridge raises all of it that is in the fit.
    sustained = ((sums > SUSTAINED * np.sqrt(variances)) | (variances < 2)).all(0)
    evidence = sums.sum(0) / np.sqrt(variances.sum(0))
    clear = sustained * evidence
    # What is plain in one channel of an image is likely in the others, and takes less evidence there.
    common = int(clear.max(0).argmax())
    faint = (evidence[:, common] > 0) & (clear.max() > PLAIN)
    return [
        int(row.argmax()) if row.max() > EVIDENCE else common if shared else None
        for row, shared in zip(clear, faint, strict=True)
    ]


@functools.lru_cache(2)
def _shapes(modes: Modes) -> Array:
    return np.ascontiguousarray(_power(modes.reference[_near(modes)]))


def _near(modes: Modes) -> Array:
    return np.asarray((modes.reference**2).sum(1) <= REACH**2)


def _power(indices: Array) -> Array:
    """One row a direction. In a volume these are the axes (layers) and the planes across them (fibres)."""
    if indices.shape[1] == 2:
        return np.asarray(_atlas()[:, indices[:, 0], indices[:, 1]])
    flat = (indices == 0).T
    return np.vstack([flat.sum(0) - flat == 2, flat]).astype(float)


def _covariance(direction: int, indices: Array) -> Array:
    if indices.shape[1] != 2:
        return np.zeros((len(indices),) * 2)
    down, across = (
        _response(frequencies, indices[:, axis])
        for axis, frequencies in enumerate(_line(direction))
    )
    responses = down * across
    return np.asarray((responses @ responses.conj().T).real)


def _line(direction: int) -> tuple[Array, Array]:
    """Frequencies along a ridge, as cosine indices, close enough to sum to the integral."""
    angle, distance = (
        direction / (DIRECTIONS - 1) * np.pi / 2,
        np.arange(0.5, 1.3 * REFERENCE_RADIUS[2]),
    )
    return distance * np.sin(angle), distance * np.cos(angle)


def _response(frequencies: Array, indices: Array) -> Array:
    """The Fourier transform of each unit cosine, about the middle of the field."""
    k = indices[:, None]
    even = np.sinc((frequencies - k) / 2) + (1 - 2 * (k % 2)) * np.sinc((frequencies + k) / 2)
    return np.asarray(even * 1j**k * np.where(k == 0, 0.5, 0.5**0.5))


@functools.cache
def _atlas() -> Array:
    indices, fine = np.arange(REFERENCE_RADIUS[2] + 1), 16
    table = (
        np.abs(_response(np.arange(1.3 * REFERENCE_RADIUS[2] * fine + 1) / fine, indices)).T ** 2
    )
    down, across = table[
        np.rint(fine * np.array([_line(d) for d in range(DIRECTIONS)])).astype(int).swapaxes(0, 1)
    ]
    return np.asarray(down.mT @ across)
