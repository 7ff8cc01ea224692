"""One TIFF page as rows of samples."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from texstat_cli.engine.arrays import Array
from texstat_cli.engine.machine import cores
from texstat_cli.engine.rows import IN_MEMORY, Pixels, Rows, combined, in_chunks
from texstat_cli.engine.threads import THREADS
from texstat_cli.errors import InputError
from texstat_cli.io.raw import Source
from texstat_cli.io.stored import TRUNCATED, require_decodable, require_plausible

# Strips are decoded about two bands at a time.
CHUNK_PIXELS = 2**21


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
