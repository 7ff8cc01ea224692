"""The simulation of Priebe 1996, section 3.2."""

import math

import numpy as np
from numpy.random import Generator

from texstat_cli.engine.arrays import Array, Shape
from texstat_cli.methods.synth.sample import Sample

DARK_MEAN = -2.0
DARK_SPREAD = 1.0
BRIGHT_MEAN = 2.0
BRIGHT_SPREAD = 0.75
# The share of anomalous pixels before the first sweep.
FIRST_SHARE = 0.46
# The paper gives no coupling. This one leaves a few compact regions, as in its Figure 2c.
COUPLING = 1.0
# A pixel and its four neighbours.
AVERAGED = 5


def priebe(
    rng: Generator, shape: Shape, background: float, anomaly: float, sweeps: float
) -> Sample:
    """Embed one moving average of two-term normal noise in another."""
    anomalies = _markov_regions(rng, shape, int(sweeps))
    inside = _moving_average(rng, shape, anomaly)
    outside = _moving_average(rng, shape, background)
    mean = background * DARK_MEAN + (1 - background) * BRIGHT_MEAN
    dark_squares = DARK_MEAN**2 + DARK_SPREAD**2
    bright_squares = BRIGHT_MEAN**2 + BRIGHT_SPREAD**2
    variance = background * dark_squares + (1 - background) * bright_squares - mean**2
    standardised = (np.where(anomalies, inside, outside) - mean) / math.sqrt(variance / AVERAGED)
    return Sample(standardised.astype(np.float32), anomalies=anomalies)


def _moving_average(rng: Generator, shape: Shape, dark_weight: float) -> Array:
    size = (shape[0] + 2, shape[1] + 2)
    noise = np.where(
        rng.random(size) < dark_weight,
        rng.normal(DARK_MEAN, DARK_SPREAD, size),
        rng.normal(BRIGHT_MEAN, BRIGHT_SPREAD, size),
    )
    column = noise[1:-1, 1:-1] + noise[:-2, 1:-1] + noise[2:, 1:-1]
    return np.asarray((column + noise[1:-1, :-2] + noise[1:-1, 2:]) / AVERAGED)


def _markov_regions(rng: Generator, shape: Shape, sweeps: int) -> Array:
    """Gibbs sampling with 24 neighbours. Pixels three apart are not, so a ninth go at once."""
    spins = np.pad(np.where(rng.random(shape) < FIRST_SHARE, 1, -1).astype(np.int8), 2)
    for _, row, column in np.ndindex(sweeps, 3, 3):
        around = [
            spins[row + y : shape[0] + y : 3, column + x : shape[1] + x : 3]
            for y, x in np.ndindex(5, 5)
        ]
        own = around.pop(len(around) // 2)
        pull = COUPLING * np.sum(around, 0, np.int8)
        own[...] = np.where(rng.random(own.shape) * (1 + np.exp(-pull)) < 1, 1, -1)
    return spins[2:-2, 2:-2] > 0
