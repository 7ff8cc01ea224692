"""The phases in a histogram: a normal peak for each, and a shelf for the edges between them."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from texstat_cli.engine.arrays import Array
from texstat_cli.methods.segment.histogram import Histogram, class_means, clear_peaks
from texstat_cli.settings.measure import MOST_PHASES

# Otsu's classes of the counts raised to these powers start the fit. Low powers favour rare phases.
START_POWERS = (1.0, 0.4, 0.1)
ROUNDS = 30
# The share of values that belong to no phase: dust and glints.
STRAY = 1e-3
# No phase is wider than this times the pooled spread. A wider one would stand in for the edges.
WIDEST = 1.5
# Phases are separate if each gap is this many times the sum of the spreads on its two sides.
SEPARATE = 2.5
# The least density at a level, over that half way to its neighbour. Small pores make a shelf with
# no peak, and only less than that is a mere tail; a phase between two others needs a peak.
OUTER_PROMINENCE = 0.35
INNER_PROMINENCE = 1.2


@dataclass(frozen=True)
class Mixture:
    """Each phase's grey level, standard deviation and share, darkest first.

    `prominent` says that the histogram shows something at every level, and not just a tail.
    """

    levels: Array
    spreads: Array
    shares: Array
    prominent: bool

    @property
    def thresholds(self) -> Array:
        """Half way between the levels, which is where a blurred edge truly lies."""
        return np.asarray((self.levels[1:] + self.levels[:-1]) / 2)

    @property
    def separation(self) -> float:
        """The least gap between neighbours, over the sum of their spreads."""
        return float((np.diff(self.levels) / (self.spreads[1:] + self.spreads[:-1])).min())

    @property
    def separate(self) -> bool:
        """Whether a threshold can tell the phases apart."""
        return self.prominent and self.separation >= SEPARATE


def separate_phases(values: Array) -> Mixture | None:
    """Find the phases of a sample, if its histogram shows clearly separate ones."""
    histogram = Histogram.of(values)
    phases = max(2, len(clear_peaks(histogram)))
    if phases > MOST_PHASES:
        return None
    mixture = fit_mixture(histogram, phases)
    return mixture if mixture.separate else None


def fit_mixture(histogram: Histogram, phases: int) -> Mixture:
    """Fit p(x) = sum a_k N(x; m_k, s_k) + sum b_k U(x; m_k, m_k+1) by expectation-maximisation.

    U is uniform between two levels, with ends as soft as their peaks: the pixels on edges.
    """
    weights = histogram.counts / histogram.counts.sum()
    bins = np.arange(len(weights), dtype=float)
    powers = np.array([np.ones_like(bins), bins, bins**2]).T
    levels = np.array([class_means(histogram.counts**power, phases) for power in START_POWERS])
    nearest = np.abs(bins - levels[..., None]).min(1)
    spreads = np.ones_like(levels) * np.maximum(nearest @ weights, 0.5)[:, None]
    shares = np.full((len(levels), 2 * phases - 1), 1 / (2 * phases - 1))
    for _ in range(ROUNDS):
        terms = shares[..., None] * _densities(bins, levels, spreads)
        density = terms.sum(1) + STRAY / len(bins)
        moments = (terms * (weights / density)[:, None]) @ powers
        shares = moments[..., 0] + 1e-12
        levels, spreads = _peaks(moments[:, :phases], levels)
    likeliest_first = np.argsort(-np.log(density) @ weights)
    fits = [_mixture(histogram, levels[i], spreads[i], shares[i]) for i in likeliest_first]
    return next((fit for fit in fits if fit.separate), fits[0])


def _mixture(histogram: Histogram, levels: Array, spreads: Array, shares: Array) -> Mixture:
    """From bins to grey levels, with each shelf divided between its two phases."""
    halves = shares[len(levels) :] / 2
    return Mixture(
        levels=histogram.start + histogram.width * levels,
        spreads=histogram.width * spreads,
        shares=shares[: len(levels)] + np.append(halves, 0) + np.append(0, halves),
        prominent=_prominent(histogram.counts, levels),
    )


def _prominent(counts: Array, levels: Array) -> bool:
    edges = np.arange(len(counts) + 1) - 0.5
    below = np.append(0, np.cumsum(counts))
    gaps = np.diff(levels)

    def near(places: Array) -> Array:
        upper = np.interp(places + gaps / 6, edges, below)
        return np.asarray(upper - np.interp(places - gaps / 6, edges, below))

    between = near(levels[:-1] + gaps / 2)
    needed = np.full(len(levels), INNER_PROMINENCE)
    needed[[0, -1]] = OUTER_PROMINENCE
    # A shelf ends at its level, so look just inside that.
    places = levels.copy()
    places[0] += gaps[0] / 6
    places[-1] -= gaps[-1] / 6
    darker = near(places[:-1]) > needed[:-1] * between
    brighter = near(places[1:]) > needed[1:] * between
    return bool(darker.all() and brighter.all())


def _densities(bins: Array, levels: Array, spreads: Array) -> Array:
    """For each start, the peaks and then the shelves, each summing to 1 over the bins."""
    scores = (bins - levels[..., None]) / spreads[..., None]
    peaks = np.exp(-0.5 * np.minimum(scores**2, 200))
    # Within 0.02 of twice the normal distribution function, less one.
    steps = np.tanh(0.85 * scores)
    shelves = (1 + steps[:, :-1]) * (1 - steps[:, 1:]) + 1e-30
    terms = np.concatenate([peaks, shelves], 1)
    return np.asarray(terms / terms.sum(2, keepdims=True))


def _peaks(moments: Array, previous: Array) -> tuple[Array, Array]:
    """Levels and spreads from each peak's weight and first two moments. An empty peak stays put."""
    mass = moments[..., 0] + 1e-12
    levels = (moments[..., 1] + 1e-12 * previous) / mass
    variances = np.maximum(moments[..., 2] / mass - levels**2, 0.25)
    pooled = (mass * variances).sum(1, keepdims=True) / mass.sum(1, keepdims=True)
    variances = np.minimum(np.maximum(variances, pooled / WIDEST**2), pooled * WIDEST**2)
    return np.sort(levels), np.sqrt(variances)
