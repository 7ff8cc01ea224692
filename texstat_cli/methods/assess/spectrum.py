"""What a texture's own spectrum predicts at the lowest frequencies, and how sure that is."""

from __future__ import annotations

import functools
from dataclasses import dataclass, replace

import numpy as np

from texstat_cli.engine.arrays import Array
from texstat_cli.methods.assess.modes import Modes
from texstat_cli.methods.assess.ridges import Ridges, strongest_ridges
from texstat_cli.methods.assess.whittle import ROUNDS, Fit, fit_log_spectra, smooth_spectrum

MOST_RIDGES = 3
# Ridge spill: no ridge is so straight that it spares the modes beside it. They get at least this
# share of the tested modes' mean power.
RIDGE_SPILL = 0.01
# The cusp allowance: by dimension, the slowest modes whose excess over the fit is passed on to
# the trend's. The first so many standard errors of it are taken for chance.
CUSP_MODES = {1: 16, 2: 60, 3: 60}
CUSP_CHANCE = 0.5
# Their power is clipped at this times the fit, which leaves this mean and this variance.
CUSP_CLIP = 4.0
CUSP_MEAN = 0.9204
CUSP_VARIANCE = 1.232
# That mean moves by this much for each unit of the power.
CUSP_RESPONSE = 0.7385
# Thin axes: one of fewer cells than this, in a field so many times as long, is levelled.
THIN = 16
LONG = 3


@dataclass(frozen=True)
class Spectrum:
    """One channel's expected power at the lowest frequencies.

    Attributes
    ----------
    tested, tested_variance
        S in each tested mode, and the variance of its logarithm.
    independent
        The number of tested modes, less for those that a ridge ties together.
    zero, zero_variance
        S(0), and the variance of its logarithm.
    """

    tested: Array
    tested_variance: float
    independent: float
    zero: float
    zero_variance: float


def fit_spectra(coefficients: Array, modes: Modes, *, rounds: int = ROUNDS) -> list[Spectrum]:
    """Predict each channel's power in the slow modes from its power in the comparison modes.

    Parameters
    ----------
    coefficients
        Of the comparison modes, one row a channel.
    modes
        Their modes.
    rounds
        The most fits to make. With 1, the fit is that of the fine texture over all the modes.

    Returns
    -------
    list of Spectrum
        One for each channel.
    """
    power = coefficients**2
    levels, slow_levels, level_variance = _levels(power, modes)
    power = power / levels + 1e-12

    # All channels are fitted at once. Few have a ridge; those are then refitted one by one.
    no_ridges = Ridges.none(modes)
    together = fit_log_spectra(power, modes, no_ridges, rounds)
    spectra = _predict(together, power, no_ridges, modes, slow_levels)
    suspects = strongest_ridges(power / together.expected, together.inside, modes)
    for channel, suspect in enumerate(suspects):
        own = power[channel, None]
        directions: tuple[int, ...] = ()
        while suspect is not None and suspect not in directions and len(directions) < MOST_RIDGES:
            directions = (*directions, suspect)
            ridges = Ridges.along(directions, modes)
            fit = fit_log_spectra(own, modes, ridges, rounds)
            (spectra[channel],) = _predict(fit, own, ridges, modes, slow_levels[channel, None])
            (suspect,) = strongest_ridges(own / fit.expected, fit.inside, modes)
    return [
        replace(spectrum, tested_variance=spectrum.tested_variance + level_variance)
        for spectrum in spectra
    ]


def _levels(power: Array, modes: Modes) -> tuple[Array, Array, float]:
    """Find the mean power at each index of the thin axes, whose few cosines follow no polynomial.

    The levels are given at the comparison modes and at the slow ones, with the variance of their
    logarithm. With no thin axis there is one level, which the fit then replaces.
    """
    groups = _thin_groups(modes)
    if groups is None:
        mean = power.mean(1, keepdims=True) + 1e-250
        return mean, mean, 0.0
    members, slow_members = groups
    counts = members.sum(1)
    means = power @ members.T / counts + 1e-250
    return means @ members, means @ slow_members, float(np.mean(2 / counts @ slow_members))


@functools.lru_cache(4)
def _thin_groups(modes: Modes) -> tuple[Array, Array] | None:
    """Mark the comparison modes, and the slow ones, that share each index on the thin axes."""
    spans = np.array(modes.spans)
    thin = (spans < THIN) & (LONG * spans <= spans.max())
    if not thin.any():
        return None
    keys = np.unique(modes.comparison[:, thin], axis=0)[:, None]
    members = (keys == modes.comparison[:, thin]).all(2)
    slow_members = (keys == modes.slow[:, thin]).all(2)
    if not slow_members.any(0).all():
        return None
    return members.astype(float), slow_members.astype(float)


def _cusp_allowance(fit: Fit, power: Array, modes: Modes) -> Array:
    """Find the factor by which the slowest modes exceed the fit, beyond chance.

    Fibres, and textures with a second scale, have a cusp at zero that no quartic follows.
    """
    count = min(CUSP_MODES[modes.ndim], power.shape[1] // 2)
    ratios = np.minimum(power[:, :count] / fit.expected[:, :count], CUSP_CLIP)
    excess = (ratios.mean(1) - CUSP_MEAN) / CUSP_RESPONSE
    error = np.sqrt(CUSP_VARIANCE / (count * modes.independence)) / CUSP_RESPONSE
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
        return np.asarray((of_polynomial + of_ridges) / modes.independence)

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
