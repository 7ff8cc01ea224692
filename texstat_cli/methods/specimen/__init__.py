"""Find the specimen: leave out what surrounds it, and what is drawn on it."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from texstat_cli.engine.field import Field
from texstat_cli.results.specimen import LeftOut


def find_specimen(field: Field) -> Field:
    """The field with a mask on its specimen, and a list of what was left out."""
    if field.outlined:
        return field
    field = replace(field, outlined=True)
    values = field.values
    if field.ndim != 2 or not isinstance(values, np.ndarray) or field.mask is not None:
        return field
    level = values[0, 0]
    if not ((values[[0, -1]] == level).all() and (values[:, [0, -1]] == level).all()):
        return field
    differs = values != level
    inside = differs.any(1)[:, None] & differs.any(0)
    if not inside.any() or differs[inside].mean() < 0.9:
        return field
    frame = LeftOut("frame", 1 - float(inside.mean()), ("top", "bottom", "left", "right"))
    return replace(field, mask=inside, left_out=(frame,))
