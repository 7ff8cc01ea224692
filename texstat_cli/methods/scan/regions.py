"""From outlines to the regions that are reported, and their label image."""

from __future__ import annotations

import math
from dataclasses import replace

import numpy as np

from texstat_cli.engine.arrays import Array
from texstat_cli.engine.field import Field
from texstat_cli.engine.rows import Pixels, Rows, shared_rows
from texstat_cli.methods.scan.outlines import Outline
from texstat_cli.results.scan import PhysicalRegion, Region


def joined(outlines: list[Outline]) -> list[Outline]:
    """Outlines that overlap across a seam between tiles, or from slice to slice, are one region."""
    groups: list[Outline] = []
    for outline in outlines:
        gap = (1, 0, 0) if len(outline.box) == 3 else None
        touching = [index for index, group in enumerate(groups) if group.overlaps(outline, gap)]
        groups.append(_union([outline, *(groups.pop(index) for index in reversed(touching))]))
    return sorted(groups, key=lambda group: group.count)


def _union(outlines: list[Outline]) -> Outline:
    if len(outlines) == 1:
        return outlines[0]
    sides = zip(*(outline.box for outline in outlines), strict=True)
    box = tuple(
        slice(min(side.start for side in axis), max(side.stop for side in axis)) for axis in sides
    )
    mask = np.zeros([side.stop - side.start for side in box], bool)
    for outline in outlines:
        mask[
            tuple(
                slice(own.start - all_.start, own.stop - all_.start)
                for own, all_ in zip(outline.box, box, strict=True)
            )
        ] |= outline.mask
    return replace(
        min(outlines, key=lambda o: o.count), box=box, mask=mask, peak=max(o.peak for o in outlines)
    )


def region_of(outline: Outline, label: int, field: Field) -> Region:
    box, centroid, area = [], [], int(np.count_nonzero(outline.mask))
    for axis, (side, origin) in enumerate(zip(outline.box, field.origin, strict=True)):
        profile = outline.mask.sum(tuple(other for other in range(field.ndim) if other != axis))
        positions = origin + side.start + np.flatnonzero(profile)
        box.append((int(positions[0]), int(positions[-1]) + 1))
        centroid.append(float(positions @ profile[profile > 0] / area))
    physical = None
    if sizes := field.pixel_size:
        physical = PhysicalRegion(
            tuple((at + 0.5) * size for at, size in zip(centroid, sizes, strict=True)),
            area * math.prod(sizes),
        )
    return Region(
        label,
        tuple(box),
        tuple(centroid),
        area,
        outline.peak,
        -math.expm1(-outline.count),
        outline.differs,
        physical,
    )


def label_image(outlines: list[Outline], field: Field) -> Rows:
    """Where regions overlap, the more significant one shows."""

    def read(start: int, stop: int) -> Array:
        band = np.zeros((stop - start, *field.shape[1:]), np.uint16)
        for label, outline in reversed(list(enumerate(outlines[: np.iinfo(np.uint16).max], 1))):
            if shared := shared_rows(start, stop, outline.box[0]):
                in_band, in_box = shared
                band[in_band, *outline.box[1:]][outline.mask[in_box]] = label
        if band.any() and (valid := field.band(start, stop).valid) is not None:
            band *= valid
        return band

    return Rows(field.shape, np.dtype(np.uint16), read)


def framed(pixels: Pixels, field: Field, outside: float) -> Pixels:
    """A map of the field, in the whole picture that the field was cut from."""
    if field.frame == field.shape:
        return pixels

    def read(start: int, stop: int) -> Array:
        band = np.full((stop - start, *field.frame[1:]), outside, pixels.dtype)
        if shared := shared_rows(start, stop, field.box[0]):
            in_band, in_box = shared
            band[in_band, *field.box[1:]] = pixels[in_box]
        return band

    return Rows(field.frame, pixels.dtype, read)
