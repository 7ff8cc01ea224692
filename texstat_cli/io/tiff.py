"""A TIFF's pictures, put together from its pages and its tags."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any

from tifffile import PHOTOMETRIC

from texstat_cli.engine.rows import Pixels, mapped, stacked
from texstat_cli.errors import InputError
from texstat_cli.io import imagej, instruments
from texstat_cli.io.channels import COLOURS, OPACITY
from texstat_cli.io.raw import Source
from texstat_cli.io.stored import ROTATED, Stored
from texstat_cli.io.tiff_colour import displayed, has_alpha, is_colour
from texstat_cli.io.tiff_page import page_samples, side_by_side
from texstat_cli.io.tiff_series import INCOMPLETE, UNDESCRIBED, Series, open_series

# Makes values of a page's stored samples; it is given the samples and the page.
Interpreter = Callable[[Pixels, Any], Pixels]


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
