"""What is typical of a texture: a normal model of its windows, fitted to the most typical."""

from typing import NamedTuple

import numpy as np

from texstat_cli.engine.arrays import NEGLIGIBLE, Array, squared_norms
from texstat_cli.engine.opencv import cv2
from texstat_cli.engine.robust import quantile
from texstat_cli.methods.scan.grids import scattered

# The model is fitted to this share of the windows, so that a defect does not explain itself.
TYPICAL = 0.6
CONCENTRATION_STEPS = 4
# Each variance is raised by this share: a mix of features that hardly varies must not dominate.
SHRINKAGE = 0.1


class Normal(NamedTuple):
    """`whitening` turns differences from `centre` into independent ones of variance 1."""

    centre: Array
    whitening: Array

    def whitened(self, vectors: Array) -> Array:
        """Give `vectors`, whose features lie along the last axis, in those units."""
        if vectors.ndim == 3 and len(self.centre) <= 3:  # NumPy is slow along so short an axis
            affine = np.vstack([self.whitening, -self.centre @ self.whitening]).T
            return np.asarray(cv2.transform(vectors, affine)).reshape(vectors.shape)
        offsets = vectors.reshape(-1, len(self.centre)) - self.centre.astype(vectors.dtype)
        return np.asarray(offsets @ self.whitening.astype(vectors.dtype)).reshape(vectors.shape)

    def distances(self, vectors: Array) -> Array:
        """Give the squared Mahalanobis distance of each of the `vectors` from the centre."""
        return squared_norms(self.whitened(vectors))


def fit_normal(points: Array, least_variance: float | Array = 1e-4) -> Normal:
    """Fit a normal model, with the covariance C + SHRINKAGE diag(C) + least_variance I."""
    centre = np.full(len(points), 1 / len(points), points.dtype) @ points
    offsets = points - centre
    covariance = (offsets.T @ offsets).astype(float) / len(points)
    covariance += np.diag(SHRINKAGE * np.diag(covariance) + least_variance)
    return Normal(centre, np.linalg.inv(np.linalg.cholesky(covariance)).T)


def fit_typical(points: Array, least_variance: float) -> Normal:
    """Fit a normal model to the most typical points, by concentration steps from the median."""
    offsets = np.abs(points - quantile(points[::4].T, 0.5))
    spreads = quantile(offsets[::4].T, 0.5) + np.sqrt(least_variance)
    distances = squared_norms(offsets / spreads)
    for _ in range(CONCENTRATION_STEPS):
        model = fit_normal(points[distances <= quantile(distances, TYPICAL)], least_variance)
        distances = model.distances(points)
    return model


def picked(vectors: Array, allowed: Array) -> Array:
    """Give a scattered sample, one a row, of a grid's `vectors` at the `allowed` points."""
    return np.asarray(vectors.reshape(-1, vectors.shape[-1])[scattered(allowed)])


def discriminant(vectors: Array, usual: Normal, unusual: Array) -> Array:
    """Project on Fisher's linear discriminant between a model and some points."""
    shift = usual.whitened(unusual.mean(0, dtype=float))
    weights = usual.whitening @ shift / (shift @ shift + NEGLIGIBLE)
    towards = vectors.reshape(-1, len(weights)) @ weights.astype(vectors.dtype)
    return np.asarray(towards.reshape(vectors.shape[:-1]) - float(usual.centre @ weights))
