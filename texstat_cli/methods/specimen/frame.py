"""Frames: plain lines along the sides of an image, which end all at once."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from texstat_cli.engine.arrays import Array
from texstat_cli.engine.field import Field
from texstat_cli.methods.specimen.boxes import Box
from texstat_cli.methods.specimen.samples import Samples, is_phase, median, samples_at, spaced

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
# A margin of the matrix's own level is over this thick, and as thick opposite to within this.
EVEN_MARGIN = 2
POINTS_ALONG = 128
LINES_BEHIND = 5


@dataclass(frozen=True)
class _Strip:
    """Plain lines along one side.

    `abrupt`: the whole line behind them differs. `telling`: they are a frame even if no other
    side has one.
    """

    thickness: int
    abrupt: bool
    telling: bool


def inside_frame(field: Field, probed: Samples) -> Box:
    """Find the picture within its frame.

    With f the median of the outermost line and d_i the mean of |z - f| along line i, the frame
    ends at the first line whose d_i is over a quarter of the picture's.
    """
    tried = {side: _strip(field, probed, side) for side in SIDES}
    strips = {side: strip for side, strip in tried.items() if strip is not None}
    # Bands and layers may lie along two opposite sides, but only a frame turns a corner.
    turns = len({SIDES[side][0] for side, strip in strips.items() if strip.abrupt}) == 2
    even = _is_even_margin([strip.thickness for strip in strips.values()])
    cut = dict.fromkeys(SIDES, 0)
    for side, strip in strips.items():
        if even or (strip.abrupt and (strip.telling or turns)):
            cut[side] = strip.thickness
    height, width = field.shape
    return slice(cut["top"], height - cut["bottom"]), slice(cut["left"], width - cut["right"])


def _is_even_margin(thicknesses: list[int]) -> bool:
    if len(thicknesses) < len(SIDES) or min(thicknesses) <= EVEN_MARGIN:
        return False
    top, bottom, left, right = thicknesses
    return max(abs(top - bottom), abs(left - right)) <= EVEN_MARGIN


def _from_side(values: Array, side: str) -> Array:
    """Turned so that the first row is the outermost line on this side."""
    axis, far = SIDES[side]
    lines = values.T if axis else values
    return lines[::-1] if far else lines


def _strip(field: Field, probed: Samples, side: str) -> _Strip | None:
    lines = _from_side(probed.values, side)
    known = _from_side(probed.known, side)
    if not known[0].all():
        return None
    level = median(lines[0])
    contrast = float(np.abs(lines[known] - level).mean())
    noise = float(np.abs(lines[0] - level).mean())
    if noise >= PLAIN * contrast or not _varies_along(lines[1:-1], noise):
        return None
    drawn = noise <= DRAWN * contrast
    offsets = _lines_to_picture(field, side, level, contrast, drawn=drawn)
    if offsets is None:
        return None
    first = len(offsets) - LINES_BEHIND
    profile = offsets.mean(1)
    behind = profile[first + 2 :].mean()
    if not _is_abrupt(offsets, first, behind if drawn else max(behind, ABRUPT * contrast)):
        # A round specimen also starts at one line, but only in its middle.
        spread = all(third.any() for third in np.array_split(offsets[first:], 3, axis=1))
        return _Strip(first, abrupt=False, telling=False) if drawn and spread else None
    thickness = first + int(profile[first] < UNMIXED * behind)
    inner = lines[1:-1, 1:-1]
    extreme = min(np.mean(inner < level), np.mean(inner > level)) <= EXTREME
    telling = not is_phase(inner, level) and (drawn or (extreme and thickness <= THICKEST_ALONE))
    return _Strip(thickness, abrupt=True, telling=bool(telling))


def _varies_along(lines: Array, noise: float) -> bool:
    """Whether the picture's own lines are less plain than the outermost. Stripes' are not."""
    middle = lines[:, lines.shape[1] // 8 : -(lines.shape[1] // 8)]
    return float(np.abs(middle - middle.mean(1, keepdims=True)).mean()) > 1.2 * noise


def _lines_to_picture(
    field: Field, side: str, level: float, contrast: float, *, drawn: bool
) -> Array | None:
    """|z - level| on the plain lines from a side, and on a few more; None if they do not end."""
    axis, far = SIDES[side]
    length = field.shape[1 - axis]
    # The middle of each line is clear of the frame's other sides.
    along = spaced(length // 6, length - length // 6, POINTS_ALONG)
    deepest = int(DEEPEST * field.shape[axis])
    shallow = min(THICKEST_NOISY + LINES_BEHIND, deepest)
    # Most frames are thin, so the deep read is rarely needed.
    for depth in (shallow, deepest) if drawn else (shallow,):
        inward = np.arange(depth) + far * (field.shape[axis] - depth)
        samples = samples_at(field, (along, inward) if axis else (inward, along))
        offsets = np.abs(_from_side(samples.values, side) - level)
        beyond = np.flatnonzero(offsets[:-LINES_BEHIND].mean(1) > PLAIN * contrast)
        if beyond.size:
            return np.asarray(offsets[: beyond[0] + LINES_BEHIND]) if beyond[0] else None
    return None


def _is_abrupt(offsets: Array, first: int, full: float) -> bool:
    """Whether the picture sets in along a whole line, and reaches its `full` contrast at once."""
    profile = offsets.mean(1)
    straight = np.mean(offsets[first + 1] > 2 * profile[first - 1]) >= ABRUPT
    sharp = profile[first + 1] - profile[max(first - 2, 0)] >= ABRUPT * full
    return bool(straight and sharp)
