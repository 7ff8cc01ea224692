"""Where a trend is high and low, in the words of someone looking at the picture."""

from __future__ import annotations

import numpy as np

from texstat_cli.engine.arrays import Array
from texstat_cli.results.place import Place

AXES = "zyx"
ENDS = (("first slices", "last slices"), ("top", "bottom"), ("left", "right"))
SERIES_ENDS = (("start", "end"),)
# An extreme is the part of the field that comes within this share of the trend's range of it.
EXTREME = 0.2


def locate(trend: Array) -> Place:
    """Name the places of a trend's extremes, which are never the same."""
    low = np.nanmin(trend)
    high = np.nanmax(trend)
    margin = EXTREME * (high - low)
    highest = _name(trend >= high - margin)
    lowest = _name(trend <= low + margin)
    names = (highest, lowest)
    if highest == lowest or ("edges" in names and "middle" not in names):
        highest = _name(trend == high)
        lowest = _name(trend == low)
    return Place(highest, "elsewhere" if lowest == highest else lowest, _main_axis(trend))


def _main_axis(trend: Array) -> str:
    """Name the axis whose profile holds most of the trend."""
    valid = ~np.isnan(trend)
    centred = np.nan_to_num(trend - np.nanmean(trend))
    spreads = []
    for axis in range(trend.ndim):
        others = tuple(other for other in range(trend.ndim) if other != axis)
        spreads.append((centred.sum(others) ** 2 / np.maximum(valid.sum(others), 1)).sum())
    return AXES[-trend.ndim :][np.argmax(spreads)]


def _name(part: Array) -> str:
    offsets = (2 * np.argwhere(part) + 1) / part.shape - 1
    ends = SERIES_ENDS if part.ndim == 1 else ENDS[-part.ndim :]
    words = [
        pair[int(offset > 0)]
        for offset, pair in zip(offsets.mean(0), ends, strict=True)
        if abs(offset) > 1 / 3
    ]
    if words:
        return (", " if part.ndim == 3 else " ").join(words)
    return "edges" if np.abs(offsets).max(1).mean() > 2 / 3 else "middle"
