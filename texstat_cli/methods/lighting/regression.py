"""Bayesian linear regression from weighted products, with a prior scale for each family."""

from __future__ import annotations

import numpy as np

from texstat_cli.engine.arrays import Array

# Prior standard deviations of a coefficient, in those of the texture.
FIRST_SCALE = 0.3
LEAST_SCALE = 1e-4
MOST_SCALE = 3.0
UPDATES = 6
# Each fitted degree of freedom counts this much, so that a family at the noise's level dies out.
PARSIMONY = 1.3


def relevant_scales(normal: Array, target: Array, families: Array) -> Array:
    """Choose each family's prior scale by automatic relevance determination (MacKay's updates)."""
    scales = np.full(len(target), FIRST_SCALE)
    for _ in range(UPDATES):
        covariance = posterior_covariance(normal, scales)
        squares = np.bincount(families, (covariance @ target) ** 2)
        freedom = np.bincount(families, 1 - np.diag(covariance) / scales**2)
        variances = squares / np.maximum(PARSIMONY * freedom, 1e-12)
        scales = np.clip(np.sqrt(variances), LEAST_SCALE, MOST_SCALE)[families]
    return scales


def posterior_covariance(normal: Array, scales: Array) -> Array:
    """(X' P X + diag(scales)^-2)^-1. Times X' P y, it gives the coefficients."""
    prior = np.outer(scales, scales)
    return np.asarray(prior * np.linalg.inv(normal * prior + np.eye(len(scales))))


def log_evidence(normal: Array, target: Array, scales: Array) -> float:
    """The log marginal likelihood of the terms, less that of noise alone, in nats."""
    system = normal * np.outer(scales, scales) + np.eye(len(scales))
    explained = (scales * target) @ np.linalg.solve(system, scales * target)
    return float(explained - np.linalg.slogdet(system)[1]) / 2


def added_term(products: Array, scales: Array) -> tuple[float, float]:
    """Fit one more term, beside others."""
    shared = products[:2, 2:] @ posterior_covariance(products[2:, 2:], scales) @ products[2:, 1]
    score, precision = products[:2, 1] - shared
    precision = max(float(precision), 1e-12)
    return float(score) / precision, precision
