"""The slope of a curve of variance against block size, and its standard error."""

from __future__ import annotations

import math

import numpy as np

from texstat_cli.engine.arrays import Array, Shape
from texstat_cli.results.curve import Slope


def fit_slope(
    sides: Array, variances: Array, limit: float, shape: Shape, *, disjoint: bool
) -> Slope:
    """Fit log(variance) = intercept + slope * log(n) by least squares, for blocks of n pixels.

    The slope is a weighted sum, w·y. Its variance is w'Cw for the covariance C that the points
    have by chance, plus s² w·w for their scatter s about the line.
    """
    positive = variances > 0
    sides = sides[positive]
    if len(sides) < 2:
        return Slope(None, None, None, limit)
    x = len(shape) * np.log(sides)
    y = np.log(variances[positive])
    weights = (x - x.mean()) / ((x - x.mean()) ** 2).sum()
    slope = weights @ y
    intercept = y.mean() - slope * x.mean()
    residual_variance = ((y - intercept - slope * x) ** 2).sum() / max(1, len(x) - 2)
    roughness = residual_variance * (weights @ weights)
    chance = weights @ _log_covariance(sides, shape, disjoint) @ weights
    return Slope(float(slope), math.sqrt(chance + roughness), float(intercept), limit)


def _log_covariance(sides: Array, shape: Shape, disjoint: bool) -> Array:
    """How the points vary together, when blocks are much larger than the texture's features.

    They share their pixels, so the scatter about the line alone would understate the error
    severalfold. For sides a <= b, C = 2 Π (a - a² / 3b) / (L - (a + b) / 3) over the lengths L.
    """
    small = np.minimum.outer(sides, sides)
    large = np.maximum.outer(sides, sides)
    overlap = small - small**2 / (3 * large)
    if disjoint:
        np.fill_diagonal(overlap, sides)
    along_axes = [overlap / (length - (small + large) / 3) for length in shape]
    return np.asarray(2 * np.prod(along_axes, axis=0))
