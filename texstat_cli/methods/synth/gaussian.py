"""Gaussian textures by circulant embedding, and the two-phase textures cut from them."""

from __future__ import annotations

import math
from typing import Any

import numpy as np
from numpy.random import Generator
from scipy import fft

from texstat_cli.engine.arrays import Array, Shape
from texstat_cli.engine.boxes import whole_box
from texstat_cli.methods.distributions import NORMAL
from texstat_cli.methods.synth.sample import Sample, turned
from texstat_cli.settings.option import require
from texstat_cli.settings.synth import MOST_PIXELS

# Beyond so many lengths a correlation is under 1e-3. That margin hides the transform's wrapping.
REACH = {"gaussian": 3.0, "exponential": 7.0, "matern": 4.5}
# (1 + x) exp(-x) is 1/e at this x.
MATERN_SCALE = 2.1462


def correlation(distance: Array, covariance: str) -> Array:
    """Evaluate exp(-r²), exp(-r), or Matérn's (1 + ar) exp(-ar), at r correlation lengths."""
    if covariance == "gaussian":
        return np.asarray(np.exp(-(distance**2)))
    if covariance == "exponential":
        return np.asarray(np.exp(-distance))
    return np.asarray((1 + MATERN_SCALE * distance) * np.exp(-MATERN_SCALE * distance))


def gaussian(
    rng: Generator, shape: Shape, length: float, covariance: str, anisotropy: float, angle: float
) -> Sample:
    """Filter white noise by the square root of the correlation's spectrum."""
    margin = math.ceil(REACH[covariance] * length * anisotropy)
    size = [fft.next_fast_len(max(n, margin) + margin, real=True) for n in shape]
    require(
        math.prod(size) <= 2 * MOST_PIXELS,
        "length and anisotropy are too large for an image of this size.",
    )
    lags = [fft.fftfreq(n, length / n).astype(np.float32) for n in size]
    along, *across = turned(np.meshgrid(*lags, indexing="ij", sparse=True), angle)
    distance = np.sqrt(sum((lag**2 for lag in across), (along / anisotropy) ** 2))
    # Cutting the far tail avoids denormal floats, which are a hundred times slower.
    distance = np.minimum(distance, 2.5 * REACH[covariance])
    spectrum = fft.rfftn(correlation(distance, covariance), workers=-1).real
    noise = fft.rfftn(rng.standard_normal(size, np.float32), workers=-1)
    noise *= np.sqrt(np.maximum(spectrum, 0))
    return Sample(fft.irfftn(noise, size, overwrite_x=True, workers=-1)[whole_box(shape)])


def two_phase(rng: Generator, shape: Shape, fraction: float, **parameters: Any) -> Sample:
    """Cut a `gaussian` texture with these parameters at the normal quantile of `fraction`."""
    values = gaussian(rng, shape, **parameters).values
    return Sample.of_phase(values < NORMAL.inv_cdf(fraction), fraction)
