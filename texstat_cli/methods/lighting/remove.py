"""Take the light out of a field."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from texstat_cli.engine.arrays import Array
from texstat_cli.engine.field import Field
from texstat_cli.engine.rows import Pixels, Rows
from texstat_cli.engine.windows import Stretched
from texstat_cli.methods.lighting.estimate import Lighting


def remove_lighting(field: Field, lighting: Lighting) -> Field:
    """The field as it would be under even light. Its rows are made on demand."""
    shading = lighting.shading
    if shading.is_flat:
        return field
    exact = np.result_type(field.values.dtype, np.float32)
    factor = Stretched((1 / shading.gain).astype(exact), field.shape)
    addend = Stretched((-shading.offset / shading.gain).astype(exact), field.shape)

    def evenly_lit(pixels: Pixels) -> Rows:
        spread = (..., *[None] * (len(pixels.shape) - field.ndim))

        def read(start: int, stop: int) -> Array:
            scaled = pixels[start:stop] * factor.band(start, stop)[spread]
            return np.asarray(scaled + addend.band(start, stop)[spread])

        return Rows(pixels.shape, exact, read)

    colour = None if field.colour is None else evenly_lit(field.colour)
    return replace(field, values=evenly_lit(field.values), colour=colour, stored_type=field.depth)
