"""What every decoder hands over, before any choice of channel, crop or mask."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from texstat_cli.engine.arrays import Shape
from texstat_cli.engine.field import describe_shape
from texstat_cli.engine.rows import Pixels
from texstat_cli.errors import InputError

Format = Literal["tiff", "png", "jpeg", "gif", "bmp", "pnm", "npy", "csv"]

# Files up to this size, decoded, are kept in memory, so that a second pass does not decode them again.
IN_MEMORY = 2**27
# The most pixels in anything that must be decoded whole: 32768², four times a large camera mosaic.
MOST_DECODED = 2**30
# Fewer unlabelled pages than this are more likely detectors or exposures than a volume.
FEWEST_SLICES = 8


@dataclass(frozen=True)
class Stored:
    """`load(i)` gives picture i of `count`, as displayed, with its channels along a last axis.

    With `colour` the first three channels are red, green and blue; with `alpha` the last is opacity.
    `separate` pictures each get a result of their own. `texture_rows` is what the tags say is above the bar.
    `plane_pixel_size` serves a volume's slices, even when their spacing is not known; `sliced` says they are such.
    """

    format: Format
    load: Callable[[int], Pixels]
    count: int = 1
    separate: bool = False
    colour: bool = False
    alpha: bool = False
    channels: tuple[str, ...] = ()
    pixel_size: tuple[float, ...] | None = None
    plane_pixel_size: tuple[float, ...] | None = None
    texture_rows: int | None = None
    labels: tuple[str, ...] | None = None
    headings: tuple[str, str] = ("label", "value")
    sliced: bool = False
    warnings: tuple[str, ...] = ()


def require_decodable(shape: Shape, what: str) -> None:
    if math.prod(shape) > MOST_DECODED:
        raise too_large(f"{describe_shape(shape)} pixels", what)


def too_large(claim: str, what: str) -> InputError:
    return InputError(
        f"claims {claim}, over the limit of {MOST_DECODED:,} for {what}. Save it as a tiled TIFF."
    )
