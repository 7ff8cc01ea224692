"""Find the specimen: leave out its frame, what is drawn on it, and what surrounds it.

Each stage has a screen that reads a few thousand pixels with NumPy alone. OpenCV is loaded, and
the field is read through, only if a screen fires.
"""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from texstat_cli.engine.field import Field
from texstat_cli.methods.specimen.border import candidates
from texstat_cli.methods.specimen.boxes import Box, size_of
from texstat_cli.methods.specimen.drawn import NARROWEST, find_drawing
from texstat_cli.methods.specimen.frame import SIDES
from texstat_cli.methods.specimen.mask import Cells, specimen_mask
from texstat_cli.methods.specimen.samples import Samples
from texstat_cli.results.specimen import LeftOut


def find_specimen(field: Field) -> Field:
    """Mask what is not specimen."""
    if field.outlined:
        return field
    if field.ndim == 1 or min(field.shape[-2:]) < NARROWEST:
        return replace(field, outlined=True)
    drawing = find_drawing(field)
    box = drawing.picture
    overlays = drawing.overlays
    drawn = [overlay.box for overlay in overlays]
    cells, surrounds = _without_surround(field.crop(box), drawing.probed, drawn, field.size)
    left_out = (
        *_frame(field, box),
        *surrounds,
        *(LeftOut(overlay.kind, size_of(overlay.box) / field.size) for overlay in overlays),
    )
    mask = specimen_mask(field, box, cells, drawn) if left_out else field.mask
    return replace(field, mask=mask, outlined=True, left_out=left_out)


def _frame(field: Field, box: Box) -> list[LeftOut]:
    if size_of(box) == field.size:
        return []
    sides = tuple(
        name
        for name, (axis, far) in SIDES.items()
        if (box[axis - 2].stop < field.shape[axis - 2] if far else box[axis - 2].start > 0)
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
        before = np.ones_like(own) if cells is None else cells.kept
        cells = Cells(before & own, region.strides)
        share = float((before & ~own).mean()) * picture.size / whole
        left_out.append(LeftOut(region.kind, share, region.sides))
    return cells, left_out
