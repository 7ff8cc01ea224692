"""The periodic part of a profile, as a Fourier series with a fractional period."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from texstat_cli.engine.arrays import Array, pool, ratio
from texstat_cli.methods.correct.periods import (
    OVERSAMPLING,
    SMALLEST_TILE,
    fundamentals,
    periodogram,
)

# The profile is averaged down to about this many points to find the period, and to fit the shape.
SEARCH_POINTS = 384
SHAPE_POINTS = 4096
FEWEST_IN_TILE = 24
# At least this share of a profile must be known.
LEAST_KNOWN = 0.3
# Harmonics that find the period, and the most that make up the pattern.
SEARCH_HARMONICS = 8
MOST_HARMONICS = 96
# So many of the periodogram's peaks are tried, each to within these numbers of cycles in turn.
CANDIDATES = 3
SEARCH_SPANS = (0.4, 0.06)
TRIALS = 13
# The lighting of the whole mosaic is a polynomial with this many terms.
TREND_TERMS = 4
# The noise at a harmonic is the median power between those this far on either side.
NOISE_REACH = 2
# The first harmonics, weighed as those of a bowl, have this many times the noise's power.
EVIDENCE = 12.0
# Each harmonic is shrunk by the mean power of this many about it.
SHRINKAGE_WINDOW = 5


@dataclass(frozen=True)
class Profile:
    """Means of runs of `step` rows or columns, at their centres, and whether each is known."""

    values: Array
    known: Array
    step: int

    @classmethod
    def of(cls, values: Array, known: Array, step: int) -> Profile:
        """Average the known values in runs."""
        counts = pool(known, (step,))
        return cls(ratio(pool(values * known, (step,)), counts), 2 * counts > step, step)

    def fit(self, frequency: float, count: int, memory: float) -> tuple[Array, Array]:
        """Fit harmonics and a trend, by least squares under first-order autoregressive noise."""
        places = np.arange(len(self.values)) * self.step + (self.step - 1) / 2
        angles = np.outer(places, 2 * np.pi * frequency * np.arange(1, count + 1))
        trend = np.vander(np.linspace(-1, 1, len(places)), TREND_TERMS)
        table = np.column_stack([np.cos(angles), -np.sin(angles), trend, self.values])
        table = (table[1:] - memory * table[:-1]) * (self.known[1:] & self.known[:-1])[:, None]
        terms = table[:, :-1]
        normal = terms.T @ terms + 1e-9 * np.eye(terms.shape[1])
        weights = np.linalg.solve(normal, terms.T @ table[:, -1])
        return weights[:count] + 1j * weights[count : 2 * count], table[:, -1] - terms @ weights

    def spectrum(self, frequency: float, most: int) -> tuple[Array, Array]:
        """Each harmonic's amplitude, and the squared amplitude that chance would give it."""
        count = self.harmonics(frequency, most)
        memory = self.memory(frequency, count)
        waves, left = self.fit(frequency, count, memory)
        length = OVERSAMPLING * len(left)
        order = np.fft.rfftfreq(length, self.step) / frequency
        between = np.abs(order - np.rint(order)) > 0.25
        power = np.abs(2 * np.fft.rfft(left, length) / max(self.known.sum(), 1))[between] ** 2
        harmonics = np.arange(1, count + 1)
        starts = order[between].searchsorted(np.maximum(harmonics - NOISE_REACH, 0.5))
        stops = order[between].searchsorted(harmonics + NOISE_REACH)
        medians = [np.median(power[start:stop]) for start, stop in zip(starts, stops, strict=True)]
        whitening = np.abs(1 - memory * np.exp(2j * np.pi * frequency * self.step * harmonics)) ** 2
        return waves, np.maximum(np.array(medians) / math.log(2) / whitening, 1e-150)

    def harmonics(self, frequency: float, most: int) -> int:
        """How many harmonics the points resolve."""
        return min(most, int(0.45 / (frequency * self.step)))

    def memory(self, frequency: float, count: int) -> float:
        """The residuals' correlation. It is near 1 across layers, whose edges become spikes."""
        _, left = self.fit(frequency, count, 0)
        return float(np.clip(left[1:] @ left[:-1] / (left @ left or 1), 0, 0.98))


@dataclass(frozen=True)
class Fold:
    """A profile's repeating part: its period in pixels, and each harmonic's complex amplitude."""

    period: float
    waves: Array

    def pattern(self, length: int) -> Array:
        """Its value at each pixel, with a mean of 0 over a period."""
        turn = np.exp(2j * np.pi / self.period * np.arange(length))
        return np.asarray((turn * np.polyval(self.waves[::-1], turn)).real)

    def regress(self, values: Array, known: Array) -> tuple[float, float]:
        """The slope of another profile on the pattern, and the inverse of its variance."""
        profile = _averaged(values, known, SEARCH_POINTS, 1 / self.period)
        waves, noise = profile.spectrum(1 / self.period, SEARCH_HARMONICS)
        own = self.waves[: len(waves)]
        precision = float(np.sum(2 * np.abs(own) ** 2 / noise))
        return float(np.sum(2 * (waves * own.conj()).real / noise)) / precision, precision


def fold_profile(values: Array, known: Array) -> Fold | None:
    """Find the period of a profile, and its shape over one period.

    Each harmonic is shrunk by Wiener's rule, 1 - noise / power.
    """
    if np.count_nonzero(known) < max(2 * SMALLEST_TILE, LEAST_KNOWN * len(known)):
        return None
    filled = np.interp(np.arange(len(values)), np.flatnonzero(known), values[known])
    frequencies, power = periodogram(filled)
    peaks = fundamentals(frequencies, power, len(values), SMALLEST_TILE)[:CANDIDATES]
    for peak in peaks:
        evidence, frequency = _tuned(values, known, float(frequencies[peak]))
        if evidence > EVIDENCE:
            return _fold(values, known, frequency)
    return None


def _fold(values: Array, known: Array, frequency: float) -> Fold:
    profile = _averaged(values, known, SHAPE_POINTS, frequency)
    waves, noise = profile.spectrum(frequency, MOST_HARMONICS)
    window = np.ones(SHRINKAGE_WINDOW)
    strength = np.convolve(np.abs(waves) ** 2 / noise, window, "same")
    strength /= np.convolve(np.ones(len(waves)), window, "same")
    return Fold(1 / frequency, waves * (1 - 1 / np.maximum(strength, 1)))


def _averaged(values: Array, known: Array, points: int, frequency: float) -> Profile:
    step = min(len(values) // points, int(1 / (frequency * FEWEST_IN_TILE)))
    return Profile.of(values, known, max(step, 1))


def _tuned(values: Array, known: Array, frequency: float) -> tuple[float, float]:
    """The nearby frequency that fits best, after the strength of its harmonics."""
    profile = _averaged(values, known, SEARCH_POINTS, frequency)
    count = profile.harmonics(frequency, SEARCH_HARMONICS)
    for span in SEARCH_SPANS:
        memory = profile.memory(frequency, count)
        trials = frequency + np.linspace(-span, span, TRIALS) / len(values)
        misfits = [np.sum(profile.fit(trial, count, memory)[1] ** 2) for trial in trials]
        frequency = float(trials[np.argmin(misfits)])
    waves, noise = profile.spectrum(frequency, SEARCH_HARMONICS)
    expected = 1 / (np.arange(1, len(waves) + 1) ** 4 * noise)
    return float(np.average(np.abs(waves) ** 2 / noise, weights=expected)), frequency
