"""NumPy's .npy files. Only the header is parsed, so a pickle is never run."""

from __future__ import annotations

import functools
import math
from typing import Any

import numpy as np

from texstat_cli.engine.arrays import Array, Shape
from texstat_cli.engine.rows import Pixels, Rows, in_chunks, mapped, spans
from texstat_cli.errors import InputError
from texstat_cli.io.raw import Source
from texstat_cli.io.stored import IN_MEMORY, Stored

COLOUR = "the short last axis was taken for colour."
# A transposed array is read in pieces of this many bytes.
PIECE_BYTES = 2**22


def read_npy(source: Source) -> Stored:
    """Open an array, less its axes of length 1."""
    if np.lib.format.read_magic(source.file)[0] == 1:
        shape, fortran, dtype = np.lib.format.read_array_header_1_0(source.file)
    else:
        shape, fortran, dtype = np.lib.format.read_array_header_2_0(source.file)
    require_real(shape, dtype)
    while len(shape) > 2 and 1 in shape:
        shape = shape[: shape.index(1)] + shape[shape.index(1) + 1 :]
    offset = source.file.tell()
    rows = functools.partial(_by_columns, source) if fortran else source.rows
    pixels = rows(offset, shape, dtype)
    if ends_in_colour(shape):
        alpha = shape[-1] == 4
        return Stored("npy", lambda _: pixels, colour=True, alpha=alpha, warnings=(COLOUR,))
    return Stored("npy", lambda _: mapped(pixels, lambda band: band[..., None]))


def require_real(shape: Shape, dtype: np.dtype[Any]) -> None:
    """Refuse an array that could be no picture."""
    if dtype.kind not in "buif":
        content = "pickled objects" if dtype.hasobject else f"{dtype} values"
        raise InputError(f"holds {content}, not real numbers.")
    if min(shape, default=0) < 1:
        raise InputError("holds no array of values.")


def ends_in_colour(shape: Shape) -> bool:
    """Tell whether the last of some unlabelled axes is RGB or RGBA."""
    return len(shape) > 2 and shape[-1] in (3, 4)


def _by_columns(source: Source, offset: int, shape: Shape, dtype: np.dtype[Any]) -> Pixels:
    """A transposed array is saved last axis first, so each chunk takes a pass over the file."""
    stored = source.rows(offset, shape[::-1], dtype)
    size = math.prod(shape) * dtype.itemsize

    def read(start: int, stop: int) -> Array:
        rows = np.empty((stop - start, *shape[1:]), stored.dtype)
        for first, last in spans(shape[-1], max(1, shape[-1] * PIECE_BYTES // size)):
            rows[..., first:last] = stored[first:last][..., start:stop].T
        return rows

    height = shape[0] if size <= IN_MEMORY else max(1, shape[0] * IN_MEMORY // (3 * size))
    return in_chunks(Rows(shape, stored.dtype, read), height)
