"""The two-point correlation, averaged over directions."""

from __future__ import annotations

import functools

import numpy as np

from texstat_cli.engine.arrays import Array
from texstat_cli.engine.field import Field
from texstat_cli.engine.labels import labels_of
from texstat_cli.methods.autocovariance import autocovariance, require_transformable
from texstat_cli.methods.labels import phase_field, phase_name
from texstat_cli.results.curve import Correlation


def two_point_correlation(field: Field) -> Correlation:
    """Reach a quarter of the field. Of phases, give the rarest's, and each one's probability."""
    require_transformable(field)
    field = field.trimmed()
    reach = max(1, min(field.shape) // 4)
    # Lags are in pixels along x, whatever the other sides of a voxel.
    sizes = np.divide(field.pixel_size, field.pixel_size[-1]) if field.pixel_size else 1
    lags = [np.arange(reach + 1), *[np.arange(-reach, reach + 1)] * (field.ndim - 1)]
    steps = zip(np.ix_(*lags), np.broadcast_to(sizes, field.ndim), strict=True)
    radii = np.sqrt(functools.reduce(np.add, ((lag * size) ** 2 for lag, size in steps)))
    rings = np.rint(radii).astype(np.intp).ravel()
    counts = np.bincount(rings)
    whole_rings = np.flatnonzero(counts[: int(reach * np.min(sizes)) + 1])

    def averaged(grid: Array) -> Array:
        return np.asarray(np.bincount(rings, grid.ravel())[whole_rings] / counts[whole_rings])

    lag = averaged(radii)
    labels = labels_of(field)
    probabilities = {}
    if labels is None:
        covariance = averaged(autocovariance(field, reach))
    else:
        phases = [phase_field(field, label) for label in labels]
        fractions = [phase.mean() for phase in phases]
        # Of two phases, each has the other's covariance.
        measured = phases[:1] if len(phases) == 2 else phases
        covariances = [averaged(autocovariance(phase, reach)) for phase in measured]
        for index, (label, fraction) in enumerate(zip(labels, fractions, strict=True)):
            both = covariances[index % len(measured)] + fraction**2
            probabilities[phase_name(field, label)] = tuple(both.tolist())
        covariance = covariances[int(np.argmin(fractions)) % len(measured)]
    return Correlation(
        lag=tuple(lag.tolist()),
        value=tuple((covariance / (covariance[0] or 1)).tolist()),
        physical_lag=tuple((lag * field.pixel_size[-1]).tolist()) if field.pixel_size else None,
        probabilities=probabilities or None,
    )
