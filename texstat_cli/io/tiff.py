"""A TIFF's pictures, put together from its pages and its tags."""

import functools
import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from tifffile import PHOTOMETRIC

from texstat_cli.engine.arrays import Array
from texstat_cli.engine.machine import cores
from texstat_cli.engine.rows import IN_MEMORY, Pixels, Rows, combined, in_chunks, mapped, stacked
from texstat_cli.engine.threads import THREADS
from texstat_cli.errors import InputError
from texstat_cli.io import imagej, instruments
from texstat_cli.io.channels import COLOURS, OPACITY
from texstat_cli.io.stored import (
    ROTATED,
    TRUNCATED,
    Source,
    Stored,
    require_decodable,
    require_plausible,
)
from texstat_cli.io.tiff_colour import displayed, has_alpha, is_colour
from texstat_cli.io.tiff_series import INCOMPLETE, UNDESCRIBED, Series, open_series

# Makes values of a page's stored samples; it is given the samples and the page.
Interpreter = Callable[[Pixels, Any], Pixels]
# Strips are decoded about two bands at a time.
CHUNK_PIXELS = 2**21


def read_tiff(source: Source) -> Stored:
    """Open a TIFF."""
    series = open_series(source)
    tiff = series.tiff
    key = series.pages.keyframe
    count, slices, channel_pages = series.numbers.shape
    instruments.require_measured(key)
    table, warnings = imagej.calibration(tiff, key)
    as_stored = tiff.is_imagej and key.samplesperpixel == 1

    def values(samples: Pixels, page: Any) -> Pixels:
        if table is not None:
            return mapped(samples, table.take)
        if as_stored:
            return samples
        with source.lock:  # the page's own palette may be read
            return displayed(samples, page, key)

    def load_indices(picture: int) -> Pixels:
        return mapped(
            _picture(series, source, lambda samples, _: samples, picture), lambda band: band[..., 0]
        )

    names = instruments.channel_names(tiff, key)
    if channel_pages > 1:  # ImageJ keeps deep colour as a composite with these labels
        roles = tuple(name.lower() for name in names)
        colour = roles in (COLOURS, (*COLOURS, OPACITY))
        alpha = roles[-1:] == (OPACITY,)
    else:
        colour = not as_stored and is_colour(key) and tuple(key.extrasamples).count(0) <= 1
        alpha = has_alpha(key)
    turned = key.tags.valueof("Orientation", 1) != 1
    return Stored(
        "tiff",
        functools.partial(_picture, series, source, values),
        count=count,
        separate=series.separate,
        colour=colour,
        alpha=alpha,
        channels=names,
        indices=load_indices if colour and key.photometric == PHOTOMETRIC.PALETTE else None,
        lookup=imagej.lookup(tiff, key),
        pixel_size=instruments.pixel_size(tiff, key, volume=slices > 1),
        plane_pixel_size=instruments.pixel_size(tiff, key, volume=False),
        texture_rows=instruments.texture_rows(tiff, key),
        warnings=(ROTATED,) * turned + series.warnings + warnings,
    )


def _picture(series: Series, source: Source, interpret: Interpreter, picture: int) -> Pixels:
    def section(depth: int) -> Pixels:
        numbers = series.numbers[picture, depth]
        return side_by_side([interpret(*_plane(series, source, int(n))) for n in numbers])

    return stacked(section, series.numbers.shape[1])


def _plane(series: Series, source: Source, number: int) -> tuple[Pixels, Any]:
    """A plane's stored samples, and the page that describes them."""
    pages = series.pages
    key = pages.keyframe
    # A large stack may have tags for its first page only.
    if pages.dataoffset is not None and key.is_final and pages.kind not in UNDESCRIBED:
        return page_samples(key, source, pages.dataoffset + number * key.nbytes), key
    with source.lock:
        page = pages[number]
    if page is None:
        raise InputError(INCOMPLETE)
    return page_samples(page, source), page


def page_samples(page: Any, source: Source, offset: int | None = None) -> Pixels:
    """Read a page's samples as they are stored."""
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
        first = page.dataoffsets[0] if offset is None else offset
        starts = [first + plane * height * width * dtype.itemsize for plane in range(planes)]
        shape = (height, width, interleaved)
        return side_by_side([source.rows(start, shape, dtype) for start in starts])
    _require_complete(page, source)
    if key.nbytes > IN_MEMORY:
        return _by_segments(page, source)
    with source.lock:
        values = page.asarray(maxworkers=THREADS.get() or cores())
    values = values.reshape(planes, height, width, interleaved)
    return np.asarray(np.moveaxis(values, 0, -1).reshape(height, width, -1))


def side_by_side(channels: Sequence[Pixels]) -> Pixels:
    """Join channels along their last axis."""
    if len(channels) == 1:
        return channels[0]
    return combined(lambda *bands: np.concatenate(bands, -1), *channels)


def _require_complete(page: Any, source: Source) -> None:
    """Missing strips are filled with zeros by tifffile, and would pass for texture."""
    offsets = page.dataoffsets
    counts = page.databytecounts
    if any(offset + count > source.size for offset, count in zip(offsets, counts, strict=False)):
        raise InputError(TRUNCATED)
    too_few = min(len(counts), len(offsets)) < math.prod(page.keyframe.chunked)
    if too_few or not all(counts) or not all(offsets):
        raise InputError("lacks some of its strips or tiles: it was not written to the end.")
    require_plausible(page.keyframe.nbytes, sum(counts))


def _by_segments(page: Any, source: Source) -> Rows:
    """A segment is a strip or a tile."""
    key = page.keyframe
    planes, _, height, width, interleaved = key.shaped
    tall = key.tilelength if key.is_tiled else min(key.rowsperstrip, height)
    wide = key.tilewidth if key.is_tiled else width
    require_decodable((tall, wide), "one compressed strip or tile")
    down = -(-height // tall)
    across = -(-width // wide)

    def decode(index: int) -> Array:
        size = (page.databytecounts[index],)
        data = source.read(page.dataoffsets[index], size, np.dtype(np.uint8)).tobytes()
        decoded = key.decode(data, index, jpegtables=page.jpegtables, jpegheader=key.jpegheader)
        return np.asarray(decoded[0][0])

    def read(start: int, stop: int) -> Array:
        rows = np.empty((stop - start, width, planes, interleaved), key.dtype)
        for plane, row, column in np.ndindex(planes, -(-(stop - start) // tall), across):
            segment = decode((plane * down + start // tall + row) * across + column)
            target = rows[row * tall : (row + 1) * tall, column * wide : (column + 1) * wide, plane]
            target[...] = segment[: target.shape[0], : target.shape[1]]
        return rows.reshape(stop - start, width, -1)

    rows = Rows((height, width, planes * interleaved), key.dtype, read)
    return in_chunks(rows, tall * max(1, CHUNK_PIXELS // (tall * width)))
