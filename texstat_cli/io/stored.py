"""The open file that every decoder is given, and what it hands over."""

import math
import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import IO, Any, Literal

import numpy as np

from texstat_cli.engine.arrays import Array, Shape
from texstat_cli.engine.field import describe_shape
from texstat_cli.engine.rows import IN_MEMORY, Pixels, Rows
from texstat_cli.errors import InputError

Format = Literal[
    "tiff", "png", "jpeg", "gif", "webp", "bmp", "pbm", "pgm", "npy", "mrc", "nrrd", "nifti",
    "hdf5", "csv", "matrix",
]  # fmt: skip

# The most pixels in anything that must be decoded whole: 32768², four times a large mosaic.
MOST_DECODED = 2**30
# No codec in use packs pictures tighter, so a header that claims more is corrupt.
BEST_COMPRESSION = 40_000
# Fewer unlabelled pages than this are more likely detectors or exposures than a volume.
FEWEST_SLICES = 8

TRUNCATED = "is truncated: it ends before its pixels do. Copy or export it again."
OVERSTATED = "is corrupt: its header claims far more pixels than the file could hold."
ROTATED = "its orientation tag is not applied: positions refer to the pixels as stored."


@dataclass(frozen=True)
class Lookup:
    """The tables through which ImageJ shows one channel, or several. They change no value."""

    colours: Array | None = None
    inverted: bool = False
    channels: Sequence[Array] = ()


@dataclass(frozen=True)
class Stored:
    """The pictures in one file. A `csv` is a series, and a `matrix` an image written as text.

    `load` gives one of `count`, with its channels along a last axis, and `indices` gives it without
    its palette. If they are `separate`, each gets a result. `texture_rows` lie above the data bar,
    by the instrument's own record. `labels` and `headings` are those of a series.
    """

    format: Format
    load: Callable[[int], Pixels]
    count: int = 1
    separate: bool = False
    colour: bool = False
    alpha: bool = False
    channels: tuple[str, ...] = ()
    indices: Callable[[int], Pixels] | None = None
    lookup: Lookup = Lookup()
    pixel_size: tuple[float, ...] | None = None
    plane_pixel_size: tuple[float, ...] | None = None
    texture_rows: int | None = None
    labels: Sequence[str] | None = None
    headings: tuple[str, str] = ("label", "value")
    sliced: bool = False
    is_lossy: bool = False
    warnings: tuple[str, ...] = ()


def require_decodable(shape: Shape, what: str, way_out: str = "Save it as a tiled TIFF.") -> None:
    """Refuse a picture that is too large to decode whole."""
    if math.prod(shape) > MOST_DECODED:
        raise InputError(
            f"claims {describe_shape(shape)} pixels, over the limit of {MOST_DECODED:,} "
            f"for {what}. {way_out}"
        )


def require_plausible(claimed: int, held: int) -> None:
    """Refuse a header that claims more than any compression could pack into the file."""
    if claimed > max(IN_MEMORY, BEST_COMPRESSION * held):
        raise InputError(OVERSTATED)


def all_known(sizes: Sequence[float | None]) -> tuple[float, ...] | None:
    """Make a pixel size of the lengths along the axes."""
    known = tuple(size for size in sizes if size)
    return known if known and len(known) == len(sizes) else None


class Source:
    """An open file that several threads can read from."""

    def __init__(self, file: IO[bytes]) -> None:
        self.file = file
        self.lock = threading.RLock()
        self.size = file.seek(0, 2)
        file.seek(0)

    def read(self, offset: int, shape: Shape, dtype: np.dtype[Any]) -> Array:
        """Read an array now."""
        values = np.empty(shape, dtype)
        target = values.reshape(-1).view(np.uint8)
        with self.lock:
            self.file.seek(offset)
            if self.file.readinto(target) != values.nbytes:  # type: ignore[attr-defined]
                raise InputError(TRUNCATED)
        return values.astype(dtype.newbyteorder("="), copy=False)

    def rows(self, offset: int, shape: Shape, dtype: np.dtype[Any]) -> Rows:
        """Stand in for an array, whose rows are read when asked for."""
        row_bytes = math.prod(shape[1:]) * dtype.itemsize
        if offset + shape[0] * row_bytes > self.size:
            raise InputError(TRUNCATED)

        def read(start: int, stop: int) -> Array:
            return self.read(offset + start * row_bytes, (stop - start, *shape[1:]), dtype)

        return Rows(shape, dtype.newbyteorder("="), read)
