"""Padding: the empty parts of a turned, stitched or reconstructed picture, of one exact level."""

import math

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from texstat_cli.engine.arrays import Array
from texstat_cli.engine.morphology import (
    contours_of,
    convex_hull,
    depth_in,
    grown,
    opened,
    pieces_of,
)
from texstat_cli.engine.opencv import cv2
from texstat_cli.engine.sampling import Points
from texstat_cli.methods.prepare.outline.surround import SMALLEST_SPECIMEN

# A level is worth a search if it fills this many points of the probe in a row.
SHORTEST_RUN = 6
# JPEG rings round padding by up to this share of its step to the picture.
RINGING = 0.15
# A polygon has this share of the picture, and a corner of a turned picture the second.
SMALLEST = 0.01
SMALLEST_CORNER = 0.003
# A polygon turns by this many degrees at a corner. An arc turns by less, and more often.
SHARP_TURN = 35


def exact_level(probed: Points) -> float | None:
    """Find the commonest level that fills runs of a probe."""
    values = np.where(probed.known, probed.values, np.nan)
    in_runs = []
    for axis in (-2, -1):
        windows = sliding_window_view(values, min(SHORTEST_RUN, values.shape[axis]), axis)
        first, *others = np.moveaxis(windows, -1, 0)
        in_runs.append(first[np.logical_and.reduce([first == other for other in others])])
    levels, counts = np.unique(np.concatenate(in_runs), return_counts=True)
    return float(levels[counts.argmax()]) if counts.size else None


def padding_in(plane: Points, level: float) -> Array:
    """Mark the pieces of a level that have straight sides, or lie beyond a convex picture.

    A void that is clipped to black has neither.
    """
    offsets = np.abs(plane.values - level)
    exact = plane.known & (offsets == 0)
    padding = np.zeros(exact.shape, bool)
    if not (plane.known & ~exact).any():
        return padding
    step = np.median(offsets[plane.known & ~exact])
    numbers, areas = pieces_of(opened(plane.known & (offsets <= RINGING * step), 1))
    large = areas >= SMALLEST_CORNER * numbers.size
    large &= np.bincount(numbers[exact], minlength=len(areas)) > areas * 3 / 4
    picture = plane.known & ~large[numbers]
    if not large.any() or picture.mean() < SMALLEST_SPECIMEN:
        return padding
    hull = depth_in(np.pad(convex_hull(picture), 1))[1:-1, 1:-1] > 2
    for number in np.flatnonzero(large):
        piece = numbers == number
        # Away from the border, only a missing tile's 0 is padding.
        placed = level == 0 or piece[[0, -1]].any() or piece[:, [0, -1]].any()
        if placed and (hull[piece].mean() <= SMALLEST or _is_polygon(piece)):
            beside = offsets[grown(piece, 3) & picture]
            # A picture only creeps out of saturation.
            padding |= piece & (4 * np.count_nonzero(beside >= step / 2) > beside.size)
    return padding


def _is_polygon(piece: Array) -> bool:
    """Whether a piece is large and broad, with straight sides that meet at sharp corners."""
    outline, *holes = contours_of(piece)
    # What has pores in it is a saturated matrix.
    if holes:
        return False
    corners = cv2.approxPolyDP(outline, 2, closed=True)[:, 0] @ [1, 1j]
    sides = corners - np.roll(corners, 1)
    turns = np.angle(sides * np.roll(sides, 1).conj(), deg=True)
    # A straight crack is thin.
    broad = depth_in(piece).max() >= math.sqrt(SMALLEST * piece.size) / 4
    return bool(piece.mean() >= SMALLEST and broad and np.abs(turns).min() >= SHARP_TURN)
