"""Find an SEM's data bar from the pixels alone.

A bar is drawn, not measured: a straight top edge, a background with no noise, and lettering.
A clipped dark layer in the specimen may have the first two, but its specks do not crowd together as letters do.
"""

from __future__ import annotations

from collections.abc import Iterator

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
# The median gap between strokes, as a share of the mean gap: ln 2 for scattered specks, under 0.25 for text.
WIDEST_GAP = 0.35
# A bar's last rows have at least this share of equal neighbours, even in a JPEG of quality 50.
FLAT = 0.2


def rows_above_bar(grey: Pixels) -> int | None:
    height, width = grey.shape
    if height < 8 * FEWEST_ROWS or width < 64 or height * width > LARGEST:
        return None
    if _flatness(grey[height - FEWEST_ROWS :]) < FLAT:
        return None
    first = height - int(TALLEST * height)
    rows = np.nan_to_num(grey[first:].astype(np.float32), nan=0, posinf=0, neginf=0)
    span = float(rows.max()) - float(rows.min())
    return next(
        (first + top for top in _straight_edges(rows, span) if _is_lettered(rows[top:], span)), None
    )


def _straight_edges(rows: Array, span: float) -> Iterator[int]:
    """Rows of one grey level that differ from what is above them, from the top down."""
    offsets = np.abs(rows - np.median(rows[:, :: 1 + rows.shape[1] // 256], 1, keepdims=True))
    even = (offsets <= 2 * ALIKE * span).mean(1)  # JPEG rings most beside an edge
    for top in np.flatnonzero(even[4 : len(rows) - FEWEST_ROWS + 1] >= 0.9) + 4:
        above, step = rows[top - 4 : top], np.abs(rows[top] - rows[top - 1])
        changes = (step > ALIKE * span).mean() > 0.6 and _flatness(above) < 0.9
        ruled = (step > INK * span).mean() > 0.9
        falls_silent = _flatness(above) < 0.5 and _flatness(rows[top : top + 2]) > 0.7
        if changes or ruled or falls_silent:
            yield int(top)


def _flatness(rows: Array) -> float:
    return float((rows[:, 1:] == rows[:, :-1]).mean())


def _is_lettered(bar: Array, span: float) -> bool:
    offsets = np.abs(bar - np.median(bar[:, ::4]))
    plain = offsets <= ALIKE * span
    # Below any ruled line, a bar opens with a margin of its background.
    if plain.mean() < 0.5 or plain[:4].mean(1).max() < 0.7 or _flatness(bar) < FLAT:
        return False
    edges = np.flatnonzero(np.diff(offsets > INK * span, axis=1, prepend=False, append=False))
    strokes, gaps = edges[1::2] - edges[::2], edges[2::2] - edges[1:-1:2]
    if len(strokes) < FEWEST_STROKES or np.median(strokes) > max(3, WIDEST_STROKE * len(bar)):
        return False
    return bool(np.median(gaps) <= min(WIDEST_GAP * bar.size / len(strokes), len(bar) / 2))
