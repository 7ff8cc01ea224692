"""Choose a classifier from a sample: its smoothing, levels, colour axis and edge width."""

from __future__ import annotations

import functools
import math
from dataclasses import dataclass, replace

import numpy as np

from texstat_cli.engine.arrays import Array, pool
from texstat_cli.engine.field import Band, Field
from texstat_cli.methods.distributions import NORMAL
from texstat_cli.methods.prepare.phases.classify import Classifier, signal_of
from texstat_cli.methods.prepare.phases.colour import colour_axes, numbers_by_luminance
from texstat_cli.methods.prepare.phases.edges import (
    conserving_thresholds,
    edge_half_width,
    is_only_edges,
)
from texstat_cli.methods.prepare.phases.filters import denoised, noise_gain, noise_of
from texstat_cli.methods.prepare.phases.histogram import Histogram, class_means, clear_peaks
from texstat_cli.methods.prepare.phases.mixture import SEPARATE, Mixture, fit_mixture

# The filter's width climbs these steps until noise misplaces the first share of the rarest phase,
# or is under the second share of the phases' spread, the rest being their texture.
SMOOTHINGS = (0.0, 0.7, 1.0, 1.4, 2.0, 2.8)
MISPLACED = 0.003
NOISE_SHARE = 0.3
# A field is of one phase if it varies by less than this times its noise.
FEATURELESS = 1.5
# A class is dirt if it is this rare, and lies in fewer than so many of about 64 parts of the field.
RARE = 0.02
FEWEST_PLACES = 4
# So many more phases are tried, if a peak is left over, or this share lies beyond the outer ones.
FURTHER_PHASES = 2
UNEXPLAINED = 5e-4
FITTED_VALUES = 2**16


@dataclass(frozen=True)
class Calibration:
    """A classifier, and what the histogram says of it.

    `separate` says that the phases are told apart; `featureless` that there is nothing but noise;
    `peaks` counts the clear peaks; `mode` is the commonest value; and `noise` is the standard
    deviation of the noise about separate phases, after the filter.
    """

    classifier: Classifier
    separate: bool
    featureless: bool
    peaks: int
    mode: float
    noise: float


@dataclass(frozen=True)
class _Fit:
    weights: tuple[float, ...] | None
    smoothing: float
    band: Band
    noise: float
    histogram: Histogram
    mixture: Mixture

    @functools.cached_property
    def edge(self) -> int:
        return edge_half_width(self.band, self.mixture.levels)

    @functools.cached_property
    def separate(self) -> bool:
        return self.mixture.separate and not is_only_edges(
            self.band, self.mixture.levels, self.edge
        )


def calibrate(sample: Field, phases: int) -> Calibration:
    """Find so many phases in a sample."""
    fit = _denoised_fit(sample, None, phases)
    if sample.colour is not None and not fit.separate:
        fit = _best_in_colour(sample, phases) or fit
    fit = _with_further_phases(fit)
    histogram = fit.histogram
    levels = fit.mixture.levels
    dirt = _dirt(fit)
    resolved = fit.mixture.separation >= SEPARATE and dirt is None
    if not resolved:
        counts = histogram.counts if dirt is None else histogram.counts * ~dirt
        levels = histogram.start + histogram.width * class_means(counts, phases)
    edge = fit.edge if resolved else 0
    half_way = (levels[1:] + levels[:-1]) / 2
    thresholds = conserving_thresholds(fit.band, levels, edge) if resolved else half_way
    classifier = Classifier(
        thresholds=tuple(map(float, thresholds)),
        levels=tuple(map(float, levels)),
        smoothing=fit.smoothing,
        edge=edge,
        colour_weights=fit.weights,
    )
    if fit.weights is not None:
        numbers = numbers_by_luminance(sample, fit.band, classifier.thresholds)
        classifier = replace(classifier, numbers=numbers)
    if len(levels) > phases:
        merged = tuple(min(number, phases - 1) for number in range(len(levels)))
        classifier = replace(classifier, numbers=merged)
    constant = np.count_nonzero(histogram.counts) == 1
    return Calibration(
        classifier,
        separate=resolved and fit.separate,
        featureless=constant
        or (not resolved and bool(np.ptp(levels) < 2 * FEATURELESS * fit.noise)),
        peaks=len(levels) if resolved and fit.separate else len(clear_peaks(histogram)),
        mode=histogram.mode,
        noise=min(fit.noise, float(fit.mixture.spreads.min())) if resolved else 0.0,
    )


