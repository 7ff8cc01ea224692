"""Data bars, scale bars and legends. Each needs lettering, a box, or an ink of its own."""

import functools
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from texstat_cli.engine.arrays import Array
from texstat_cli.engine.boxes import (
    Box,
    box_round,
    common_box,
    hull,
    out_of,
    shape_of,
    widened,
    within,
)
from texstat_cli.engine.field import Field
from texstat_cli.engine.morphology import connected_to
from texstat_cli.engine.robust import quantile
from texstat_cli.methods.prepare.outline.lettering import Line, lines_of_text
from texstat_cli.methods.prepare.outline.margins import (
    FILLED,
    FLAT,
    Margin,
    Rectangle,
    largest_gap,
    margins_of,
    rectangle_at,
    ruled_edges,
)
from texstat_cli.methods.prepare.outline.part import Part

# A smaller picture has no room for a legend.
SMALLEST_PICTURE = 80
# Smoothed edges and JPEG's ringing reach this many pixels beyond what is drawn.
HALO = 3
# An ink is the specimen's too if over this share of the margin is near it.
RARE = 0.02
# Drawn black or white is even, and at the end of the grey scale, to this share of its contrast.
PURE = 0.06
# Bare text has at least so many points of the grid in its pure ink.
FEWEST_INKED = 8


def find_overlays(field: Field) -> list[Part]:
    """Find what is drawn near the top and the bottom of an image."""
    if min(field.shape) < SMALLEST_PICTURE:
        return []
    return [part for margin in margins_of(field) for part in _in_margin(margin)]


def rows_above_data_bar(field: Field) -> int:
    """Count the rows of an image that lie above any data bar along its bottom."""
    height = field.shape[0]
    last_rows = field.values[-3 * HALO :]
    # Even in a poor JPEG, a bar's last rows are flat in places.
    if min(field.shape) < SMALLEST_PICTURE or np.mean(last_rows[:, 1:] == last_rows[:, :-1]) < FLAT:
        return height
    margin = next(margins_of(field))
    wide = (one for one in _rectangles(margin) if shape_of(one.box)[1] >= FILLED * field.shape[1])
    panels = filter(None, (_panel(margin, one) for one in wide))
    bars = [out_of(part.box, margin.box)[0] for part in panels]
    return min((rows.start for rows in bars if rows.stop + 3 * HALO >= height), default=height)


def _in_margin(margin: Margin) -> list[Part]:
    ruled = (_panel(margin, one) or _bar(margin, one) for one in _rectangles(margin))
    found = functools.reduce(_merged, [*filter(None, ruled), *_bare_text(margin)], list[Part]())
    return [replace(part, box=out_of(part.box, margin.box)) for part in found]


def _merged(found: list[Part], new: Part) -> list[Part]:
    """Join a part to those that it touches. A data bar holds all that is drawn on it."""
    group = [new, *(part for part in found if common_box(part.box, new.box))]
    rest = [part for part in found if part not in group]
    group = [part for part in group if part.sure] or group
    bars = [part for part in group if part.kind == "data bar"]
    kinds = {part.kind for part in group}
    kind = "data bar" if bars else "scale bar" if "scale bar" in kinds else new.kind
    return [*rest, Part(kind, hull(part.box for part in bars or group), group[0].sure)]


def _panel(margin: Margin, panel: Rectangle) -> Part | None:
    """Take a rectangle for a panel if it holds lettering or a bar."""
    offsets = margin.distance(panel.box, panel.colour)
    inked = offsets > max(offsets.max(), panel.contrast) / 3
    if len(inked) < 3 * HALO or not 0 < inked.mean() < 0.5:
        return None
    if inked.shape[1] >= FILLED * margin.shape[1]:
        # A plain layer with a legend on it has noise.
        is_plain = quantile(offsets.ravel(), 0.5) <= PURE / 4 * panel.contrast
        drawn = is_plain and any(line.is_legible for line in lines_of_text(inked))
        return Part("data bar", _with_rules(margin, panel)) if drawn else None
    box = widened(panel.box, HALO, margin.shape)
    # What reaches into a pore from outside is not drawn in it.
    if inked[1:-1, [1, -2]].any() or inked[[1, -2], 1:-1].any():
        return None
    if inked.mean(1).max() >= 0.5:
        return Part("scale bar", box)
    return Part("legend", box) if any(line.letters >= 2 for line in lines_of_text(inked)) else None


def _with_rules(margin: Margin, bar: Rectangle) -> Box:
    """Give a data bar its full width, and the lines that are ruled along it."""
    rows = widened(bar.box, HALO, margin.shape)[0]
    lines = margin.planes((rows, slice(None)))
    strays = largest_gap(lines, quantile(lines, [0.5])).mean(1)
    steps = np.abs(lines.mean((0, 2)) - margin.palette.mean())
    drawn = np.flatnonzero(strays < FLAT / 4 * steps) + rows.start
    ruled = [bar.box[0].start, bar.box[0].stop - 1, *drawn.tolist()]
    return slice(min(ruled), max(ruled) + 1), slice(0, margin.shape[1])


