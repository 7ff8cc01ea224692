"""What is typical of a texture: a normal model of its windows, fitted to the most typical."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from texstat_cli.engine.arrays import Array
from texstat_cli.methods.scan.grids import scattered

# The model is fitted to this share of the windows, so that a defect does not explain itself.
TYPICAL = 0.6
CONCENTRATION_STEPS = 4
# Each variance is raised by this share: a mix of features that hardly varies must not dominate.
SHRINKAGE = 0.1


@dataclass(frozen=True)
class Normal:
    """`whitening` turns differences from `centre` into independent ones of variance 1."""

    centre: Array
    whitening: Array

    def whitened(self, vectors: Array) -> Array:
        """Give `vectors`, whose features lie along the last axis, in those units."""
        offsets = vectors - self.centre.astype(vectors.dtype)
        if len(self.centre) == 1:
            return np.asarray(offsets * float(self.whitening[0, 0]))
        points = offsets.reshape(-1, len(self.centre)) @ self.whitening.astype(vectors.dtype)
        return np.asarray(points.reshape(vectors.shape))

    def distances(self, vectors: Array) -> Array:
        """Give the squared Mahalanobis distance of each of the `vectors` from the centre."""
        white = self.whitened(vectors)
        if len(self.centre) == 1:
            return np.asarray(np.square(white[..., 0]))
        return np.asarray(np.einsum("...i,...i->...", white, white))


def fit_normal(points: Array, least_variance: float | Array = 1e-4) -> Normal:
    """Fit a normal model, with the covariance C + SHRINKAGE diag(C) + least_variance I."""
    centre = points.mean(0, dtype=float)
    offsets = points - centre
    covariance = offsets.T @ offsets / len(points)
    covariance += np.diag(SHRINKAGE * np.diag(covariance) + least_variance)
    return Normal(centre, np.linalg.inv(np.linalg.cholesky(covariance)).T)


def fit_typical(points: Array, least_variance: float) -> Normal:
    """Fit a normal model to the most typical points, by concentration steps from the median."""
    offsets = np.abs(points - _medians(points))
    spreads = _medians(offsets) + np.sqrt(least_variance)
    distances = np.square(offsets / spreads).sum(1)
    for _ in range(CONCENTRATION_STEPS):
        model = fit_normal(points[distances <= np.quantile(distances, TYPICAL)], least_variance)
        distances = model.distances(points)
    return model


def _medians(points: Array) -> Array:
    return np.asarray(np.median(points, 0))


def picked(vectors: Array, allowed: Array) -> Array:
    """Give a scattered sample, one a row, of a grid's `vectors` at the `allowed` points."""
    return np.asarray(vectors.reshape(-1, vectors.shape[-1])[scattered(allowed)])


def discriminant(vectors: Array, usual: Normal, unusual: Array) -> Array:
    """Project on Fisher's linear discriminant between a model and some points."""
    shift = usual.whitened(unusual.mean(0, dtype=float))
    weights = usual.whitening @ shift / (shift @ shift + 1e-12)
    towards = np.einsum("...i,i->...", vectors, weights.astype(vectors.dtype))
    return np.asarray(towards - float(usual.centre @ weights))
