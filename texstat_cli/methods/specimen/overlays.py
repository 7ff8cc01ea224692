"""Scale bars and legends that are drawn on an image."""

from __future__ import annotations

from dataclasses import dataclass

from texstat_cli.engine.field import Field
from texstat_cli.methods.specimen.bars import contents, scale_bar
from texstat_cli.methods.specimen.boxes import Box, hull, overlap, widened
from texstat_cli.methods.specimen.legends import HALO, legends_at
from texstat_cli.methods.specimen.margins import (
    Margins,
    Mark,
    inked_blocks,
    read_margins,
    ruled_edges,
)
from texstat_cli.methods.specimen.rectangles import rectangle_at
from texstat_cli.results.specimen import Kind

# A smaller picture has no room for a legend.
SMALLEST_PICTURE = 96


@dataclass(frozen=True)
class Overlay:
    """Something drawn, and the `box` that covers it."""

    kind: Kind
    box: Box


def find_overlays(field: Field) -> list[Overlay]:
    """Find scale bars and legends, boxed or bare, near the top and the bottom of an image."""
    if min(field.shape) < SMALLEST_PICTURE:
        return []
    margins = read_margins(field)
    found: list[Overlay] = []
    for mark in ruled_edges(margins):
        if not _covered(mark, found):
            found = _merged(found, _at_edge(field, margins, mark))
    for mark, ink in inked_blocks(margins):
        if not _covered(mark, found):
            boxes = legends_at(field, margins, mark, ink)
            found = _merged(found, [Overlay("legend", box) for box in boxes])
    return found


def _at_edge(field: Field, margins: Margins, mark: Mark) -> list[Overlay]:
    rectangle = rectangle_at(field, mark)
    if rectangle is None:
        return []
    if rectangle.lettered:
        kind = contents(field, rectangle)
        return [Overlay(kind, widened(rectangle.box, HALO, HALO, field.shape))] if kind else []
    box = scale_bar(field, margins, rectangle)
    return [Overlay("scale bar", box)] if box else []


def _covered(mark: Mark, found: list[Overlay]) -> bool:
    return any(overlap(mark.box, overlay.box) for overlay in found)


def _merged(found: list[Overlay], new: list[Overlay]) -> list[Overlay]:
    for overlay in new:
        group = [overlay, *(other for other in found if overlap(other.box, overlay.box))]
        kind: Kind = "scale bar" if any(part.kind == "scale bar" for part in group) else "legend"
        found = [other for other in found if other not in group]
        found.append(Overlay(kind, hull([part.box for part in group])))
    return found
