"""From a TIFF page's samples to the light that it shows.

Each function takes one of tifffile's pages; a `key` is the first page of its series.
"""

from typing import Any

import numpy as np
from tifffile import PHOTOMETRIC

from texstat_cli.engine.arrays import Array
from texstat_cli.engine.rows import Pixels, mapped
from texstat_cli.errors import InputError

# The compression codes that tifffile decodes as JPEG, turning YCbCr into RGB.
JPEG = (6, 7, 33007, 34892)


def displayed(samples: Pixels, page: Any, key: Any) -> Pixels:
    """Turn indices into their colours, inks into light, and a MinIsWhite page into its negative."""
    bits = key.bitspersample
    if key.photometric == PHOTOMETRIC.PALETTE:
        colours = _own_palette(page, key)[:, : 3 if is_colour(key) else 1]
        return mapped(samples, lambda band: _with_first(band, colours.take(band[..., 0], 0)))
    if key.photometric == PHOTOMETRIC.MINISWHITE:
        return mapped(samples, lambda band: _with_first(band, _negative(band[..., :1], bits)))
    if _is_cmyk(key):
        return mapped(samples, lambda band: _from_inks(band, bits))
    if key.photometric == PHOTOMETRIC.YCBCR and not is_colour(key):
        return mapped(samples, lambda band: np.delete(band, np.s_[1:3], -1))
    return samples


def is_colour(key: Any) -> bool:
    """Tell whether `displayed` gives red, green and blue."""
    if key.photometric == PHOTOMETRIC.PALETTE:
        return bool(np.ptp(_palette(key), axis=1).any())
    if key.photometric == PHOTOMETRIC.YCBCR:
        return key.compression in JPEG and key.shaped[-1] == 3 and not key.extrasamples
    return bool(key.photometric == PHOTOMETRIC.RGB and key.samplesperpixel >= 3) or _is_cmyk(key)


def has_alpha(key: Any) -> bool:
    """Tell whether the last sample is opacity."""
    return bool(0 < len(key.extrasamples) < key.samplesperpixel and key.extrasamples[-1] != 0)


def _own_palette(page: Any, key: Any) -> Array:
    """Pages with different palettes are one series to tifffile."""
    page = page.aspage()
    if page.colormap is None:
        return _palette(key)
    if is_colour(page) and not is_colour(key):
        raise InputError("mixes grey and coloured pages. Save them as separate files.")
    return _palette(page)


def _palette(page: Any) -> Array:
    """As deep as the indices. The standard asks for 16-bit entries; some writers store 8."""
    if page.bitspersample > 8:
        return np.asarray(page.colormap).T
    return np.asarray(page.colormap >> (8 if page.colormap.max() > 255 else 0), np.uint8).T


def _is_cmyk(key: Any) -> bool:
    inks = key.samplesperpixel - len(key.extrasamples)
    return bool(key.photometric == PHOTOMETRIC.SEPARATED and inks == 4 and key.dtype.kind == "u")


def _from_inks(band: Array, bits: int) -> Array:
    """As for a CMYK JPEG, with no colour profile."""
    light = _negative(band[..., :4], bits)
    colours = np.rint(light[..., :3] * (light[..., 3:] / (2**bits - 1))).astype(band.dtype)
    return np.concatenate([colours, band[..., 4:]], -1)


def _with_first(band: Array, first: Array) -> Array:
    return first if band.shape[-1] == 1 else np.concatenate([first, band[..., 1:]], -1)


def _negative(values: Array, bits: int) -> Array:
    if values.dtype.kind == "u":
        return np.asarray(2**bits - 1 - values)
    return -values if values.dtype.kind == "f" else ~values
