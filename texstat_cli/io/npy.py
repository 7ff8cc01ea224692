"""NumPy's .npy files. Only the header is parsed, so a pickle is never run."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from texstat_cli.engine.arrays import Array, Shape
from texstat_cli.engine.rows import Pixels, Rows, in_chunks, mapped, spans
from texstat_cli.errors import InputError
from texstat_cli.io.raw import Source
from texstat_cli.io.stored import IN_MEMORY, Stored

COLOUR = "the short last axis was taken for colour."


def read_npy(source: Source) -> Stored:
    version = np.lib.format.read_magic(source.file)
    read_header = (
        np.lib.format.read_array_header_1_0
        if version[0] == 1
        else np.lib.format.read_array_header_2_0
    )
    shape, fortran, dtype = read_header(source.file)
    if dtype.kind not in "buif":
        raise InputError(
            f"holds {'pickled objects' if dtype.hasobject else f'{dtype} values'}, not real numbers."
        )
    if min(shape, default=0) < 1:
        raise InputError("holds no array of values.")
    while len(shape) > 2 and 1 in shape:
        shape = shape[: shape.index(1)] + shape[shape.index(1) + 1 :]
    offset = source.file.tell()
    pixels = (
        _by_columns(source, offset, shape, dtype) if fortran else source.rows(offset, shape, dtype)
    )
    if len(shape) > 2 and shape[-1] in (3, 4):
        return Stored(
            "npy", lambda _: pixels, colour=True, alpha=shape[-1] == 4, warnings=(COLOUR,)
        )
    return Stored("npy", lambda _: mapped(pixels, lambda band: band[..., None]))


def _by_columns(source: Source, offset: int, shape: Shape, dtype: np.dtype[Any]) -> Pixels:
    """A transposed array is saved last axis first, so each chunk of rows takes a pass over the file."""
    stored = source.rows(offset, shape[::-1], dtype)
    size = math.prod(shape) * dtype.itemsize

    def read(start: int, stop: int) -> Array:
        rows = np.empty((stop - start, *shape[1:]), stored.dtype)
        for first, last in spans(shape[-1], max(1, shape[-1] * 2**22 // size)):
            rows[..., first:last] = stored[first:last][..., start:stop].T
        return rows

    height = shape[0] if size <= IN_MEMORY else max(1, shape[0] * IN_MEMORY // (3 * size))
    return in_chunks(Rows(shape, stored.dtype, read), height)
