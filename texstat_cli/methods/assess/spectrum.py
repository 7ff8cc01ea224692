"""What a texture's own spectrum predicts at the lowest frequencies, and how sure that is.

The spectrum is smooth and even, so its logarithm is fitted as a polynomial in the squared indices, by
Whittle's likelihood, inside an ellipse that shrinks until the polynomial is trustworthy.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from texstat_cli.engine.arrays import Array
from texstat_cli.methods.assess.modes import REFERENCE_RADIUS, Modes
from texstat_cli.methods.assess.ridges import Ridges, strongest_ridges

# A mode with more than this times the expected power is a harmonic. Chance gives one in 600.
CLIP = 10.0
# The mean of a chi-square variate clipped there, and of its logarithm.
CLIPPED_MEAN, LOG_MEAN = 0.9971, -1.2704
# The most that the log spectrum may change inside the ellipse. Beyond it, discs' spectra bend too much.
LARGEST_FALL = 1.5
# The ellipse shrinks by at most this a round, for at most so many rounds, and keeps at least so many modes.
SHRINK, ROUNDS, FEWEST_MODES = 0.6, 5, 48
# It starts within this share of the cells along an axis, as towards Nyquist aliasing flattens the spectrum.
# An axis of few cells keeps up to so many.
WIDEST, NARROWEST = 0.42, 16
# A fit stands once no radius would shrink below this share.
SETTLED = 0.95
# The ellipse also shrinks when its innermost modes exceed the fit by this many standard errors: a texture
# with a second, coarser scale.
INNER_MODES, INNER_EXCESS = 48, 2.5
# There they are clipped harder, so that a few on a ridge do not count. This leaves them a variance of 1.
INNER_CLIP, INNER_MEAN = 3.0, 0.8604
# By dimension, how far a strong drift leaks. An ellipse with plenty of other modes leaves these out, or the
# drift would pass for a coarse texture. A texture confined to them has under 50 integral ranges in view.
GUARD_RADIUS, PLENTY = {1: 12, 2: 8.5, 3: 5}, 6
# Prior standard deviations of the quadratic and quartic terms at the ellipse's edge. They steady a small fit.
QUADRATIC_SPREAD, QUARTIC_SPREAD = 4.0, 1.0
# Scoring steps that bring a fit within a few percent of its limit, without and with ridges.
SMOOTH_STEPS, RIDGE_STEPS = 2, 6
MOST_RIDGES = 3
# No real ridge is so straight that it spares the modes beside it: they get at least this share of the mean.
LEAK = 0.01


@dataclass(frozen=True)
class Spectrum:
    """One channel's expected power in each tested mode and at zero, with the variances of their logarithms.

    `independent` counts the tested modes, less for those that a ridge ties together. `fall` is how far
    the fitted log spectrum drops across the reference modes.
    """

    tested: Array
    tested_variance: float
    independent: float
    zero: float
    zero_variance: float
    fall: float


@dataclass(frozen=True)
class Fit:
    """Several channels' fits, one a row. `polynomial` and `covariance` refer to the modes' monomials."""

    inside: Array
    polynomial: Array
    covariance: Array
    expected: Array
    heights: Array
    height_variances: Array


def fit_spectra(coefficients: Array, modes: Modes, *, rounds: int = ROUNDS) -> list[Spectrum]:
    """Fit all channels at once. Few have a ridge; those are then refitted one by one."""
    units = (coefficients**2).mean(1) + 1e-250
    power = coefficients**2 / units[:, None] + 1e-12
    together = _adapt(power, modes, Ridges.none(modes), rounds)
    suspects = strongest_ridges(power / together.expected, together.inside, modes)
    spectra = _predict(together, Ridges.none(modes), modes, units)
    for channel, suspect in enumerate(suspects):
        directions: tuple[int, ...] = ()
        while suspect is not None and len(directions) < MOST_RIDGES and suspect not in directions:
            directions = (*directions, suspect)
            ridges = Ridges.along(directions, modes)
            fit = _adapt(power[channel, None], modes, ridges, rounds)
            (spectra[channel],) = _predict(fit, ridges, modes, units[channel, None])
            (suspect,) = strongest_ridges(power[channel] / fit.expected, fit.inside, modes)
    return spectra


def _adapt(power: Array, modes: Modes, ridges: Ridges, rounds: int) -> Fit:
    squares = modes.monomials[:, 1 : 1 + modes.pixels.ndim]
    starts = (
        min(REFERENCE_RADIUS[modes.pixels.ndim], max(WIDEST * span, min(span, NARROWEST)))
        for span in modes.spans
    )
    radii = np.tile(np.fromiter(starts, float), (len(power), 1))
    log_power = np.log(power) - LOG_MEAN
    for _ in range(rounds):
        fit = _fit(power, log_power, radii, modes, ridges)
        factors = _shrinkage(fit, power, radii, modes)
        if factors.min() > SETTLED:
            break
        for _ in range(2):  # take as much of the step as leaves enough modes
            factors[((radii * factors) ** -2.0 @ squares.T <= 1).sum(1) < FEWEST_MODES] **= 0.5
        factors[((radii * factors) ** -2.0 @ squares.T <= 1).sum(1) < FEWEST_MODES] = 1
        if factors.min() > SETTLED:
            break
        radii = radii * factors
    return fit


def _shrinkage(fit: Fit, power: Array, radii: Array, modes: Modes) -> Array:
    ndim = radii.shape[1]
    quadratic = fit.polynomial[:, 1 : 1 + ndim] * radii**2
    quartic = fit.polynomial[:, 1 + ndim :: ndim + 1] * radii**4
    fall = np.maximum(np.abs(quadratic + quartic), np.abs(quadratic / 2 + quartic / 4) * 4 / 3)
    factors = np.clip(np.sqrt(LARGEST_FALL / (fall + 1e-9)), SHRINK, 1)
    ring = fit.inside * (fit.inside.cumsum(1) <= INNER_MODES)
    excess = (ring * (np.minimum(power / fit.expected, INNER_CLIP) - INNER_MEAN)).sum(1)
    bent = excess > INNER_EXCESS * np.sqrt(ring.sum(1) / modes.independence)
    factors[bent & (factors.min(1) > 0.8)] = SHRINK
    return np.asarray(factors)


def _fit(power: Array, log_power: Array, radii: Array, modes: Modes, ridges: Ridges) -> Fit:
    """A regression of the logarithms, which harmonics hardly move, then Fisher's scoring."""
    channels, ndim = radii.shape
    monomials, size = modes.monomials, modes.monomials.shape[1]
    inside = (radii**-2.0 @ monomials[:, 1 : 1 + ndim].T <= 1).astype(float)
    guarded = int((monomials[:, 1 : 1 + ndim].sum(1) < GUARD_RADIUS[ndim] ** 2).sum())
    inside[inside.sum(1) > PLENTY * guarded, :guarded] = 0
    terms = np.zeros((channels, size, ndim + 3))
    terms[:, 0, 0] = 1
    terms[:, 1 + np.arange(ndim), 1 + np.arange(ndim)] = radii**-2.0
    terms[:, 1 + ndim :, -1] = (radii[:, :, None] * radii[:, None]).reshape(channels, -1) ** -2.0
    # An oblique texture is higher between the axes than along them.
    terms[:, 1 + ndim :, -2] = terms[:, 1 + ndim :, -1] * (1 - np.eye(ndim).ravel())
    prior = 2 * np.diag([1e-3, *[QUADRATIC_SPREAD**-2] * ndim, *[QUARTIC_SPREAD**-2] * 2])

    def inverse_information(weights: Array) -> Array:
        products = (weights @ modes.monomial_products).reshape(channels, size, size)
        return np.asarray(np.linalg.inv(terms.mT @ products @ terms + prior))

    def score(weighted: Array) -> Array:
        return np.asarray(terms.mT @ (weighted @ monomials)[..., None])

    def smooth_part(beta: Array) -> Array:
        return np.asarray(np.exp(np.clip((terms @ beta)[..., 0] @ monomials.T, -40, 20)))

    inverse = inverse_information(inside)
    beta = inverse @ score(inside * log_power)
    heights, height_variances = np.zeros((2, len(ridges.directions)))
    smooth = expected = smooth_part(beta)
    for _ in range(RIDGE_STEPS if ridges.directions else SMOOTH_STEPS):
        share = inside
        if ridges.directions:
            heights, height_variances = ridges.refit(heights, power[0], smooth[0], inside[0])
            expected = smooth + heights @ ridges.reference
            share = inside * smooth / expected
            inverse = inverse_information(share**2)
        step = inverse @ (
            score(share * (np.minimum(power / expected, CLIP) - CLIPPED_MEAN)) - prior @ beta
        )
        beta = beta + step / np.maximum(1, np.abs(step).max(1, keepdims=True))
        smooth = smooth_part(beta)
        expected = smooth + heights @ ridges.reference if ridges.directions else smooth
    return Fit(
        inside,
        (terms @ beta)[..., 0],
        2 * terms @ inverse @ terms.mT,
        expected,
        heights,
        height_variances,
    )


