"""Boxes: a slice along each axis, with an explicit start and stop."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import TypeAlias

from texstat_cli.engine.arrays import Shape

Box: TypeAlias = tuple[slice, ...]


def size_of(box: Box) -> int:
    """The number of pixels in a box."""
    return math.prod(int(side.stop - side.start) for side in box)


def overlap(first: Box, second: Box) -> bool:
    """Whether two boxes share a pixel."""
    return all(a.start < b.stop and b.start < a.stop for a, b in zip(first, second, strict=True))


def hull(boxes: Sequence[Box]) -> Box:
    """The smallest box that holds them all."""
    return tuple(
        slice(min(side.start for side in sides), max(side.stop for side in sides))
        for sides in zip(*boxes, strict=True)
    )


def widened(box: Box, rows: int, columns: int, shape: Shape) -> Box:
    """A box with more rows and columns on each side, as far as the picture goes."""
    return tuple(
        slice(max(side.start - more, 0), min(side.stop + more, length))
        for side, more, length in zip(box, (rows, columns), shape, strict=True)
    )


def into(box: Box, window: Box) -> Box:
    """A box of the picture, counted from a window's corner."""
    return tuple(
        slice(side.start - origin.start, side.stop - origin.start)
        for side, origin in zip(box, window, strict=True)
    )


def out_of(box: Box, window: Box) -> Box:
    """A box of a window, counted from the picture's corner."""
    return tuple(
        slice(side.start + origin.start, side.stop + origin.start)
        for side, origin in zip(box, window, strict=True)
    )
