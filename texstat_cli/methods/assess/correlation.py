"""How far along each axis the texture stays correlated."""

from __future__ import annotations

import math

import numpy as np

from texstat_cli.engine.arrays import Array, along
from texstat_cli.engine.boxes import central_box
from texstat_cli.engine.field import Field

# Pairs of pixels at each lag: enough to give a correlation to about 0.01.
PAIRS = 2**14
LEVEL = 1 / math.e
LAG_GROWTH = 1.4
# Of a field that is not in memory, a central band of this many pixels is measured.
LARGEST = 2**22


def correlation_lengths(field: Field, variance: float) -> tuple[float | None, ...]:
    """Find the lag h at which the correlation, 1 - variogram(h) / variance, first falls to 1/e.

    A slow trend hardly touches the variogram.
    """
    if field.is_streamed and field.size > LARGEST:
        rows = max(2, LARGEST * field.shape[0] // field.size)
        field = field.crop(central_box(field.shape, (rows, *field.shape[1:])))
    values, valid = field.everything()
    return tuple(_length(values, valid, axis, variance) for axis in range(field.ndim))


def _length(values: Array, valid: Array | None, axis: int, variance: float) -> float | None:
    # The step is odd, so as not to lock on to a JPEG's blocks.
    step = int((values.size / PAIRS) ** (1 / values.ndim)) | 1
    steps = (np.s_[::step],) * values.ndim
    previous_lag = 0
    previous = 1.0
    lag = 1
    while lag <= values.shape[axis] // 2:
        ahead = along(axis, np.s_[lag:])
        behind = along(axis, np.s_[:-lag])
        differences = np.subtract(values[ahead][steps], values[behind][steps], dtype=float)
        if valid is not None:
            differences = differences[valid[ahead][steps] & valid[behind][steps]]
        if not differences.size:
            return None
        variogram = float(np.vdot(differences, differences)) / (2 * differences.size)
        correlation = 1 - variogram / variance
        if correlation <= LEVEL:
            return lag - (lag - previous_lag) * (LEVEL - correlation) / (previous - correlation)
        previous_lag = lag
        previous = correlation
        lag = max(lag + 1, round(lag * LAG_GROWTH))
    return None
