"""A part's density, with the mixture's terms borrowed or fitted freely, and exact distances."""

import functools
from dataclasses import dataclass

import numpy as np

from texstat_cli.engine.arrays import NEGLIGIBLE, Array
from texstat_cli.engine.field import Field
from texstat_cli.engine.sampling import SAMPLED
from texstat_cli.methods.scan.priebe.mixture import (
    LEAST_SPREAD,
    adaptive_mixture,
    overlap,
    relative_densities,
)
from texstat_cli.results.scan import Mixture

# Values are kept in so many bins, laid out on a finer grid.
BINS = 72
FINE = 2000
# Long steps with momentum on the log weights. The ISE is then within 3% of that from 1,500 plain
# steps on the pixels.
STEPS = 12
MOMENTUM = 0.95
OVERSTEP = 1.5
# Plain steps of EM, for a mixture that is fitted freely.
LOCAL_STEPS = 25


@dataclass(frozen=True)
class Model:
    """A mixture, and the bins of the histograms through which alone a window enters."""

    mixture: Mixture
    edges: Array
    centres: Array

    @property
    def skewness(self) -> float:
        """That of the mixture."""
        weights = self.mixture.weights
        variances = self.mixture.variances
        offsets = self.mixture.means - weights @ self.mixture.means
        third_moment = weights @ (offsets**3 + 3 * offsets * variances)
        return float(third_moment / (weights @ (offsets**2 + variances)) ** 1.5)

    def bins(self, values: Array, valid: Array | None) -> Array:
        """Give the bin of each of the `values`. Those that are not `valid` go in one more."""
        bins = self.edges.searchsorted(values)
        return bins if valid is None else np.where(valid, bins, len(self.centres))

    def weights(self, histograms: Array) -> Array:
        """Solve equation 11 by EM, which for all parts together is two matrix products a step."""
        # Windows run along the last axis, where NumPy sums over the few terms fastest.
        counts = np.ascontiguousarray(histograms.T, np.float32)
        weights = np.repeat(self.mixture.weights.astype(np.float32)[:, None], len(histograms), 1)
        per_pixel = 1 / np.maximum(counts.sum(0), 1)
        velocity = np.zeros_like(weights)
        fitted = np.empty_like(counts)
        for step in range(STEPS):
            np.divide(counts, np.matmul(self._densities, weights, out=fitted), out=fitted)
            gain = np.log(self._densities.T @ fitted * per_pixel + NEGLIGIBLE)
            if step < STEPS - 2:
                # Momentum stops where the gradient turns.
                velocity *= np.float32(MOMENTUM) * (velocity * gain > 0)
                velocity += OVERSTEP * gain
            else:
                # The last steps are plain, and settle what it overshot.
                velocity = gain
            weights = np.maximum(weights * np.exp(np.minimum(velocity, 8)), 1e-7)
            weights /= weights.sum(0)
        return weights.T

    @functools.cached_property
    def _densities(self) -> Array:
        return relative_densities(self.centres, self.mixture).astype(np.float32)

    def coordinates(self, weights: Array) -> Array:
        """Place densities so that their squared distances are their ISEs (section 2.2)."""
        strengths, axes = np.linalg.eigh(overlap(self.mixture, self.mixture))
        root = axes * np.sqrt(np.maximum(strengths, 0))
        changes = weights - self.mixture.weights.astype(weights.dtype)
        return np.asarray(changes @ root.astype(weights.dtype))


def model_of(field: Field, mixture: Mixture | None = None) -> Model:
    """Lay out bins that are narrow where the terms' shares change fast and values are common."""
    sample = field.sample(SAMPLED)
    mixture = mixture or adaptive_mixture(sample)
    values, terms = mixture.curves(FINE)
    shares = relative_densities(values, mixture) * mixture.weights
    roots = np.sqrt(shares / shares.sum(1, keepdims=True))
    change = np.linalg.norm(np.diff(roots, axis=0), axis=1) + 1 / FINE
    fineness = np.cbrt(change**2 * (terms[1:] @ mixture.weights))
    edges = np.interp(np.arange(1, BINS) / BINS, fineness.cumsum() / fineness.sum(), values[1:])
    bins = edges.searchsorted(sample)
    counts = np.bincount(bins)
    # Bins that the sample leaves empty join the next, so that few levels make few bins.
    used = np.flatnonzero(counts)
    centres = np.bincount(bins, sample.astype(float))[used] / counts[used]
    return Model(mixture, edges[used[:-1]], centres)


def local_errors(histograms: Array, model: Model) -> Array:
    """Fit a mixture to each histogram by EM, starting from the global one."""
    whole = model.mixture
    centre = whole.weights @ whole.means
    unit = np.sqrt(whole.weights @ (whole.variances + (whole.means - centre) ** 2))
    powers = (((model.centres - centre) / unit) ** np.arange(3)[:, None]).astype(np.float32)
    scaled = Mixture(whole.weights, (whole.means - centre) / unit, whole.variances / unit**2)
    shares = (histograms / np.maximum(histograms.sum(1, keepdims=True), 1)).astype(np.float32)
    weights, means, variances = (
        np.tile(part.astype(np.float32)[:, None], len(shares)) for part in vars(scaled).values()
    )
    for _ in range(LOCAL_STEPS):
        # A log density is a quadratic in the value, so all of them are one matrix product.
        constant = np.log(weights) - 0.5 * (np.log(variances) + means**2 / variances)
        quadratics = np.stack([constant, means / variances, -0.5 / variances], -1)
        joint = quadratics.reshape(-1, 3) @ powers
        np.exp(np.maximum(joint, -40, out=joint), out=joint)
        joint = joint.reshape(len(weights), *shares.shape)
        joint *= shares / joint.sum(0)
        sums = joint.reshape(-1, shares.shape[1]) @ powers.T
        weights, first, second = sums.T.reshape(3, *weights.shape)
        weights = weights + NEGLIGIBLE
        means = first / weights
        variances = np.maximum(second / weights - means**2, LEAST_SPREAD**2)
    own = Mixture(weights.T, means.T, variances.T)
    errors = _product(own, own) - 2 * _product(own, scaled) + _product(scaled, scaled)
    return np.asarray(np.maximum(errors, 0) / unit)


def _product(one: Mixture, other: Mixture) -> Array:
    """The integral of the product of two densities."""
    terms = overlap(one, other)
    return np.asarray(np.einsum("...i,...ij,...j->...", one.weights, terms, other.weights))
