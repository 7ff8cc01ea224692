"""A spread and a regression that outliers do not move."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from texstat_cli.engine.arrays import Array

# The share of normal values that lie over one standard deviation below their mean.
NORMAL_TAIL = 0.16
# The median size of a normal variate.
MEDIAN_SIZE = 0.6745
REWEIGHTINGS = 4


def robust_spread(sample: Array) -> float:
    """Take half the range of the middle 68%, or the standard deviation if that is none."""
    if not sample.size:
        return 0.0
    low, high = quantile(sample.ravel(), (NORMAL_TAIL, 1 - NORMAL_TAIL)).astype(float)
    return float(high - low) / 2 or float(sample.std(dtype=float))


def noise_level(deviations: Array) -> float:
    """Take the standard deviation from the median size of deviations from 0, as if normal."""
    return (
        float(quantile(np.abs(deviations).ravel(), 0.5)) / MEDIAN_SIZE if deviations.size else 0.0
    )


def residuals(observed: Array, terms: Array, weights: Array) -> Array:
    """Take away a weighted least-squares fit, with a unit ridge."""
    weighted = terms.T * weights
    normal = weighted @ terms + np.eye(terms.shape[1])
    return np.asarray(observed - terms @ np.linalg.solve(normal, weighted @ observed))


def robust_residuals(observed: Array, terms: Array, errors: Array) -> Array:
    """Take away a fit under Cauchy's loss, by iteratively reweighted least squares."""
    left = observed
    for _ in range(REWEIGHTINGS):
        scores = left / errors
        spread = noise_level(scores) or 1.0
        left = residuals(observed, terms, 1 / (errors**2 * (1 + (scores / spread) ** 2)))
    return left


def quantile(values: Array, shares: float | Sequence[float]) -> Any:
    """Take the nearest order statistics of each row. On a few thousand, sorting is quickest."""
    return np.sort(values)[..., np.rint(np.multiply(shares, values.shape[-1] - 1)).astype(int)]
