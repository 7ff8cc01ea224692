"""Fit smooth fields of offset and gain.

Block means and contrasts give a start. Fisher scoring under the texture's own histogram then refines it, so
that a place with more of the bright phase is not taken for a brighter place.
"""

from __future__ import annotations

import functools
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from texstat_cli.engine.arrays import Array, Shape, ratio
from texstat_cli.engine.field import Field, describe_shape
from texstat_cli.engine.windows import Stretched
from texstat_cli.errors import InputError
from texstat_cli.methods.lighting.objects import robust_spread, without_objects
from texstat_cli.methods.lighting.surface import Smoother, Surface
from texstat_cli.results.correct import Shading

# By dimension, blocks and stored nodes along an axis. Between these nodes a line is within 0.1% of a shadow.
BLOCKS, NODES = {1: 64, 2: 16, 3: 7}, {1: 513, 2: 65, 3: 25}
# By dimension, the most pixels along an axis that the fit looks at.
SAMPLED = {1: 2**18, 2: 512, 3: 80}
FEWEST_BLOCKS, FEWEST_IN_BLOCK = 8, 8
# Scoring stops after so many steps, or when one moves the fields by under this share of the texture's spread.
STEPS, SETTLED = 10, 0.004
# The histogram: its reach and bin, and the blur that steadies its slope, all in standard deviations.
REACH, BIN, BLUR = 8.0, 0.02, 0.2
# A block further than this many robust standard deviations from the surface counts as that far.
OUTLYING = 3.5
# Contrast is kept above this share of its mean, so that a black corner's noise is not blown up.
LEAST_GAIN = 0.1


@dataclass(frozen=True)
class Blocks:
    """Each block's own estimate of the brightness and the contrast, and the pixels behind it."""

    brightness: Array
    contrast: Array
    weights: Array
    shape: Shape
    dtype: str
    name: str = ""


def fit_shading(measured: Iterable[Blocks]) -> Shading:
    """One field for one or many images. Each may have its own level and contrast."""
    first, sums, levels = None, np.zeros(1), []
    for blocks in measured:
        first = first or blocks
        if (blocks.shape, blocks.dtype) != (first.shape, first.dtype):
            odd, usual = (f"{describe_shape(b.shape)} {b.dtype}" for b in (blocks, first))
            raise InputError(
                f"one field cannot serve {blocks.name or 'an image'}, which is {odd}, and others of {usual}."
            )
        level, contrast = (
            np.average(grid, weights=blocks.weights)
            for grid in (blocks.brightness, blocks.contrast)
        )
        sums = sums + blocks.weights * np.array(
            [np.ones_like(blocks.weights), blocks.brightness - level, blocks.contrast / contrast]
        )
        levels.append(level)
    if first is None:
        raise InputError("no image could be read, so there is no field to fit.")
    smoother = _smoother(sums[0])
    brightness = smoother.fit(ratio(sums[1], sums[0]))
    contrast = smoother.fit(ratio(sums[2], sums[0]), follows=brightness)
    gain = (
        np.maximum(_tamed(contrast, smoother), LEAST_GAIN)
        if contrast.evidence
        else np.ones_like(contrast.nodes)
    )
    offset = _tamed(brightness, smoother) * (brightness.evidence > 0) + np.mean(levels) * (1 - gain)
    return Shading(offset, gain, first.shape, first.dtype)


