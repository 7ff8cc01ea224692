"""The format in which a picture is written back, with new values."""

from __future__ import annotations

import functools
from collections.abc import Callable
from pathlib import Path

from texstat_cli.engine.rows import Pixels, mapped
from texstat_cli.io.read import Picture
from texstat_cli.io.write import write_npy, write_png, write_tiff

EVERYDAY_FORMATS = ("png", "jpeg", "gif", "bmp", "pnm")


def picture_writer(samples: Pixels, picture: Picture) -> tuple[str, Callable[[Path], None]]:
    """Choose the input's own kind of format where that loses nothing, and otherwise TIFF."""
    stored = picture.stored
    field = picture.field
    several = samples.shape[-1] > 1
    pixels = samples if several else mapped(samples, lambda band: band[..., 0])
    if stored.format == "matrix":  # ImageJ opens such text, but no TIFF of 64 bits
        pixels = mapped(pixels, lambda band: band.astype("f4") if band.itemsize > 4 else band)
    if field.ndim == 1 or (stored.format == "npy" and field.pixel_size is None):
        return ".npy", functools.partial(write_npy, pixels=pixels)
    # A PNG has no pixel size, and viewers would show 8-bit levels in 16 bits as black.
    fits_png = (
        samples.dtype.kind == "u" and samples.dtype.itemsize <= picture.samples.dtype.itemsize
    )
    if stored.format in EVERYDAY_FORMATS and field.ndim == 2 and not field.pixel_size and fits_png:
        return ".png", functools.partial(write_png, pixels=pixels)
    return ".tif", functools.partial(
        write_tiff,
        pixels=pixels,
        pixel_size=field.pixel_size,
        channels=several,
        colour=stored.colour,
        alpha=stored.alpha,
        names=stored.channels,
        lookup=stored.lookup,
    )
