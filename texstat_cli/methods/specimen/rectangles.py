"""Drawn rectangles: a scale bar, or the box behind a legend."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from texstat_cli.engine.arrays import Array
from texstat_cli.engine.field import Field
from texstat_cli.methods.specimen.boxes import Box, widened
from texstat_cli.methods.specimen.margins import FLAT, Mark, distance
from texstat_cli.methods.specimen.samples import median, planes_in

# A rectangle takes no more of the picture's height and width than this, nor more rows.
TALLEST = 0.2
WIDEST = 0.6
MOST_ROWS = 512
# A pixel has the rectangle's colour within this share of its contrast.
SAME = 0.3
# A row of the rectangle has its colour over this share; the row beyond an edge, under the second.
FILLED = 0.9
BEYOND = 0.5
# Next to a ruled edge, no more than this share has it.
RULED = 0.35
# Next to a sharp one, the picture already has this share of its contrast.
UNBLURRED = 0.85
# A box's lettering covers no more of it than this, and no less.
MOST_LETTERED = 0.45
LEAST_LETTERED = 0.005
# A bar is at least so many times as long as it is thick.
SLENDER = 4
# Its ends are looked at from this many pixels away, beyond a tick or a blur.
END_GAP = 4


@dataclass(frozen=True)
class Rectangle:
    """A rectangle of one `colour`.

    Attributes
    ----------
    box
        Its rows and columns in the picture.
    colour
        Its level in each channel.
    contrast
        How far that is from the colour round it.
    lettered
        Whether it is a box with something drawn in it, and not a bar.
    ruled
        Whether it is even, and its long edges are straight to the pixel.
    sharp
        Whether those edges are not blurred either, as a lens would have blurred them.
    free_ends
        How many of its two ends stop short, and do not run on as a crack's or a fibre's do.
    """

    box: Box
    colour: Array
    contrast: float
    lettered: bool
    ruled: bool
    sharp: bool
    free_ends: int


def leading(flags: Array) -> int:
    """The number of true values before the first false one."""
    return len(flags) if flags.all() else int(flags.argmin())


def rectangle_at(field: Field, mark: Mark) -> Rectangle | None:
    """Follow a ruled edge at full resolution, and see whether it closes into a rectangle."""
    line = planes_in(field, (mark.box[0], slice(None)))[:, 0]
    colour = np.sort(line[:, mark.start : mark.stop], axis=1)[:, (mark.stop - mark.start) // 2]
    contrast = mark.contrast
    offsets = distance(line, colour)
    if offsets[mark.start : mark.stop].mean() >= FLAT / 2 * contrast:
        return None
    middle = (mark.start + mark.stop) // 2
    same = offsets <= SAME * contrast
    columns = slice(middle - leading(same[:middle][::-1]), middle + leading(same[middle:]))
    length = columns.stop - columns.start
    if not 0.7 * (mark.stop - mark.start) <= length <= WIDEST * field.shape[1]:
        return None
    reach = min(int(TALLEST * field.shape[0]), length + 2, MOST_ROWS)
    window = widened((mark.box[0], columns), reach, 0, field.shape)
    offsets = distance(planes_in(field, window), colour)
    rows = _rows_of(offsets <= SAME * contrast, mark.row - window[0].start)
    if rows is None:
        return None
    box = (slice(window[0].start + rows.start, window[0].start + rows.stop), columns)
    lettering = float(np.mean(offsets[rows] > SAME * contrast))
    lettered = LEAST_LETTERED <= lettering <= MOST_LETTERED and _has_margin(offsets[rows], contrast)
    if not lettered and length < SLENDER * (rows.stop - rows.start):
        return None
    next_rows = [row for row in (rows.start - 1, rows.stop) if 0 <= row < len(offsets)]
    straight = np.mean(offsets[next_rows] <= SAME * contrast, axis=1).max() <= RULED
    ruled = bool(straight and offsets[rows].mean() <= FLAT / 2 * contrast)
    sharp = ruled and median(offsets[next_rows]) >= UNBLURRED * contrast
    free_ends = _free_ends(field, box, colour, contrast)
    return Rectangle(box, colour, contrast, lettered, ruled, sharp, free_ends)


def _rows_of(same: Array, row: int) -> slice | None:
    """The rows between two straight edges: a box's if its sides hold, and else a bar's."""
    filled = same.mean(1)
    full = filled >= FILLED
    sided = full | (same[:, 1] & same[:, -2])
    for holds in (sided, full):
        rows = slice(row - leading(holds[:row][::-1]), row + leading(holds[row:]))
        ends = np.flatnonzero(full[rows]) + rows.start
        if not ends.size:
            return None
        rows = slice(int(ends[0]), int(ends[-1]) + 1)
        # One row on either side may be blurred.
        beyond = filled[[r for r in (rows.start - 2, rows.stop + 1) if 0 <= r < len(filled)]]
        if beyond.size and beyond.max() <= BEYOND:
            return rows
    return None


def _has_margin(offsets: Array, contrast: float) -> bool:
    """Whether a box is even round its lettering, which stands out from it."""
    if min(offsets.shape) < 10:
        return False
    rim = np.concatenate([offsets[[1, -2]], offsets[:, [1, -2]].T], axis=None)
    return bool(rim.mean() <= FLAT / 2 * contrast and offsets.max() >= contrast / 2)


def _free_ends(field: Field, box: Box, colour: Array, contrast: float) -> int:
    rows, columns = widened(box, 1, END_GAP, field.shape)
    free = 0
    for column in (columns.start, columns.stop - 1):
        beyond = distance(planes_in(field, (rows, slice(column, column + 1))), colour)
        free += bool(np.count_nonzero(beyond <= contrast / 2) <= (len(beyond) - 2) / 3)
    return free
