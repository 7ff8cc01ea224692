"""A small picture of a field of any size."""

from __future__ import annotations

import numpy as np

from texstat_cli.engine.arrays import Array, pool
from texstat_cli.engine.field import Field
from texstat_cli.engine.rows import band_height


def preview(field: Field, longest: int) -> Array:
    """Block means, NaN where nothing is valid. A volume shows its middle slice."""
    if field.ndim == 3:
        values, valid = field.band(field.shape[0] // 2, field.shape[0] // 2 + 1)
        field = Field(values[0], None if valid is None else valid[0])
    side = (-(-max(field.shape) // longest),) * field.ndim

    def shrink(start: int, stop: int) -> Array:
        values, valid = field.band(start, stop)
        valid = np.ones(values.shape, bool) if valid is None else valid
        counts = pool(valid, side)
        return np.asarray(
            pool(np.where(valid, values, 0).astype(float), side)
            / np.where(counts > 0, counts, np.nan)
        )

    return np.concatenate(list(field.sweep(shrink, band_height(field.shape, side[0]))))
