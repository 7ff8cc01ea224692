"""A field as the pictures that a detector can take: tiles of a mosaic with an overview, or a volume's slices."""

from __future__ import annotations

import itertools
import math
from dataclasses import dataclass

import numpy as np

from texstat_cli.engine.arrays import Shape
from texstat_cli.engine.field import Band, Field
from texstat_cli.engine.preview import preview
from texstat_cli.methods.scan.evidence import Detector

# A tile's longest side: a few dozen maps of this size stay within 150 MiB.
TILE = 1400
# The overview's longest side. It shows what is too large to stand out within one tile.
OVERVIEW = 768


@dataclass(frozen=True)
class Piece:
    """The detector sees `box` of an image or of slice `plane`, and answers for `core`."""

    box: tuple[slice, ...]
    core: tuple[slice, ...]
    plane: int | None = None

    @property
    def own(self) -> tuple[slice, ...]:
        """The core, within the box."""
        return tuple(
            slice(core.start - box.start, core.stop - box.start)
            for core, box in zip(self.core, self.box, strict=True)
        )


def strips(shape: Shape, detector: Detector) -> list[list[Piece]]:
    """Pieces in groups that share their rows, so that each row of a file is read about once."""
    down, across = (_cuts(length, detector) for length in shape[-2:])
    if len(shape) == 2:
        return [
            [Piece((rows[0], columns[0]), (rows[1], columns[1])) for columns in across]
            for rows in down
        ]
    tiles = list(itertools.product(down, across))
    return [
        [Piece((rows[0], columns[0]), (rows[1], columns[1]), plane) for rows, columns in tiles]
        for plane in range(shape[0])
    ]


def _cuts(length: int, detector: Detector) -> list[tuple[slice, slice]]:
    step, count = (
        detector.step,
        math.ceil(length / max(TILE, 4 * detector.reach, 8 * detector.step)),
    )
    edges = [length * part // count // step * step for part in range(count)] + [length]
    halo = math.ceil(detector.reach / step) * step
    return [
        (slice(max(0, start - halo), min(length, stop + halo)), slice(start, stop))
        for start, stop in itertools.pairwise(edges)
    ]


def read_strip(field: Field, strip: list[Piece]) -> list[Band]:
    """Each piece's pixels."""
    if (plane := strip[0].plane) is None:
        values, valid = field.band(strip[0].box[0].start, strip[0].box[0].stop)
        boxes = [(slice(None), piece.box[1]) for piece in strip]
        return [
            Band(values[box], None if valid is None or valid[box].all() else valid[box])
            for box in boxes
        ]
    values, valid = field.band(plane, plane + 1)
    return [
        Band(values[0][piece.box], None if valid is None else valid[0][piece.box])
        for piece in strip
    ]


def overview(field: Field) -> tuple[Band, int]:
    """The whole of a large image, small, and how many pixels lie along each of its own."""
    values = preview(field, OVERVIEW)
    missing = np.isnan(values)
    return Band(values, ~missing if missing.any() else None), -(-max(field.shape) // OVERVIEW)
