"""What a classifier sees of each pixel: its level, slope and curvature at several scales."""

import functools
import itertools
import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np

from texstat_cli.engine.arrays import Array
from texstat_cli.engine.boxes import Box, shape_of, widened, within
from texstat_cli.engine.colour import chromas
from texstat_cli.engine.field import NO_PIXELS, Band, Field
from texstat_cli.engine.filters import differences, filled_in, gaussian, radius_of
from texstat_cli.engine.sampling import as_single
from texstat_cli.errors import InputError

# Gaussians start at this width in pixels, and double. By dimension, there are so many.
FINEST = 0.7
SCALES = {2: 6, 3: 4}
# By dimension, the side of the tiles that are described at a time.
TILE = {2: 640, 3: 96}


# A picture is sampled at so many pixels, from at most so many of its tiles.
DESCRIBED = 2**14
SAMPLED_TILES = 3

# The centre and the unit of grey levels.
Scale = tuple[float, float]
Kind = Literal["level", "difference", "root"]


@dataclass(frozen=True)
class Description:
    """How pixels are described: with `colour` or not, and in `unit`s of grey from a `centre`."""

    ndim: int
    colour: bool
    centre: float
    unit: float

    def of(self, field: Field, box: Box) -> Array:
        """Describe each pixel of a box, in a row for each feature."""
        reach = radius_of(FINEST * 2 ** (SCALES[self.ndim] - 1))
        around = widened(box, reach, field.shape)
        part = field.crop(around)
        values, valid = part.everything()
        planes = [np.subtract(values, self.centre, dtype=np.result_type(values, np.float32))]
        if self.colour:
            planes += (0 * values,) * 2 if part.colour is None else chromas(part.colour[:])
        grey, *tints = (
            filled_in(Band(as_single(plane / self.unit), valid), reach / 4) for plane in planes
        )
        features = np.empty((len(self._kinds), *shape_of(box)), np.float32)
        for row, (_, feature) in zip(features, _features(grey, tints), strict=True):
            row[...] = feature[within(box, around)]
        return features.reshape(len(features), -1)

    def sample(self, field: Field) -> Array:
        """Describe some of a field's valid pixels, in random order."""
        rng = np.random.default_rng(0)
        tiles = list(tiles_in(field.shape, slice(0, field.shape[0])))
        parts = []
        for place in rng.permutation(len(tiles)):
            counted = np.flatnonzero(field.crop(tiles[place]).everything().known)
            if counted.size:
                parts.append(self.of(field, tiles[place])[:, rng.choice(counted, DESCRIBED)])
            if len(parts) == SAMPLED_TILES:
                break
        if not parts:
            raise InputError(NO_PIXELS)
        return rng.permutation(np.hstack(parts), axis=1)

    def rescaled(self, features: Array, scale: Scale) -> Array:
        """Turn its features into those on another grey scale."""
        gain = self.unit / scale[1]
        gains = np.where(self._kinds == "root", math.sqrt(gain), gain)
        offsets = (self._kinds == "level") * (self.centre - scale[0]) / scale[1]
        return np.asarray(features * gains[:, None] + offsets[:, None], np.float32)

    @property
    def _kinds(self) -> Array:
        return _kinds(self.ndim, self.colour)


@functools.cache
def _kinds(ndim: int, colour: bool) -> Array:
    blank = np.zeros((3,) * ndim, np.float32)
    return np.array([kind for kind, _ in _features(blank, [blank] * 2 * colour)])


def tiles_in(shape: tuple[int, ...], rows: slice) -> Iterator[Box]:
    """Cut some rows of a field into tiles of about equal size."""
    sides = []
    for side in (rows, *(slice(0, length) for length in shape[1:])):
        count = math.ceil((side.stop - side.start) / TILE[len(shape)])
        edges = np.linspace(side.start, side.stop, count + 1).astype(int).tolist()
        sides.append([slice(*ends) for ends in itertools.pairwise(edges)])
    return itertools.product(*sides)


def _features(grey: Array, tints: list[Array]) -> Iterator[tuple[Kind, Array]]:
    """Sizes are square roots, which a network tells apart better. None depends on direction."""
    roughness: list[Array] = []
    blurred = 0.0
    for scale in range(SCALES[grey.ndim]):
        sigma = FINEST * 2**scale
        step = math.sqrt(sigma**2 - blurred**2)
        blurred = sigma
        grey = gaussian(grey, step)
        tints = [gaussian(tint, step) for tint in tints]
        roughness = [gaussian(finer, step) for finer in roughness]
        slopes = differences(grey)
        hessian = [differences(slope) for slope in slopes]
        laplacian = sum(row[axis] for axis, row in enumerate(hessian))
        squares = sum(entry * entry for row in hessian for entry in row)
        slope = np.asarray(np.sqrt(np.sqrt(sum(part * part for part in slopes))))
        yield "level", grey
        yield "root", slope
        yield "difference", np.asarray(laplacian)
        shear = np.abs(squares - laplacian * laplacian / grey.ndim)
        yield "root", np.asarray(np.sqrt(np.sqrt(shear)))
        if scale % 2:
            yield from (("difference", tint) for tint in tints)
            yield from (("root", finer) for finer in roughness)
        if scale < 3:
            roughness.append(slope)
