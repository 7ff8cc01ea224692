"""The shapes of which light is made, in families that are kept or dropped together."""

from __future__ import annotations

import functools
import itertools
from collections.abc import Sequence
from enum import IntEnum

import numpy as np

from texstat_cli.engine.arrays import Array, Shape

# Along an axis with fewer blocks than this, the light is taken as even.
FEWEST_BLOCKS_ALONG = 4
# A shadow is made of Gaussian bumps: so many to a block along an axis, up to the most.
BUMPS_PER_BLOCK = 0.7
MOST_BUMPS = 11


class Family(IntEnum):
    """From what any lamp and lens give, to what only some do."""

    RAMP = 0
    BOWL = 1
    QUADRATIC = 2
    VIGNETTE = 3
    QUARTIC = 4
    SHADOW = 5


def shapes(blocks: Shape, places: Sequence[Array], last: Family) -> tuple[Array, Array]:
    """Evaluate the shapes on a lattice."""
    lattice = np.meshgrid(*(2 * along - 1 for along in places), indexing="ij")
    axes = [
        coordinate.ravel()
        for coordinate, count in zip(lattice, blocks, strict=True)
        if count >= FEWEST_BLOCKS_ALONG
    ]
    bowl = np.sum([axis**2 - 1 / 3 for axis in axes], 0)
    families = [
        axes,
        [bowl],
        _monomials(axes, 2),
        [bowl * other for other in (*axes, bowl)],
        _monomials(axes, 3) + _monomials(axes, 4),
    ]
    if last == Family.SHADOW:
        bumps = (_bumps(count, along) for count, along in zip(blocks, places, strict=True))
        families.append(list(functools.reduce(np.kron, bumps)))
    families = families[: last + 1]
    values = np.array([shape for family in families for shape in family]).T
    return values, np.repeat(np.arange(len(families)), [len(family) for family in families])


def _monomials(axes: list[Array], degree: int) -> list[Array]:
    choices = itertools.combinations_with_replacement(axes, degree)
    return [functools.reduce(np.multiply, factors) for factors in choices]


def _bumps(blocks: int, places: Array) -> Array:
    """One in each row, as wide as they are far apart."""
    count = min(MOST_BUMPS, round(BUMPS_PER_BLOCK * blocks))
    distances = np.subtract.outer(np.arange(count), places * (count - 1))
    return np.asarray(np.exp(-0.5 * distances**2))
