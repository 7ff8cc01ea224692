"""Where a trend is high and low, in the words of someone looking at the picture."""

from __future__ import annotations

import numpy as np

from texstat_cli.engine.arrays import Array
from texstat_cli.results.place import Place

AXES = "zyx"
ENDS = (("first slices", "last slices"), ("top", "bottom"), ("left", "right"))
# The extreme is located by the part of the field that comes within this share of the trend's range of it.
EXTREME = 0.2


def locate(trend: Array) -> Place:
    """`trend` is NaN where the field is not valid."""
    low, high = np.nanmin(trend), np.nanmax(trend)
    margin = EXTREME * (high - low)
    valid, filled = ~np.isnan(trend), np.nan_to_num(trend - np.nanmean(trend))
    spreads = []
    for axis in range(trend.ndim):
        others = tuple(other for other in range(trend.ndim) if other != axis)
        spreads.append((filled.sum(others) ** 2 / np.maximum(valid.sum(others), 1)).sum())
    names = [_name(trend >= high - margin), _name(trend <= low + margin)]
    if names[0] == names[1] or ("edges" in names and "middle" not in names):
        names = [_name(trend == high), _name(trend == low)]
    return Place(names[0], names[1], AXES[-trend.ndim :][np.argmax(spreads)])


def _name(part: Array) -> str:
    offsets = [
        (2 * indices + 1) / length - 1
        for indices, length in zip(np.nonzero(part), part.shape, strict=True)
    ]
    ends = (("start", "end"),) if part.ndim == 1 else ENDS[-part.ndim :]
    words = [
        pair[int(offset.mean() > 0)]
        for offset, pair in zip(offsets, ends, strict=True)
        if abs(offset.mean()) > 1 / 3
    ]
    if words:
        return ", ".join(words) if part.ndim == 3 else " ".join(words)
    return "edges" if np.abs(offsets).max(0).mean() > 2 / 3 else "middle"