def measure_blocks(field: Field) -> Blocks:
    values, valid = _thinned(field)
    valid = without_objects(values, valid)
    counts = [
        min(BLOCKS[field.ndim], max(1, length // (4 if field.ndim > 1 else FEWEST_IN_BLOCK)))
        for length in values.shape
    ]

    def block_sums(grid: Array) -> Array:
        for axis in reversed(range(grid.ndim)):
            grid = np.add.reduceat(
                grid, np.arange(counts[axis]) * grid.shape[axis] // counts[axis], axis
            )
        return grid

    pixels = block_sums(valid.astype(float))
    weights = pixels * (pixels >= max(FEWEST_IN_BLOCK, 0.2 * pixels.max()))
    smoother = _smoother(weights)

    def block_means(grid: Array) -> Array:
        return ratio(block_sums(grid * valid), pixels)

    def at_pixels(surface: Surface) -> Array:
        return Stretched(_tamed(surface, smoother), values.shape).band(0, len(values))

    own_level = block_means(values)
    level = smoother.fit(own_level)
    own_spread = np.sqrt(block_means((values - at_pixels(level)) ** 2))
    spread, typical = smoother.fit(own_spread, follows=level), float(own_spread[weights > 0].mean())
    if not typical:
        raise InputError(
            "is mostly flat, so there is no contrast to measure shading by. Try --ignore-value."
        )
    blur = _blur(field, typical)
    for _ in range(STEPS):
        scores = (values - at_pixels(level)) / np.maximum(at_pixels(spread), LEAST_GAIN * typical)
        shift, stretch = map(block_means, _influences(scores, valid, blur))
        own_level = level.blocks + _reined(shift * spread.blocks, weights)
        own_spread = spread.blocks * (1 + _reined(stretch, weights))
        previous, level = (level.blocks, spread.blocks), smoother.fit(own_level)
        spread = smoother.fit(own_spread, follows=level)
        if (
            (np.subtract(previous, (level.blocks, spread.blocks))[:, weights > 0]).std(1).max()
            < SETTLED * typical
        ):
            break
    return Blocks(own_level + field.centre, own_spread, weights, field.shape, field.depth)


def _blur(field: Field, spread: float) -> float:
    """At least one grey level, or the histogram of integers would be a comb."""
    return max(BLUR, (field.values.dtype.kind != "f") / spread)


def _smoother(weights: Array) -> Smoother:
    if np.count_nonzero(weights) < FEWEST_BLOCKS:
        raise InputError("has too few pixels to fit a shading field.")
    return _cached_smoother((weights / weights.max()).round(2).tobytes(), weights.shape)


@functools.lru_cache(2)
def _cached_smoother(weights: bytes, shape: Shape) -> Smoother:
    return Smoother(np.frombuffer(weights).reshape(shape), (NODES[len(shape)],) * len(shape))


def _thinned(field: Field) -> tuple[Array, Array]:
    """Evenly spread pixels, centred, and whether they count. Clipped pixels say nothing of the lighting."""
    picks = [
        ((np.arange(k) + 0.5) * n / k).astype(int)
        for n in field.shape
        for k in [min(n, SAMPLED[field.ndim])]
    ]

    def take(start: int, stop: int) -> tuple[Array, Array]:
        values, valid = field.band(start, stop)
        index = np.ix_(picks[0][(start <= picks[0]) & (picks[0] < stop)] - start, *picks[1:])
        return values[index], np.ones(values[index].shape, bool) if valid is None else valid[index]

    values, valid = map(np.concatenate, zip(*field.sweep(take), strict=True))
    if values.dtype.kind == "u":
        valid &= (values > 0) & (values < np.iinfo(values.dtype).max)
    if not valid.any():
        raise InputError("has too few pixels to fit a shading field.")
    return np.where(valid, values - field.centre, 0).astype(float), valid


def _influences(scores: Array, valid: Array, blur: float) -> tuple[Array, Array]:
    """What each pixel says of a shift and of a stretch, scaled so that their means estimate those."""
    bins = (np.clip(scores + REACH, 0, 2 * REACH) / BIN + 0.5).astype(np.intp)
    centres = np.arange(-REACH, REACH + BIN / 2, BIN)
    counts = np.bincount(bins[valid], minlength=len(centres)) / np.count_nonzero(valid)
    reach = min(round(4 * blur / BIN), len(centres) // 2 - 1)
    kernel = np.exp(-0.5 * (np.arange(-reach, reach + 1) * BIN / blur) ** 2)
    slope = -np.gradient(np.log(np.convolve(counts, kernel, "same") + 1e-4), BIN)
    functions = np.array([slope, slope * centres])
    responses = (
        np.gradient(functions, BIN, axis=1) * counts @ np.array([np.ones_like(centres), centres]).T
    )
    shift, stretch = np.linalg.pinv(responses) @ (functions - (functions @ counts)[:, None])
    return shift[bins], stretch[bins]


def _reined(steps: Array, weights: Array) -> Array:
    limit = OUTLYING * robust_spread(steps[weights > 0])
    return np.clip(steps, -limit, limit)


def _tamed(surface: Surface, smoother: Smoother) -> Array:
    """The nodes, kept near the range that was measured: under a mask the surface is only a guess."""
    seen = surface.blocks[smoother.used]
    return np.asarray(
        np.clip(surface.nodes, seen.min() - np.ptp(seen) / 2, seen.max() + np.ptp(seen) / 2)
    )
