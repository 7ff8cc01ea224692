"""All that is drawn on a picture: its frames, and the scale bars and legends within them."""

from __future__ import annotations

from dataclasses import dataclass

from texstat_cli.engine.field import Field
from texstat_cli.methods.specimen.boxes import Box, out_of, overlap, size_of
from texstat_cli.methods.specimen.frame import inside_frame
from texstat_cli.methods.specimen.overlays import Overlay, find_overlays
from texstat_cli.methods.specimen.samples import Samples, probe

# A narrower picture has too few pixels to tell a surround from a feature.
NARROWEST = 32
# A frame may be a margin, a ruled line and another margin.
MOST_FRAMES = 3


@dataclass(frozen=True)
class Drawing:
    """The `picture` inside the frames, its probe, and the `overlays`, counted from its corner."""

    picture: Box
    probed: Samples
    overlays: list[Overlay]


def find_drawing(field: Field) -> Drawing:
    """Find the frames, scale bars and legends."""
    if field.ndim == 2:
        return _in_image(field)
    whole = tuple(slice(0, length) for length in field.shape)
    first = _in_image(_slice(field, 0))
    if first.picture == whole[1:] and not first.overlays:
        return Drawing(whole, probe(field), [])
    middle = _in_image(_slice(field, field.shape[0] // 2))
    if middle.picture != first.picture:
        return Drawing(whole, probe(field), [])
    overlays = [
        Overlay(overlay.kind, (whole[0], *overlay.box))
        for overlay in first.overlays
        if any(overlap(overlay.box, other.box) for other in middle.overlays)
    ]
    picture = (whole[0], *first.picture)
    return Drawing(picture, probe(field.crop(picture)), overlays)


def _slice(volume: Field, index: int) -> Field:
    rows = slice(index, index + 1)
    return Field(
        volume.values[rows][0],
        mask=None if volume.mask is None else volume.mask[rows][0],
        colour=None if volume.colour is None else volume.colour[rows][0],
    )


def _in_image(field: Field) -> Drawing:
    box = tuple(slice(0, length) for length in field.shape)
    picture = field
    probed = probe(field)
    for _ in range(MOST_FRAMES):
        inner = inside_frame(picture, probed)
        narrowest = min(side.stop - side.start for side in inner)
        if size_of(inner) == picture.size or narrowest < NARROWEST:
            break
        box = out_of(inner, box)
        picture = field.crop(box)
        probed = probe(picture)
    return Drawing(box, probed, find_overlays(picture))
