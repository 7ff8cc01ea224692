"""Measures of spread, and a regression, that outliers do not move."""

from __future__ import annotations

import numpy as np

from texstat_cli.engine.arrays import Array

NORMAL_FROM_MEDIAN = 1.4826
REWEIGHTINGS = 6


def median(values: Array) -> float:
    """The median, and 0 for no values. np.median's first call spends 10 ms on imports."""
    ordered = np.sort(values)
    if not ordered.size:
        return 0.0
    return float(ordered[ordered.size // 2] + ordered[(ordered.size - 1) // 2]) / 2


def robust_spread(deviations: Array) -> float:
    """The standard deviation, if they are normal: 1.4826 times their median size."""
    return NORMAL_FROM_MEDIAN * median(np.abs(deviations))


def residuals(observed: Array, terms: Array, weights: Array) -> Array:
    """Take away a weighted least-squares fit."""
    weighted = terms.T * weights
    normal = weighted @ terms + np.eye(terms.shape[1])
    return np.asarray(observed - terms @ np.linalg.solve(normal, weighted @ observed))


def robust_residuals(observed: Array, terms: Array, weights: Array) -> Array:
    """Take away a fit under Cauchy's loss, by iteratively reweighted least squares."""
    left = observed
    for _ in range(REWEIGHTINGS):
        scores = left * np.sqrt(weights)
        spread = robust_spread(scores[weights > 0]) or 1.0
        left = residuals(observed, terms, weights / (1 + (scores / spread) ** 2))
    return left
