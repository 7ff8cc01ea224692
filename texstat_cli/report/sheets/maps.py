"""Maps in false colour, each with its key."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from texstat_cli.engine.arrays import Array, hat_weights, transform
from texstat_cli.report.sheets.panels import Key, Raster
from texstat_cli.report.sheets.photos import hatched, rgb
from texstat_cli.report.sheets.sections import Section

Stops = Sequence[tuple[float, str]]

# ColorBrewer's RdBu, which the colour-blind can read.
DIVERGING: Stops = (
    (0, "#2166ac"),
    (0.25, "#92c5de"),
    (0.5, "#f7f7f7"),
    (0.75, "#f4a582"),
    (1, "#b2182b"),
)
DARK_TO_LIGHT: Stops = ((0, "#00224e"), (0.5, "#7d7c78"), (1, "#fee838"))
UNKNOWN = "#9aa3b0"
SMOOTH_SIDE = 240
LEVELS = 256


def coloured(places: Array, stops: Stops) -> Array:
    """Turn a map into colours."""
    at = [place for place, _ in stops]
    channels = np.transpose([rgb(colour) for _, colour in stops])
    levels = (np.arange(LEVELS) + 0.5) / LEVELS
    table = np.transpose([np.interp(levels, at, channel) for channel in channels]).astype(np.uint8)
    unknown = np.isnan(places)
    indices = np.clip(np.where(unknown, 0, places) * LEVELS, 0, LEVELS - 1).astype(np.uint8)
    pixels = table.take(indices, 0)
    pixels[unknown] = 255
    return hatched(pixels, unknown, UNKNOWN)


def smooth_map(
    section: Section,
    title: str,
    places: Array,
    key: Key,
    box: tuple[slice, ...] | None = None,
) -> Raster:
    """Stretch a coarse map over an image, or over a plane of a volume."""
    field = section.field
    longest = max(section.in_plane(field.shape))
    weights = []
    for axis, (shown, spanned) in enumerate(zip(field.box, box or field.box, strict=True)):
        length = field.shape[axis]
        count = max(2, SMOOTH_SIDE * length // longest)
        positions = shown.start + (np.arange(count) + 0.5) * length / count
        if field.ndim == 3 and axis == section.axis:
            positions = np.array([shown.start + section.index + 0.5])
        weights.append(_linear_weights(positions, spanned, places.shape[axis]))
    known = transform((~np.isnan(places)).astype(float), weights)
    smooth = transform(np.nan_to_num(places), weights) / np.where(known >= 0.5, known, np.nan)
    pixels = coloured(replace(section, index=0).cut(smooth)[:], key.stops)
    down, across = section.sides
    return Raster(title=title, pixels=pixels, down=down, across=across, key=key)


def _linear_weights(positions: Array, spanned: slice, cells: int) -> Array:
    """Interpolate between the cells' centres. Positions beyond the cells get no weight."""
    at = (positions - spanned.start) * cells / (spanned.stop - spanned.start)
    return np.asarray(hat_weights(at - 0.5, cells) * ((at >= 0) & (at <= cells))[:, None])
