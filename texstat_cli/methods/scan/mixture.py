"""Normal mixtures: the global fit, weights with the terms held fixed, and exact distances (Priebe 1996)."""

from __future__ import annotations

import functools
import math
from dataclasses import dataclass

import numpy as np

from texstat_cli.engine.arrays import Array
from texstat_cli.errors import InputError
from texstat_cli.results.scan import Mixture, normal_density

# The adaptive procedure sees so many values, in blocks of so many, and adds at most one term for each block.
SAMPLED, BLOCK, MOST_TERMS = 2**15, 32, 10
# A term is added if over this share of a block is further than this many standard deviations from every term.
UNCOVERED, COVER = 0.1, 1.5
# A new term's standard deviation, and the least that any may have, as shares of the field's.
NEW_SPREAD, LEAST_SPREAD = 0.35, 0.1
# While terms are being added none is wider than this, or the first would spread over all the data.
WIDEST = 0.35
# Plain EM steps on the whole sample. Few, so that terms which the data do not need are left in place.
POLISH = 15
# EM cannot move a weight away from 0.
LEAST_WEIGHT = 1e-4
# Values are kept in so many bins, laid out on a finer grid.
BINS, FINE = 72, 2000
# Long steps with momentum on the log weights. The ISE is then within 3% of 1,500 plain steps on the pixels.
STEPS, MOMENTUM, OVERSTEP = 10, 0.95, 1.5


