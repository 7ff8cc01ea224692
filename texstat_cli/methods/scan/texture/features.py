"""What the maps are made from: a Gaussian pyramid, and the local energies of its luminance."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from texstat_cli.engine.arrays import NEGLIGIBLE, Array
from texstat_cli.engine.opencv import cv2
from texstat_cli.methods.scan.grids import NEIGHBOURS, blurred, halved
from texstat_cli.methods.scan.texture.flatten import Flat

# Values beyond this many standard deviations are compressed: a skewed texture's own specks would
# give the score a heavy tail.
SOFT_LIMIT = 2.0
LEVELS = 5
# Lines and energies are measured on this many of the levels, from the finest.
FILTERED = 4
# Energies are kept on the grid of this level.
ENERGY_LEVEL = 2
# Filters near an edge see the padding. Their responses fade in over this many of a level's points.
FADE = 3.0
# A line along an edge gathers the padding's effect from all its length, so lines fade in later.
LINE_FADE = 5.0
# Added to each energy as a share of its mean: a plain patch must not go to minus infinity.
ENERGY_FLOOR = 0.3
# The least divisor of a filter's response, in standard deviations: a level may have none at all.
LEAST_ENERGY = 0.01


@dataclass(frozen=True)
class Level:
    """The picture with a point every `step` pixels. `trust` rises from 0 at any edge to 1."""

    channels: Array
    trust: Array
    line_trust: Array
    step: int

    @cached_property
    def near_edge(self) -> Array:
        """The flat indices of the points that are not fully trusted."""
        return np.flatnonzero(self.trust < 1)


class Features(NamedTuple):
    """`energies` has five for each filtered level along its last axis, over their means.

    `seen` is each of those levels' trust on the same grid. The rest of an energy is filled with 1.
    """

    levels: list[Level]
    energies: Array
    seen: Array
    flat: Flat

    @property
    def valid(self) -> Array:
        """The pixels that count."""
        return self.flat.valid


def features_of(flat: Flat) -> Features:
    """Build the pyramid, and measure the energies."""
    depth = _depth(flat.valid)
    channels = flat.channels.copy()
    far = np.flatnonzero(np.abs(channels) > SOFT_LIMIT)
    beyond = channels.take(far) / SOFT_LIMIT
    channels.put(far, np.copysign(SOFT_LIMIT * (1 + np.log(np.abs(beyond))), beyond))
    levels = []
    for step in (2**index for index in range(LEVELS)):
        points = depth[::step, ::step] / step - 1
        trust, line_trust = (np.clip(points / fade, 0, 1) for fade in (FADE, LINE_FADE))
        levels.append(Level(channels, trust, line_trust, step))
        channels = halved(channels)
    grid = levels[ENERGY_LEVEL]
    seen = [_regridded(level.trust, grid) for level in levels[:FILTERED]]
    responses = [
        (_regridded(response, grid), share)
        for level, share in zip(levels, seen, strict=False)
        for response in _responses(level)
    ]
    means = [float(energy.sum() / (share.sum() + NEGLIGIBLE)) for energy, share in responses]
    energies = [_relative(*response, mean) for response, mean in zip(responses, means, strict=True)]
    stacked = np.asarray(cv2.merge(energies))
    return Features(levels, stacked, np.dstack(seen), flat)


def log_energies(energies: Array, sigma: float) -> Array:
    """Take the logarithm of each energy's mean in Gaussian windows."""
    means = blurred(energies - 1, sigma, zero_beyond=True)
    means += 1 + ENERGY_FLOOR
    return np.asarray(np.log(means, out=means))


def _depth(valid: Array) -> Array:
    """Each pixel's distance from the border, or from the nearest hole in the specimen."""
    if valid.all():
        ends = (np.arange(1, length + 1, dtype=np.float32) for length in valid.shape)
        return np.asarray(np.minimum.outer(*(np.minimum(end, end[::-1]) for end in ends)))
    # Scattered missing pixels are no edge.
    inside = cv2.morphologyEx(valid.astype(np.uint8), cv2.MORPH_CLOSE, NEIGHBOURS)
    return np.asarray(cv2.distanceTransform(np.pad(inside, 1), cv2.DIST_C, 3)[1:-1, 1:-1])


def _responses(level: Level) -> Iterator[Array]:
    """The rectified slope in four directions, and the rectified curvature, as far as trusted."""
    luminance = np.ascontiguousarray(level.channels[..., 0])
    height, width = luminance.shape
    framed = cv2.copyMakeBorder(luminance, 1, 1, 1, 1, cv2.BORDER_REFLECT)
    for down, across in ((0, 1), (1, 1), (1, 0), (1, -1)):
        ahead = framed[1 + down :, 1 + across :][:height, :width]
        behind = framed[1 - down :, 1 - across :][:height, :width]
        slope: Array = cv2.absdiff(ahead, behind)
        yield np.multiply(slope, level.trust, out=slope)
    curvature: Array = np.abs(cv2.Laplacian(luminance, -1))
    yield np.multiply(curvature, level.trust, out=curvature)


def _regridded(values: Array, grid: Level) -> Array:
    while len(values) > len(grid.trust):
        values = halved(values)
    if len(values) < len(grid.trust):
        return np.asarray(cv2.pyrUp(values, dstsize=grid.trust.shape[::-1]))
    return values


def _relative(energy: Array, seen: Array, mean: float) -> Array:
    """Over its mean, which also stands in for what the edges hide."""
    return np.asarray(1 + (energy - mean * seen) / (mean + LEAST_ENERGY))
