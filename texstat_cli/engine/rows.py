"""Pixels that are produced on demand, a band of rows at a time."""

import bisect
import functools
import math
import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from texstat_cli.engine.arrays import Array, Shape
from texstat_cli.engine.threads import in_threads

# Smaller bands leave threads waiting for the interpreter, and larger ones leave the cache.
BAND_PIXELS = 2**19
# What is decoded or computed is kept if it takes no more bytes than this.
IN_MEMORY = 2**27
# Past this many pixels, a further pass over a field is worth avoiding.
LARGE_FIELD = 2**22


@dataclass(frozen=True)
class Rows:
    """A stand-in for an array that is too large, or too cheap, to keep.

    Slice it along the first axis. `read(start, stop)` then makes those rows.
    """

    shape: Shape
    dtype: np.dtype[Any]
    read: Callable[[int, int], Array]

    def __getitem__(self, rows: slice) -> Array:
        start, stop, _ = rows.indices(self.shape[0])
        return self.read(start, stop)


type Pixels = Array | Rows


def band_height(shape: Shape, multiple: int = 1) -> int:
    """Choose how many rows make a band: a whole number of times `multiple`."""
    return max(1, BAND_PIXELS // (math.prod(shape[1:]) * multiple)) * multiple


def spans(length: int, height: int) -> list[tuple[int, int]]:
    """List the start and stop of each band of this height. The last may be shorter."""
    return [(start, min(start + height, length)) for start in range(0, length, height)]


def shared_rows(start: int, stop: int, rows: slice) -> tuple[slice, slice] | None:
    """Find the rows that a band shares with a box."""
    first = max(start, rows.start)
    last = min(stop, rows.stop)
    if first >= last:
        return None
    return slice(first - start, last - start), slice(first - rows.start, last - rows.start)


def mapped(pixels: Pixels, convert: Callable[[Array], Array]) -> Rows:
    """Apply `convert` whenever rows are asked for. It must treat each row alone."""
    return combined(convert, pixels)


def cropped(pixels: Pixels, box: tuple[slice, ...]) -> Pixels:
    """Take the part inside a box whose slices have explicit starts and stops."""
    if isinstance(pixels, np.ndarray):
        return pixels[box]
    top = box[0].start
    inner = (slice(None), *box[1:])
    shape = (*(side.stop - side.start for side in box), *pixels.shape[len(box) :])
    return Rows(shape, pixels.dtype, lambda start, stop: pixels[top + start : top + stop][inner])


def in_chunks(rows: Rows, height: int) -> Rows:
    """Ask `rows` only for whole chunks of this height, and keep the last few."""
    starts = range(0, rows.shape[0], height)
    return from_chunks(
        lambda chunk: rows[starts[chunk] : starts[chunk] + height], starts, rows.shape, rows.dtype
    )


def from_chunks(
    make: Callable[[int], Array],
    starts: Sequence[int],
    shape: Shape,
    dtype: np.dtype[Any],
    kept: int = 3,
) -> Rows:
    """Serve rows from chunks that are costly to make."""
    load = functools.lru_cache(kept)(make)
    lock = threading.Lock()

    def read(start: int, stop: int) -> Array:
        first = bisect.bisect_right(starts, start) - 1
        after_last = bisect.bisect_left(starts, stop)
        with lock:
            parts = [
                load(chunk)[max(0, start - starts[chunk]) : stop - starts[chunk]]
                for chunk in range(first, after_last)
            ]
        return parts[0] if len(parts) == 1 else np.concatenate(parts)

    return Rows(shape, dtype, read)


def whole(pixels: Pixels) -> Array:
    """Bring all the pixels into memory. An array is returned as it is."""
    if isinstance(pixels, np.ndarray):
        return pixels
    values = np.empty(pixels.shape, pixels.dtype)

    def fill(span: tuple[int, int]) -> None:
        start, stop = span
        values[start:stop] = pixels[start:stop]

    list(in_threads(fill, spans(pixels.shape[0], band_height(pixels.shape))))
    return values


def combined(join: Callable[..., Array], *parts: Pixels) -> Rows:
    """Apply `join` to the same rows of several, whenever they are asked for."""

    def read(start: int, stop: int) -> Array:
        return join(*(part[start:stop] for part in parts))

    first = read(0, 1)
    return Rows((parts[0].shape[0], *first.shape[1:]), first.dtype, read)


def stacked(load: Callable[[int], Pixels], count: int) -> Pixels:
    """Make a volume of planes that are loaded by their numbers. A lone one stays a plane."""

    def read(start: int, stop: int) -> Array:
        return np.stack(list(in_threads(lambda depth: load(depth)[:], range(start, stop))))

    first = load(0)
    return first if count == 1 else Rows((count, *first.shape), first.dtype, read)


def plane_of(volume: Pixels, depth: int) -> Array:
    """Read one slice."""
    return np.asarray(volume[depth : depth + 1][0])


def fits_memory(pixels: Pixels) -> bool:
    """Say whether they are few enough to keep."""
    return math.prod(pixels.shape) * pixels.dtype.itemsize <= IN_MEMORY
