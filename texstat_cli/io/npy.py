"""NumPy's .npy files. Only the header is parsed, so a pickle is never run."""

from typing import Any

import numpy as np

from texstat_cli.engine.arrays import Shape
from texstat_cli.engine.rows import Pixels, Rows, mapped
from texstat_cli.errors import InputError
from texstat_cli.io.stored import Source, Stored

COLOUR = "the short last axis was taken for colour."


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
    if not fortran:
        return stored_array(source.rows(offset, shape, dtype))
    columns = np.memmap(source.file, dtype, "r", offset, shape, "F")
    return stored_array(
        mapped(columns, lambda band: np.array(band, dtype.newbyteorder("="), order="C"))
    )


def stored_array(pixels: Pixels) -> Stored:
    """Hand over an array whose axes have no labels."""
    if ends_in_colour(pixels.shape):
        alpha = pixels.shape[-1] == 4
        return Stored("npy", lambda _: pixels, colour=True, alpha=alpha, warnings=(COLOUR,))
    samples = (
        mapped(pixels, lambda band: band[..., None])
        if isinstance(pixels, Rows)
        else pixels[..., None]
    )
    return Stored("npy", lambda _: samples)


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
