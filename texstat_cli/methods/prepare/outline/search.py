"""The order of the search: what is drawn on a picture, and then what surrounds its specimen."""

from dataclasses import replace

import numpy as np

from texstat_cli.engine.arrays import Array
from texstat_cli.engine.boxes import Box, common_box, out_of, shape_of, size_of, whole_box, within
from texstat_cli.engine.field import Field
from texstat_cli.engine.rows import Pixels, Rows
from texstat_cli.engine.sampling import Points, as_single, points_at, spaced
from texstat_cli.methods.prepare.outline.lines import find_seams, inside_frame
from texstat_cli.methods.prepare.outline.overlays import find_overlays
from texstat_cli.methods.prepare.outline.overview import Overview, find_surrounds
from texstat_cli.methods.prepare.outline.part import SIDES, Part
from texstat_cli.results.specimen import LeftOut

# A narrower picture has too few pixels to tell a surround from a feature.
NARROWEST = 32
# Points along each axis of the probe that screens a picture, by the number of axes.
PROBE_POINTS = {2: 64, 3: 20}
# A streamed image is probed in three runs of this many rows, as each run costs a read.
STREAMED_RUN = 8
# A frame may be a margin, a ruled line and another margin.
MOST_FRAMES = 3


def find_specimen(field: Field) -> Field:
    """Mask what is not specimen, and note what only looks so."""
    if field.outlined:
        return field
    if field.ndim == 1 or min(field.shape[-2:]) < NARROWEST:
        return replace(field, outlined=True)

    inner, parts, probed = _drawn_on_image(field) if field.ndim == 2 else _drawn_on_volume(field)
    drawn = [part for part in parts if part.sure]
    overview, surrounds, doubtful = find_surrounds(
        field.crop(inner), probed, [part.box for part in drawn]
    )
    scale = size_of(inner) / field.size
    left_out = [replace(part, share=part.share * scale) for part in surrounds]
    left_out += [LeftOut(part.kind, size_of(part.box) / field.size) for part in drawn]
    doubtful += [
        LeftOut(part.kind, size_of(part.box) / field.size) for part in parts if not part.sure
    ]
    if frame := _frame_sides(field, inner):
        left_out.insert(0, LeftOut("frame", 1 - scale, frame))
    return replace(
        field,
        mask=_mask(field, inner, overview, drawn) if left_out else field.mask,
        outlined=True,
        left_out=(*field.left_out, *left_out),
        doubtful=tuple(doubtful),
    )


def _probe(field: Field) -> tuple[Points, Array]:
    """Take a few thousand points, and say from which rows."""
    indices = [spaced(0, length, PROBE_POINTS[field.ndim]) for length in field.shape]
    if field.is_streamed:
        run = STREAMED_RUN if field.ndim == 2 else 1
        starts = spaced(0, field.shape[0] - run + 1, 3)
        indices[0] = (starts[:, None] + np.arange(run)).ravel()
    points = points_at(field, indices)
    return Points(as_single(points.values), points.known), indices[0]


def _drawn_on_image(field: Field) -> tuple[Box, list[Part], Points]:
    """Find the box inside any frames, the parts within that, and its probe."""
    inner = whole_box(field.shape)
    probed, rows = _probe(field)
    # A frame may lie within a transparent margin.
    if probed.known.any() and not probed.known[[0, -1]].any():
        inner = within(field.trimmed().box, field.box)
        probed, rows = _probe(field.crop(inner))
    for _ in range(MOST_FRAMES):
        if min(shape_of(inner)) < NARROWEST:
            return inner, [], probed
        framed = out_of(inside_frame(field.crop(inner), probed), inner)
        if framed == inner:
            break
        within_frame, its_rows = _probe(field.crop(framed))
        # A blank patch is a flaw, and no picture.
        if not np.ptp(within_frame.values):
            break
        inner, probed, rows = framed, within_frame, its_rows
    picture = field.crop(inner)
    return inner, [*find_seams(picture, rows), *find_overlays(picture)], probed


def _drawn_on_volume(field: Field) -> tuple[Box, list[Part], Points]:
    """Keep what is drawn on both the first and the middle slice."""
    inner = whole_box(field.shape)
    box, first, _ = _drawn_on_image(field.plane(0))
    parts = []
    if box != inner[1:] or first:
        middle_box, middle, _ = _drawn_on_image(field.plane(field.shape[0] // 2))
        if middle_box == box:
            inner = (inner[0], *box)
            parts = [
                replace(part, box=(inner[0], *part.box))
                for part in first
                if any(common_box(part.box, other.box) for other in middle)
            ]
    return inner, parts, _probe(field.crop(inner))[0]


def _frame_sides(field: Field, inner: Box) -> tuple[str, ...]:
    cut = [
        (side.start > 0, side.stop < length)
        for side, length in zip(inner, field.shape, strict=True)
    ]
    return tuple(np.array(SIDES[-field.ndim :])[np.array(cut)].tolist())


def _mask(field: Field, inner: Box, overview: Overview | None, drawn: list[Part]) -> Pixels:
    """Join what was found to the field's own mask, a band at a time."""

    def read(start: int, stop: int) -> Array:
        band = (slice(start, stop), *whole_box(field.shape[1:]))
        mask = np.zeros(shape_of(band), bool)
        if common := common_box(band, inner):
            mask[within(common, band)] = (
                overview.kept_in(within(common, inner)) if overview else True
            )
        for part in drawn:
            if common := common_box(band, out_of(part.box, inner)):
                mask[within(common, band)] = False
        return mask if field.mask is None else mask & field.mask[start:stop]

    rows = Rows(field.shape, np.dtype(bool), read)
    return rows if field.is_streamed else rows[:]