def histogram_of(band: Band) -> Histogram:
    """Count the values of a sample."""
    values = band.kept()
    return Histogram.of(values[:: (values.size // FITTED_VALUES) | 1])


def _fit(raw: Band, weights: tuple[float, ...] | None, smoothing: float, phases: int) -> _Fit:
    band = Band(denoised(raw, smoothing), raw.valid)
    histogram = histogram_of(band)
    noise = noise_of(raw) * noise_gain(smoothing, raw.values.ndim)
    return _Fit(weights, smoothing, band, noise, histogram, fit_mixture(histogram, phases))


def _denoised_fit(sample: Field, weights: tuple[float, ...] | None, phases: int) -> _Fit:
    raw = signal_of(sample, weights, 0, sample.shape[0])
    for smoothing in SMOOTHINGS:
        fit = _fit(raw, weights, smoothing, phases)
        if _quiet_enough(fit):
            break
    return fit


def _with_further_phases(fit: _Fit) -> _Fit:
    """Take the fit with the most phases that are all separate, up to a few more than were asked."""
    asked = len(fit.mixture.levels)
    if fit.weights is not None or _accounts_for_all(fit):
        return fit
    for phases in range(asked + FURTHER_PHASES, asked, -1):
        richer = replace(fit, mixture=fit_mixture(fit.histogram, phases))
        # A separate darkest phase is not split: its spread may only be the light's.
        splits_darkest = fit.separate and richer.mixture.levels[1] < fit.mixture.thresholds[0]
        splits_darkest &= fit.mixture.levels[0] < richer.mixture.thresholds[0]
        if not splits_darkest and richer.separate and _dirt(richer) is None:
            return richer
    return fit


def _accounts_for_all(fit: _Fit) -> bool:
    mixture = fit.mixture
    counts = fit.histogram.counts
    values = fit.histogram.centres
    low = mixture.levels[0] - 4 * mixture.spreads[0]
    high = mixture.levels[-1] + 4 * mixture.spreads[-1]
    beyond = counts[(values < low) | (values > high)].sum() / counts.sum()
    peaks = len(clear_peaks(fit.histogram))
    return bool(fit.separate and beyond < UNEXPLAINED and peaks <= len(mixture.levels))


def _quiet_enough(fit: _Fit) -> bool:
    mixture = fit.mixture
    if fit.noise <= NOISE_SHARE * mixture.spreads[mixture.shares.argmax()]:
        return True
    half_gap = np.diff(mixture.levels).min() / 2
    misplaced = NORMAL.cdf(-half_gap / min(fit.noise, mixture.spreads.max()))
    return bool(mixture.separation >= SEPARATE and misplaced <= MISPLACED * mixture.shares.min())


def _best_in_colour(sample: Field, phases: int) -> _Fit | None:
    trials = [
        _fit(signal_of(sample, weights, 0, sample.shape[0]), weights, 1.0, phases)
        for weights in colour_axes(sample)
    ]
    trials = [trial for trial in trials if len(clear_peaks(trial.histogram)) >= phases]
    if not trials:
        return None
    best = max(trials, key=lambda trial: (trial.separate, trial.mixture.separation))
    fit = _denoised_fit(sample, best.weights, phases)
    return fit if fit.separate else None


def _dirt(fit: _Fit) -> Array | None:
    """The bins of a rare outer class that lies in a few spots, on a texture that has more to it."""
    mixture = fit.mixture
    rarest = int(mixture.shares.argmin())
    textured = mixture.spreads[mixture.shares.argmax()] > FEATURELESS * fit.noise
    if mixture.shares[rarest] > RARE or 0 < rarest < len(mixture.levels) - 1 or not textured:
        return None

    def inside(values: Array) -> Array:
        if rarest:
            return values > float(mixture.thresholds[-1])
        return values <= float(mixture.thresholds[0])

    values, valid = fit.band
    chosen = inside(values) if valid is None else inside(values) & valid
    side = math.ceil((values.size / 64) ** (1 / values.ndim))
    areas = pool(chosen, [min(side, length) for length in values.shape]).astype(float)
    if areas.sum() ** 2 >= FEWEST_PLACES * (areas**2).sum():
        return None
    return inside(fit.histogram.centres)
