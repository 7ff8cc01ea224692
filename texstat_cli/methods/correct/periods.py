"""Find the period with which a mosaic's shading repeats."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from texstat_cli.engine.arrays import Array, ratio

# A mosaic has at least this many tiles along an axis, each of this many pixels.
FEWEST_TILES = 2.5
SMALLEST_TILE = 48
# The spectrum is sampled this many times more finely than its resolution.
OVERSAMPLING = 8
# To be seen on a grid of cells, a tile spans this many of them.
FEWEST_CELLS = 4.25
# The fundamental's power is this many times the noise's, and the second harmonic's that many.
FUNDAMENTAL_EVIDENCE = 25.0
OVERTONE_EVIDENCE = 5.0
# The second harmonic's power over the first's: 1/16 for a bowl, 1/4 for a ramp, 0 for a sine.
OVERTONE_RANGE = (0.008, 0.5)
# Half way to it lies at most this share of the first's power.
MOST_BETWEEN = 0.125
# A weave's oblique waves have over this share of the power of those along its axes.
MOST_OBLIQUE = 0.02


def tile_periods(means: Array, side: Sequence[int]) -> tuple[float, ...] | None:
    """Say whether an image shows the repeating shading of a stitched mosaic.

    That is a pattern along both axes, with the overtone that seams give it, and with no oblique
    waves. A harmonic texture has no overtone, and a weave or a lattice has oblique waves.
    """
    known = np.isfinite(means)
    if means.ndim != 2 or min(means.shape) < FEWEST_TILES * FEWEST_CELLS or not known.any():
        return None
    centred = np.where(known, means - means[known].mean(), 0)
    profiles = [centred.mean(1), centred.mean(0)]
    periods = []
    powers = []
    for profile, pixels in zip(profiles, side, strict=True):
        frequencies, power = periodogram(profile)
        shortest = max(SMALLEST_TILE / pixels, FEWEST_CELLS)
        peaks = fundamentals(frequencies, power, len(profile), shortest)
        if not peaks.size or power[3 * peaks[0] // 2] > MOST_BETWEEN * power[peaks[0]]:
            return None
        peak = peaks[0]
        overtone = power[2 * peak - 1 : 2 * peak + 2].max()
        if not OVERTONE_RANGE[0] < overtone / power[peak] < OVERTONE_RANGE[1]:
            return None
        periods.append(float(pixels / frequencies[peak]))
        powers.append((power[peak], overtone))
    # The texture has as much power off the axes as on them, and the tiles have none there.
    rest = centred - profiles[0][:, None] - profiles[1]
    oblique = np.abs(np.fft.fft2(rest, norm="forward")[:, : rest.shape[1] // 2]) ** 2
    down = np.abs(np.fft.fftfreq(len(rest)))[:, None] * periods[0] / side[0]
    across = np.arange(oblique.shape[1]) / rest.shape[1] * periods[1] / side[1]
    distance = np.hypot(down, across)
    first, second = np.min(powers, 0)
    noise = np.median(oblique[np.abs(distance - 2) < 1]) / np.log(2)
    if oblique[distance > 0.6].max() > MOST_OBLIQUE * first + FUNDAMENTAL_EVIDENCE * noise:
        return None
    plain = first > FUNDAMENTAL_EVIDENCE * noise and second > OVERTONE_EVIDENCE * noise
    return tuple(periods) if plain else None


def periodogram(profile: Array) -> tuple[Array, Array]:
    """Take the spectrum of a profile through its differences, which keeps slow trends out."""
    slopes = np.diff(profile)
    position = np.linspace(-1, 1, len(slopes))
    slopes = slopes - slopes.mean() - position * (slopes @ position) / (position @ position)
    length = OVERSAMPLING * len(profile)
    frequencies = np.fft.rfftfreq(length)
    power = np.abs(np.fft.rfft(slopes, length) / len(slopes)) ** 2
    return frequencies, ratio(power, (2 * np.sin(np.pi * frequencies)) ** 2)


def fundamentals(frequencies: Array, power: Array, length: int, shortest: float) -> Array:
    """List the peaks of a periodogram that a tile could give."""
    inner = power[1:-1]
    peaks = 1 + np.flatnonzero((inner > power[:-2]) & (inner >= power[2:]))
    peaks = peaks[
        (frequencies[peaks] * length >= FEWEST_TILES) & (frequencies[peaks] * shortest <= 1)
    ]
    # Times the frequency, a step's power falls, and so does that of a tile's harmonics.
    return peaks[np.argsort(-power[peaks] * frequencies[peaks])]
