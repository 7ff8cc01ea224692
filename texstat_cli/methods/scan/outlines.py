"""From significant peaks to one outline for each anomaly."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace

import cv2
import numpy as np

from texstat_cli.engine.arrays import Array, Shape
from texstat_cli.methods.scan.evidence import Departure
from texstat_cli.methods.scan.peaks import Summits, find_summits

# A blurred step is at half its height on its edge: a quarter, in squares. A round one is a little lower.
# The seam around another texture has energy of its own, which hides its rim.
EDGE, PROFILE_EDGE = 0.2, 0.16
# A crack is followed from its deepest point for as long as it stays this many times the level that parts peaks.
CLEAR_LINE = 1.3
# So many of the clearest lines are tried as the continuation of a region.
FOLLOWED = 6
# An outline is a line, or oblong, if its length squared is this many times its area.
SLENDER, OBLONG = 8.0, 3.6
# Lines stand for an oblong blob if together they are this share of its length.
EXPLAINS = 0.6
# One line stands for any blob if it is this many times longer. The rim of a dark disc is only a little longer.
OUTRUNS = 1.6


@dataclass(frozen=True)
class Outline:
    """`mask` covers `box`. `count` is how many such peaks a clean image would have, over the whole search."""

    box: tuple[slice, ...]
    mask: Array
    count: float
    thin: bool = False
    step: int = 1
    peak: float = 0.0
    differs: tuple[str, ...] = ()

    @property
    def length(self) -> float:
        return math.hypot(*self.mask.shape)

    @property
    def slenderness(self) -> float:
        """2.5 for a disc."""
        return self.length**2 / max(int(np.count_nonzero(self.mask)), 1)

    @property
    def is_line(self) -> bool:
        return self.thin and self.slenderness > SLENDER

    def overlaps(self, other: Outline, gap: Shape | None = None) -> bool:
        """`gap` lets them lie that far apart along each axis."""
        common = []
        for mine, theirs, apart in zip(
            self.box, other.box, gap or (0,) * len(self.box), strict=True
        ):
            start, stop = max(mine.start, theirs.start) - apart, min(mine.stop, theirs.stop) + apart
            if stop - start <= apart:
                return False
            common.append((start, stop))
        axes = tuple(axis for axis, apart in enumerate(gap or ()) if apart)
        first, second = (
            outline.mask[
                tuple(
                    slice(max(0, a - side.start), b - side.start)
                    for (a, b), side in zip(common, outline.box, strict=True)
                )
            ].any(axes)
            for outline in (self, other)
        )
        return bool((first & second).any())


def trace(
    departure: Departure, summits: Summits, index: int, count: float, shape: Shape
) -> Outline:
    row, column = map(int, summits.places[index])
    values = departure.profile(row, column) if departure.profile else departure.values
    top, filled = float(values[row, column]), np.zeros(np.add(values.shape, 2), np.uint8)
    level = top * min(
        1,
        max(
            PROFILE_EDGE if departure.profile else EDGE,
            summits.level / float(departure.values[row, column]),
        ),
    )
    if departure.thin:
        level = min(level, CLEAR_LINE * summits.level)
    flags = 8 | cv2.FLOODFILL_FIXED_RANGE | cv2.FLOODFILL_MASK_ONLY | 1 << 8
    left, upper, width, height = cv2.floodFill(
        values, filled, (column, row), (0,), (top - level,), (1e30,), flags
    )[3]
    corner = [max(0, int((at - 1) * departure.step + departure.offset)) for at in (upper, left)]
    ends = [
        min(n, math.ceil(at * departure.step + departure.offset) + 1)
        for at, n in zip((upper + height, left + width), shape, strict=True)
    ]
    size = (ends[0] - corner[0], ends[1] - corner[1])
    near = departure.at_pixels(size, filled[1:-1, 1:-1].astype(np.float32), tuple(corner)) > 0
    mask = near & (departure.at_pixels(size, values, tuple(corner)) >= level)
    return Outline(
        tuple(map(slice, corner, ends)),
        mask if mask.any() else near,
        count,
        departure.thin,
        departure.step,
    )


def lines_through(
    significant: list[Outline], departures: list[Departure], shape: Shape
) -> list[Outline]:
    """A crack may be significant at one spot only. The clearest fine lines that run through that are the rest of it."""
    found = []
    for departure in (departure for departure in departures if significant and departure.by_mass):
        summits = find_summits(departure)
        for index in range(min(FOLLOWED, len(summits.heights))):
            line = trace(departure, summits, index, math.inf, shape)
            crossed = [
                other.count
                for other in significant
                if line.length > other.length / 2 and line.overlaps(other)
            ]
            if crossed and line.slenderness > 2 * SLENDER:
                found.append(replace(line, count=min(crossed)))
    return found


def one_each(outlines: list[Outline]) -> list[Outline]:
    """An anomaly shows in several maps. Keep the finest line along it, or else its most significant blob."""
    blobs = _without_overlaps(sorted((o for o in outlines if not o.thin), key=lambda o: o.count))
    lines = _without_overlaps(
        sorted((o for o in outlines if o.is_line), key=lambda o: (o.step, o.count))
    )
    kept = []
    for blob in blobs:
        along = [line for line in lines if line.overlaps(blob)]
        if not _explain(along, blob):
            kept.append(blob)
            lines = [line for line in lines if not any(line is other for other in along)]
    specks = sorted((o for o in outlines if o.thin and not o.is_line), key=lambda o: o.count)
    return _without_overlaps([*lines, *kept, *specks])


def _explain(lines: list[Outline], blob: Outline) -> bool:
    """Whether a blob is only the blur of the lines in it. In a round one, short lines are its own texture."""
    lengths = [line.length / blob.length for line in lines]
    return max(lengths, default=0) > OUTRUNS or (
        blob.slenderness > OBLONG and sum(lengths) > EXPLAINS
    )


def _without_overlaps(outlines: list[Outline]) -> list[Outline]:
    kept: list[Outline] = []
    for outline in outlines:
        if not any(outline.overlaps(other) for other in kept):
            kept.append(outline)
    return kept
