"""Fit a log spectrum as an even quartic, by Whittle's likelihood, inside a shrinking ellipse."""

import math
from dataclasses import dataclass

import numpy as np

from texstat_cli.engine.arrays import NEGLIGIBLE, Array
from texstat_cli.methods.assess.modes import COMPARISON_RADIUS, Modes
from texstat_cli.methods.assess.ridges import Ridges
from texstat_cli.methods.distributions import Clipped

# Harmonic clipping: a mode counts as at most this times its expected power.
CLIP = Clipped.at(10)
# The mean logarithm of a squared normal variate.
LOG_MEAN = -np.euler_gamma - math.log(2)
# The most that the log spectrum may change inside the ellipse. No quartic follows more.
LARGEST_FALL = 1.5
# It shrinks by at most this a round, for so many rounds, and keeps at least so many modes.
SHRINK = 0.5
ROUNDS = 4
FEWEST_MODES = 48
# A fit stands once no radius would shrink below this share.
SETTLED = 0.9
# The guard: by dimension, how far a strong drift leaks. An ellipse with so many times as many
# modes leaves these out, or the drift would pass for a coarse texture.
GUARD_RADIUS = {1: 12, 2: 8.5, 3: 5}
PLENTY = 6
# Prior standard deviations of the quadratic and quartic terms, at the ellipse's edge.
QUADRATIC_SPREAD = 4.0
QUARTIC_SPREAD = 1.0
# Scoring steps that bring a fit within a few percent of its limit, without and with ridges.
SMOOTH_STEPS = 2
RIDGE_STEPS = 4
LARGEST_LOG = 30


@dataclass(frozen=True)
class Fit:
    """Channels' log spectra, one a row, from the modes `inside`, and any ridges' heights."""

    inside: Array
    polynomial: Array
    covariance: Array
    expected: Array
    heights: Array
    height_variances: Array


def fit_log_spectra(power: Array, modes: Modes, ridges: Ridges) -> Fit:
    """Minimise the sum of log S(k) + c(k)² / S(k), where a quartic can be trusted."""
    radii = np.tile(
        np.minimum(modes.spans, COMPARISON_RADIUS[modes.ndim], dtype=float), (len(power), 1)
    )
    log_power = np.log(power) - LOG_MEAN
    fit = _fit_inside(power, log_power, radii, modes, ridges)
    for _ in range(ROUNDS - 1):
        factors = _against_fall(fit, radii)
        if factors.min() <= SETTLED:
            factors = _keeping_enough(factors, radii, modes)
        if factors.min() > SETTLED:
            break
        radii = radii * factors
        fit = _fit_inside(power, log_power, radii, modes, ridges)
    return fit


def smooth_spectrum(polynomial: Array, monomials: Array) -> Array:
    """Evaluate fitted log spectra as powers, without overflow far outside their ellipses."""
    logs = np.minimum(np.maximum(polynomial @ monomials.T, -LARGEST_LOG), LARGEST_LOG)
    return np.asarray(np.exp(logs, dtype=np.float32), float)


def _squared_distances(radii: Array, modes: Modes) -> Array:
    """Measure each mode's distance from zero, where 1 is the edge of each channel's ellipse."""
    return np.asarray(radii**-2.0 @ modes.monomials[:, 1 : 1 + modes.ndim].T)


def _against_fall(fit: Fit, radii: Array) -> Array:
    """Shrink each axis along which the log spectrum changes by more than LARGEST_FALL."""
    ndim = radii.shape[1]
    quadratic = fit.polynomial[:, 1 : 1 + ndim] * radii**2
    quartic = fit.polynomial[:, 1 + ndim :: ndim + 1] * radii**4
    to_edge = np.abs(quadratic + quartic)
    # The two terms may cancel at the edge, so look part of the way too.
    to_middle = np.abs(quadratic / 2 + quartic / 4) * 4 / 3
    fall = np.maximum(to_edge, to_middle) + NEGLIGIBLE
    return np.asarray(np.clip(np.sqrt(LARGEST_FALL / fall), SHRINK, 1))


def _keeping_enough(factors: Array, radii: Array, modes: Modes) -> Array:
    """Take as much of each step as leaves FEWEST_MODES inside."""
    for share in (0.5, 0.5, 0):
        too_few = (_squared_distances(radii * factors, modes) <= 1).sum(1) < FEWEST_MODES
        if not too_few.any():
            break
        factors[too_few] **= share
    return factors


def _terms(radii: Array) -> Array:
    """Map the parameters to monomials: a level, a quadratic for each axis, and two quartics."""
    channels, ndim = radii.shape
    terms = np.zeros((channels, 1 + ndim + ndim**2, ndim + 3))
    terms[:, 0, 0] = 1
    terms[:, 1 + np.arange(ndim), 1 + np.arange(ndim)] = radii**-2.0
    radial = (radii[:, :, None] * radii[:, None]).reshape(channels, -1) ** -2.0
    terms[:, 1 + ndim :, -1] = radial
    # An oblique texture is higher between the axes than along them.
    terms[:, 1 + ndim :, -2] = radial * (1 - np.eye(ndim).ravel())
    return terms


def _fit_inside(power: Array, log_power: Array, radii: Array, modes: Modes, ridges: Ridges) -> Fit:
    """Regress the logarithms, which harmonics hardly move, then refine by Fisher's scoring."""
    inside = (_squared_distances(radii, modes) <= 1).astype(float)
    guarded = modes.count_within(GUARD_RADIUS[modes.ndim])
    inside[inside.sum(1) > PLENTY * guarded, :guarded] = 0
    terms = _terms(radii)
    precisions = [1e-3, *[QUADRATIC_SPREAD**-2] * modes.ndim, *[QUARTIC_SPREAD**-2] * 2]
    prior = 2 * np.diag(precisions)
    size = modes.monomials.shape[1]

    def inverse_information(weights: Array) -> Array:
        products = (weights @ modes.monomial_products).reshape(-1, size, size)
        return np.asarray(np.linalg.inv(terms.mT @ products @ terms + prior))

    def score(residuals: Array) -> Array:
        return np.asarray(terms.mT @ (residuals @ modes.monomials)[..., None])

    inverse = inverse_information(inside)
    parameters = inverse @ score(inside * log_power)
    smooth = smooth_spectrum((terms @ parameters)[..., 0], modes.monomials)
    expected = smooth
    heights = np.zeros(len(ridges.directions))
    height_variances = np.zeros(len(ridges.directions))
    for _ in range(RIDGE_STEPS if ridges.directions else SMOOTH_STEPS):
        weights = inside
        if ridges.directions:
            heights, height_variances = ridges.refit(heights, power[0], smooth[0], inside[0])
            expected = smooth + heights @ ridges.comparison
            weights = inside * smooth / expected
            inverse = inverse_information(weights**2)
        residuals = CLIP.excess(power / expected)
        step = inverse @ (score(weights * residuals) - prior @ parameters)
        parameters = parameters + step / np.maximum(1, np.abs(step).max(1, keepdims=True))
        smooth = smooth_spectrum((terms @ parameters)[..., 0], modes.monomials)
        expected = smooth + heights @ ridges.comparison if ridges.directions else smooth
    return Fit(
        inside=inside,
        polynomial=(terms @ parameters)[..., 0],
        covariance=2 * terms @ inverse @ terms.mT,
        expected=expected,
        heights=heights,
        height_variances=height_variances,
    )
