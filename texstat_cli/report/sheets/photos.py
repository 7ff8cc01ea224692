"""A field as its owner knows it: in its own colours, with what was left out hatched."""

from __future__ import annotations

import functools

import numpy as np

from texstat_cli.engine.arrays import Array
from texstat_cli.engine.field import Field
from texstat_cli.engine.preview import preview
from texstat_cli.engine.rows import Pixels, mapped
from texstat_cli.report.sheets.panels import Entry, Panel, Raster
from texstat_cli.report.sheets.sections import Section
from texstat_cli.report.sheets.series import series_chart

# The longest side of a photo.
PHOTO_SIDE = 1280
# The share of the pixels that may be drawn as pure black, and as pure white.
SATURATED = 0.001
LEFT_OUT = Entry("left out", "#a063e8", "▨")
# Stripes of hatching along a raster's longer side.
STRIPES = 60


def picture(field: Field, title: str = "") -> Panel:
    """Show any field."""
    if field.ndim == 1:
        return series_chart(field, title or "Series")
    return photo(Section.middle(field), title or "Image")


def photo(
    section: Section,
    title: str,
    limits: tuple[float, float] | None = None,
    side: int = PHOTO_SIDE,
) -> Raster:
    """Show an image, or a plane of a volume."""
    field = section.field
    levels = _block_means(section, side)
    outside = np.isnan(levels[..., 0])
    if field.mask is not None:
        outside |= preview(Field(section.cut(field.mask)), side) < 0.5
    low, high = limits or _limits(field, levels[~outside])
    scaled = np.nan_to_num((levels - low) * (255 / (high - low)), copy=False)
    pixels = np.clip(scaled + 0.5, 0, 255).astype(np.uint8)
    if pixels.shape[-1] == 1:
        pixels = pixels.repeat(3, -1)
    down, across = section.sides
    return Raster(
        title=section.titled(title),
        pixels=hatched(pixels, outside, LEFT_OUT.colour),
        down=down,
        across=across,
        legend=[LEFT_OUT] if outside.any() else [],
    )


def grey_range(section: Section) -> tuple[float, float]:
    """Choose the levels of black and white, for several photos to share."""
    levels = _block_means(section, PHOTO_SIDE)
    if section.field.mask is not None:
        levels = levels[preview(Field(section.cut(section.field.mask)), PHOTO_SIDE) >= 0.5]
    return _limits(section.field, levels[~np.isnan(levels)])


def hatched(pixels: Array, where: Array, colour: str) -> Array:
    """Stripe a part of a raster, through which the picture still shows."""
    if not where.any():
        return pixels
    period = max(4, max(where.shape) // STRIPES)
    rows, columns = np.nonzero(where)
    opacity = np.where((rows + columns) % period < period / 4, 0.85, 0.25)[:, None]
    striped = pixels.copy()
    striped[where] = (1 - opacity) * pixels[where] + opacity * rgb(colour)
    return striped


def rgb(colour: str) -> Array:
    """Read a colour such as "#ff8000" as its red, green and blue."""
    return np.frombuffer(bytes.fromhex(colour.removeprefix("#")), np.uint8)


def _block_means(section: Section, side: int) -> Array:
    """Shrink each channel, with what was left out: one for grey, or three for colour."""
    field = section.field
    if field.colour is not None:
        colour = section.cut(field.colour)
    elif field.phase_names:
        palette = np.array([rgb(name) for name in field.phase_names])
        colour = mapped(section.cut(field.values), lambda band: palette.take(band, 0, mode="clip"))
    else:
        return preview(_finite(section.cut(field.values)), side)[..., None]
    channels = (mapped(colour, functools.partial(_channel, index)) for index in range(3))
    return np.dstack([preview(_finite(channel), side) for channel in channels])


def _channel(index: int, band: Array) -> Array:
    return band[..., index]


def _finite(pixels: Pixels) -> Field:
    """Make a field without the mask, under which there may be infinities."""
    if pixels.dtype.kind != "f":
        return Field(pixels)
    return Field(pixels, mapped(pixels, np.isfinite))


def _limits(field: Field, levels: Array) -> tuple[float, float]:
    if field.phase_names or (field.colour is not None and field.depth == "uint8"):
        return 0, 255
    if not levels.size:
        return 0, 1
    some = levels.ravel()[:: 1 + levels.size // 50_000]
    low, high = np.quantile(some, (SATURATED, 1 - SATURATED))
    if low == high:  # a phase may be rarer than that
        low = levels.min()
        high = levels.max()
    return float(low), float(high if high > low else low + max(1, abs(low)))
