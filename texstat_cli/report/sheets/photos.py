"""A field as its owner knows it: a series as a chart, and a picture with what was left out."""

import numpy as np

from texstat_cli.engine.arrays import Array
from texstat_cli.engine.colour import channels_in
from texstat_cli.engine.field import Field
from texstat_cli.engine.preview import block_maxima, block_shape, preview
from texstat_cli.engine.rows import Pixels, mapped
from texstat_cli.report.sheets.panels import Chart, Entry, Line, Panel, Raster
from texstat_cli.report.sheets.sections import Section

# The longest side of a photo.
PHOTO_SIDE = 1280
# The share of the pixels that may be drawn as pure black, and as pure white.
SATURATED = 0.001
LEFT_OUT = Entry("left out", "#a063e8", "▨")
# Stripes of hatching along a raster's longer side.
STRIPES = 60
# The most points in a chart, and the rows that are named along it.
SERIES_POINTS = 400
NAMED_ROWS = 4


def picture(field: Field, title: str = "") -> Panel:
    """Show any field."""
    if field.ndim == 1:
        return series_chart(field, title or "Series")
    return photo(Section.middle(field), title or "Image")


def photo(section: Section, title: str, limits: tuple[float, float] | None = None) -> Raster:
    """Show an image, or a plane of a volume."""
    levels, outside = _shrunk(section)
    low, high = limits or _limits(section.field, levels, outside)
    scaled = [np.fmax((plane - low) * (255 / (high - low)) + 0.5, 0) for plane in levels]
    channels = [np.minimum(plane, 255).astype(np.uint8) for plane in scaled]
    down, across = section.sides
    return Raster(
        title=section.titled(title),
        pixels=hatched(np.dstack(channels * (3 // len(channels))), outside, LEFT_OUT.colour),
        down=down,
        across=across,
        legend=[LEFT_OUT] if outside.any() else [],
    )


def grey_range(section: Section) -> tuple[float, float]:
    """Choose the levels of black and white, for several photos to share."""
    return _limits(section.field, *_shrunk(section))


def hatched(pixels: Array, where: Array, colour: str) -> Array:
    """Stripe a part of a raster, in place. The picture still shows through."""
    period = max(4, max(where.shape) // STRIPES)
    rows, columns = np.divmod(np.flatnonzero(where), where.shape[1])
    opacity = np.where((rows + columns) % period < period / 4, 0.85, 0.25)[:, None]
    pixels[rows, columns] = (1 - opacity) * pixels[rows, columns] + opacity * rgb(colour)
    return pixels


def rgb(colour: str) -> Array:
    """Read a colour such as "#ff8000" as its red, green and blue, in 8 bits."""
    return np.frombuffer(bytes.fromhex(colour.removeprefix("#")), np.uint8).reshape(3, -1)[:, 0]


def _finite(pixels: Pixels) -> Field:
    """Make a field without the mask, under which there may be infinities."""
    if pixels.dtype.kind != "f":
        return Field(pixels)
    return Field(pixels, mapped(pixels, np.isfinite))


def _limits(field: Field, levels: list[Array], outside: Array) -> tuple[float, float]:
    if field.phase_names or (field.colour is not None and field.depth == "uint8") or outside.all():
        return 0, 255
    shown = np.concatenate([plane[~outside] for plane in levels])
    low, high = np.quantile(shown[:: 1 + shown.size // 20_000], (SATURATED, 1 - SATURATED))
    if low == high:  # a phase may be rarer than that
        low, high = shown.min(), shown.max()
    return float(low), float(high if high > low else low + max(1, abs(low)))


def _shrunk(section: Section) -> tuple[list[Array], Array]:
    """Shrink each channel, with what was left out, and mark that."""
    field = section.field
    channels = [section.cut(field.values)]
    if field.colour is not None:
        channels = channels_in(section.cut(field.colour))
    elif field.phase_names:
        palette = np.array([rgb(name) for name in field.phase_names])
        channels = channels_in(mapped(channels[0], lambda band: palette.take(band, 0, mode="clip")))
    levels = [preview(_finite(channel), PHOTO_SIDE) for channel in channels]
    outside = np.isnan(levels[0])
    if field.mask is not None:
        outside |= preview(Field(section.cut(field.mask)), PHOTO_SIDE) < 0.5
    return levels, outside


def series_chart(field: Field, title: str) -> Chart:
    """Show a series."""
    means = preview(field, SERIES_POINTS)
    (block,) = block_shape(field.shape, SERIES_POINTS)
    x = field.origin[0] + np.minimum((np.arange(len(means)) + 0.5) * block - 0.5, field.size - 1)
    line = Line(x, means)
    if block > 1:
        band = field.everything()
        values = np.where(band.known, band.values, np.nan)
        low = -block_maxima(-values, SERIES_POINTS)
        line = Line(x, means, low=low, high=block_maxima(values, SERIES_POINTS))
    return _along_series(field, title, "value", line)


def smooth_line(field: Field, title: str, values: Array, label: str) -> Chart:
    """Stretch a coarse map over a series."""
    x = field.origin[0] + (np.arange(len(values)) + 0.5) * field.size / len(values)
    return _along_series(field, title, label, Line(x - 0.5, values))


def _along_series(field: Field, title: str, y_label: str, line: Line) -> Chart:
    """Chart a line whose x counts a series' rows, under the rows' own names if they have any."""
    names = None
    if field.labels:
        rows = np.linspace(0, field.size - 1, NAMED_ROWS).astype(int).tolist()
        names = {field.origin[0] + row: field.labels[row] for row in rows}
    x_label = "" if names else "position"
    return Chart(title=title, x_label=x_label, y_label=y_label, lines=[line], x_names=names)
