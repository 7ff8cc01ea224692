"""Which pages of a TIFF are the picture, and what its axes mean."""

import math
import os
import re
from typing import Any, NamedTuple

import numpy as np
import tifffile

from texstat_cli.engine.arrays import Array
from texstat_cli.errors import InputError
from texstat_cli.io.remarks import caught_remarks
from texstat_cli.io.stored import FEWEST_SLICES, TRUNCATED, Source

# tifffile only logs the loss of a page, or of a tag that says how to read it, and goes on.
LOSSES = re.compile(
    r"invalid (page offset|offset to|circular reference)"
    r"|corrupted tag list|ImageJ series metadata invalid"
    r"|TiffTag (25[6-9]|262|27[0379]|284|317|32[0-5]|33[89]) "
)
# tifffile's letters for axes of no stated meaning, and for those of channels.
UNLABELLED = "IQ"
CHANNELS = "CSE"
# The kinds of series that tifffile makes of pages that no description covers.
UNDESCRIBED = ("generic", "uniform")
PICTURE, SLICE, CHANNEL = range(3)
# The tags of a page take more bytes than this.
SMALLEST_PAGE = 64
INCOMPLETE = "names planes that are in other files, or missing. Export it as one file."


class Series(NamedTuple):
    """A file's chosen `pages`, with their `numbers` by picture, slice and channel.

    They are `separate` if a labelled axis, such as time, counts the pictures.
    """

    tiff: Any
    pages: Any
    numbers: Array
    separate: bool
    warnings: tuple[str, ...]


def open_series(source: Source) -> Series:
    """Choose the series with the largest pages, and among equals the deepest."""
    tiff = _open(source)
    pages = max(tiff.series, key=_rank)
    if pages.kind == "shaped" and _is_written_page_by_page(pages, tiff.series):
        tiff = _open(source, is_shaped=False)
        pages = max(tiff.series, key=_rank)
    if tiff.is_ome and pages.kind in UNDESCRIBED and len(pages) > 1:
        raise InputError(INCOMPLETE)  # without the other files, its channels would pass for slices
    axes = _page_axes(pages, tiff)
    roles = _roles(axes)
    lengths = np.array([length for _, length in axes], int)
    order = np.argsort(roles, kind="stable")
    numbers = np.arange(lengths.prod()).reshape(tuple(lengths)).transpose(order)
    counts = [lengths[roles == role].prod() for role in (PICTURE, SLICE, CHANNEL)]
    counting = [letter for (letter, _), role in zip(axes, roles, strict=True) if role == PICTURE]
    separate = any(letter not in UNLABELLED for letter in counting)
    return Series(tiff, pages, numbers.reshape(counts), separate, _rivals(pages, tiff.series))


def _open(source: Source, **flags: Any) -> Any:
    source.file.seek(0)
    name = os.path.basename(source.file.name)  # OME may know its own planes only by this
    with caught_remarks() as remarks:
        tiff = tifffile.TiffFile(source.file, name=name, _multifile=False, **flags)
        tiff.filehandle.set_lock(True)
        unusable = _is_endless(tiff, source) or not len(tiff.pages) or not tiff.series
    if unusable or any(map(LOSSES.search, remarks)):
        raise InputError(
            "is truncated or damaged: some of its pages or tags are lost. Copy or export it again."
        )
    return tiff


def _is_endless(tiff: Any, source: Source) -> bool:
    """A loop in the chain of pages is noticed by tifffile only among the first hundred."""
    try:
        tiff.pages[source.size // SMALLEST_PAGE]
    except IndexError:
        return False
    return True


def _is_written_page_by_page(pages: Any, all_series: list[Any]) -> bool:
    """Each call of tifffile's `write` starts a series, so a loop makes one for every slice."""
    alike = [other for other in all_series if other.keyframe.hash == pages.keyframe.hash]
    return len(alike) > 1 and all(other.size == other.keyframe.size for other in alike)


def _rank(pages: Any) -> tuple[int, ...]:
    key = pages.keyframe
    is_picture = not key.is_reduced and not key.is_mask
    return is_picture, key.imagelength * key.imagewidth, key.bitspersample


def _rivals(pages: Any, all_series: list[Any]) -> tuple[str, ...]:
    alike = sum(_rank(other)[:2] == _rank(pages)[:2] for other in all_series)
    if alike == 1:
        return ()
    number = all_series.index(pages) + 1
    return (f"holds {alike} pictures of one size; number {number} was analysed.",)


def _page_axes(pages: Any, tiff: Any) -> list[tuple[str, int]]:
    """The letter and the length of each axis that counts pages."""
    key = pages.keyframe
    shape = list(pages.shape)
    count = math.prod(shape) // key.size
    promised = (tiff.imagej_metadata or {}).get("images", 1)
    if promised > max(count * key.samplesperpixel, len(tiff.pages)):
        raise InputError(TRUNCATED)
    while shape and (math.prod(shape) > count or shape[-1] == 1):
        shape.pop()
    axes = [axis for axis in zip(pages.axes, shape, strict=False) if axis[1] > 1]
    if any(letter in "YX" for letter, _ in axes):
        raise InputError(
            f"has its axes in the order {pages.axes}, so a page is not a picture. "
            "Save it with YX last."
        )
    return axes


def _roles(axes: list[tuple[str, int]]) -> Array:
    """Without a Z axis, the last long one of no stated meaning counts the slices."""
    known = {"Z": SLICE} | dict.fromkeys(CHANNELS, CHANNEL)
    roles = np.array([known.get(letter, PICTURE) for letter, _ in axes], int)
    deep = [letter in UNLABELLED and length >= FEWEST_SLICES for letter, length in axes]
    if any(deep) and SLICE not in roles:
        roles[np.flatnonzero(deep)[-1]] = SLICE
    return roles
