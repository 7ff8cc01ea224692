"""Boxes: a slice along each axis, with an explicit start and stop."""

import math
from collections.abc import Iterable, Sequence

import numpy as np

from texstat_cli.engine.arrays import Array, Shape

type Box = tuple[slice, ...]


def box_at(origin: Shape, shape: Shape) -> Box:
    """Make the box of this shape whose first point is `origin`."""
    return tuple(slice(start, start + length) for start, length in zip(origin, shape, strict=True))


def whole_box(shape: Iterable[int]) -> Box:
    """Make the box that holds every point of a grid."""
    return tuple(slice(0, length) for length in shape)


def box_round(mask: Array) -> Box:
    """Find the smallest box round a mask that is not empty."""
    axes = range(mask.ndim)
    used = (np.flatnonzero(mask.any(tuple(set(axes) - {axis}))).tolist() for axis in axes)
    return tuple(slice(places[0], places[-1] + 1) for places in used)


def shape_of(box: Box) -> Shape:
    """Count the points along each side."""
    return tuple(side.stop - side.start for side in box)


def size_of(box: Box) -> int:
    """Count the points inside."""
    return math.prod(shape_of(box))


def widened(box: Box, margin: int | Sequence[int], shape: Shape) -> Box:
    """Add a margin, or one for each axis, as far as a grid of this shape allows."""
    margins = [margin] * len(box) if isinstance(margin, int) else margin
    return tuple(
        slice(max(0, side.start - more), min(length, side.stop + more))
        for side, more, length in zip(box, margins, shape, strict=True)
    )


def common_box(first: Box, second: Box) -> Box | None:
    """Find what two boxes share, if anything."""
    common = tuple(
        slice(max(one.start, other.start), min(one.stop, other.stop))
        for one, other in zip(first, second, strict=True)
    )
    return common if all(side.start < side.stop for side in common) else None


def hull(boxes: Iterable[Box]) -> Box:
    """Find the smallest box that holds them all."""
    return tuple(
        slice(min(side.start for side in sides), max(side.stop for side in sides))
        for sides in zip(*boxes, strict=True)
    )


def within(box: Box, outer: Box) -> Box:
    """Count a box from the corner of an outer one."""
    return tuple(
        slice(side.start - around.start, side.stop - around.start)
        for side, around in zip(box, outer, strict=True)
    )


def out_of(box: Box, outer: Box) -> Box:
    """Undo `within`."""
    return tuple(
        slice(side.start + around.start, side.stop + around.start)
        for side, around in zip(box, outer, strict=True)
    )


def central_box(shape: Shape, sides: Iterable[int]) -> Box:
    """Make a box with these sides in the middle of a grid, as far as it fits."""
    return tuple(
        slice(max(0, (length - side) // 2), min(length, (length + side) // 2))
        for length, side in zip(shape, sides, strict=True)
    )
