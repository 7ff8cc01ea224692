"""Blank slices in a volume: a scan slice by slice cannot see what has no texture at all."""

from __future__ import annotations

import numpy as np

from texstat_cli.engine.arrays import Array
from texstat_cli.engine.boxes import whole_box
from texstat_cli.engine.field import Field
from texstat_cli.methods.distributions import Variance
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
    variance = Variance(others.var(ddof=1) * (1 + 1 / len(others)), len(others) - 1)
    outlines = []
    for plane in np.flatnonzero(contrasts < least).tolist():
        count = len(known) * variance.p_value(contrasts[plane] - others.mean()) / 2
        if count < limit:
            mask = field.band(plane, plane + 1).known
            box = (slice(plane, plane + 1), *whole_box(field.shape[1:]))
            outlines.append(Outline(box, mask, count, differs=("blank slice",)))
    return outlines
