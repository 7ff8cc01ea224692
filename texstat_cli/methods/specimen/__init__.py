"""Find the specimen: leave out its frame, what is drawn on it, and what surrounds it.

Each stage has a screen that reads a few thousand pixels with NumPy alone. OpenCV is loaded, and
the field is read through, only if a screen fires.
"""

from __future__ import annotations

import math
from dataclasses import replace

from texstat_cli.engine.field import Field
from texstat_cli.methods.specimen.border import candidates
from texstat_cli.methods.specimen.frame import SIDES, inside_frame
from texstat_cli.methods.specimen.mask import Cells, size_of, specimen_mask
from texstat_cli.methods.specimen.overlays import find_overlays
from texstat_cli.methods.specimen.samples import Box, Samples, probe
from texstat_cli.results.specimen import LeftOut

# A narrower picture has too few pixels to tell a surround from a feature.
NARROWEST = 32
# A frame may be a margin, a ruled line and another margin.
MOST_FRAMES = 3


def find_specimen(field: Field) -> Field:
    """Mask what is not specimen.

    Parameters
    ----------
    field
        An image or a volume. A series, or a field that is already outlined, is not searched.

    Returns
    -------
    Field
        The same pixels, outlined. If anything was found, `left_out` lists it, and `mask` is false
        there as well as wherever it was false before.
    """
    if field.outlined:
        return field
    if field.ndim == 1 or min(field.shape[-2:]) < NARROWEST:
        return replace(field, outlined=True)
    box, probed = _without_frame(field)
    picture = field.crop(box)
    overlays = find_overlays(picture) if field.ndim == 2 else []
    drawn = [overlay.box for overlay in overlays]
    cells, surrounds = _without_surround(picture, probed, drawn, field.size)
    left_out = (
        *_frame(field, box),
        *surrounds,
        *(LeftOut(overlay.kind, size_of(overlay.box) / field.size) for overlay in overlays),
    )
    mask = specimen_mask(field, box, cells, drawn) if left_out else field.mask
    return replace(field, mask=mask, outlined=True, left_out=left_out)


def _without_frame(field: Field) -> tuple[Box, Samples]:
    """The box inside every frame, and the probe of that box."""
    box = tuple(slice(0, length) for length in field.shape)
    picture = field
    probed = probe(field)
    for _ in range(MOST_FRAMES if field.ndim == 2 else 0):
        inner = inside_frame(picture, probed)
        narrowest = min(side.stop - side.start for side in inner)
        if size_of(inner) == picture.size or narrowest < NARROWEST:
            break
        picture = picture.crop(inner)
        probed = probe(picture)
        box = tuple(
            slice(outer.start + side.start, outer.start + side.stop)
            for outer, side in zip(box, inner, strict=True)
        )
    return box, probed


def _frame(field: Field, box: Box) -> list[LeftOut]:
    if size_of(box) == field.size:
        return []
    sides = tuple(
        name
        for name, (axis, far) in SIDES.items()
        if (box[axis].stop < field.shape[axis] if far else box[axis].start > 0)
    )
    return [LeftOut("frame", 1 - size_of(box) / field.size, sides)]


def _without_surround(
    picture: Field, probed: Samples, drawn: list[Box], whole: int
) -> tuple[Cells | None, list[LeftOut]]:
    """The cells inside every surround, and each surround with its share of `whole` pixels."""
    suggested = candidates(probed)
    if not suggested:
        return None, []
    from texstat_cli.methods.specimen.search import find_surrounds

    cells = None
    left_out = []
    for region in find_surrounds(picture, suggested, drawn):
        own = Cells.between(~region.outside, region.strides).kept
        before = own | True if cells is None else cells.kept
        cells = Cells(before & own, region.strides)
        share = float((before & ~own).mean()) * math.prod(picture.shape) / whole
        left_out.append(LeftOut(region.kind, share, region.sides))
    return cells, left_out
