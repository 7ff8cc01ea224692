"""The top and the bottom of an image, and the level rectangles of one colour that lie there."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from texstat_cli.engine.arrays import Array, Shape
from texstat_cli.engine.boxes import Box
from texstat_cli.engine.field import Field
from texstat_cli.engine.morphology import runs
from texstat_cli.engine.opencv import cv2
from texstat_cli.engine.sampling import as_single

# The share of the height that is searched from each end, in memory and from a file.
MARGIN = 0.3
STREAMED_MARGIN = 1 / 16
# Edges are sought on a grid of about so many rows and columns.
GRID = (400, 128)
# A ruled edge steps by this share of the margin's range, and is flat to this share of its step.
FAINTEST_EDGE = 0.2
FLAT = 0.2
# It runs for so many pixels. Only the plainest few are followed.
SHORTEST_EDGE = 20
MOST_EDGES = 8
# A pixel has a rectangle's colour within this share of its contrast, and this share fills a row.
SAME = 0.3
FILLED = 0.9


class Edge(NamedTuple):
    """Part of a row that is flat, and how far it stands out from the picture beside it."""

    row: int
    columns: slice
    contrast: float


class Rectangle(NamedTuple):
    """A box of one colour, and how far that stands out from the picture beside it."""

    box: Box
    colour: Array
    contrast: float


@dataclass(frozen=True)
class Margin:
    """Some whole rows of a `field`, with their channels last, and the `box` that they fill."""

    field: Field
    pixels: Array
    box: Box

    @property
    def shape(self) -> Shape:
        """Its rows and columns."""
        return self.pixels.shape[:2]

    @property
    def steps(self) -> Shape:
        """The pixels between the grid's rows, and between its columns."""
        return math.ceil(self.shape[0] / GRID[0]), max(self.shape[1] // GRID[1], 1)

    @cached_property
    def grid(self) -> Array:
        """A sample, with its channels first."""
        return self.planes(tuple(slice(None, None, step) for step in self.steps))

    @cached_property
    def palette(self) -> Array:
        """A smaller sample, for the picture's colours."""
        return self.grid[:, ::4, ::4].reshape(len(self.grid), -1)

    @cached_property
    def changes(self) -> Array:
        """How far each point of the grid is from the next in its row."""
        return largest_gap(self.grid[:, :, 1:], self.grid[:, :, :-1])

    def planes(self, box: Box) -> Array:
        """Read a part, with its channels first."""
        return as_single(self.pixels[box].transpose(2, 0, 1))

    def near(self, box: Box, colour: Array, reach: float) -> Array:
        """Mark the pixels of a part that lie within reach of a colour."""
        part = self.pixels[box]
        part = part if part.dtype == np.uint8 else as_single(part)
        low, high = (tuple((colour + way * reach).tolist()) for way in (-1, 1))
        return np.asarray(cv2.inRange(part, low, high) > 0)

    def distance(self, box: Box, colour: Array) -> Array:
        """Measure how far each pixel of a part is from a colour."""
        return largest_gap(self.planes(box), colour[:, None, None])


def largest_gap(first: Array, second: Array) -> Array:
    """Take the largest difference in any channel."""
    gaps = first - second
    return np.asarray(np.abs(gaps, out=gaps).max(0))


def margins_of(field: Field) -> Iterator[Margin]:
    """Read the rows in which things are drawn: the bottom, and then the top."""
    height, width = field.shape
    depth = int(height * (STREAMED_MARGIN if field.is_streamed else MARGIN))
    pixels = field.values if field.colour is None else field.colour
    for rows in (slice(height - depth, height), slice(0, depth)):
        yield Margin(field, np.atleast_3d(pixels[rows]), (rows, slice(0, width)))


def ruled_edges(margin: Margin) -> list[Edge]:
    """Find level edges that are flat on one side, plainest first, after the flattest whole row."""
    grid = margin.grid
    down, across = margin.steps
    # The row between may be blurred.
    steps = largest_gap(grid[:, 2:, 1:], grid[:, :-2, 1:])
    allowed = FLAT * steps * (steps > FAINTEST_EDGE * np.ptp(margin.palette))
    edges = []
    for offset in (0, 2):
        ruled = margin.changes[offset : offset + len(steps)] < allowed
        ruled[:, -1] = False
        found = runs(ruled.ravel())
        lengths = found[:, 1] - found[:, 0]
        longest = np.argsort(-lengths, kind="stable")[: 2 * MOST_EDGES]
        for start, stop in found[longest[lengths[longest] >= max(4, SHORTEST_EDGE / across)]]:
            row, column = divmod(int(start), ruled.shape[1])
            columns = slice(column * across, (column + int(stop - start)) * across + 1)
            contrast = float(steps.ravel()[start:stop].mean())
            edges.append(Edge((row + offset) * down, columns, contrast))
    edges.sort(key=lambda edge: edge.contrast * (edge.columns.start - edge.columns.stop))
    # Each edge shows in two rows.
    apart = {
        (edge.row // (2 * down), edge.columns.start // SHORTEST_EDGE): edge for edge in edges[::-1]
    }
    edges = [edge for edge in edges if edge in apart.values()]
    # A black data bar under a dark picture has no edge to speak of.
    flattest = int(margin.changes.sum(1).argmin())
    contrast = float(
        largest_gap(grid[:, flattest], grid[:, -1 if margin.box[0].start == 0 else 0]).mean()
    )
    return [Edge(flattest * down, slice(0, margin.shape[1]), contrast), *edges[:MOST_EDGES]]


def rectangle_at(margin: Margin, edge: Edge) -> Rectangle | None:
    """Follow an edge at full resolution, and see whether it closes into a rectangle."""
    line = margin.planes(np.s_[edge.row : edge.row + 1, :])[:, 0]
    colour = np.sort(line[:, edge.columns])[:, (edge.columns.stop - edge.columns.start) // 2]
    offsets = largest_gap(line, colour[:, None])
    if offsets[edge.columns].mean() >= FLAT / 2 * edge.contrast:
        return None
    columns = run_through(offsets <= SAME * edge.contrast, edge.columns)
    if columns.stop - columns.start < SHORTEST_EDGE:
        return None
    same = margin.near(np.s_[:, columns.start + 1 : columns.stop - 1], colour, SAME * edge.contrast)
    filled = np.count_nonzero(same, 1) / same.shape[1]
    # Lettering breaks a box's rows, but not both its sides.
    rows = run_through((filled >= FILLED) | same[:, 0] | same[:, -1], slice(edge.row, edge.row + 1))
    full = rows.start + np.flatnonzero(filled[rows] >= FILLED)
    if not full.size:
        return None
    top = int(full[0])
    bottom = int(full[-1]) + 1
    # Only the picture's own border may cut it off. One row on either side may be blurred.
    beyond = np.pad(filled, 2, constant_values=(0, 1) if margin.box[0].start == 0 else (1, 0))
    if max(beyond[top], beyond[bottom + 3]) > 0.5:
        return None
    return Rectangle((slice(top, bottom), columns), colour, edge.contrast)


def run_through(flags: Array, part: slice) -> slice:
    """Find the run of true values that covers most of a part."""
    found = np.vstack([runs(flags), [0, 0]])
    covered = np.diff(np.clip(found, part.start, part.stop))
    return slice(*found[covered.argmax()].tolist()) if covered.any() else slice(0, 0)
