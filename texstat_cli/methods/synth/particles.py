"""Textures grown from random points: Boolean discs and fibres, and Voronoi grains."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np
from numpy.random import Generator

from texstat_cli.engine.arrays import Array, Shape
from texstat_cli.methods.synth.sample import Sample, turned
from texstat_cli.settings.option import require
from texstat_cli.settings.synth import MOST_PIXELS

# Fibres take this many directions, drawn anew for each image.
DIRECTIONS = 48


def discs(rng: Generator, shape: Shape, fraction: float, radius: float) -> Sample:
    offsets = _box(radius, len(shape))
    return _boolean(rng, shape, fraction, [offsets[:, (offsets**2).sum(0) <= radius**2]])


def fibres(
    rng: Generator,
    shape: Shape,
    fraction: float,
    length: float,
    width: float,
    angle: float,
    scatter: float,
) -> Sample:
    offsets, stamps = _box((length + width) / 2, len(shape)), []
    for turn, dip in rng.normal(0, scatter, (DIRECTIONS, 2)):
        along = turned(list(offsets), angle + turn)[0]
        if len(shape) == 3:
            along = along * math.cos(math.radians(dip)) + offsets[0] * math.sin(math.radians(dip))
        stamps.append(
            offsets[
                :,
                (np.abs(along) <= length / 2)
                & ((offsets**2).sum(0) - along**2 <= (width / 2) ** 2),
            ]
        )
    return _boolean(rng, shape, fraction, stamps)


def grains(rng: Generator, shape: Shape, diameter: float) -> Sample:
    from scipy import spatial

    margin = 3 * diameter
    extent = np.add(shape, 2 * margin)
    seeds = (
        rng.random((max(1, rng.poisson(np.prod(extent / diameter))), len(shape))) * extent - margin
    )
    tree, levels = spatial.KDTree(seeds), rng.standard_normal(len(seeds), np.float32)
    values = np.empty(math.prod(shape), np.float32)
    for start in range(0, values.size, 2**20):
        pixels = np.unravel_index(np.arange(start, min(start + 2**20, values.size)), shape)
        values[start : start + 2**20] = levels[tree.query(np.column_stack(pixels), workers=-1)[1]]
    return Sample(values.reshape(shape))


def _box(reach: float, ndim: int) -> Array:
    require(
        (2 * reach + 1) ** ndim <= MOST_PIXELS / 16,
        "The particles are too large for so many dimensions.",
    )
    return np.indices((2 * int(reach) + 1,) * ndim).reshape(ndim, -1) - int(reach)


def _boolean(rng: Generator, shape: Shape, fraction: float, stamps: Sequence[Array]) -> Sample:
    """Stamps at Poisson points, of the density at which a pixel is missed with chance 1 - fraction."""
    reach = max(int(np.abs(stamp).max()) for stamp in stamps)
    canvas = np.zeros([length + 4 * reach for length in shape], bool)
    density = -math.log1p(-fraction) / sum(stamp.shape[1] for stamp in stamps)
    extent, strides = np.add(shape, 2 * reach), np.array(canvas.strides)
    for stamp in stamps:
        germs = (
            rng.integers(0, extent, (rng.poisson(density * extent.prod()), len(shape))) + reach
        ) @ strides
        for some in np.array_split(germs, 1 + len(germs) * stamp.shape[1] // 2**22):
            canvas.ravel()[np.add.outer(some, strides @ stamp)] = True
    return Sample.of_phase(
        canvas[tuple(slice(2 * reach, 2 * reach + length) for length in shape)], fraction
    )
