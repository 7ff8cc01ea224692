"""The means of real regions: those that are quoted, and one that stands far from all the rest.

A slow trend dilutes an agglomerate or a band, which also raises the spectrum that it is tested
against. The worst region's mean shows it.
"""

import functools

import numpy as np

from texstat_cli.engine.arrays import Array, pool, ratio, transform
from texstat_cli.engine.robust import robust_spread
from texstat_cli.results.specimen import Place

# So many blocks fit along each axis, and so many bands across the field.
BLOCKS = 6
BANDS = 25
# Quoted blocks are larger, or chance would widen their range by a sixth.
QUOTED_BLOCKS = 5
# Bands are sought in so many directions, on so many cells each way, in so many steps to a band.
DIRECTIONS = 36
BAND_CELLS = 64
STEPS = 4
# A region counts if it has this share of the pixels of a whole one.
FILLED = 0.6
# It stands out if it lies further from the median than both so many standard deviations of the
# texture, and so many of its fellows' means.
BLOCK_LIMITS = (1.2, 4.0)
BAND_LIMITS = (0.6, 8.0)
AXES = "zyx"
ENDS = (("first slices", "last slices"), ("top", "bottom"), ("left", "right"))
SERIES_ENDS = (("start", "end"),)
# An extreme is the part of the field that comes within this share of the trend's range of it.
EXTREME = 0.2


def block_means(values: Array, pixels: Array) -> Array:
    """Average the cells in a block about each, moved in at the border. Empty cells get NaN."""
    means, held = _blocks(values, pixels, QUOTED_BLOCKS)
    margins = [(spare - spare // 2, spare // 2) for spare in np.subtract(pixels.shape, held.shape)]
    return np.where(pixels > 0, np.pad(np.where(held, means, np.nan), margins, "edge"), np.nan)


def find_outlier(scores: Array, pixels: Array) -> str | None:
    """Name one block or band that is far from the rest, in cells of standard scores."""
    blocks, held = _blocks(scores, pixels, BLOCKS)
    filled = held > FILLED * held.max()
    if _stands_out(blocks[filled], *BLOCK_LIMITS):
        distances = np.where(filled, np.abs(blocks - np.median(blocks[filled])), np.nan)
        return f"one cluster ({locate(distances).highest})"
    worst = _worst_bands(scores, pixels)
    return "one band" if _stands_out(worst, *BAND_LIMITS) else None


def _stands_out(means: Array, size: float, rarity: float) -> bool:
    furthest = np.abs(means - np.median(means)).max()
    return bool(furthest > max(size, rarity * robust_spread(means)))


def _blocks(values: Array, pixels: Array, count: int) -> tuple[Array, Array]:
    """Give the mean and the pixels of a block at every place where one fits."""
    windows = [_window(length, max(1, round(length / count))) for length in pixels.shape]
    held = transform(pixels, windows)
    return ratio(transform(values * pixels, windows), held), held


def _worst_bands(scores: Array, pixels: Array) -> Array:
    """Give the bands' means in the direction, or along the axis, that has the furthest."""
    side = [max(1, round(length / BAND_CELLS)) for length in pixels.shape]
    totals = pool((scores - np.average(scores, weights=pixels)) * pixels, side)
    pixels = pool(pixels, side)
    count = STEPS * BANDS
    directions = strips_of(pixels.shape, count)
    windows = np.tri(count + STEPS, count + 1) - np.tri(count + STEPS, count + 1, -STEPS)
    total, held = (
        np.array([np.bincount(strips, sums, count + 1) for strips in directions]) @ windows.T
        for sums in (totals.ravel(), pixels.ravel().astype(float))
    )
    filled = held > FILLED * pixels.sum() / BANDS
    means = ratio(total, held) * filled
    worst = np.abs(means).max(1).argmax()
    return np.asarray(means[worst, filled[worst]])


@functools.lru_cache(2)
def strips_of(shape: tuple[int, ...], count: int) -> Array:
    """Number each cell's strip, of so many, with a row for each direction."""
    angles = np.arange(DIRECTIONS) * np.pi / DIRECTIONS
    ways = np.eye(3) if len(shape) == 3 else np.column_stack([np.cos(angles), np.sin(angles)])
    steps = count * ways / shape / np.abs(ways).sum(1, keepdims=True)
    distances = steps @ np.indices(shape).reshape(len(shape), -1)
    return np.asarray((distances - distances.min(1, keepdims=True)).astype(np.intp))


def locate(trend: Array) -> Place:
    """Name the places of a trend's extremes, which are never the same."""
    low = np.nanmin(trend)
    high = np.nanmax(trend)
    margin = EXTREME * (high - low)
    highest = _name(trend >= high - margin)
    lowest = _name(trend <= low + margin)
    names = (highest, lowest)
    if highest == lowest or ("edges" in names and "middle" not in names):
        highest = _name(trend == high)
        lowest = _name(trend == low)
    return Place(highest, "elsewhere" if lowest == highest else lowest, _main_axis(trend))


def _main_axis(trend: Array) -> str:
    """Name the axis whose profile holds most of the trend."""
    valid = ~np.isnan(trend)
    centred = np.nan_to_num(trend - np.nanmean(trend))
    spreads = []
    for axis in range(trend.ndim):
        others = tuple(other for other in range(trend.ndim) if other != axis)
        spreads.append((centred.sum(others) ** 2 / np.maximum(valid.sum(others), 1)).sum())
    return AXES[-trend.ndim :][np.argmax(spreads)]


def _name(part: Array) -> str:
    offsets = (2 * np.argwhere(part) + 1) / part.shape - 1
    ends = SERIES_ENDS if part.ndim == 1 else ENDS[-part.ndim :]
    words = [
        pair[int(offset > 0)]
        for offset, pair in zip(offsets.mean(0), ends, strict=True)
        if abs(offset) > 1 / 3
    ]
    if words:
        return (", " if part.ndim == 3 else " ").join(words)
    return "edges" if np.abs(offsets).max(1).mean() > 2 / 3 else "middle"


@functools.lru_cache(16)
def _window(length: int, width: int) -> Array:
    """Make the matrix that sums each run of this width."""
    places = length - width + 1
    return np.asarray(np.tri(places, length, width - 1) - np.tri(places, length, -1))
