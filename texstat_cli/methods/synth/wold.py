"""The stationary processes of Blanc et al. 2008, section III. Each has mean 0 and variance 1."""

from __future__ import annotations

import math

import numpy as np
from numpy.random import Generator

from texstat_cli.engine.arrays import Array, Shape
from texstat_cli.methods.synth.sample import Sample, turned

# In the Wold sum, the harmonic has this turn from the evanescent part, and this longer a period.
HARMONIC_TURN = 55.0
HARMONIC_STRETCH = 1.6
# The amplitude of an oblique evanescent wave is drawn this many times finer than the pixels.
OVERSAMPLING = 8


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
