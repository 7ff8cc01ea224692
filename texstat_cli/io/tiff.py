"""Which pages of a TIFF are the picture, and what its axes mean."""

from __future__ import annotations

import logging
import math
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
import tifffile

from texstat_cli.engine.arrays import Array
from texstat_cli.engine.rows import Pixels, Rows
from texstat_cli.errors import InputError
from texstat_cli.io import instruments
from texstat_cli.io.raster import ROTATED
from texstat_cli.io.raw import TRUNCATED, Source
from texstat_cli.io.stored import FEWEST_SLICES, Stored
from texstat_cli.io.tiff_page import displayed, is_colour, page_samples, stacked

# tifffile only logs these, and goes on with the pages that it has.
LOST_PAGES = ("invalid page offset", "corrupted tag list", "invalid offset to first page")
UNLABELLED = "IQ"


def read_tiff(source: Source) -> Stored:
    with _complaints() as complaints:
        tiff = tifffile.TiffFile(source.file, name="picture.tif", _multifile=False)
        tiff.filehandle.set_lock(True)
        all_series = tiff.series if len(tiff.pages) else []
    if not all_series or any(loss in complaint for complaint in complaints for loss in LOST_PAGES):
        raise InputError(TRUNCATED)
    series = max(all_series, key=_rank)
    key, warnings = series.keyframe, _warnings(series, all_series)
    planes, axes = _plane_numbers(series, tiff)

    def plane(number: int) -> Pixels:
        if series.dataoffset is not None and key.is_final:
            return displayed(page_samples(key, source, series.dataoffset + number * key.nbytes), key)
        with source.lock:
            page = series[number]
        if page is None:
            raise InputError("names planes that are in other files, or missing. Export it as one file.")
        return displayed(page_samples(page, source), key)

    def load(picture: int) -> Pixels:
        def section(z: int) -> Pixels:
            return stacked([plane(int(number)) for number in planes[picture, z]])

        first = section(0)
        if planes.shape[1] == 1:
            return first
        return Rows(
            (planes.shape[1], *first.shape), first.dtype, lambda a, b: np.stack([section(z)[:] for z in range(a, b)])
        )

    return Stored(
        "tiff",
        load,
        count=len(planes),
        separate=any(axis not in UNLABELLED for axis in axes),
        colour=is_colour(key) and planes.shape[2] == 1 and _unspecified(key) <= 1,
        alpha=planes.shape[2] == 1 and bool(key.extrasamples) and key.extrasamples[-1] != 0,
        channels=instruments.channel_names(tiff),
        pixel_size=instruments.pixel_size(tiff, key, volume=planes.shape[1] > 1),
        texture_rows=instruments.texture_rows(tiff, key),
        warnings=warnings,
    )


def _unspecified(key: Any) -> int:
    return sum(extra == 0 for extra in key.extrasamples)


def _rank(series: Any) -> tuple[int, ...]:
    """The picture is no thumbnail, has the largest pages, and among equals the deepest grey scale."""
    key = series.keyframe
    return not key.is_reduced and not key.is_mask, key.imagelength * key.imagewidth, key.bitspersample


def _warnings(series: Any, all_series: list[Any]) -> tuple[str, ...]:
    warnings = [ROTATED] if series.keyframe.tags.valueof("Orientation", 1) != 1 else []
    if (alike := sum(_rank(other)[:2] == _rank(series)[:2] for other in all_series)) > 1:
        warnings.append(f"holds {alike} pictures of one size; number {all_series.index(series) + 1} was analysed.")
    return tuple(warnings)


def _plane_numbers(series: Any, tiff: Any) -> tuple[Array, str]:
    """The pages' numbers by (picture, slice, channel), and the axes that count the pictures."""
    key, shape, axes = series.keyframe, list(series.shape), list(series.axes)
    count = math.prod(shape) // key.size
    if tiff.is_imagej and (tiff.imagej_metadata or {}).get("images", 1) > max(
        count * key.samplesperpixel, len(tiff.pages)
    ):
        raise InputError(TRUNCATED)
    while shape and (math.prod(shape) > count or shape[-1] == 1):
        shape.pop()
    sizes = [(axis, size) for axis, size in zip(axes, shape, strict=False) if size > 1]
    labelled = any(axis == "Z" for axis, _ in sizes)
    roles = [2 if axis in "CSE" else 1 if axis == "Z" else 0 for axis, _ in sizes]
    deep = [i for i, (axis, size) in enumerate(sizes) if axis in UNLABELLED and size >= FEWEST_SLICES]
    if deep and not labelled:
        roles[deep[-1]] = 1
    numbers = np.arange(count).reshape([size for _, size in sizes]).transpose(np.argsort(roles, kind="stable"))
    counts = [
        math.prod(size for (_, size), role in zip(sizes, roles, strict=True) if role == wanted) for wanted in range(3)
    ]
    return numbers.reshape(counts), "".join(axis for (axis, _), role in zip(sizes, roles, strict=True) if role == 0)


@contextmanager
def _complaints() -> Iterator[list[str]]:
    messages: list[str] = []

    def keep(record: logging.LogRecord) -> bool:
        messages.append(record.getMessage())
        return False

    logger = logging.getLogger("tifffile")
    logger.addFilter(keep)
    try:
        yield messages
    finally:
        logger.removeFilter(keep)
