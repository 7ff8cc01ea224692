"""Remember points of the good images, and score a point by its distance to the nearest of them.

This is PatchCore (Roth et al. 2022) on plain filters. No model of the good parts is fitted, so
their rims and highlights excuse only what looks like them.
"""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from texstat_cli.engine.arrays import NEGLIGIBLE, Array, least_squared_distances
from texstat_cli.methods.scan.grids import blurred
from texstat_cli.methods.scan.peaks import find_peaks
from texstat_cli.methods.scan.reference.points import FINE, LEVELS, POOLED, STEP, TINTS, Description
from texstat_cli.results.scan import Memory, Peaks

# So many points are remembered. They are drawn by this power of their distance from the mean.
REMEMBERED = 4000
RARITY = 8
# The weight of the distance to an edge, against that of one response.
EDGE_WEIGHT = 3.0
# A widely pooled response's logarithm starts from this share of its mean, so a smooth patch shows.
POOLED_FLOOR = 0.2
# A tint is measured in at least this share of the grey level: JPEG leaves faint ones.
FAINTEST_TINT = 0.02
# Every point meets this share of the memory, and only the second share of them the whole.
SCREEN = 1 / 16
DOUBTFUL = 0.15
SMOOTHING = 0.7
# The threshold rests on at least so many peaks. With fewer images, each gives several.
FEWEST_PEAKS = 12
# The parts are of a plain texture if at most this share of them has marks.
MARKED = 0.1


def remember(images: Sequence[Sequence[Description]], brightness: float) -> Memory:
    """Draw points from each image's tiles, and score each image against the others'."""
    is_plain = np.mean([any(tile.has_marks for tile in image) for image in images]) <= MARKED
    if len(images) == 1:
        images = [[_rows(tile, half) for tile in images[0]] for half in (0, 1)]
    tiles = [(owner, tile) for owner, image in enumerate(images) for tile in image]
    tiles = [(owner, tile) for owner, tile in tiles if tile.depth.any()]
    shared = min(tile.responses.shape[-1] for _, tile in tiles)
    units = np.mean([tile.responses[tile.depth > 0, :shared].mean(0) for _, tile in tiles], 0)
    # Along a brushed texture there is little but what leaks from across it.
    for kind in (FINE, POOLED):
        by_level = units[kind].reshape(LEVELS, -1)
        np.maximum(by_level, by_level.mean(1, keepdims=True), out=by_level)
    units[TINTS] += FAINTEST_TINT * abs(brightness)
    units = np.maximum(units, 1e-6 * units.max() + 1e-30)
    points = [_points(tile, units) for _, tile in tiles]
    owners = np.repeat([owner for owner, _ in tiles], [len(own) for own in points])
    everything = np.concatenate(points)
    spreads = everything.std(0) + NEGLIGIBLE
    # The widely pooled responses are stretched until they vary as much as the fine ones.
    stretch = float(spreads[FINE].mean() / spreads[POOLED].mean())
    everything[:, POOLED] *= stretch
    weights = np.linalg.norm(everything - everything.mean(0), axis=1).astype(float) ** RARITY
    waits = np.random.default_rng(0).exponential(size=len(weights)) / (weights + 1e-30)
    drawn = np.argsort(waits)[:REMEMBERED]
    memory = Memory(
        everything[drawn].astype(np.float16), tuple(units.tolist()), stretch, bool(is_plain)
    )

    heights: list[list[float]] = [[] for _ in images]
    areas = np.zeros(len(images))
    for owner, tile in tiles:
        others = memory.points[owners[drawn] != owner]
        scores = distances(tile, replace(memory, points=others) if len(others) else memory)
        heights[owner] += [peak.height for peak in find_peaks(scores, tile.depth > 0)]
        areas[owner] += np.count_nonzero(tile.depth) * STEP**2
    each = math.ceil(FEWEST_PEAKS / len(images))
    held_out = (
        Peaks(tuple(sorted(own, reverse=True)[:each]), float(area))
        for own, area in zip(heights, areas, strict=True)
    )
    return replace(memory, held_out=tuple(held_out))


def distances(tile: Description, memory: Memory) -> Array:
    """Map each point's smoothed distance to the nearest that is remembered."""
    points = _points(tile, np.array(memory.units))
    points[:, POOLED] *= memory.stretch
    remembered = memory.points.astype(np.float32)
    squares = least_squared_distances(points, remembered[:: round(1 / SCREEN)])
    doubtful = squares >= np.quantile(squares, 1 - DOUBTFUL)
    squares[doubtful] = least_squared_distances(points[doubtful], remembered)
    squares[~doubtful] = np.minimum(squares[~doubtful], np.median(squares[doubtful]))
    grid = np.zeros(tile.depth.shape, np.float32)
    grid[tile.depth > 0] = np.sqrt(np.maximum(squares, NEGLIGIBLE))
    return blurred(grid, SMOOTHING)


def _points(tile: Description, units: Array) -> Array:
    """A grey picture has no tints, and a grey reference asks for none."""
    inside = tile.depth > 0
    responses = tile.responses[inside, : len(units)]
    responses = np.pad(responses, ((0, 0), (0, len(units) - responses.shape[1])))
    depth = EDGE_WEIGHT * np.log(tile.depth[inside])
    responses = responses / units.astype(np.float32) + 1
    responses[:, POOLED] += POOLED_FLOOR - 1
    return np.column_stack([np.log(responses), depth])


def _rows(tile: Description, half: int) -> Description:
    responses, depth = (np.array_split(grid, 2)[half] for grid in (tile.responses, tile.depth))
    return Description(responses, depth)