def _bar(margin: Margin, bar: Rectangle) -> Part | None:
    """Take a slender rectangle for a scale bar if it has a legend, or an ink of its own."""
    thickness, length = shape_of(bar.box)
    if not 4 * thickness <= length <= FILLED * margin.shape[1]:
        return None
    # A lens blurs a crack, and a camera adds noise to it.
    offsets = margin.distance(bar.box, bar.colour) / bar.contrast
    hued = _has_own_hue(margin, bar.colour)
    if not hued and np.median(offsets) > PURE:
        return None
    reach = min(length, margin.shape[0] // 3)
    window = widened(bar.box, (reach, 2 * reach), margin.shape)
    cut, rare = _reach_of_ink(margin, bar.colour, bar.contrast)
    inked = margin.near(window, bar.colour, cut)
    own = within(bar.box, window)
    beside = inked.copy()
    beside[widened(own, 1, inked.shape)] = False
    near = [line for line in lines_of_text(beside) if _labels(line, own, inked.shape)]
    if not inked[own].any():
        return None
    lettered = any(line.is_legible or (rare and line.letters >= 2) for line in near)
    alone = margin.near(np.s_[:, :], bar.colour, FLAT * bar.contrast).sum() <= 3 * offsets.size
    around = margin.distance(widened(bar.box, (2, 0), margin.shape), bar.colour) / bar.contrast
    blurred = np.abs(np.median(around, 1) - 0.5) < 0.5 - 3 * PURE
    pure = alone and not blurred.any() and _is_ink(margin, bar.colour)
    if not (lettered or (rare and hued) or pure):
        return Part("scale bar", bar.box, sure=False) if alone else None
    # Ticks touch the bar, and an ink that the specimen lacks is all the legend's.
    ticks = widened(own, (min(length // 4, reach // 2), 0), inked.shape)
    solid = margin.near(window, bar.colour, cut / 4) | (inked & ~beside)
    marks = inked if hued else connected_to(solid, ~beside)
    legend = (line.box for line in near if line.letters >= 2)
    drawn = hull([own, out_of(box_round(marks[ticks]), ticks), *legend])
    return Part("scale bar", widened(out_of(drawn, window), HALO, margin.shape))


def _labels(line: Line, bar: Box, shape: tuple[int, ...]) -> bool:
    """Whether a line lies above, below or beside a bar, within twice its own height."""
    reach = 2 * shape_of(line.box)[0]
    arms = (widened(bar, (reach, 0), shape), widened(bar, (0, reach), shape))
    return any(common_box(line.box, arm) for arm in arms)


def _bare_text(margin: Margin) -> Iterator[Part]:
    """Look for lettering in the rows where a rare ink crowds together."""
    points = margin.grid.reshape(len(margin.grid), -1)
    brightness = points.sum(0)
    extremes = {brightness.argmin(), brightness.argmax(), np.ptp(points, axis=0).argmax()}
    for ink in points.T[sorted(extremes)]:
        if not (_is_ink(margin, ink) or _has_own_hue(margin, ink)):
            continue
        cut, rare = _reach_of_ink(margin, ink, np.inf)
        counts = np.count_nonzero(largest_gap(margin.grid, ink[:, None, None]) <= cut / 2, 1)
        counts = np.convolve(counts, np.ones(FEWEST_INKED), "same")
        if not rare or counts.max() < max(FEWEST_INKED, 4 * counts.mean()):
            continue
        row = int(counts.argmax()) * margin.steps[0]
        window = widened(
            np.s_[row : row + 1, 0 : margin.shape[1]], margin.shape[0] // 3, margin.shape
        )
        for line in lines_of_text(margin.near(window, ink, cut)):
            if line.is_legible and shape_of(line.box)[0] > 2 * HALO:
                yield Part("legend", widened(out_of(line.box, window), HALO, margin.shape))


def _reach_of_ink(margin: Margin, ink: Array, contrast: float) -> tuple[float, bool]:
    """Find how far from an ink its strokes reach, short of the picture; and whether it is rare."""
    distances = np.sort(largest_gap(margin.palette, ink[:, None]))
    contrast = min(contrast, distances[len(distances) // 2])
    nearest = distances[int(RARE * len(distances))]
    return float(np.clip(nearest, contrast / 4, contrast * 2 / 3)), bool(nearest > contrast / 4)


def _is_ink(margin: Margin, colour: Array) -> bool:
    """Whether a colour is pure black or white, in a picture with noise. A label is no ink."""
    if np.dtype(margin.field.depth).kind != "u" or not margin.field.is_noisy:
        return False
    white = np.iinfo(margin.field.depth).max
    tolerance = PURE * np.abs(margin.palette.mean() - colour).max()
    return bool(colour.max() <= tolerance or colour.min() >= white - tolerance)


def _has_own_hue(margin: Margin, colour: Array) -> bool:
    """Whether a colour is vivid, and the picture has nothing of its hue."""
    if np.ptp(colour) <= FLAT * colour.max():
        return False
    hues = margin.palette - margin.palette.mean(0)
    distances = np.sort(largest_gap(hues, (colour - colour.mean())[:, None]))
    nearest = distances[int(RARE * len(distances))]
    return bool(nearest > FLAT * np.ptp(margin.palette))


def _rectangles(margin: Margin) -> Iterator[Rectangle]:
    tried = []
    for edge in ruled_edges(margin):
        rectangle = rectangle_at(margin, edge)
        if rectangle and rectangle.box not in tried:
            tried.append(rectangle.box)
            yield rectangle
