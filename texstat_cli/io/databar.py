"""Find an SEM's data bar from the pixels alone.

A bar is drawn, not measured: it has a straight top edge, a background with no noise, and lettering.
A clipped dark layer of the specimen may have the first two, but its specks do not crowd together.
"""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from texstat_cli.engine.arrays import Array
from texstat_cli.engine.rows import Pixels

FEWEST_ROWS = 10
# The most that a bar takes of a picture's height.
TALLEST = 0.3
# Pictures with more pixels are mosaics, which carry no bar.
LARGEST = 2**28
# Within this share of the grey range, pixels are alike despite JPEG.
ALIKE = 0.06
# Beyond this share from the background, they are ink.
INK = 0.35
# Lettering has this many strokes, typically no wider than this share of the bar's height.
FEWEST_STROKES = 60
WIDEST_STROKE = 0.16
# The median gap between strokes over their mean gap: ln 2 for specks, and under 0.25 for text.
WIDEST_GAP = 0.35
# A bar's last rows have at least this share of equal neighbours, even in a JPEG of quality 50.
FLAT = 0.2
# The rows on either side of an edge that show what it parts.
MARGIN = 4


def rows_above_bar(grey: Pixels) -> int | None:
    """Look for a data bar along the bottom of a picture."""
    height, width = grey.shape
    if height < 8 * FEWEST_ROWS or width < 64 or height * width > LARGEST:
        return None
    if _flatness(grey[height - FEWEST_ROWS :]) < FLAT:
        return None
    first = height - int(TALLEST * height)
    rows = np.nan_to_num(grey[first:].astype(np.float32), nan=0, posinf=0, neginf=0)
    span = float(rows.max()) - float(rows.min())
    for top in _straight_edges(rows, span):
        if _is_lettered(rows[top:], span):
            return first + top
    return None


def _straight_edges(rows: Array, span: float) -> Iterator[int]:
    """Rows of one grey level that differ from what is above them, from the top down."""
    levels = np.median(rows[:, :: 1 + rows.shape[1] // 256], 1, keepdims=True)
    even = (np.abs(rows - levels) <= 2 * ALIKE * span).mean(1)  # JPEG rings most beside an edge
    for top in np.flatnonzero(even[MARGIN : len(rows) - FEWEST_ROWS + 1] >= 0.9) + MARGIN:
        above = rows[top - MARGIN : top]
        step = np.abs(rows[top] - rows[top - 1])
        changes = (step > ALIKE * span).mean() > 0.6 and _flatness(above) < 0.9
        ruled = (step > INK * span).mean() > 0.9
        noise_ends = _flatness(above) < 0.5 and _flatness(rows[top : top + 2]) > 0.7
        if changes or ruled or noise_ends:
            yield int(top)


def _flatness(rows: Array) -> float:
    return float((rows[:, 1:] == rows[:, :-1]).mean())


def _is_lettered(bar: Array, span: float) -> bool:
    offsets = np.abs(bar - np.median(bar[:, ::4]))
    plain = offsets <= ALIKE * span
    # Below any ruled line, a bar opens with a margin of its background.
    if plain.mean() < 0.5 or plain[:MARGIN].mean(1).max() < 0.7 or _flatness(bar) < FLAT:
        return False
    edges = np.flatnonzero(np.diff(offsets > INK * span, axis=1, prepend=False, append=False))
    strokes = edges[1::2] - edges[::2]
    gaps = edges[2::2] - edges[1:-1:2]
    if len(strokes) < FEWEST_STROKES or np.median(strokes) > max(3, WIDEST_STROKE * len(bar)):
        return False
    return bool(np.median(gaps) <= min(WIDEST_GAP * bar.size / len(strokes), len(bar) / 2))
