"""From outlines to the regions that are reported, and their label image."""

import math
from dataclasses import dataclass, replace

import numpy as np

from texstat_cli.engine.arrays import Array
from texstat_cli.engine.boxes import hull
from texstat_cli.engine.directions import greatest_width
from texstat_cli.engine.field import Field
from texstat_cli.engine.rows import Pixels, Rows, shared_rows
from texstat_cli.methods.scan.findings import Outline
from texstat_cli.results.scan import PhysicalRegion, Region, ScanResult


@dataclass(frozen=True)
class Maps:
    """The score and the labels, in the shape of the whole picture."""

    score: Pixels
    labels: Pixels


def joined(outlines: list[Outline]) -> list[Outline]:
    """Make one region of outlines that overlap, or that touch from one slice to the next."""
    groups: list[Outline] = []
    for outline in outlines:
        probes = [
            outline,
            *(_moved_in_depth(outline, by) for by in (-1, 1) if outline.mask.ndim == 3),
        ]
        touching = [
            index
            for index, group in enumerate(groups)
            if any(group.shared_area(probe) for probe in probes)
        ]
        groups.append(_union([outline, *(groups.pop(index) for index in reversed(touching))]))
    return sorted(groups, key=lambda group: group.count)


def _moved_in_depth(outline: Outline, by: int) -> Outline:
    planes, *others = outline.box
    return replace(outline, box=(slice(planes.start + by, planes.stop + by), *others))


def _union(outlines: list[Outline]) -> Outline:
    if len(outlines) == 1:
        return outlines[0]
    box = hull(outline.box for outline in outlines)
    return Outline(
        box,
        np.logical_or.reduce([outline.over(box) for outline in outlines]),
        min(outline.count for outline in outlines),
        float(np.fmax.reduce([outline.peak for outline in outlines])),
        max(outlines, key=lambda outline: outline.area).differs,
    )


def result_of(
    outlines: list[Outline], p_value: float, score: Pixels, field: Field, min_area: int
) -> tuple[ScanResult, Maps]:
    """Measure and number the regions."""
    kept = [outline for outline in outlines if outline.area >= min_area]
    regions = tuple(_region(outline, label, field) for label, outline in enumerate(kept, 1))
    maps = Maps(field.framed(score, math.nan), field.framed(label_image(kept, field), 0))
    dropped = len(outlines) - len(kept)
    return ScanResult("nonhomogeneous" if kept else "homogeneous", p_value, regions, dropped), maps


def _region(outline: Outline, label: int, field: Field) -> Region:
    box = []
    centroid = []
    area = outline.area
    for axis, (side, origin) in enumerate(zip(outline.box, field.origin, strict=True)):
        profile = outline.mask.sum(tuple(other for other in range(field.ndim) if other != axis))
        positions = origin + side.start + np.flatnonzero(profile)
        box.append((int(positions[0]), int(positions[-1]) + 1))
        centroid.append(float(positions @ profile[profile > 0] / area))
    physical = None
    if field.pixel_size:
        sides = zip(centroid, field.pixel_size, strict=True)
        in_metres = tuple((at + 0.5) * size for at, size in sides)
        physical = PhysicalRegion(
            in_metres,
            area * math.prod(field.pixel_size),
            greatest_width(outline.mask, field.pixel_size),
        )
    p_value = -math.expm1(-outline.count)
    return Region(
        label,
        tuple(box),
        tuple(centroid),
        area,
        outline.peak,
        p_value,
        outline.differs,
        physical,
        greatest_width(outline.mask),
    )


def label_image(outlines: list[Outline], field: Field) -> Rows:
    """Draw outlines as labels 1, 2, and so on."""
    numbered = list(enumerate(outlines[: np.iinfo(np.uint16).max], 1))

    def read(start: int, stop: int) -> Array:
        band = np.zeros((stop - start, *field.shape[1:]), np.uint16)
        for label, outline in reversed(numbered):
            shared = shared_rows(start, stop, outline.box[0])
            if shared:
                in_band, in_box = shared
                band[in_band, *outline.box[1:]][outline.mask[in_box]] = label
        valid = field.band(start, stop).valid if band.any() else None
        return band if valid is None else band * valid

    return Rows(field.shape, np.dtype(np.uint16), read)
