"""Scale bars and legends that are drawn on an image."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from texstat_cli.engine.arrays import Array
from texstat_cli.engine.field import Field
from texstat_cli.methods.specimen.margins import (
    NEAREST_CUT,
    RARE,
    SHORTEST_EDGE,
    Margins,
    Mark,
    distance,
    inked_blocks,
    read_margins,
    ruled_edges,
)
from texstat_cli.methods.specimen.rectangles import (
    MOST_ROWS,
    Rectangle,
    leading,
    rectangle_at,
    widened,
)
from texstat_cli.methods.specimen.samples import Box, planes_in, quantiles
from texstat_cli.results.specimen import Kind

if TYPE_CHECKING:
    from texstat_cli.methods.specimen.lettering import Line

# A smaller picture has no room for a legend.
SMALLEST_PICTURE = 96
# Smoothed edges and JPEG's ringing reach this many pixels beyond what is drawn.
HALO = 3
# A bar with no legend lies within this share of the picture from a corner, and is this long.
CORNER = 0.15
SHORTEST_BARE = 0.05
# Strokes are cut from the picture at no more than this share of the way from the ink to its level.
FARTHEST_CUT = 0.7
# A legend is no taller than this share of the picture, and no farther than so many of its own
# heights from its bar.
TALLEST_TEXT = 0.1
FARTHEST_TEXT = 2
# Without a bar, this many glyphs and this share of them stand on one baseline.
FEWEST_ALIGNED = 3
MOSTLY_ALIGNED = 0.6
SHORTEST_LEGEND = 7
# They hold this share of the ink near them, and come this near to it from what lies behind.
OWN_INK = 0.7
SOLID_STROKES = 0.4
# A row through them crosses at least this many strokes.
FEWEST_STROKES = 3
# The box behind a legend is even to this share of the ink's contrast with it.
EVEN_BOX = 0.06


@dataclass(frozen=True)
class Overlay:
    """Something drawn, and the `box` that covers it."""

    kind: Kind
    box: Box


def find_overlays(field: Field) -> list[Overlay]:
    """Find scale bars and legends, boxed or bare, near the top and the bottom of an image.

    Parameters
    ----------
    field
        An image, without its frame.

    Returns
    -------
    list of Overlay
        Their boxes include a small halo, and do not overlap.
    """
    if min(field.shape) < SMALLEST_PICTURE:
        return []
    margins = read_margins(field)
    found: list[Overlay] = []
    for mark in ruled_edges(margins):
        rectangle = None if _covered(mark, found) else rectangle_at(field, mark)
        if rectangle is not None:
            found = _merged(found, _from_rectangle(field, margins, rectangle))
    for mark, ink in inked_blocks(margins):
        if not _covered(mark, found):
            found = _merged(found, _legends(field, margins, mark, ink))
    return found


def _covered(mark: Mark, found: list[Overlay]) -> bool:
    return any(_overlap(_box_of(mark), overlay.box) for overlay in found)


def _box_of(mark: Mark) -> Box:
    return slice(mark.row, mark.row + 1), slice(mark.start, mark.stop)


def _overlap(first: Box, second: Box) -> bool:
    return all(a.start < b.stop and b.start < a.stop for a, b in zip(first, second, strict=True))


def _hull(boxes: list[Box]) -> Box:
    return tuple(
        slice(min(side.start for side in sides), max(side.stop for side in sides))
        for sides in zip(*boxes, strict=True)
    )


def _merged(found: list[Overlay], new: list[Overlay]) -> list[Overlay]:
    for overlay in new:
        group = [overlay, *(other for other in found if _overlap(other.box, overlay.box))]
        kind: Kind = "scale bar" if any(part.kind == "scale bar" for part in group) else "legend"
        found = [other for other in found if other not in group]
        found.append(Overlay(kind, _hull([part.box for part in group])))
    return found


def _from_rectangle(field: Field, margins: Margins, rectangle: Rectangle) -> list[Overlay]:
    if rectangle.lettered:
        return _boxed(field, rectangle)
    rows, columns = rectangle.box
    length = columns.stop - columns.start
    reach = min(max(length // 2, int(TALLEST_TEXT * field.shape[0])), MOST_ROWS)
    window = widened(rectangle.box, reach, 2 * reach, field.shape)
    cut, rare = _cut(margins, rectangle.colour)
    if rectangle.free_ends < 1 or not (rectangle.ruled or (rare and rectangle.free_ends == 2)):
        return []
    # Thin strokes never reach the full ink, so the cut half way is tried too.
    half_way = min(rectangle.contrast, np.abs(rectangle.colour - margins.typical).max()) / 2
    legend = [
        line
        for limit in {cut, max(cut, half_way)}
        for line in _lines(field, window, rectangle.colour, limit, rectangle.box)
        if _labels(line, rectangle.box)
        and _is_word(line, rare and limit == cut)
        and line.height <= min(reach, 0.6 * length)
    ]
    # Among features of its own colour, such as fibres, a bar needs more to show for itself.
    foreign = np.mean(distance(margins.palette, rectangle.colour) <= half_way) <= RARE
    drawn = foreign or rectangle.sharp
    alone = rectangle.free_ends == 2 and _in_corner(field, rectangle.box, rare)
    if not (any(map(_is_legible, legend)) or (drawn and (legend or alone))):
        return []
    ticks = _with_ticks(field, rectangle, cut)
    box = _hull([ticks, *(line.box for line in legend)])
    return [Overlay("scale bar", _with_backing(field, box, rectangle.colour))]


def _boxed(field: Field, rectangle: Rectangle) -> list[Overlay]:
    offsets = distance(planes_in(field, rectangle.box), rectangle.colour)
    inked = offsets[1:-1, 1:-1] > offsets.max() / 3
    # Lettering keeps clear of its box's edge. What reaches into a pore from outside does not.
    if inked[[0, -1]].any() or inked[:, [0, -1]].any():
        return []
    from texstat_cli.methods.specimen.lettering import lines_of_text

    lone_letter = rectangle.sharp and rectangle.free_ends == 2
    if not any(lone_letter or line.aligned >= 2 for line in lines_of_text(inked)):
        return []
    has_bar = inked.mean(1).max() >= 0.5
    box = widened(rectangle.box, HALO, HALO, field.shape)
    return [Overlay("scale bar" if has_bar else "legend", box)]


def _legends(field: Field, margins: Margins, mark: Mark, ink: Array) -> list[Overlay]:
    reach = min(int(TALLEST_TEXT * field.shape[0]), MOST_ROWS)
    window = widened(_box_of(mark), reach, 6 * reach, field.shape)
    cut, rare = _cut(margins, ink)
    row = planes_in(field, widened(_box_of(mark), 1, reach, field.shape))
    crossings = np.count_nonzero(np.diff(distance(row, ink) <= cut), axis=1).max()
    if not rare or crossings < 2 * FEWEST_STROKES:
        return []
    foreign = cut >= mark.contrast / 3
    return [
        Overlay("legend", _with_backing(field, line.box, ink))
        for line in _lines(field, window, ink, cut)
        if _is_legible(line)
        and (foreign or line.aligned > FEWEST_ALIGNED)
        and SHORTEST_LEGEND <= line.height <= reach
        and _overlap(line.box, _box_of(mark))
        and _stands_out(field, line, ink, cut)
    ]


def _is_legible(line: Line) -> bool:
    return line.aligned >= max(FEWEST_ALIGNED, MOSTLY_ALIGNED * line.glyphs)


def _stands_out(field: Field, line: Line, ink: Array, cut: float) -> bool:
    """Whether a line has nearly all the ink around, and its strokes are sharp. Specks are not."""
    window = widened(line.box, 2 * line.height, 0, field.shape)
    offsets = distance(planes_in(field, window), ink)
    own = offsets[_moved(line.box, window, -1)]
    alone = np.count_nonzero(own <= cut) >= OWN_INK * np.count_nonzero(offsets <= cut)
    strokes, behind = quantiles(own, 0.05, 0.75)
    return bool(alone and strokes <= SOLID_STROKES * behind)


def _cut(margins: Margins, ink: Array) -> tuple[float, bool]:
    """How far from an ink its strokes reach, short of the picture's own colours; and if rare."""
    nearest, typical = quantiles(distance(margins.palette, ink), RARE, 0.5)
    cut = min(max(0.9 * nearest, NEAREST_CUT * typical), FARTHEST_CUT * typical)
    return cut, nearest > cut


