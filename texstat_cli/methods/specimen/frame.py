"""Frames: plain lines along the sides of an image, which end all at once."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from texstat_cli.engine.arrays import Array
from texstat_cli.engine.field import Field
from texstat_cli.methods.specimen.samples import Box, Samples, median, samples_at, spaced

# Each side's axis, and whether it lies at that axis's far end.
SIDES = {"top": (0, False), "bottom": (0, True), "left": (1, False), "right": (1, True)}
# A frame's lines stray from its level by at most this share of what the picture does.
PLAIN = 0.25
# Under this share a line is drawn, not imaged, and its frame may have any thickness.
DRAWN = 0.01
# JPEG disturbs a frame only within a block of the picture, so a noisy frame is no thicker.
THICKEST_NOISY = 16
# A noisy frame on one side alone may be a layer or a band, unless it is this thin, and no more
# than this share of the picture lies beyond its level.
THICKEST_ALONE = 2
EXTREME = 0.005
# A frame takes at most this share of the picture from each side.
DEEPEST = 0.4
# The picture starts along this share of a line, and with this share of its full contrast.
ABRUPT = 0.6
# A line with less than this share of the contrast of those behind it is a blurred edge.
UNMIXED = 0.85
# Behind a thick frame a line changes level this often, or both are blocks of one drawing.
FEWEST_CHANGES = 4
POINTS_ALONG = 128
LINES_BEHIND = 5


@dataclass(frozen=True)
class _Strip:
    thickness: int
    drawn: bool
    extreme: bool


def inside_frame(field: Field, probed: Samples) -> Box:
    """Find the picture within its frame.

    With f the median of the outermost line and d_i the mean of |z - f| along line i, the frame
    ends at the first line whose d_i is over a quarter of the picture's.

    Parameters
    ----------
    field
        An image.
    probed
        Its probe, which decides whether a side is worth reading.

    Returns
    -------
    Box
        The rows and columns inside the frame; all of them if there is none.
    """
    strips = {side: _strip(field, probed, side) for side in SIDES}
    framed = sum(strip is not None for strip in strips.values())
    cut = dict.fromkeys(SIDES, 0)
    for side, strip in strips.items():
        if strip is None:
            continue
        lone_line = strip.extreme and strip.thickness <= THICKEST_ALONE
        if strip.drawn or lone_line or framed > 1:
            cut[side] = strip.thickness
    height, width = field.shape
    return slice(cut["top"], height - cut["bottom"]), slice(cut["left"], width - cut["right"])


def _from_side(values: Array, side: str) -> Array:
    """Turned so that the first row is the outermost line on this side."""
    axis, far = SIDES[side]
    lines = values.T if axis else values
    return lines[::-1] if far else lines


def _strip(field: Field, probed: Samples, side: str) -> _Strip | None:
    lines = _from_side(probed.values, side)
    if not _from_side(probed.known, side)[0].all():
        return None
    level = median(lines[0])
    offsets = np.abs(lines - level)
    contrast = float(offsets[_from_side(probed.known, side)].mean())
    noise = float(offsets[0].mean())
    if noise >= PLAIN * contrast or not _varies_along(lines[1:-1], noise):
        return None
    drawn = noise <= DRAWN * contrast
    inner = lines[1:-1, 1:-1]
    extreme = min(np.mean(inner < level), np.mean(inner > level)) <= EXTREME
    deepest = int(DEEPEST * field.shape[SIDES[side][0]])
    # Most frames are thin, so the deep read is rarely needed.
    for depth in (THICKEST_NOISY + LINES_BEHIND, deepest)[: 1 + drawn]:
        offsets = np.abs(_outer_lines(field, side, min(depth, deepest)) - level)
        beyond = np.flatnonzero(offsets[:-LINES_BEHIND].mean(1) > PLAIN * contrast)
        if beyond.size:
            thickness = _abrupt_end(offsets, int(beyond[0]), 0 if drawn else contrast)
            return _Strip(thickness, drawn, bool(extreme)) if thickness else None
    return None


def _varies_along(lines: Array, noise: float) -> bool:
    """Whether the picture's own lines are less plain than the outermost. Stripes' are not."""
    middle = lines[:, lines.shape[1] // 8 : -(lines.shape[1] // 8)]
    return float(np.abs(middle - middle.mean(1, keepdims=True)).mean()) > 1.2 * noise


def _outer_lines(field: Field, side: str, depth: int) -> Array:
    """The middle of the lines nearest a side, clear of the frame's other sides."""
    axis, far = SIDES[side]
    length = field.shape[1 - axis]
    along = spaced(length // 6, length - length // 6, POINTS_ALONG)
    inward = np.arange(depth) + far * (field.shape[axis] - depth)
    indices = (along, inward) if axis else (inward, along)
    return _from_side(samples_at(field, indices).values, side)


def _abrupt_end(offsets: Array, first: int, contrast: float) -> int:
    """The frame's thickness with any blurred line, or 0 if the picture sets in by degrees."""
    if not first:
        return 0
    profile = offsets.mean(1)
    behind = profile[first + 2 : first + LINES_BEHIND].mean()
    straight = np.mean(offsets[first + 1] > 2 * profile[first - 1]) >= ABRUPT
    sharp = profile[first + 1] - profile[max(first - 2, 0)] >= ABRUPT * max(
        behind, ABRUPT * contrast
    )
    changes = np.count_nonzero(np.diff(offsets[first + LINES_BEHIND - 1]))
    block = first > THICKEST_NOISY and changes < FEWEST_CHANGES
    if block or not (straight and sharp and profile[0] <= PLAIN * behind):
        return 0
    return first + int(profile[first] < UNMIXED * behind)
