"""The format in which a picture is written back, with new values."""

import functools
from collections.abc import Callable
from pathlib import Path

import numpy as np

from texstat_cli.engine.rows import Pixels, mapped
from texstat_cli.io.read import Picture
from texstat_cli.io.stored import Stored
from texstat_cli.io.write import write_npy, write_png, write_tiff

EVERYDAY_FORMATS = ("png", "jpeg", "webp", "gif", "bmp", "pbm", "pgm")
# 8-bit colour that needs more room is written in 16 bits, with room for twice its white.
WIDENING = 128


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
    fits_png = samples.dtype.kind == "u" and field.ndim == 2 and not field.pixel_size
    if stored.format in EVERYDAY_FORMATS and fits_png:
        return ".png", functools.partial(write_png, pixels=pixels)
    return ".tif", functools.partial(
        write_tiff,
        pixels=pixels,
        pixel_size=field.pixel_size,
        channels=stored if several else None,
        lookup=stored.lookup,
    )


def viewable(samples: Pixels, stored: Stored) -> Pixels:
    """Spread 8-bit levels over 16 bits, in which viewers would show them as black."""
    white = np.iinfo(np.uint16).max
    gains = np.full(samples.shape[-1], WIDENING, np.uint32)
    gains[-1] = white // 255 if stored.alpha else WIDENING
    return mapped(samples, lambda band: np.minimum(band * gains, white).astype(np.uint16))
