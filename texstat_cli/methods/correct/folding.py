"""The periodic part of a profile, as a Fourier series with a fractional period."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from texstat_cli.engine.arrays import Array, ratio
from texstat_cli.methods.lighting.periods import (
    OVERSAMPLING,
    SMALLEST_TILE,
    fundamental,
    periodogram,
)
from texstat_cli.methods.lighting.robust import median

# Harmonics that refine the period, and the most that make up the pattern.
TUNING_HARMONICS = 12
MOST_HARMONICS = 256
# The period is tried at this many values about the periodogram's peak.
TRIALS = 81
# The noise at a harmonic is the median power this many harmonics either side of it.
NOISE_REACH = 2
# The first harmonics, taken together, have this many times the noise's power.
LEADING = 2
EVIDENCE = 12.0
# Each harmonic is shrunk by the mean power of itself and this many on either side.
SHRINKAGE_REACH = 2


@dataclass(frozen=True)
class Fold:
    """A profile's repeating part.

    Attributes
    ----------
    period : float
        In pixels.
    pattern : Array
        Its value at each pixel, with a mean of 0 over a period.
    """

    period: float
    pattern: Array

    def regress(self, profile: Array, known: Array) -> tuple[float, float]:
        """The slope of another profile on the pattern, at its fundamental, and its precision."""
        slopes = _slopes(profile, known)
        own = _waves(np.diff(self.pattern), 1 / self.period, 1)[0]
        other = _waves(slopes, 1 / self.period, 1)[0]
        left = slopes - _series(np.array([other]), 1 / self.period, len(slopes))
        noise = _noise(left, 1 / self.period, 1)[0]
        return float((other / own).real), float(2 * abs(own) ** 2 / noise)


def fold_profile(profile: Array, known: Array) -> Fold | None:
    """Find the period of a profile, and its shape over one period.

    The series is fitted to the profile's differences, in which a layer's edge is one spike. Each
    harmonic is shrunk by Wiener's rule, 1 - noise / power.

    Parameters
    ----------
    profile, known
        The mean of each row or column, and whether it has valid pixels.

    Returns
    -------
    Fold or None
        None if no period stands out from the noise between its harmonics.
    """
    if np.count_nonzero(known) < 2 * SMALLEST_TILE:
        return None
    slopes = _slopes(profile, known)
    frequencies, power = periodogram(np.concatenate([[0], np.cumsum(slopes)]))
    peak = fundamental(frequencies, power, len(profile), SMALLEST_TILE)
    if peak is None:
        return None
    frequency = _tuned(slopes, float(frequencies[peak]))
    count = min(MOST_HARMONICS, int(0.5 / frequency))
    waves = _waves(slopes, frequency, count)
    left = slopes - _series(waves, frequency, len(slopes))
    # A second pass undoes the leakage between harmonics, as the tiles are not a whole number.
    waves += _waves(left, frequency, count)
    left = slopes - _series(waves, frequency, len(slopes))
    strength = np.abs(waves) ** 2 / _noise(left, frequency, count)
    if strength[:LEADING].mean() < EVIDENCE:
        return None
    window = np.ones(2 * SHRINKAGE_REACH + 1)
    nearby = np.convolve(strength, window, "same") / np.convolve(np.ones(count), window, "same")
    waves *= np.maximum(1 - 1 / nearby, 0) * np.mean(known) ** -1
    differencing = np.exp(2j * np.pi * frequency * np.arange(1, count + 1)) - 1
    return Fold(1 / frequency, _series(waves / differencing, frequency, len(profile)))


def _slopes(profile: Array, known: Array) -> Array:
    """Differences about their mean, and 0 where they are not known."""
    both = known[1:] & known[:-1]
    slopes = np.diff(profile) * both
    return np.asarray((slopes - slopes.sum() / max(np.count_nonzero(both), 1)) * both)


def _tuned(slopes: Array, frequency: float) -> float:
    """The nearby frequency whose harmonics hold most power, each over its own noise."""
    count = min(TUNING_HARMONICS, int(0.45 / frequency))
    noise = _noise(slopes, frequency, count)
    trials = frequency + np.linspace(-1, 1, TRIALS) * 2 / (OVERSAMPLING * len(slopes))
    scores = [(np.abs(_waves(slopes, trial, count)) ** 2 / noise).sum() for trial in trials]
    return float(trials[np.argmax(scores)])


def _waves(values: Array, frequency: float, count: int) -> Array:
    """The mean of values * exp(-2 pi i h f x), for each harmonic h."""
    turn = np.exp(-2j * np.pi * frequency * np.arange(len(values)))
    turned = values.astype(complex)
    waves = np.empty(count, complex)
    for harmonic in range(count):
        turned *= turn
        waves[harmonic] = turned.mean()
    return waves


def _series(waves: Array, frequency: float, length: int) -> Array:
    """The real profile that has these `_waves`."""
    turn = np.exp(2j * np.pi * frequency * np.arange(length))
    return np.asarray(2 * (turn * np.polyval(waves[::-1], turn)).real)


def _noise(left: Array, frequency: float, count: int) -> Array:
    """The power that chance gives each harmonic, from the power between it and its neighbours."""
    length = OVERSAMPLING * len(left)
    order = np.fft.rfftfreq(length) / frequency
    between = np.abs(order - np.rint(order)) > 0.25
    power = np.abs(np.fft.rfft(left, length) / len(left))[between] ** 2
    order = order[between]
    # A texture's power is level at low frequencies, so that of its differences grows as this does.
    growth = np.sin(np.pi * frequency * order) ** 2
    level = ratio(power, growth)
    harmonics = np.arange(1, count + 1)
    starts = order.searchsorted(np.maximum(harmonics - NOISE_REACH, 0.5))
    stops = order.searchsorted(harmonics + NOISE_REACH)
    medians = [median(level[start:stop]) for start, stop in zip(starts, stops, strict=True)]
    noise = np.array(medians) / np.log(2) * np.sin(np.pi * frequency * harmonics) ** 2
    return np.asarray(np.maximum(noise, np.finfo(float).tiny ** 0.5))
