"""How to lay out a TIFF so that ImageJ opens it, with its channels, scale and lookup tables."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from texstat_cli.engine.rows import Pixels
from texstat_cli.io.channels import COLOURS, OPACITY
from texstat_cli.io.stored import Lookup, Stored

# A classic TIFF's offsets are 32 bits; this leaves room for the tags.
LARGEST_CLASSIC_TIFF = 2**32 - 2**25
# Types that ImageJ lacks, and what holds them exactly. Nothing in it holds 64 bits.
WIDER = {"bool": "u1", "int8": "i2", "float16": "f4"}
COLOUR_MAP_TAG = 320


class Layout(NamedTuple):
    """The type to write, whether each channel has its own page, and tifffile's options."""

    dtype: np.dtype[Any]
    page_per_channel: bool
    options: dict[str, Any]


def tiff_layout(
    pixels: Pixels, pixel_size: Sequence[float] | None, channels: Stored | None, lookup: Lookup
) -> Layout:
    """Choose the pages and the tags.

    ImageJ reads interleaved samples only as RGB or RGBA: of 8 bits, or one page of 16.
    Other channels become a composite, whose labels say what they are.
    """
    dtype = np.dtype(WIDER.get(pixels.dtype.name, pixels.dtype))
    count = pixels.shape[-1] if channels else 1
    *depth, height, width = pixels.shape[:-1] if channels else pixels.shape
    slices = math.prod(depth)
    interleaved = channels is not None and _may_interleave(channels, pixels, lookup)
    pages = slices * (1 if interleaved else count)
    page_shape = (height, width, count) if interleaved else (height, width)
    description: dict[str, object] = {"ImageJ": "1.11a", "images": pages, "slices": slices}
    options: dict[str, Any] = {"metadata": None, "photometric": "minisblack", "extratags": []}
    if interleaved:
        options |= {"photometric": "rgb", "extrasamples": ["unassalpha"] * (count - 3)}
    elif channels:
        description |= {"channels": count, "mode": "composite", "hyperstack": "true"}
        options["extratags"] = _composite_tags(channels, count, slices, lookup)
    else:
        options |= _lookup_options(lookup, dtype)
    if pixel_size is not None:
        microns = [size * 1e6 for size in pixel_size]
        description |= {"unit": "um"} | ({"spacing": microns[0]} if depth else {})
        options |= {"resolution": (1 / microns[-1], 1 / microns[-2]), "resolutionunit": "none"}
    page_bytes = math.prod(page_shape) * dtype.itemsize
    # Past 4 GiB, ImageJ reads no BigTIFF, but a stack that has tags for its first page only.
    first_page_only = pages * page_bytes > LARGEST_CLASSIC_TIFF
    options["shape"] = page_shape if pages == 1 or first_page_only else (pages, *page_shape)
    options["bigtiff"] = page_bytes > LARGEST_CLASSIC_TIFF
    options["description"] = "".join(f"{key}={value}\n" for key, value in description.items())
    return Layout(dtype, channels is not None and not interleaved, options)


def _may_interleave(channels: Stored, pixels: Pixels, lookup: Lookup) -> bool:
    if not channels.colour or channels.channels or lookup.channels:  # it came as a composite
        return False
    if pixels.dtype == np.uint8:
        return pixels.shape[-1] == 3 + channels.alpha
    return pixels.dtype == np.uint16 and pixels.shape[2:] == (3 + channels.alpha,)


def _composite_tags(channels: Stored, count: int, slices: int, lookup: Lookup) -> list[Any]:
    import tifffile

    names = list(channels.channels)
    if len(names) != count:
        names = [str(number + 1) for number in range(count)]
        if channels.colour:
            names[:3] = COLOURS
        if channels.alpha:
            names[-1] = OPACITY
    metadata: dict[str, Any] = {"Labels": names * slices}
    if len(lookup.channels) == count:
        metadata["LUTs"] = list(lookup.channels)
    return list(tifffile.imagej_metadata_tag(metadata, "<" if np.little_endian else ">"))


def _lookup_options(lookup: Lookup, dtype: np.dtype[Any]) -> dict[str, Any]:
    """As ImageJ saves them. Only 8 bits can be a true palette."""
    photometric = "miniswhite" if lookup.inverted else "minisblack"
    if lookup.colours is None:
        return {"photometric": photometric}
    if dtype == np.uint8:
        return {"photometric": "palette", "colormap": lookup.colours}
    table = (COLOUR_MAP_TAG, "H", lookup.colours.size, lookup.colours.ravel(), False)
    return {"photometric": photometric, "extratags": [table]}
