"""The search for padding and surrounds, on a coarse grid over an image or a volume."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from texstat_cli.engine.arrays import Array, Shape, along
from texstat_cli.engine.boxes import Box
from texstat_cli.engine.field import Field
from texstat_cli.engine.morphology import grown
from texstat_cli.engine.sampling import Points, as_single, gather, points_at
from texstat_cli.methods.prepare.outline.padding import exact_level, padding_in
from texstat_cli.methods.prepare.outline.part import SIDES
from texstat_cli.methods.prepare.outline.surround import (
    Surround,
    Tone,
    border_tones,
    find_surround,
    outermost,
    outside_of,
    with_blur,
)
from texstat_cli.results.specimen import Kind, LeftOut

# The grid has at most about so many points, by the number of axes.
POINTS = {2: 450**2, 3: 192**3}
# A narrower section has too few points to show a texture.
NARROWEST_SECTION = 24


@dataclass(frozen=True)
class Overview:
    """Which points of a grid, `stride` pixels apart, are `inside` the specimen."""

    inside: Array
    stride: int

    @cached_property
    def blocks(self) -> Array:
        """The blocks of pixels that have all their corners inside."""
        kept = self.inside.copy()
        for axis in range(kept.ndim * (self.stride > 1)):
            kept[along(axis, np.s_[:-1])] &= kept[along(axis, np.s_[1:])]
        return kept

    def kept_in(self, box: Box) -> Array:
        """Mark the pixels of a box that are kept."""
        kept = self.blocks
        for axis, side in enumerate(box):
            kept = kept.take(np.arange(side.start, side.stop) // self.stride, axis)
        return kept


def find_surrounds(
    field: Field, probed: Points, drawn: list[Box]
) -> tuple[Overview | None, list[LeftOut], list[LeftOut]]:
    """Find what lies inside any padding and surround; what those are; and what is doubtful."""
    level = exact_level(probed) if field.is_noisy else None
    if level is None and not any(border_tones(probed)):
        return None, [], []
    stride = math.ceil((field.size / POINTS[field.ndim]) ** (1 / field.ndim))
    indices = [np.append(np.arange(0, length - 1, stride), length - 1) for length in field.shape]
    points = points_at(field, indices)
    values = as_single(points.values)
    known = points.known
    for box in drawn:
        sides = zip(indices, box, strict=True)
        known[np.ix_(*((side.start <= at) & (at < side.stop) for at, side in sides))] = False
    inside = np.ones_like(known)
    left_out = []
    doubtful = []

    def describe(kind: Kind, outside: Array) -> LeftOut:
        contacts = np.array([outside[side].mean() for side in outermost(known & inside)])
        names = np.ravel(SIDES[-field.ndim :])[contacts > contacts.max() * (kind != "air") * 2 / 3]
        kept = [Overview(marks, stride).blocks for marks in (inside, inside & ~outside)]
        return LeftOut(kind, float(np.mean(kept[0] & ~kept[1] & known)), tuple(names.tolist()))

    if level is not None:
        padding = _by_sections(Points(values, known), 0, lambda plane: padding_in(plane, level))
        if padding.any():
            padding = grown(padding, 1)
            left_out.append(describe("padding", padding))
            inside &= ~padding
    if field.colour is not None:
        # Resin is dark in every channel.
        values = np.maximum.reduce(as_single(np.moveaxis(gather(field.colour, indices), -1, 0)))
    rest = Points(values, known & inside)
    for tone in border_tones(_thinned(rest, probed.values.shape)):
        if found := _surround(rest, tone):
            surround, outside = found
            part = describe("air" if surround.encloses or field.ndim == 3 else "resin", outside)
            if surround.is_sure:
                left_out.append(part)
                inside &= ~outside
                break
            doubtful.append(part)
    return (Overview(inside, stride) if left_out else None), left_out, doubtful


def _thinned(points: Points, shape: Shape) -> Points:
    grid = np.ix_(
        *(np.linspace(0, length - 1, shape[-1], dtype=int) for length in points.known.shape)
    )
    return Points(points.values[grid], points.known[grid])


def _surround(points: Points, tone: Tone) -> tuple[Surround, Array] | None:
    """Judge an image; or a volume's three middle sections, and outline all parallel to the best."""
    if points.known.ndim == 2:
        surround = find_surround(points, tone)
        return (surround, with_blur(surround.outside)) if surround else None
    found = {}
    for axis, length in enumerate(points.known.shape):
        section = points.section(axis, length // 2)
        if min(section.known.shape) >= NARROWEST_SECTION and section.known.any():
            surround = find_surround(section, tone)
            if surround and surround.is_sure:
                found[axis] = surround
    if not found:
        return None
    axis = max(found, key=lambda axis: (found[axis].encloses, found[axis].outside.mean()))
    tone = found[axis].tone
    return found[axis], _by_sections(points, axis, lambda plane: with_blur(outside_of(plane, tone)))


def _by_sections(points: Points, axis: int, mark: Callable[[Points], Array]) -> Array:
    """Mark an image, or each section of a volume along an axis."""
    if points.known.ndim == 2:
        return mark(points)
    sections = [points.section(axis, index) for index in range(points.known.shape[axis])]
    outside = np.stack([mark(section) for section in sections])
    # An empty section between two full ones is a fault of the scan, and must stay in sight.
    empty = np.array([np.ptp(section.values) == 0 for section in sections]) | outside.all((1, 2))
    full = np.flatnonzero(~empty)
    if full.size:
        between = np.arange(full[0], full[-1] + 1)
        outside[between] = outside[full[np.searchsorted(full, between)]]
    return np.moveaxis(outside, 0, axis)
