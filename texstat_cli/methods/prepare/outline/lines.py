"""Whole rows and columns that are not picture: frames, a mosaic's seams, and dead columns."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from texstat_cli.engine.arrays import Array
from texstat_cli.engine.boxes import Box, whole_box
from texstat_cli.engine.field import Field
from texstat_cli.engine.morphology import runs
from texstat_cli.engine.sampling import Points, as_single, points_at, spaced
from texstat_cli.methods.prepare.outline.part import Part

POINTS_ALONG = 96
# A frame's lines stray from its level by at most this share of what the picture does.
PLAIN = 0.25
# Under this share a line is drawn, not imaged.
DRAWN = 0.01
# JPEG disturbs a frame only within a block of the picture, so a noisy frame is no thicker.
THICKEST_NOISY = 16
# A frame takes at most this share of the picture from each side, and seams this share in all.
DEEPEST = 0.4
MOST_SEAMS = 0.1
# The picture starts along this share of a line, and with this share of its full contrast.
ABRUPT = 0.6
# A line with less than this share of the contrast of those behind it is a blurred edge.
UNMIXED = 0.85


class Strip(NamedTuple):
    """Plain lines along one side.

    It is `abrupt` if the whole line behind them differs, and `telling` if it is a frame even alone.
    """

    thickness: int = 0
    abrupt: bool = False
    telling: bool = False


def inside_frame(field: Field, probed: Points) -> Box:
    """Find the picture within the plain lines that end all at once."""
    strips = [[_strip(field, probed, axis, end) for end in (0, -1)] for axis in (0, 1)]
    thicknesses = np.array([[strip.thickness for strip in pair] for pair in strips])
    # Bands and layers may lie along two opposite sides, but only a frame turns a corner.
    turns = all(any(strip.abrupt for strip in pair) for pair in strips)
    # A margin of the matrix's own level does not end at once, but it is even all round.
    if thicknesses.min() <= 2 or np.abs(np.diff(thicknesses)).max() > 2:
        thicknesses *= [[one.abrupt and (one.telling or turns) for one in pair] for pair in strips]
    sides = zip(thicknesses.tolist(), field.shape, strict=True)
    return tuple(slice(near, length - far) for (near, far), length in sides)


def _strip(field: Field, probed: Points, axis: int, end: int) -> Strip:
    def from_side(values: Array) -> Array:
        return np.moveaxis(values, axis, 0)[:: 1 + 2 * end]

    lines = from_side(probed.values)
    level = np.sort(lines[0])[lines.shape[1] // 2]
    offsets = np.abs(lines - level)
    contrast = offsets.mean()
    noise = offsets[0].mean()
    # The lines of stripes are as plain as the outermost.
    if noise >= PLAIN * contrast or noise >= np.abs(np.diff(lines)).mean():
        return Strip()
    if not from_side(probed.known)[0].all():
        return Strip()

    drawn = noise <= DRAWN * contrast
    depth = int(DEEPEST * field.shape[axis])
    depth = depth if drawn else min(depth, THICKEST_NOISY + 4)
    offsets = np.abs(from_side(_lines(field, axis, end, depth)) - level)
    profile = offsets.mean(1)
    first = int(np.argmax(profile[:-4] > PLAIN * contrast))
    if not first:
        return Strip()
    behind = profile[first + 2 : first + 4].mean()
    straight = np.mean(offsets[first + 1] > 2 * profile[first - 1]) >= ABRUPT
    rise = profile[first + 1] - profile[max(first - 2, 0)]
    if not straight or rise < ABRUPT * max(behind, ABRUPT * contrast):
        # A round specimen also starts at one line, but only in its middle.
        spread = all(third.any() for third in np.array_split(offsets[first : first + 4], 3, 1))
        return Strip(first * bool(drawn and spread))
    thickness = first + int(profile[first] < UNMIXED * behind)
    extreme = not lines[1:-1].min() < level < lines[1:-1].max()
    telling = field.is_noisy and (drawn or (extreme and thickness <= 2))
    return Strip(thickness, abrupt=True, telling=bool(telling))


def _lines(field: Field, axis: int, end: int, depth: int) -> Array:
    """Read so many lines from one side, in their middles, clear of a frame's other sides."""
    length = field.shape[1 - axis]
    indices = [spaced(length // 5, length - length // 5, POINTS_ALONG)]
    indices.insert(axis, np.arange(field.shape[axis])[-depth:] if end else np.arange(depth))
    return as_single(points_at(field, indices).values)


def find_seams(field: Field, rows: Array) -> Iterator[Part]:
    """Find a few unblurred lines of one exact level across a noisy image, by way of some rows."""
    if not field.is_noisy:
        return
    columns = np.arange(field.shape[1])
    upright = _blank_lines(points_at(field, [rows, columns]), 1)
    level = []
    # To find level seams takes a whole pass over a file, so only a mosaic is given one.
    if upright or not field.is_streamed:
        few = spaced(0, len(columns), len(rows) // 4)
        level = _blank_lines(points_at(field, [np.arange(field.shape[0]), few]), 0)
    all_rows, all_columns = whole_box(field.shape)
    yield from (Part("blank lines", (lines, all_columns)) for lines in level)
    yield from (Part("blank lines", (all_rows, lines)) for lines in upright)


def _blank_lines(points: Points, axis: int) -> list[slice]:
    lines = np.moveaxis(points.values, axis, 0)
    blank = (lines == lines[:, :1]).all(1) & points.known.any(1 - axis)
    if not 0 < blank.mean() <= MOST_SEAMS:
        return []
    found = []
    for start, stop in runs(blank).tolist():
        beside = lines.take([[start - 1, stop], [start - 3, stop + 2]], 0, mode="clip")
        next_to, behind = np.abs(as_single(beside) - as_single(lines[start])).mean((1, 2))
        # A lens would have blurred a crack.
        if next_to >= UNMIXED * behind and np.mean(beside == lines[start]) < 0.5:
            found.append(slice(start, stop))
    return found
