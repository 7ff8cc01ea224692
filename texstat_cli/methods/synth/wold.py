"""The stationary processes of Blanc et al. 2008, section III, and Gaussian textures."""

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

# In the Wold sum, the harmonic has this turn from the evanescent part, and this longer a period.
HARMONIC_TURN = 55.0
HARMONIC_STRETCH = 1.6
# The amplitude of an oblique evanescent wave is drawn this many times finer than the pixels.
OVERSAMPLING = 8
# Beyond so many lengths a correlation is under 1e-3. That margin hides the transform's wrapping.
REACH = {"gaussian": 3.0, "exponential": 7.0, "matern": 4.5}
# (1 + x) exp(-x) is 1/e at this x.
MATERN_SCALE = 2.1462


def white(rng: Generator, shape: Shape) -> Sample:
    """Draw independent standard normal pixels."""
    return Sample(rng.standard_normal(shape, np.float32))


def autoregressive(rng: Generator, shape: Shape, rho: float) -> Sample:
    """Draw x[i] = rho x[i - 1] + sqrt(1 - rho²) noise[i], along each axis in turn.

    The correlation at a lag is rho to the power of the lag's city-block length.
    """
    values = white(rng, shape).values
    for axis in range(len(shape)):
        rows = np.moveaxis(values, axis, 0)
        rows[1:] *= math.sqrt(1 - rho**2)
        # The recursion, unrolled by doubling: a few passes rather than a Python step for each row.
        lag = 1
        while lag < len(rows) and abs(rho) ** lag > 1e-7:
            rows[lag:] += rho**lag * rows[:-lag]
            lag *= 2
    return Sample(values)


def harmonic(rng: Generator, shape: Shape, period: float, angle: float) -> Sample:
    """Draw sqrt(2) sin(2π u / period + a random phase), for u along the angle: equation 13."""
    along = _coordinates(shape, angle)[0]
    cycles = along / period + rng.random()
    wave = math.sqrt(2) * np.sin(2 * np.pi * cycles)
    return Sample(np.broadcast_to(wave, shape).astype(np.float32))


def evanescent(rng: Generator, shape: Shape, period: float, angle: float, rho: float) -> Sample:
    """Draw a harmonic whose amplitude is autoregressive along its crests: equation 16."""
    fine = OVERSAMPLING if rho > 0 else 1
    across = np.rint(_coordinates(shape, angle)[1] * fine).astype(int)
    amplitude = autoregressive(rng, (int(np.ptp(across)) + 1,), rho ** (1 / fine)).values
    return Sample(amplitude[across - across.min()] * harmonic(rng, shape, period, angle).values)


def wold(rng: Generator, shape: Shape, period: float, angle: float, rho: float) -> Sample:
    """Draw the sum of equal autoregressive, evanescent and harmonic parts, as in Figure 5."""
    values = autoregressive(rng, shape, rho).values
    values += evanescent(rng, shape, period, angle, rho).values
    values += harmonic(rng, shape, period * HARMONIC_STRETCH, angle + HARMONIC_TURN).values
    return Sample(values / math.sqrt(3))


def _coordinates(shape: Shape, angle: float) -> list[Array]:
    return turned(np.indices(shape, float, sparse=True), angle)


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
