"""Lettering: thin strokes of one ink, which stand side by side on a line."""

from __future__ import annotations

from dataclasses import dataclass

import cv2
import numpy as np

from texstat_cli.engine.arrays import Array
from texstat_cli.methods.specimen.boxes import Box
from texstat_cli.methods.specimen.morphology import depth_in

# A glyph is at least so many pixels tall, and its thickest stroke is between these shares of that.
SHORTEST_GLYPH = 5
THICKEST_STROKE = 0.42
THINNEST_STROKE = 0.07
# Letters that have run together are no wider than this many times their height.
WIDEST_GLYPH = 6
NARROWEST_LETTER = 0.4
# Rows and columns enter a letter this many times as often as they enter a convex shape.
INTRICATE = 1.1
# Glyphs of one line are no farther apart than this many heights.
WIDEST_SPACE = 1.1
# They stand on the baseline to within this share of their height.
ALIGNED = 0.08
# A window with more thin shapes holds a texture, in which letters could not be told.
MOST_GLYPHS = 1000


@dataclass(frozen=True)
class Line:
    """Glyphs side by side: their `box`, their number, and how many stand on one baseline."""

    box: Box
    glyphs: int
    aligned: int

    @property
    def height(self) -> int:
        """In pixels, from the highest stroke to the lowest."""
        return int(self.box[0].stop - self.box[0].start)


def lines_of_text(inked: Array) -> list[Line]:
    """Group the shapes that could be glyphs into lines."""
    glyphs = _glyphs(inked)
    if not len(glyphs) or len(glyphs) > MOST_GLYPHS:
        return []
    lines = np.arange(len(glyphs))
    for earlier, later in np.argwhere(np.triu(_side_by_side(glyphs), 1)).tolist():
        lines[later] = lines[earlier]
    counts = np.bincount(lines)
    wanted = (counts > 1) | (glyphs[: len(counts), 4] > 0)
    return [_line(glyphs[lines == line]) for line in np.flatnonzero(wanted & (counts > 0))]


def _glyphs(inked: Array) -> Array:
    """The left, top, width and height of each thin shape, and whether it is intricate."""
    count, numbers, statistics, _ = cv2.connectedComponentsWithStats(inked.astype(np.uint8))
    numbers = numbers.astype(np.intp)
    radii = np.zeros(count, np.float32)
    np.maximum.at(radii, numbers[inked], depth_in(inked)[inked])
    widths = statistics[:, cv2.CC_STAT_WIDTH]
    heights = statistics[:, cv2.CC_STAT_HEIGHT]
    thin = 2 * radii - 1 <= THICKEST_STROKE * heights
    sized = (heights >= SHORTEST_GLYPH) & (widths <= WIDEST_GLYPH * heights)
    # A net of grain boundaries is thin too, but far thinner for its size than any letter.
    legible = 2 * radii >= THINNEST_STROKE * heights
    # Shapes that the window cuts would share its edge as a baseline.
    sized[numbers[[0, -1]]] = False
    # A convex shape is entered once in each row and column. Most letters are entered more often.
    entries = sum(
        np.bincount(numbers[np.diff(inked, axis=axis, prepend=False) & inked], minlength=count)
        for axis in (0, 1)
    )
    intricate = entries >= INTRICATE * (widths + heights)
    glyphs = np.column_stack([statistics[:, :4], intricate])[thin & sized & legible]
    return np.asarray(glyphs[np.argsort(glyphs[:, 0])])


def _side_by_side(glyphs: Array) -> Array:
    """Whether the glyph of each column follows that of each row closely, at a like height."""
    lefts, tops, widths, heights, _ = glyphs.T
    bottoms = tops + heights
    shorter = np.minimum.outer(heights, heights)
    taller = np.maximum.outer(heights, heights)
    shared = np.minimum.outer(bottoms, bottoms) - np.maximum.outer(tops, tops)
    near = lefts - (lefts + widths)[:, None] <= WIDEST_SPACE * taller
    return np.asarray(near & (shared >= 0.6 * shorter) & (taller <= 2 * shorter))


def _line(glyphs: Array) -> Line:
    lefts, tops, widths, heights, intricate = glyphs.T
    bottoms = tops + heights
    tolerance = max(ALIGNED * heights.max(), 1)
    # Streaks, fibres and blobs stand side by side too, so plain shapes are not counted.
    feet = bottoms[(intricate > 0) & (widths >= NARROWEST_LETTER * heights)]
    aligned = (np.abs(feet[:, None] - feet) <= tolerance).sum(1).max(initial=0)
    rows = slice(int(tops.min()), int(bottoms.max()))
    columns = slice(int(lefts.min()), int((lefts + widths).max()))
    return Line((rows, columns), len(glyphs), int(aligned))
