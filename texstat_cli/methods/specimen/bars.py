"""Decide whether a rectangle is a scale bar or a legend's box, or a feature that looks like one."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from texstat_cli.engine.field import Field
from texstat_cli.methods.specimen.boxes import Box, hull, out_of, overlap, widened
from texstat_cli.methods.specimen.legends import (
    HALO,
    TALLEST_TEXT,
    is_legible,
    lines_in,
    stroke_cut,
    with_backing,
)
from texstat_cli.methods.specimen.margins import RARE, SHORTEST_EDGE, Margins, distance
from texstat_cli.methods.specimen.rectangles import MOST_ROWS, Rectangle, leading
from texstat_cli.methods.specimen.samples import planes_in, quantiles
from texstat_cli.results.specimen import Kind

if TYPE_CHECKING:
    from texstat_cli.methods.specimen.lettering import Line

# A bar with no legend lies within this share of the picture from a corner, and is this long.
CORNER = 0.15
SHORTEST_BARE = 0.05
# In a common ink it is this many pixels thick, as the thinnest lamellae have square ends too.
THINNEST_BARE = 3
# A legend is no farther from its bar than so many of its own heights.
FARTHEST_TEXT = 2
# It is no taller than this share of the bar's length.
TEXT_OVER_BAR = 0.6
# A hue is a bar's own if the picture keeps this share of its usual distance from it.
OWN_HUE = 0.7


def scale_bar(field: Field, margins: Margins, bar: Rectangle) -> Box | None:
    """Take a slender rectangle for a scale bar if it has a legend, or lies alone in a corner."""
    cut, rare = stroke_cut(margins, bar.colour)
    if bar.free_ends < 1 or not (bar.ruled or (rare and bar.free_ends == 2)):
        return None
    half_way = min(bar.contrast, float(np.abs(bar.colour - margins.typical).max())) / 2
    legend = _legend(field, bar, cut, rare=rare)
    if half_way > cut:
        # Thin strokes never reach the full ink.
        legend += _legend(field, bar, half_way, rare=False)
    # Among features of its own colour, such as fibres, a bar needs more to show for itself.
    foreign = np.mean(distance(margins.palette, bar.colour) <= half_way) <= RARE
    # One end of a sharp bar in a rare ink may abut a pore.
    ended = bar.free_ends == 2 or (bar.sharp and rare)
    cornered = ended and _in_corner(field, bar.box, rare)
    alone = cornered and (bar.sharp or _is_unique(margins, bar, half_way))
    if not (any(map(is_legible, legend)) or ((foreign or bar.sharp) and (legend or alone))):
        return None
    box = hull([_with_ticks(field, bar, cut), *(line.box for line in legend)])
    box = hull([box, *_of_its_hue(field, margins, bar)])
    return with_backing(field, box, bar.colour)


def contents(field: Field, box: Rectangle) -> Kind | None:
    """Say what is drawn in an even box."""
    offsets = distance(planes_in(field, box.box), box.colour)
    inked = offsets[1:-1, 1:-1] > offsets.max() / 3
    # Lettering keeps clear of its box's edge. What reaches into a pore from outside does not.
    if inked[[0, -1]].any() or inked[:, [0, -1]].any():
        return None
    has_bar = inked.mean(1).max() >= 0.5
    if has_bar and box.ruled:
        return "scale bar"
    from texstat_cli.methods.specimen.lettering import lines_of_text

    fewest = 1 if box.sharp and box.free_ends == 2 else 2
    if not any(line.aligned >= fewest for line in lines_of_text(inked)):
        return None
    return "scale bar" if has_bar else "legend"


def _legend(field: Field, bar: Rectangle, cut: float, *, rare: bool) -> list[Line]:
    length = bar.box[1].stop - bar.box[1].start
    reach = min(max(length // 2, int(TALLEST_TEXT * field.shape[0])), MOST_ROWS)
    window = widened(bar.box, reach, 2 * reach, field.shape)
    return [
        line
        for line in lines_in(field, window, bar.colour, cut, bar.box)
        if _labels(line, bar.box)
        and _is_word(line, rare)
        and line.height <= min(reach, TEXT_OVER_BAR * length)
    ]


def _of_its_hue(field: Field, margins: Margins, bar: Rectangle) -> list[Box]:
    """All that has a bar's hue near it, if nothing else has. JPEG smears coloured letters."""
    hue = bar.colour - bar.colour.mean()
    hues = distance(margins.palette - margins.palette.mean(0), hue)
    rarest, typical = quantiles(hues, RARE, 0.5)
    if rarest <= max(OWN_HUE * typical, bar.contrast / 4):
        return []
    reach = min((bar.box[1].stop - bar.box[1].start) // 2, MOST_ROWS)
    window = widened(bar.box, reach, reach // 2, field.shape)
    planes = planes_in(field, window)
    tinted = distance(planes - planes.mean(0), hue) <= OWN_HUE * rarest
    rows, columns = (np.flatnonzero(tinted.sum(axis) >= 2).tolist() for axis in (1, 0))
    if not rows or not columns:
        return []
    return [out_of((slice(rows[0], rows[-1] + 1), slice(columns[0], columns[-1] + 1)), window)]


def _labels(line: Line, bar: Box) -> bool:
    """Whether a line lies above, below or beside a bar."""
    reach = FARTHEST_TEXT * line.height
    near = tuple(slice(side.start - reach, side.stop + reach) for side in bar)
    return overlap(line.box, (near[0], bar[1])) or overlap(line.box, (bar[0], near[1]))


def _is_word(line: Line, rare: bool) -> bool:
    """Small letters break or run together, and then only a rare ink tells them from features."""
    wide = line.box[1].stop - line.box[1].start >= 2 * line.height
    return line.aligned >= max(2, line.glyphs / 3) or (rare and wide and line.aligned > 0)


def _in_corner(field: Field, bar: Box, rare: bool) -> bool:
    """Whether a bar lies in a corner, and is too long to be chance: twice so in a common ink."""
    gaps = [min(side.start, n - side.stop) / n for side, n in zip(bar, field.shape, strict=True)]
    shortest = max(SHORTEST_BARE * field.shape[1], SHORTEST_EDGE) * (1 if rare else 2)
    long = bar[1].stop - bar[1].start >= shortest
    thick = rare or bar[0].stop - bar[0].start >= THINNEST_BARE
    return bool(long and thick and min(gaps) > 0 and max(gaps) <= CORNER)


def _is_unique(margins: Margins, bar: Rectangle, cut: float) -> bool:
    """Whether a bar holds a good share of all the margins' pixels of its colour."""
    counts = np.count_nonzero(distance(margins.planes, bar.colour) <= cut, axis=1)
    beside = (margins.rows >= bar.box[0].start - HALO) & (margins.rows < bar.box[0].stop + HALO)
    return bool(counts[beside].sum() >= counts.sum() / 3)


def _with_ticks(field: Field, bar: Rectangle, cut: float) -> Box:
    """A bar's box, with the upright strokes at its ends."""
    rows, columns = bar.box
    window = widened(bar.box, (columns.stop - columns.start) // 4, 0, field.shape)
    inked = distance(planes_in(field, window), bar.colour) <= cut
    ticked = np.asarray(inked[:, :3].any(1) & inked[:, -3:].any(1))
    above = leading(ticked[: rows.start - window[0].start][::-1])
    below = leading(ticked[rows.stop - window[0].start :])
    return slice(rows.start - above, rows.stop + below), columns
