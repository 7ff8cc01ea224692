"""Legends: lines of text in one ink, with or without a box behind them."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from texstat_cli.engine.arrays import Array
from texstat_cli.engine.field import Field
from texstat_cli.methods.specimen.boxes import Box, into, out_of, overlap, widened
from texstat_cli.methods.specimen.margins import NEAREST_CUT, RARE, Margins, Mark, distance
from texstat_cli.methods.specimen.rectangles import FILLED, MOST_ROWS, leading
from texstat_cli.methods.specimen.samples import planes_in, quantiles

if TYPE_CHECKING:
    from texstat_cli.methods.specimen.lettering import Line

# Smoothed edges and JPEG's ringing reach this many pixels beyond what is drawn.
HALO = 3
# Strokes are cut from the picture at no more than this share of the way from the ink to its level.
FARTHEST_CUT = 0.7
# A legend is at least so many pixels tall, and at most this share of the picture.
SHORTEST_LEGEND = 7
TALLEST_TEXT = 0.1
# This many of its glyphs, and this share of them, stand on one baseline.
FEWEST_ALIGNED = 3
MOSTLY_ALIGNED = 0.5
# They hold this share of the ink near them, and come this near to it from what lies behind.
OWN_INK = 0.6
SOLID_STROKES = 0.4
# The box behind a legend is even to this share of the ink's contrast with it.
EVEN_BOX = 0.06


def legends_at(field: Field, margins: Margins, mark: Mark, ink: Array) -> list[Box]:
    """Look for text where a rare ink crowds together."""
    reach = min(int(TALLEST_TEXT * field.shape[0]), MOST_ROWS)
    cut, rare = stroke_cut(margins, ink)
    if not rare or not _crosses_strokes(field, mark, ink, cut, reach):
        return []
    window = widened(mark.box, reach, 6 * reach, field.shape)
    return [
        with_backing(field, line.box, ink)
        for line in lines_in(field, window, ink, cut)
        if is_legible(line)
        and SHORTEST_LEGEND <= line.height <= reach
        and overlap(line.box, mark.box)
        and _stands_out(field, line, ink, cut)
    ]


def stroke_cut(margins: Margins, ink: Array) -> tuple[float, bool]:
    """How far from an ink its strokes reach, short of the picture's colours; and if it is rare."""
    nearest, typical = quantiles(distance(margins.palette, ink), RARE, 0.5)
    cut = min(max(0.9 * nearest, NEAREST_CUT * typical), FARTHEST_CUT * typical)
    return cut, nearest > cut


def lines_in(
    field: Field, window: Box, ink: Array, cut: float, bar: Box | None = None
) -> list[Line]:
    """The lines of text in a window, apart from a bar, in the picture's rows and columns."""
    from texstat_cli.methods.specimen.lettering import lines_of_text

    inked = distance(planes_in(field, window), ink) <= cut
    if bar is not None:
        inked[into(widened(bar, 1, 1, field.shape), window)] = False
    return [replace(line, box=out_of(line.box, window)) for line in lines_of_text(inked)]


def is_legible(line: Line) -> bool:
    """Whether too many of a line's glyphs share a baseline for them to be features."""
    return line.aligned >= max(FEWEST_ALIGNED, MOSTLY_ALIGNED * line.glyphs)


def with_backing(field: Field, drawn: Box, ink: Array) -> Box:
    """What is drawn with its halo, and with the even box behind it if there is one."""
    box = widened(drawn, HALO, HALO, field.shape)
    reach = max(drawn[0].stop - drawn[0].start, (drawn[1].stop - drawn[1].start) // 3)
    window = widened(box, reach, 2 * reach, field.shape)
    planes = planes_in(field, window)
    rows, columns = into(box, window)
    behind = planes[:, [rows.start, rows.stop - 1], columns].reshape(len(planes), -1)
    backing = np.sort(behind, axis=1)[:, behind.shape[1] // 2]
    even = distance(planes, backing) <= EVEN_BOX * np.abs(backing - ink).max()
    across = even[:, columns].mean(1) >= FILLED
    down = even[rows].mean(0) >= FILLED
    grown = []
    for flags, side in ((across, rows), (down, columns)):
        before = leading(flags[: side.start][::-1])
        after = leading(flags[side.stop :])
        grown.append(slice(side.start - before, side.stop + after))
    backed = out_of(tuple(grown), window)
    # What is even as far as the window goes is a plain matrix.
    endless = any(
        0 < limit.start == side.start or side.stop == limit.stop < length
        for side, limit, length in zip(backed, window, field.shape, strict=True)
    )
    return box if endless or backed == box else widened(backed, HALO, HALO, field.shape)


def _crosses_strokes(field: Field, mark: Mark, ink: Array, cut: float, reach: int) -> bool:
    """A quick test, which spares most textures the search for glyphs."""
    rows = widened(mark.box, 1, reach, field.shape)
    offsets = distance(planes_in(field, rows), ink)
    inked = offsets <= cut
    # A drawn stroke starts within two pixels,
    starts = inked[:, 2:] & ~inked[:, 1:-1] & (offsets[:, :-2] >= cut + mark.contrast / 4)
    if np.count_nonzero(starts, axis=1).max() < FEWEST_ALIGNED:
        return False
    # and noise that does so too has as much ink above and below.
    around = distance(planes_in(field, widened(rows, reach, 0, field.shape)), ink) <= cut
    return bool(inked.mean() >= 2 * around.mean())


def _stands_out(field: Field, line: Line, ink: Array, cut: float) -> bool:
    """Whether a line has nearly all the ink around, and its strokes are sharp. Specks are not."""
    window = widened(line.box, 2 * line.height, 0, field.shape)
    offsets = distance(planes_in(field, window), ink)
    own = offsets[into(line.box, window)]
    alone = np.count_nonzero(own <= cut) >= OWN_INK * np.count_nonzero(offsets <= cut)
    strokes, behind = quantiles(own, 0.05, 0.75)
    return bool(alone and strokes <= SOLID_STROKES * behind)
