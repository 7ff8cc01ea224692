"""Textures grown from random points: Boolean discs and fibres, and Voronoi grains."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.random import Generator

from texstat_cli.engine.arrays import Array, Shape
from texstat_cli.engine.rows import BAND_PIXELS, spans
from texstat_cli.methods.synth.sample import Sample, turned
from texstat_cli.settings.option import require
from texstat_cli.settings.synth import MOST_PIXELS

# Fibres take this many directions, drawn anew for each image.
DIRECTIONS = 48


def discs(rng: Generator, shape: Shape, fraction: float, radius: float) -> Sample:
    """Draw a Boolean model of discs or spheres of one radius, which cover `fraction`."""
    offsets = _box(radius, len(shape))
    disc = offsets[:, (offsets**2).sum(0) <= radius**2]
    return _boolean(rng, shape, fraction, [disc])


def fibres(
    rng: Generator,
    shape: Shape,
    fraction: float,
    length: float,
    width: float,
    angle: float,
    scatter: float,
) -> Sample:
    """Draw a Boolean model of straight fibres."""
    offsets = _box((length + width) / 2, len(shape))
    squared_distance = (offsets**2).sum(0)
    particles = []
    for turn, dip in rng.normal(0, scatter, (DIRECTIONS, 2)):
        along = turned(list(offsets), angle + turn)[0]
        if len(shape) == 3:
            along = along * math.cos(math.radians(dip)) + offsets[0] * math.sin(math.radians(dip))
        within_length = np.abs(along) <= length / 2
        within_width = squared_distance - along**2 <= (width / 2) ** 2
        particles.append(offsets[:, within_length & within_width])
    return _boolean(rng, shape, fraction, particles)


def grains(rng: Generator, shape: Shape, diameter: float) -> Sample:
    """Draw the Voronoi cells of Poisson points `diameter` apart, each with a normal grey level."""
    from scipy import spatial

    margin = 3 * diameter
    extent = np.add(shape, 2 * margin)
    count = max(1, rng.poisson(np.prod(extent / diameter)))
    tree = spatial.KDTree(rng.random((count, len(shape))) * extent - margin)
    levels = rng.standard_normal(count, np.float32)
    values = np.empty(math.prod(shape), np.float32)
    for start, stop in spans(values.size, BAND_PIXELS):
        pixels = np.column_stack(np.unravel_index(np.arange(start, stop), shape))
        _, nearest = tree.query(pixels, workers=-1)
        values[start:stop] = levels[nearest]
    return Sample(values.reshape(shape))


def _box(reach: float, ndim: int) -> Array:
    """The offsets of all pixels within `reach` along each axis, one in each column."""
    require(
        (2 * reach + 1) ** ndim <= MOST_PIXELS / 16,
        "The particles are too large for so many dimensions.",
    )
    return np.indices((2 * int(reach) + 1,) * ndim).reshape(ndim, -1) - int(reach)


def _boolean(rng: Generator, shape: Shape, fraction: float, particles: Sequence[Array]) -> Sample:
    """Paint particles at Poisson points, where exp(-density * their areas) = 1 - fraction."""
    reach = max(int(np.abs(particle).max()) for particle in particles)
    density = -math.log1p(-fraction) / sum(particle.shape[1] for particle in particles)
    # Centres lie up to one reach outside the image, and their particles up to two.
    extent = np.add(shape, 2 * reach)
    canvas = np.zeros([length + 4 * reach for length in shape], bool)
    strides = np.array(canvas.strides)
    for particle in particles:
        count = rng.poisson(density * extent.prod())
        centres = (rng.integers(0, extent, (count, len(shape))) + reach) @ strides
        for some in np.array_split(centres, 1 + count * particle.shape[1] // BAND_PIXELS):
            canvas.ravel()[np.add.outer(some, strides @ particle)] = True
    image = tuple(slice(2 * reach, 2 * reach + length) for length in shape)
    return Sample.of_phase(canvas[image], fraction)
