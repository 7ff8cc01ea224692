"""Local likelihood, the paper's comparator: a mixture fitted freely in each window."""

from __future__ import annotations

import numpy as np

from texstat_cli.engine.arrays import Array
from texstat_cli.methods.scan.priebe.mixture import LEAST_SPREAD, overlap
from texstat_cli.methods.scan.priebe.model import Model
from texstat_cli.results.scan import Mixture

STEPS = 25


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
    for _ in range(STEPS):
        # A log density is a quadratic in the value, so all of them are one matrix product.
        constant = np.log(weights) - 0.5 * (np.log(variances) + means**2 / variances)
        quadratics = np.stack([constant, means / variances, -0.5 / variances], -1)
        joint = quadratics.reshape(-1, 3) @ powers
        np.exp(np.maximum(joint, -40, out=joint), out=joint)
        joint = joint.reshape(len(weights), *shares.shape)
        joint *= shares / joint.sum(0)
        sums = joint.reshape(-1, shares.shape[1]) @ powers.T
        weights, first, second = sums.T.reshape(3, *weights.shape)
        weights = weights + 1e-7
        means = first / weights
        variances = np.maximum(second / weights - means**2, LEAST_SPREAD**2)
    own = Mixture(weights.T, means.T, variances.T)
    errors = _product(own, own) - 2 * _product(own, scaled) + _product(scaled, scaled)
    return np.asarray(np.maximum(errors, 0) / unit)


def _product(one: Mixture, other: Mixture) -> Array:
    """The integral of the product of two densities."""
    terms = overlap(one, other)
    return np.asarray(np.einsum("...i,...ij,...j->...", one.weights, terms, other.weights))
