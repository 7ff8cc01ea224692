"""Lettering: thin, intricate shapes of one ink that stand side by side on a baseline."""

from typing import NamedTuple

import numpy as np

from texstat_cli.engine.arrays import Array
from texstat_cli.engine.boxes import Box
from texstat_cli.engine.morphology import radii_of
from texstat_cli.engine.opencv import cv2

# A glyph is at least so many pixels tall, and its thickest stroke is between these shares of that.
# A net of grain boundaries is thinner, and a pore thicker.
SHORTEST_GLYPH = 5
STROKES = (0.07, 0.42)
# Rows and columns enter a letter this many times as often as they enter a convex shape.
INTRICATE = 1.1
# Letters stand on their baseline to within this share of their height.
ALIGNED = 0.08
# With more thin shapes than this, it is a texture, in which letters could not be told.
MOST_GLYPHS = 500


class Line(NamedTuple):
    """Glyphs side by side, and how many of them are `letters`: intricate, and on one baseline."""

    box: Box
    glyphs: int
    letters: int

    @property
    def is_legible(self) -> bool:
        """Whether too many are letters for them to be features."""
        return self.letters >= max(3, self.glyphs / 2)


def lines_of_text(inked: Array) -> list[Line]:
    """Group the shapes that could be glyphs into lines."""
    glyphs = _glyphs(inked)
    if len(glyphs) > MOST_GLYPHS:
        return []
    lefts, tops, widths, heights, _ = glyphs.T
    taller = np.maximum.outer(heights, heights)
    shared = np.minimum.outer(tops + heights, tops + heights) - np.maximum.outer(tops, tops)
    follows = (lefts - (lefts + widths)[:, None] <= taller) & (shared >= taller / 2)
    lines = np.arange(len(glyphs))
    for earlier, later in np.argwhere(np.triu(follows, 1)).tolist():
        lines[later] = lines[earlier]
    return [_line(glyphs[lines == line]) for line in np.unique(lines[glyphs[:, -1] > 0])]


def _glyphs(inked: Array) -> Array:
    """List the left, top, width and height of each thin shape, and whether it is intricate."""
    count, pieces, statistics, _ = cv2.connectedComponentsWithStats(inked.astype(np.uint8))
    numbers: Array = pieces
    strokes = 2 * radii_of(numbers)
    _, _, widths, heights, _ = statistics.T
    thin = (strokes >= STROKES[0] * heights) & (strokes - 1 <= STROKES[1] * heights)
    # Shapes that the window cuts would share its edge as a baseline.
    thin[numbers[[0, -1]]] = False
    entries = sum(
        np.bincount(numbers[np.diff(inked, axis=axis, prepend=False) & inked], minlength=count)
        for axis in (0, 1)
    )
    intricate = (entries >= INTRICATE * (widths + heights)) & (3 * widths > heights)
    glyphs = np.column_stack([statistics[:, :4], intricate])[thin & (heights >= SHORTEST_GLYPH)]
    return np.asarray(glyphs[np.argsort(glyphs[:, 0])])


def _line(glyphs: Array) -> Line:
    lefts, tops, widths, heights, intricate = glyphs.T
    bottoms = tops + heights
    feet = bottoms[intricate > 0]
    aligned = np.abs(feet[:, None] - feet) <= max(ALIGNED * heights.max(), 1)
    rows = slice(int(tops.min()), int(bottoms.max()))
    columns = slice(int(lefts.min()), int((lefts + widths).max()))
    return Line((rows, columns), len(glyphs), int(aligned.sum(1).max()))
