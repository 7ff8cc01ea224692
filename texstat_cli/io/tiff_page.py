"""One TIFF page as rows of samples, as they are displayed."""

from __future__ import annotations

import math
from typing import Any

import numpy as np
import tifffile

from texstat_cli.engine.arrays import Array
from texstat_cli.engine.rows import Pixels, Rows, in_chunks, mapped
from texstat_cli.engine.threads import THREADS, cores
from texstat_cli.errors import InputError
from texstat_cli.io.raw import OVERSTATED, TRUNCATED, Source
from texstat_cli.io.stored import IN_MEMORY, require_decodable

PHOTOMETRIC = tifffile.PHOTOMETRIC
# No codec in use packs pictures tighter, so a header that claims more is corrupt.
BEST_COMPRESSION = 40_000
# Strips are decoded about two bands at a time.
CHUNK_PIXELS = 2**21
# The compression codes that tifffile decodes as JPEG, turning YCbCr into RGB.
JPEG = (6, 7, 33007, 34892)


def page_samples(page: Any, source: Source, offset: int | None = None) -> Pixels:
    """Shaped (rows, columns, samples). `offset` reads another plane laid out like this page."""
    key = page.keyframe
    planes, depth, height, width, interleaved = key.shaped
    if depth > 1:
        raise InputError("is a TIFF with three-dimensional tiles. Save it with one page a slice.")
    if key.dtype is None or key.dtype.kind not in "buif":
        raise InputError(
            f"holds {key.bitspersample}-bit samples that are complex, or of no known type."
        )
    if key.is_final:
        dtype = key.dtype.newbyteorder(key.parent.byteorder)
        first, step = (
            page.dataoffsets[0] if offset is None else offset,
            height * width * dtype.itemsize,
        )
        return stacked(
            [
                source.rows(first + plane * step, (height, width, interleaved), dtype)
                for plane in range(planes)
            ]
        )
    _require_complete(page, source)
    if key.nbytes <= IN_MEMORY:
        with source.lock:
            values = page.asarray(maxworkers=THREADS.get() or cores()).reshape(
                planes, height, width, interleaved
            )
        return np.asarray(np.moveaxis(values, 0, -1).reshape(height, width, -1))
    return _by_segments(page, source)


def stacked(channels: list[Pixels] | list[Rows]) -> Pixels:
    """Side by side along the last axis."""
    if len(channels) == 1:
        return channels[0]
    shape = (*channels[0].shape[:-1], sum(channel.shape[-1] for channel in channels))
    return Rows(
        shape,
        channels[0].dtype,
        lambda a, b: np.concatenate([channel[a:b] for channel in channels], -1),
    )


def _require_complete(page: Any, source: Source) -> None:
    """tifffile fills missing strips with zeros, which would pass for texture."""
    counts, key = page.databytecounts, page.keyframe
    if any(
        offset + count > source.size
        for offset, count in zip(page.dataoffsets, counts, strict=False)
    ):
        raise InputError(TRUNCATED)
    if (
        min(len(counts), len(page.dataoffsets)) < math.prod(key.chunked)
        or not all(counts)
        or not all(page.dataoffsets)
    ):
        raise InputError("lacks some of its strips or tiles: it was not written to the end.")
    if key.nbytes > max(IN_MEMORY, BEST_COMPRESSION * sum(counts)):
        raise InputError(OVERSTATED)


def _by_segments(page: Any, source: Source) -> Rows:
    key = page.keyframe
    planes, _, height, width, interleaved = key.shaped
    tall, wide = (
        (key.tilelength, key.tilewidth) if key.is_tiled else (min(key.rowsperstrip, height), width)
    )
    require_decodable((tall, wide), "one compressed strip or tile")
    down, across = -(-height // tall), -(-width // wide)

    def read(start: int, stop: int) -> Array:
        rows = np.empty((stop - start, width, planes, interleaved), key.dtype)
        for plane, row, column in np.ndindex(planes, -(-(stop - start) // tall), across):
            index = (plane * down + start // tall + row) * across + column
            data = source.read(
                page.dataoffsets[index], (page.databytecounts[index],), np.dtype(np.uint8)
            )
            segment = key.decode(
                data.tobytes(), index, jpegtables=page.jpegtables, jpegheader=key.jpegheader
            )[0][0]
            target = rows[row * tall : (row + 1) * tall, column * wide : (column + 1) * wide, plane]
            target[...] = segment[: target.shape[0], : target.shape[1]]
        return rows.reshape(stop - start, width, -1)

    return in_chunks(
        Rows((height, width, planes * interleaved), key.dtype, read),
        tall * max(1, CHUNK_PIXELS // (tall * width)),
    )


def displayed(samples: Pixels, key: Any, palette: Array | None = None) -> Pixels:
    """Palette indices become their colours, inks become light, and a MinIsWhite page its negative."""
    if key.photometric == PHOTOMETRIC.PALETTE:
        colours = (_palette(key) if palette is None else palette)[:, : 3 if is_colour(key) else 1]
        return mapped(samples, lambda band: _with_first(band, colours.take(band[..., 0], 0)))
    if key.photometric == PHOTOMETRIC.MINISWHITE:
        return mapped(
            samples, lambda band: _with_first(band, _negative(band[..., :1], key.bitspersample))
        )
    if _is_cmyk(key):
        return mapped(samples, lambda band: _from_inks(band, key.bitspersample))
    if key.photometric == PHOTOMETRIC.YCBCR and not is_colour(key):
        return mapped(samples, lambda band: np.delete(band, np.s_[1:3], -1))
    return samples


def own_palette(page: Any, key: Any) -> Array | None:
    """tifffile takes pages with different palettes for one series."""
    if key.photometric != PHOTOMETRIC.PALETTE or (page := page.aspage()).colormap is None:
        return None
    if is_colour(page) and not is_colour(key):
        raise InputError("mixes grey and coloured pages. Save them as separate files.")
    return _palette(page)


def _palette(page: Any) -> Array:
    """The standard asks for 16-bit entries; some writers store 8."""
    return np.asarray(page.colormap >> (8 if page.colormap.max() > 255 else 0), np.uint8).T


def is_colour(key: Any) -> bool:
    if key.photometric == PHOTOMETRIC.PALETTE:
        return bool(np.ptp(_palette(key), axis=1).any())
    if key.photometric == PHOTOMETRIC.YCBCR:
        return key.compression in JPEG and key.shaped[-1] == 3 and not key.extrasamples
    return bool(key.photometric == PHOTOMETRIC.RGB and key.samplesperpixel >= 3) or _is_cmyk(key)


def has_alpha(key: Any) -> bool:
    return bool(0 < len(key.extrasamples) < key.samplesperpixel and key.extrasamples[-1] != 0)


def _is_cmyk(key: Any) -> bool:
    inks = key.samplesperpixel - len(key.extrasamples)
    return bool(key.photometric == PHOTOMETRIC.SEPARATED and inks == 4 and key.dtype.kind == "u")


def _from_inks(band: Array, bits: int) -> Array:
    """As Pillow converts a CMYK JPEG, with no colour profile."""
    light = _negative(band[..., :4], bits)
    colours = np.rint(light[..., :3] * (light[..., 3:] / (2**bits - 1))).astype(band.dtype)
    return np.concatenate([colours, band[..., 4:]], -1)


def _with_first(band: Array, first: Array) -> Array:
    return first if band.shape[-1] == 1 else np.concatenate([first, band[..., 1:]], -1)


def _negative(values: Array, bits: int) -> Array:
    if values.dtype.kind == "u":
        return np.asarray(2**bits - 1 - values)
    return -values if values.dtype.kind == "f" else ~values
