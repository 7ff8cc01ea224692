"""The screens for what is drawn near an image's top or bottom: ruled edges, and rare inks."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from texstat_cli.engine.arrays import Array
from texstat_cli.engine.field import Field
from texstat_cli.methods.specimen.boxes import Box
from texstat_cli.methods.specimen.samples import is_streamed, planes_in, quantiles

# The share of the height that is searched from the top and from the bottom.
MARGIN = 0.25
STREAMED_MARGIN = 1 / 16
# The grid has about this many columns, and every row of a picture no taller than this.
COLUMNS = 128
TALLEST_WHOLE = 1280
# A ruled edge steps by this share of the picture's range, between rows this far apart.
FAINTEST_EDGE = 0.2
EDGE_ROWS = 2
# Along the edge, the drawn side changes by no more than this share of the step.
FLAT = 0.2
# It runs for this many columns of the grid, and no fewer pixels than this.
SHORTEST_RUN = 5
SHORTEST_EDGE = 20
MOST_EDGES = 8
# An ink is rare if no more than this share of the picture lies near it: within the second share
# of the way to the typical colour.
RARE = 0.02
NEAREST_CUT = 0.08
# Lettering inks this many points and columns of a block, and this many times the usual share.
BLOCK = (32, 16)
FEWEST_POINTS = 8
FEWEST_COLUMNS = 3
CROWDING = 4
MOST_BLOCKS = 8


@dataclass(frozen=True)
class Margins:
    """A grid over the top and the bottom of an image.

    Attributes
    ----------
    planes
        The samples, by channel, row and column.
    rows
        The picture's row for each of the grid's.
    stride
        The pixels between the grid's columns.
    palette
        A few thousand of the samples, by channel.
    typical
        Their median in each channel.
    spread
        The widest channel's range, without its outer hundredths.
    """

    planes: Array
    rows: Array
    stride: int
    palette: Array
    typical: Array
    spread: float


@dataclass(frozen=True)
class Mark:
    """A stretch of one row, from column `start` to before `stop`, where something may be drawn.

    `contrast` is how far it stands out from what is round it.
    """

    row: int
    start: int
    stop: int
    contrast: float

    @property
    def box(self) -> Box:
        """The same stretch, as a box."""
        return slice(self.row, self.row + 1), slice(self.start, self.stop)


def distance(planes: Array, colour: Array) -> Array:
    """The largest difference from a colour in any channel."""
    return np.asarray(np.abs(planes - colour.reshape(-1, *(1,) * (planes.ndim - 1))).max(0))


def read_margins(field: Field) -> Margins:
    """Sample the rows in which scale bars and legends are drawn."""
    height, width = field.shape
    depth = int(height * (STREAMED_MARGIN if is_streamed(field) else MARGIN))
    step = math.ceil(height / TALLEST_WHOLE)
    stride = max(width // COLUMNS, 1)
    bands = (slice(0, depth, step), slice(height - depth, height, step))
    planes = np.concatenate([planes_in(field, (b, slice(0, width, stride))) for b in bands], 1)
    rows = np.r_[bands]
    points = planes.reshape(len(planes), -1)
    palette = points[:, :: points.shape[1] // 2048 | 1]
    low, typical, high = np.array([quantiles(plane, 0.01, 0.5, 0.99) for plane in palette]).T
    spread = float(np.max(high - low))
    return Margins(planes, rows, stride, palette, typical.astype(np.float32), spread)


def ruled_edges(margins: Margins) -> list[Mark]:
    """Find level edges that are flat on one side, as those of a bar or a box are."""
    planes = margins.planes
    steps = _largest_change(planes[:, EDGE_ROWS:, 1:], planes[:, :-EDGE_ROWS, 1:])
    allowed = (steps - FAINTEST_EDGE * margins.spread > 0) * (FLAT * steps)
    changes = _largest_change(planes[:, :, 1:], planes[:, :, :-1])
    shortest = max(SHORTEST_RUN, math.ceil(SHORTEST_EDGE / margins.stride)) - 1
    marks = []
    for offset in (0, EDGE_ROWS):
        ruled = changes[offset : offset + len(steps)] < allowed
        for row, start, stop in _runs(ruled, shortest):
            columns = (start * margins.stride, stop * margins.stride + 1)
            contrast = float(steps[row, start:stop].sum()) / (stop - start)
            marks.append(Mark(int(margins.rows[row + offset]), *columns, contrast))
    marks.sort(key=lambda mark: mark.contrast * (mark.start - mark.stop))
    return _apart(marks, margins.rows[1] - margins.rows[0])


def inked_blocks(margins: Margins) -> list[tuple[Mark, Array]]:
    """Find where the picture's most extreme colours crowd together, as they do in lettering."""
    planes = margins.planes
    brightness = planes[0] if len(planes) == 1 else planes.sum(0)
    extremes = {int(brightness.argmin()), int(brightness.argmax())}
    if len(planes) > 1:
        tints = planes - margins.typical[:, None, None]
        extremes.add(int((tints.max(0) - tints.min(0)).argmax()))
    found = []
    for extreme in sorted(extremes):
        ink = planes.reshape(len(planes), -1)[:, extreme]
        nearest, contrast = quantiles(distance(margins.palette, ink), RARE, 0.5)
        if nearest <= NEAREST_CUT * contrast:
            continue
        inked = np.flatnonzero(distance(planes, ink) <= nearest / 2)
        marks = _crowds(margins, *np.divmod(inked, planes.shape[2]), contrast)
        found += [(mark, ink) for mark in marks]
    return found