def _lines(field: Field, window: Box, ink: Array, cut: float, bar: Box | None = None) -> list[Line]:
    """The lines of text in a window, in the picture's rows and columns, but for a bar."""
    from texstat_cli.methods.specimen.lettering import Line, lines_of_text

    inked = distance(planes_in(field, window), ink) <= cut
    if bar is not None:
        inked[_moved(widened(bar, 1, 1, field.shape), window, -1)] = False
    return [Line(_moved(n.box, window, 1), n.glyphs, n.aligned) for n in lines_of_text(inked)]


def _moved(box: Box, window: Box, sign: int) -> Box:
    return tuple(
        slice(side.start + sign * origin.start, side.stop + sign * origin.start)
        for side, origin in zip(box, window, strict=True)
    )


def _labels(line: Line, bar: Box) -> bool:
    """Whether a line lies above, below or beside a bar."""
    reach = FARTHEST_TEXT * line.height
    near = tuple(slice(side.start - reach, side.stop + reach) for side in bar)
    return _overlap(line.box, (near[0], bar[1])) or _overlap(line.box, (bar[0], near[1]))


def _is_word(line: Line, rare: bool) -> bool:
    """Small letters break or run together, and then only a rare ink tells them from features."""
    wide = line.box[1].stop - line.box[1].start >= 2 * line.height
    return line.aligned >= max(2, line.glyphs / 3) or (rare and wide)


