"""Which pages of a TIFF are the picture, and what its axes mean."""

from __future__ import annotations

import logging
import math
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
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
from texstat_cli.io.tiff_page import (
    displayed,
    has_alpha,
    is_colour,
    own_palette,
    page_samples,
    stacked,
)

# tifffile only logs the loss of a page, or of a tag that says how to read the samples, and goes on without it.
LOSSES = re.compile(
    r"invalid (page offset|offset to|circular reference)|corrupted tag list|ImageJ series metadata invalid"
    r"|TiffTag (25[6-9]|262|27[0379]|284|317|32[0-5]|33[89]) "
)
UNLABELLED = "IQ"
# The tags of a page take more bytes than this.
SMALLEST_PAGE = 64
INCOMPLETE = "names planes that are in other files, or missing. Export it as one file."

_COMPLAINTS: ContextVar[list[str]] = ContextVar("complaints")


def read_tiff(source: Source) -> Stored:
    tiff = _open(source)
    series = max(tiff.series, key=_rank)
    if series.kind == "shaped" and _is_written_page_by_page(series, tiff.series):
        tiff = _open(source, is_shaped=False)
        series = max(tiff.series, key=_rank)
    if tiff.is_ome and series.kind in ("generic", "uniform") and len(series) > 1:
        raise InputError(INCOMPLETE)  # without the other files, its channels would pass for slices
    key, warnings = series.keyframe, _warnings(series, tiff.series)
    planes, axes = _plane_numbers(series, tiff)

    def plane(number: int) -> Pixels:
        if (
            series.dataoffset is not None
            and key.is_final
            and series.kind not in ("generic", "uniform")
        ):
            return displayed(
                page_samples(key, source, series.dataoffset + number * key.nbytes), key
            )
        with source.lock:
            page = series[number]
            if page is None:
                raise InputError(INCOMPLETE)
            palette = own_palette(page, key)
        return displayed(page_samples(page, source), key, palette)

    def load(picture: int) -> Pixels:
        def section(z: int) -> Pixels:
            return stacked([plane(int(number)) for number in planes[picture, z]])

        first = section(0)
        if planes.shape[1] == 1:
            return first
        return Rows(
            (planes.shape[1], *first.shape),
            first.dtype,
            lambda a, b: np.stack([section(z)[:] for z in range(a, b)]),
        )

    return Stored(
        "tiff",
        load,
        count=len(planes),
        separate=any(axis not in UNLABELLED for axis in axes),
        colour=is_colour(key) and planes.shape[2] == 1 and _unspecified(key) <= 1,
        alpha=planes.shape[2] == 1 and has_alpha(key),
        channels=instruments.channel_names(tiff, key),
        pixel_size=instruments.pixel_size(tiff, key, volume=planes.shape[1] > 1),
        plane_pixel_size=instruments.pixel_size(tiff, key, volume=False),
        texture_rows=instruments.texture_rows(tiff, key),
        warnings=warnings,
    )


def _open(source: Source, **flags: Any) -> Any:
    source.file.seek(0)
    with _complaints() as complaints:
        # OME may know its own planes only by the file's name.
        tiff = tifffile.TiffFile(
            source.file, name=os.path.basename(source.file.name), _multifile=False, **flags
        )
        tiff.filehandle.set_lock(True)
        if (
            _is_endless(tiff, source)
            or not len(tiff.pages)
            or not tiff.series
            or any(map(LOSSES.search, complaints))
        ):
            raise InputError(
                "is truncated or damaged: some of its pages or tags are lost. Copy or export it again."
            )
    return tiff


def _is_endless(tiff: Any, source: Source) -> bool:
    """tifffile notices a loop in the chain of pages only among the first hundred."""
    try:
        tiff.pages[source.size // SMALLEST_PAGE]
    except IndexError:
        return False
    return True


def _is_written_page_by_page(series: Any, all_series: list[Any]) -> bool:
    """Each call of tifffile's `write` starts a series, so a stack saved in a loop has one for every slice."""
    alike = [other for other in all_series if other.keyframe.hash == series.keyframe.hash]
    return len(alike) > 1 and all(other.size == other.keyframe.size for other in alike)


def _unspecified(key: Any) -> int:
    return sum(extra == 0 for extra in key.extrasamples)


def _rank(series: Any) -> tuple[int, ...]:
    """The picture is no thumbnail, has the largest pages, and among equals the deepest grey scale."""
    key = series.keyframe
    return (
        not key.is_reduced and not key.is_mask,
        key.imagelength * key.imagewidth,
        key.bitspersample,
    )


def _warnings(series: Any, all_series: list[Any]) -> tuple[str, ...]:
    warnings = [ROTATED] if series.keyframe.tags.valueof("Orientation", 1) != 1 else []
    if (alike := sum(_rank(other)[:2] == _rank(series)[:2] for other in all_series)) > 1:
        warnings.append(
            f"holds {alike} pictures of one size; number {all_series.index(series) + 1} was analysed."
        )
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
    if any(axis in "YX" for axis, _ in sizes):
        raise InputError(
            f"has its axes in the order {series.axes}, so a page is not a picture. Save it with YX last."
        )
    labelled = any(axis == "Z" for axis, _ in sizes)
    roles = [2 if axis in "CSE" else 1 if axis == "Z" else 0 for axis, _ in sizes]
    deep = [
        i for i, (axis, size) in enumerate(sizes) if axis in UNLABELLED and size >= FEWEST_SLICES
    ]
    if deep and not labelled:
        roles[deep[-1]] = 1
    numbers = (
        np.arange(count)
        .reshape([size for _, size in sizes])
        .transpose(np.argsort(roles, kind="stable"))
    )
    counts = [
        math.prod(size for (_, size), role in zip(sizes, roles, strict=True) if role == wanted)
        for wanted in range(3)
    ]
    return numbers.reshape(counts), "".join(
        axis for (axis, _), role in zip(sizes, roles, strict=True) if role == 0
    )


@contextmanager
def _complaints() -> Iterator[list[str]]:
    """What tifffile logs in this thread. Other threads may be opening other files."""
    logging.getLogger("tifffile").addFilter(_keep_complaint)
    token = _COMPLAINTS.set([])
    try:
        yield _COMPLAINTS.get()
    finally:
        _COMPLAINTS.reset(token)


def _keep_complaint(record: logging.LogRecord) -> bool:
    complaints = _COMPLAINTS.get(None)
    if complaints is not None:
        complaints.append(record.getMessage())
    return complaints is None