def _largest_change(first: Array, second: Array) -> Array:
    change = first - second
    np.abs(change, out=change)
    return np.asarray(change[0] if len(change) == 1 else change.max(0))


def _runs(flags: Array, shortest: int) -> list[tuple[int, int, int]]:
    """The row, start and stop of the longest runs of at least this length."""
    width = flags.shape[1] - shortest + 1
    if width < 1:
        return []
    long = flags[:, :width].copy()
    for shift in range(1, shortest):
        long &= flags[:, shift : shift + width]
    rows = np.flatnonzero(long.any(1))
    within, ends = np.nonzero(np.diff(long[rows], axis=1, prepend=False, append=False))
    runs = np.column_stack([rows[within[::2]], ends[::2], ends[1::2] + shortest - 1])
    longest = np.argsort(runs[:, 1] - runs[:, 2], kind="stable")[: 8 * MOST_EDGES]
    return [(row, start, stop) for row, start, stop in runs[longest].tolist()]


def _apart(marks: list[Mark], rows: int) -> list[Mark]:
    """The first few, but not the same edge in adjacent rows."""
    kept: list[Mark] = []
    for mark in marks:
        beside = [k for k in kept if k.start < mark.stop and mark.start < k.stop]
        if all(abs(other.row - mark.row) > rows for other in beside):
            kept.append(mark)
        if len(kept) == MOST_EDGES:
            break
    return kept


def _crowds(margins: Margins, rows: Array, columns: Array, contrast: float) -> list[Mark]:
    if len(rows) < FEWEST_POINTS:
        return []
    blocks = rows // BLOCK[0] * margins.planes.shape[2] + columns // BLOCK[1]
    counts = np.bincount(blocks)
    usual = len(rows) * math.prod(BLOCK) / margins.planes[0].size
    marks = []
    crowded = np.flatnonzero(counts >= max(FEWEST_POINTS, CROWDING * usual))
    for block in crowded[np.argsort(-counts[crowded])][:MOST_BLOCKS]:
        own = columns[blocks == block]
        if len(set(own.tolist())) >= FEWEST_COLUMNS:
            row = margins.rows[rows[blocks == block][counts[block] // 2]]
            span = (int(own.min()) * margins.stride, int(own.max()) * margins.stride + 1)
            marks.append(Mark(int(row), *span, contrast))
    return marks