def adaptive_mixture(sample: Array, seed: int) -> Mixture:
    """Block-recursive adaptive mixtures (section 2.4): the data set the number of terms, and err towards too many."""
    centre, unit = float(sample.mean(dtype=float)), float(sample.std(dtype=float))
    if not unit:
        raise InputError("is constant: there is no texture to analyse.")
    values = (np.random.default_rng(seed).permutation(sample).astype(float) - centre) / unit
    # A term is no narrower than the rounding of integers, or it would settle on one level.
    floor = max(LEAST_SPREAD, 0.5 / unit * (sample.dtype.kind != "f")) ** 2
    sums = _new_term(float(values[0]))
    for block in np.array_split(values[: 128 * BLOCK], min(128, max(len(values) // BLOCK, 10))):
        mixture = _from_sums(sums, floor, WIDEST**2)
        far = block[((block[:, None] - mixture.means) ** 2 > COVER**2 * mixture.variances).all(1)]
        if len(far) > UNCOVERED * len(block) and sums.shape[1] < MOST_TERMS:
            sums = np.hstack([sums, _new_term(float(far[0]))])
        sums = sums + _expected_sums(block, _from_sums(sums, floor, WIDEST**2))
    for _ in range(POLISH):
        sums = _expected_sums(values, _from_sums(sums, floor)) + 1e-9 * sums
    mixture = _from_sums(sums, floor)
    order = np.argsort(mixture.means)
    return Mixture(
        mixture.weights[order],
        centre + unit * mixture.means[order],
        unit**2 * mixture.variances[order],
    )


def _new_term(value: float) -> Array:
    """As if it had already seen two values."""
    return np.array([[2], [2 * value], [2 * (value**2 + NEW_SPREAD**2)]])


def _from_sums(sums: Array, floor: float, ceiling: float = math.inf) -> Mixture:
    means, weights = sums[1] / sums[0], np.maximum(sums[0] / sums[0].sum(), LEAST_WEIGHT)
    return Mixture(
        weights / weights.sum(),
        means,
        np.maximum(np.minimum(sums[2] / sums[0] - means**2, ceiling), floor),
    )


def _expected_sums(values: Array, mixture: Mixture) -> Array:
    shares = relative_densities(values, mixture) * mixture.weights
    return np.asarray(
        np.array([np.ones_like(values), values, values**2])
        @ (shares / shares.sum(1, keepdims=True))
    )


def relative_densities(values: Array, mixture: Mixture) -> Array:
    """Each term's density at each value, over the largest, so that a far value does not underflow."""
    logs = -0.5 * (
        (values[:, None] - mixture.means) ** 2 / mixture.variances + np.log(mixture.variances)
    )
    return np.asarray(np.exp(np.maximum(logs - logs.max(1, keepdims=True), -30)))


def overlap(first: Mixture, second: Mixture) -> Array:
    """The integral of the product of each term of one with each of the other."""
    offsets = first.means[..., None] - second.means[..., None, :]
    return normal_density(offsets, first.variances[..., None] + second.variances[..., None, :])


@dataclass(frozen=True)
class Model:
    """A mixture with the bins in which windows' histograms are kept: a window enters only through those."""

    mixture: Mixture
    edges: Array
    centres: Array

    @classmethod
    def of(cls, mixture: Mixture, sample: Array) -> Model:
        """Bins are narrow where the terms' shares change fast and values are common."""
        values, terms = mixture.curves(FINE)
        shares = relative_densities(values, mixture) * mixture.weights
        roots = np.sqrt(shares / shares.sum(1, keepdims=True))
        change = (np.linalg.norm(np.diff(roots, axis=0), axis=1) + 1 / FINE) ** (2 / 3) * (
            terms[1:] @ mixture.weights
        ) ** (1 / 3)
        edges = np.interp(np.arange(1, BINS) / BINS, change.cumsum() / change.sum(), values[1:])
        bins = edges.searchsorted(sample)
        # Bins that the sample leaves empty join the next, so that few levels make few bins.
        used = np.flatnonzero(np.bincount(bins))
        return cls(
            mixture,
            edges[used[:-1]],
            np.bincount(bins, sample.astype(float))[used] / np.bincount(bins)[used],
        )

    @property
    def skewness(self) -> float:
        weights, variances = self.mixture.weights, self.mixture.variances
        offsets = self.mixture.means - weights @ self.mixture.means
        return float(
            weights
            @ (offsets**3 + 3 * offsets * variances)
            / (weights @ (offsets**2 + variances)) ** 1.5
        )

    def bins(self, values: Array, valid: Array | None) -> Array:
        """Pixels that do not count go in one more bin."""
        bins = self.edges.searchsorted(values)
        return bins if valid is None else np.where(valid, bins, len(self.centres))

    def weights(self, histograms: Array) -> Array:
        """Equation 11, for each row. EM for all of them is two matrix products a step."""
        # Windows run along the last axis, where NumPy sums over the few terms fastest.
        counts = np.ascontiguousarray(histograms.T, np.float32)
        weights = np.repeat(self.mixture.weights.astype(np.float32)[:, None], len(histograms), 1)
        densities, per_pixel = self._densities, 1 / np.maximum(counts.sum(0), 1)
        velocity, fitted = np.zeros_like(weights), np.empty_like(counts)
        for step in range(STEPS):
            np.divide(counts, np.matmul(densities, weights, out=fitted), out=fitted)
            gain = np.log(densities.T @ fitted * per_pixel + 1e-6)
            # Momentum stops where the gradient turns, and for the last steps, which settle what it overshot.
            velocity *= np.float32(MOMENTUM if step < STEPS - 2 else 0) * (velocity * gain > 0)
            velocity += OVERSTEP * gain if step < STEPS - 2 else gain
            weights = np.maximum(weights * np.exp(np.minimum(velocity, 8)), 1e-7)
            weights /= weights.sum(0)
        return weights.T

    @functools.cached_property
    def _densities(self) -> Array:
        return relative_densities(self.centres, self.mixture).astype(np.float32)

    def coordinates(self, weights: Array) -> Array:
        """Points whose squared distances are ISEs, with the global density at the origin (section 2.2).

        The terms are shared, so the integral is a quadratic form in the weights.
        """
        strengths, axes = np.linalg.eigh(overlap(self.mixture, self.mixture))
        root = axes * np.sqrt(np.maximum(strengths, 0))
        return np.asarray(
            (weights - self.mixture.weights.astype(weights.dtype)) @ root.astype(weights.dtype)
        )
