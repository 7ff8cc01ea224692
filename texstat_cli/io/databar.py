"""Find an SEM's data bar from the pixels alone.

A bar is drawn, not measured: a straight top edge, a background with no noise, and thin lettering.
A dark layer in the specimen has at most one of these.
"""

from __future__ import annotations

import numpy as np

from texstat_cli.engine.arrays import Array
from texstat_cli.engine.rows import Pixels

# A bar is at least so many rows, and at most this share of a picture.
FEWEST_ROWS, TALLEST = 10, 0.3
# Pictures with more pixels are mosaics, which carry no bar.
LARGEST = 2**28
# As shares of the grey range: within the first, pixels are alike despite JPEG; beyond the second, ink.
ALIKE, INK = 0.06, 0.35
# Lettering: at least this many strokes, typically no wider than this share of the bar's height.
FEWEST_STROKES, WIDEST_STROKE = 60, 0.16


def rows_above_bar(grey: Pixels) -> int | None:
    height, width = grey.shape
    if height < 8 * FEWEST_ROWS or width < 64 or height * width > LARGEST:
        return None
    if _flatness(grey[height - FEWEST_ROWS :]) < 0.3:
        return None
    first = height - int(TALLEST * height)
    rows = np.nan_to_num(grey[first:].astype(np.float32), nan=0, posinf=0, neginf=0)
    span = float(rows.max()) - float(rows.min())
    even = (np.abs(rows - np.median(rows[:, :: 1 + width // 256], 1, keepdims=True)) <= ALIKE * span).mean(1)
    for top in np.flatnonzero(even[4 : len(rows) - FEWEST_ROWS + 1] >= 0.9) + 4:
        above = rows[top - 4 : top]
        changes = (np.abs(rows[top] - above[-1]) > ALIKE * span).mean() > 0.6 and _flatness(above) < 0.9
        ruled = (np.abs(rows[top] - above[-1]) > INK * span).mean() > 0.9
        falls_silent = _flatness(above) < 0.5 and _flatness(rows[top : top + 2]) > 0.9
        if (changes or ruled or falls_silent) and _is_lettered(rows[top:], span):
            return first + int(top)
    return None


def _flatness(rows: Array) -> float:
    return float((rows[:, 1:] == rows[:, :-1]).mean())


def _is_lettered(bar: Array, span: float) -> bool:
    offsets = np.abs(bar - np.median(bar[:, ::4]))
    plain = offsets <= ALIKE * span
    # Below any ruled line, a bar opens with a margin of its background.
    if plain.mean() < 0.6 or plain[:4].mean(1).max() < 0.8 or _flatness(bar) < 0.35:
        return False
    edges = np.flatnonzero(np.diff(offsets > INK * span, axis=1, prepend=False, append=False))
    strokes = edges[1::2] - edges[::2]
    return len(strokes) >= FEWEST_STROKES and float(np.median(strokes)) <= max(3, WIDEST_STROKE * len(bar))
