"""The simulation of Priebe 1996, section 3.2."""

from __future__ import annotations

import math

import numpy as np
from numpy.random import Generator

from texstat_cli.engine.arrays import Array, Shape
from texstat_cli.methods.synth.sample import Sample

DARK_MEAN, DARK_SPREAD, BRIGHT_MEAN, BRIGHT_SPREAD = -2.0, 1.0, 2.0, 0.75
FIRST_SHARE = 0.46
# The paper gives no coupling. This one leaves a few compact regions, as in its Figure 2c.
COUPLING = 1.0


def priebe(
    rng: Generator, shape: Shape, background: float, anomaly: float, sweeps: float
) -> Sample:
    embedding = _markov_field(rng, shape, int(sweeps))
    values = np.where(
        embedding, _moving_average(rng, shape, anomaly), _moving_average(rng, shape, background)
    )
    mean = background * DARK_MEAN + (1 - background) * BRIGHT_MEAN
    squares = background * (DARK_MEAN**2 + DARK_SPREAD**2) + (1 - background) * (
        BRIGHT_MEAN**2 + BRIGHT_SPREAD**2
    )
    standardised = (values - mean) / math.sqrt((squares - mean**2) / 5)
    return Sample(standardised.astype(np.float32), anomalies=embedding)


def _moving_average(rng: Generator, shape: Shape, weight: float) -> Array:
    size = (shape[0] + 2, shape[1] + 2)
    noise = np.where(
        rng.random(size) < weight,
        rng.normal(DARK_MEAN, DARK_SPREAD, size),
        rng.normal(BRIGHT_MEAN, BRIGHT_SPREAD, size),
    )
    total: Array = (
        noise[1:-1, 1:-1] + noise[:-2, 1:-1] + noise[2:, 1:-1] + noise[1:-1, :-2] + noise[1:-1, 2:]
    )
    return total / 5


def _markov_field(rng: Generator, shape: Shape, sweeps: int) -> Array:
    """Gibbs sampling with 24 neighbours. Pixels three apart share none, so a ninth are drawn at once."""
    spins = np.pad(np.where(rng.random(shape) < FIRST_SHARE, 1, -1).astype(np.int8), 2)
    for _, row, column in np.ndindex(sweeps, 3, 3):
        around = [
            spins[row + y : shape[0] + y : 3, column + x : shape[1] + x : 3]
            for y, x in np.ndindex(5, 5)
        ]
        own = around.pop(12)
        pull = COUPLING * np.sum(around, 0, np.int8)
        own[...] = np.where(rng.random(own.shape) * (1 + np.exp(-pull)) < 1, 1, -1)
    return spins[2:-2, 2:-2] > 0