def _in_corner(field: Field, bar: Box, rare: bool) -> bool:
    """Whether a bar lies in a corner, and is too long to be chance: twice so in a common ink."""
    gaps = [min(side.start, n - side.stop) / n for side, n in zip(bar, field.shape, strict=True)]
    shortest = max(SHORTEST_BARE * field.shape[1], SHORTEST_EDGE) * (1 if rare else 2)
    long = bar[1].stop - bar[1].start >= shortest
    return long and min(gaps) > 0 and max(gaps) <= CORNER


def _with_ticks(field: Field, bar: Rectangle, cut: float) -> Box:
    """A bar's box, with the upright strokes at its ends."""
    rows, columns = bar.box
    window = widened(bar.box, (columns.stop - columns.start) // 4, 0, field.shape)
    inked = distance(planes_in(field, window), bar.colour) <= cut
    ticked = inked[:, :3].any(1) & inked[:, -3:].any(1)
    above = leading(ticked[: rows.start - window[0].start][::-1])
    below = leading(ticked[rows.stop - window[0].start :])
    return slice(rows.start - above, rows.stop + below), columns


def _with_backing(field: Field, drawn: Box, ink: Array) -> Box:
    """What is drawn with its halo, and with the even box behind it if there is one."""
    box = widened(drawn, HALO, HALO, field.shape)
    reach = drawn[0].stop - drawn[0].start
    window = widened(box, reach, 2 * reach, field.shape)
    planes = planes_in(field, window)
    rows, columns = _moved(box, window, -1)
    behind = planes[:, rows, columns].reshape(len(planes), -1)
    backing = np.sort(behind, axis=1)[:, behind.shape[1] // 2]
    even = distance(planes, backing) <= EVEN_BOX * np.abs(backing - ink).max()
    across = even[:, columns].mean(1) >= 0.9
    down = even[rows].mean(0) >= 0.9
    grown = []
    for flags, side in ((across, rows), (down, columns)):
        before = leading(flags[: side.start][::-1])
        after = leading(flags[side.stop :])
        grown.append(slice(side.start - before, side.stop + after))
    if tuple(grown) == (rows, columns):
        return box
    return widened(_moved(tuple(grown), window, 1), HALO, HALO, field.shape)
