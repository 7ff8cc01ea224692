"""The correction of Blanc et al. 2008, section V.C: take out the local mean and the local variance."""

from __future__ import annotations

import math
from collections.abc import Callable

import numpy as np

from texstat_cli.engine.arrays import Array
from texstat_cli.engine.field import Field
from texstat_cli.engine.rows import Rows, band_height, in_chunks, whole
from texstat_cli.engine.windows import local_moments, require_window
from texstat_cli.settings import CorrectSettings

WINDOW = 101
MOST_KEPT = 2**27
RESCALED = (0.8, 1.2)
# A flat window's noise is amplified at most tenfold.
LEAST_VARIANCE = 0.01


def moving_window(
    field: Field, settings: CorrectSettings
) -> Callable[[int, int], tuple[Array, Array]]:
    """The result keeps the image's mean level and its typical local contrast."""
    side = settings.window or WINDOW
    require_window(field.shape, side)
    height = max(band_height(field.shape), 2 * side)

    def survey(start: int, stop: int) -> tuple[float, ...]:
        values, valid = field.band(start, stop)
        kept = ... if valid is None else valid
        variance = local_moments(field, start, stop, side)[1][kept]
        total = values[kept].sum(dtype=float)
        return (
            variance.size,
            total,
            variance.sum(dtype=float),
            variance.min(initial=np.inf),
            variance.max(initial=0),
        )

    counts, totals, variances, lows, highs = zip(*field.sweep(survey, height), strict=True)
    level, typical = float(sum(totals) / sum(counts)), float(sum(variances) / sum(counts))

    def both(start: int, stop: int) -> Array:
        mean, variance = local_moments(field, start, stop, side)
        if settings.rescale:
            factor = 1 / np.interp(variance, (min(lows), max(highs)), RESCALED).astype(
                variance.dtype
            )
        else:
            factor = np.sqrt(typical / np.maximum(variance, LEAST_VARIANCE * typical))
        return np.stack([factor, level - mean * factor], 1)

    # The result is read several times, so keep it if it is small, and otherwise make it in bands worth their halo.
    made = Rows((field.shape[0], 2, *field.shape[1:]), np.dtype(field.working_type), both)
    rows = (
        whole(made)
        if math.prod(made.shape) * made.dtype.itemsize <= MOST_KEPT
        else in_chunks(made, height)
    )
    return lambda start, stop: ((band := rows[start:stop])[:, 0], band[:, 1])
