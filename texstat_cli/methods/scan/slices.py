"""Blank slices in a volume: a scan slice by slice cannot see what has no texture at all."""

from __future__ import annotations

import numpy as np

from texstat_cli.engine.arrays import Array
from texstat_cli.engine.field import Field
from texstat_cli.methods.distributions import f_tail
from texstat_cli.methods.scan.findings import Outline

# A slice is blank if it has under this share of the median slice's contrast.
BLANK = 0.2


def blank_slices(field: Field, limit: float) -> list[Outline]:
    """Find the slices whose contrast is nearly none, and far below that of the others."""

    def contrast(start: int, stop: int) -> float:
        kept = field.band(start, stop).kept()
        return float(kept.std(dtype=float)) if kept.size > 1 else np.nan

    contrasts: Array = np.array(list(field.sweep(contrast, 1)))
    known = contrasts[~np.isnan(contrasts)]
    if len(known) < 3:
        return []
    least = BLANK * np.median(known)
    others = known[known >= least]
    variance = others.var(ddof=1) * (1 + 1 / len(others)) + 1e-12 * least**2
    outlines = []
    for plane in np.flatnonzero(contrasts < least).tolist():
        t_squared = (contrasts[plane] - others.mean()) ** 2 / variance
        count = len(known) * f_tail(t_squared, 1, len(others) - 1) / 2
        if count < limit:
            valid = field.band(plane, plane + 1).valid
            mask = np.ones((1, *field.shape[1:]), bool) if valid is None else valid
            box = (slice(plane, plane + 1), *(slice(0, length) for length in field.shape[1:]))
            outlines.append(Outline(box, mask, count, differs=("blank slice",)))
    return outlines
