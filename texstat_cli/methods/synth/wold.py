"""The stationary processes of Blanc et al. 2008, section III. Each has mean 0 and variance 1."""

from __future__ import annotations

import math

import numpy as np
from numpy.random import Generator

from texstat_cli.engine.arrays import Array, Shape
from texstat_cli.methods.synth.sample import Sample, turned

# In the Wold sum, the harmonic differs from the evanescent part by this turn and this factor on the period.
HARMONIC_TURN, HARMONIC_STRETCH = 55.0, 1.6
# The amplitude of an oblique evanescent wave is drawn this many times finer than the pixels.
OVERSAMPLING = 8


def white(rng: Generator, shape: Shape) -> Sample:
    return Sample(rng.standard_normal(shape, np.float32))


def autoregressive(rng: Generator, shape: Shape, rho: float) -> Sample:
    """The correlation at lag h is rho to the power of the sum of h's components."""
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
    """Equation 13."""
    cycles = _coordinates(shape, angle)[0] / period + rng.random()
    return Sample(
        np.broadcast_to(math.sqrt(2) * np.sin(2 * np.pi * cycles), shape).astype(np.float32)
    )


def evanescent(rng: Generator, shape: Shape, period: float, angle: float, rho: float) -> Sample:
    """Equation 16, with an autoregressive amplitude."""
    fine = OVERSAMPLING if rho > 0 else 1
    across = np.rint(_coordinates(shape, angle)[1] * fine).astype(int)
    amplitude = autoregressive(rng, (int(np.ptp(across)) + 1,), rho ** (1 / fine)).values
    return Sample(amplitude[across - across.min()] * harmonic(rng, shape, period, angle).values)


def wold(rng: Generator, shape: Shape, period: float, angle: float, rho: float) -> Sample:
    """Figure 5."""
    values = (
        autoregressive(rng, shape, rho).values + evanescent(rng, shape, period, angle, rho).values
    )
    values += harmonic(rng, shape, period * HARMONIC_STRETCH, angle + HARMONIC_TURN).values
    return Sample(values / math.sqrt(3))


def _coordinates(shape: Shape, angle: float) -> list[Array]:
    return turned(np.indices(shape, float, sparse=True), angle)
