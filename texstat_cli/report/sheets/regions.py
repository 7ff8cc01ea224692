"""The regions of `scan` on the picture: outlined, numbered, and each in a close-up."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from texstat_cli.engine.arrays import Array
from texstat_cli.engine.boxes import Box, within
from texstat_cli.engine.field import Field
from texstat_cli.engine.morphology import contours_of, depth_in
from texstat_cli.engine.opencv import cv2
from texstat_cli.engine.preview import block_maxima, block_shape
from texstat_cli.engine.rows import Pixels, cropped
from texstat_cli.report import text
from texstat_cli.report.sheets.panels import Raster
from texstat_cli.report.sheets.photos import PHOTO_SIDE, photo
from texstat_cli.report.sheets.sections import Section
from texstat_cli.results.scan import Region

# A close-up has at least this side, and this margin of sound material round its region.
LEAST_CLOSE_UP = 96
CONTEXT = 32
# An outline stands off its region, to hide none of it: by this many pixels, or by this share of
# the raster's longer side if that is more.
CLEARANCE = 4
CLEARANCE_SHARE = 0.008


def overview(section: Section, regions: Sequence[Region], labels: Pixels) -> Raster:
    """Outline all regions on a photo, and number some."""
    image = photo(section, "Regions" if regions else "Image")
    if not regions:
        return image
    small = block_maxima(section.cut(labels), PHOTO_SIDE)
    numbers = {}
    for region in regions:
        rows, columns = np.nonzero(small == region.label)
        if rows.size:  # the first is the region's topmost pixel
            numbers[str(region.label)] = (columns[0] / small.shape[1], rows[0] / small.shape[0])
    outlines = outlines_of(small > 0)
    return replace(image, outlines=outlines, numbers=numbers, role="finding")


def close_up(field: Field, region: Region, labels: Pixels) -> Raster:
    """Show one region, pixel for pixel unless it is larger than a photo."""
    spans = zip(_box(region, field), field.shape, strict=True)
    box = tuple(_with_context(span, length) for span, length in spans)
    if field.ndim == 3:
        box = (slice(0, field.shape[0]), *box[1:])
    section = Section(field.crop(box), 0, widest_slice(field, region, labels))
    own = block_maxima(section.cut(cropped(labels, box)), PHOTO_SIDE) == region.label
    title = f"{region.label}: {', '.join(region.differs)} ({text.p_value(region.p_value)})"
    reduction = max(block_shape(section.in_plane(section.field.shape), PHOTO_SIDE))
    if reduction > 1:
        title += f", at 1/{reduction} size"
    outlines = outlines_of(own)
    return replace(photo(section, title), outlines=outlines, role="close-up")


def widest_slice(field: Field, region: Region, labels: Pixels) -> int:
    """Find the slice of a volume that has most of a region."""
    if field.ndim < 3:
        return 0
    box = _box(region, field)
    inside = cropped(labels, box)
    areas = [np.count_nonzero(inside[z : z + 1] == region.label) for z in range(inside.shape[0])]
    widest = np.flatnonzero(np.equal(areas, max(areas)))
    return int(box[0].start + widest[len(widest) // 2])


def _box(region: Region, field: Field) -> Box:
    return within(tuple(slice(*ends) for ends in region.box), field.box)


def _with_context(span: slice, length: int) -> slice:
    side = min(length, max(LEAST_CLOSE_UP, span.stop - span.start + 2 * CONTEXT))
    start = min(max(0, (span.start + span.stop - side) // 2), length - side)
    return slice(start, start + side)


def outlines_of(inside: Array) -> list[Array]:
    """Trace paths round the parts of a mask, a little clear of them."""
    clearance = max(CLEARANCE, CLEARANCE_SHARE * max(inside.shape))
    contours = contours_of((depth_in(~inside) <= clearance) & inside.any())
    corners = (cv2.approxPolyDP(contour, 0.8, closed=True)[:, 0] for contour in contours)
    return [(path + 0.5) / inside.shape[::-1] for path in corners]
