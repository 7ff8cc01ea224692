"""What a texture's own spectrum predicts at the lowest frequencies, and how sure that is."""

from typing import NamedTuple

import numpy as np

from texstat_cli.engine.arrays import NEGLIGIBLE, TINY, Array
from texstat_cli.engine.robust import noise_level
from texstat_cli.methods.assess.modes import Modes
from texstat_cli.methods.assess.ridges import Ridges, strongest_ridges
from texstat_cli.methods.assess.whittle import Fit, fit_log_spectra, smooth_spectrum
from texstat_cli.methods.distributions import Clipped

# n times the variance of the log of the median of n squared normal variates.
MEDIAN_VARIANCE = 5.44
MOST_RIDGES = 3
# Ridge spill: no ridge is so straight that it spares the modes beside it. They get at least this
# share of the tested modes' mean power.
RIDGE_SPILL = 0.01
# The cusp allowance: by dimension, the radius of the modes whose excess over the fit is passed
# on to the trend's. The first so many standard errors of it are taken for chance.
CUSP_RADIUS = {1: 21.5, 2: 9.1, 3: 4.6}
CUSP_CHANCE = 0.5
CLIP = Clipped.at(4)


class Spectrum(NamedTuple):
    """One channel's expected power S, in the tested modes and at zero, with the variances of log S.

    `independent` counts the tested modes, less for those that a ridge ties together.
    """

    tested: Array
    tested_variance: float
    independent: float
    zero: float
    zero_variance: float


def fit_spectra(coefficients: Array, modes: Modes) -> list[Spectrum]:
    """Predict each channel's power in the slow modes from its power in the comparison modes."""
    levels = (coefficients**2).mean(1, keepdims=True) + TINY
    power = coefficients**2 / levels + NEGLIGIBLE

    # All channels are fitted at once. The few with a ridge are then refitted.
    no_ridges = Ridges.none(modes)
    together = fit_log_spectra(power, modes, no_ridges)
    spectra = _predict(together, power, no_ridges, modes, levels)
    suspects = strongest_ridges(power / together.expected, together.inside, modes)
    for channel, suspect in enumerate(suspects):
        if suspect is not None:
            fit, ridges = _fit_with_ridges(power[channel, None], suspect, modes)
            (spectra[channel],) = _predict(
                fit, power[channel, None], ridges, modes, levels[channel, None]
            )
    return spectra


def fine_spectrum(coefficients: Array, modes: Modes) -> Spectrum:
    """Take the fine texture for white noise, so that any coarse pattern on it counts as drift."""
    slower = coefficients[: len(coefficients) // 2]
    level = noise_level(slower) ** 2 + TINY
    variance = MEDIAN_VARIANCE / len(slower)
    return Spectrum(np.full(len(modes.tested), level), variance, len(modes.tested), level, variance)


def _fit_with_ridges(power: Array, first: int, modes: Modes) -> tuple[Fit, Ridges]:
    directions: tuple[int, ...] = (first,)
    while True:
        ridges = Ridges.along(directions, modes)
        fit = fit_log_spectra(power, modes, ridges)
        (another,) = strongest_ridges(power / fit.expected, fit.inside, modes)
        if another is None or another in directions or len(directions) == MOST_RIDGES:
            return fit, ridges
        directions = (*directions, another)


def _cusp_allowance(fit: Fit, power: Array, modes: Modes) -> Array:
    """Find the factor by which the slowest modes exceed the fit, beyond chance.

    Fibres, and textures with a second scale, have a cusp at zero that no quartic follows.
    """
    count = max(1, modes.count_within(CUSP_RADIUS[modes.ndim]))
    excess = CLIP.excess(power[:, :count] / fit.expected[:, :count]).mean(1) / CLIP.response
    error = np.sqrt(CLIP.variance / count) / CLIP.response
    return np.asarray(1 + np.maximum(excess - CUSP_CHANCE * error, 0))


def _predict(fit: Fit, power: Array, ridges: Ridges, modes: Modes, levels: Array) -> list[Spectrum]:
    smooth = smooth_spectrum(fit.polynomial, modes.slow_monomials)
    expected = smooth + fit.heights @ ridges.slow

    def log_variances(chosen: slice) -> Array:
        """Carry the parameters' variance to the mean log power, by the delta method."""
        shares = (smooth / expected)[:, chosen]
        slopes = shares @ modes.slow_monomials[chosen] / shares.shape[1]
        of_polynomial = np.einsum("ci,cij,cj->c", slopes, fit.covariance, slopes)
        of_ridges = (ridges.slow / expected[0])[:, chosen].mean(1) ** 2 @ fit.height_variances
        return np.asarray(of_polynomial + of_ridges)

    tested_variances = log_variances(np.s_[1:])
    zero_variances = log_variances(np.s_[:1])
    independent = ridges.independent_modes(fit.heights, expected[0, 1:])
    predicted = expected * levels * _cusp_allowance(fit, power, modes)[:, None]
    return [
        Spectrum(
            tested=np.maximum(row[1:], RIDGE_SPILL * row[1:].mean()),
            tested_variance=float(tested_variances[channel]),
            independent=independent,
            zero=float(row[0]),
            zero_variance=float(zero_variances[channel]),
        )
        for channel, row in enumerate(predicted)
    ]