def _predict(fit: Fit, ridges: Ridges, modes: Modes, units: Array) -> list[Spectrum]:
    smooth = np.exp(np.clip(fit.polynomial @ modes.slow_monomials.T, -40, 20))
    expected = smooth + fit.heights @ ridges.slow

    def log_variances(chosen: slice) -> list[float]:
        slopes = (
            (smooth / expected)[:, chosen] @ modes.slow_monomials[chosen] / smooth[0, chosen].size
        )
        from_ridges = (ridges.slow / expected[0])[:, chosen].mean(1) ** 2 @ fit.height_variances
        return list(
            (np.einsum("ci,cij,cj->c", slopes, fit.covariance, slopes) + from_ridges)
            / modes.independence
        )

    tested = (
        np.maximum(expected[:, 1:], LEAK * expected[:, 1:].mean(1, keepdims=True)) * units[:, None]
    )
    independent = [ridges.independent_modes(fit.heights, expected[0, 1:])] * len(units)
    falls = fit.polynomial[:, 0] - (fit.polynomial @ modes.monomials.T).min(1)
    columns = (
        log_variances(np.s_[1:]),
        independent,
        expected[:, 0] * units,
        log_variances(np.s_[:1]),
        falls,
    )
    return [
        Spectrum(row, *map(float, values)) for row, *values in zip(tested, *columns, strict=True)
    ]
