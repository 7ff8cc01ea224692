"""The model of light: one smooth surface, fitted by Bayesian regression."""

import functools
import itertools
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from texstat_cli.engine.arrays import Array, Shape

# Along an axis with fewer blocks than this, the light is taken as even.
FEWEST_BLOCKS_ALONG = 4
# A flexible surface has this many Gaussian bumps to a block along each axis, up to the most.
BUMPS_PER_BLOCK = 0.6
MOST_BUMPS = 10
# By dimension, the nodes along an axis at which a surface is kept.
NODES = {1: 513, 2: 65, 3: 25}
# The prior standard deviation of a coefficient starts at the first, and stays above the second.
FIRST_SCALE = 0.3
LEAST_SCALE = 1e-4
UPDATES = 6
# Each fitted degree of freedom counts this much, so that a family at the noise's level dies out.
PARSIMONY = 1.3


@dataclass(frozen=True)
class Basis:
    """The shapes of light over a grid of `blocks`. Only a `flexible` one can follow a shadow."""

    blocks: Shape
    flexible: bool = False

    def shapes(self, places: Sequence[Array]) -> tuple[Array, Array]:
        """Evaluate each shape on a lattice from 0 to 1, and number its family."""
        lattice = np.meshgrid(*(2 * along - 1 for along in places), indexing="ij")
        ramps = [
            coordinate.ravel()
            for coordinate, count in zip(lattice, self.blocks, strict=True)
            if count >= FEWEST_BLOCKS_ALONG
        ]
        bowl = np.sum([ramp**2 - 1 / 3 for ramp in ramps], 0)
        quadratics = [a * b for a, b in itertools.combinations_with_replacement(ramps, 2)]
        families = [ramps, [bowl], quadratics, [bowl * other for other in (*ramps, bowl)]]
        if self.flexible:
            bumps = map(_bumps, self.blocks, places, strict=True)
            families.append(list(functools.reduce(np.kron, bumps)))
        numbers = np.repeat(np.arange(len(families)), [len(family) for family in families])
        return np.array([shape for family in families for shape in family]).T, numbers

    @functools.cached_property
    def at_blocks(self) -> tuple[Array, Array]:
        """The shapes at the blocks' centres, and their families."""
        return self.shapes([(np.arange(count) + 0.5) / count for count in self.blocks])

    @functools.cached_property
    def at_nodes(self) -> Array:
        """The shapes at the nodes, along a last axis."""
        count = NODES[len(self.blocks)]
        shapes, _ = self.shapes([np.linspace(0, 1, count)] * len(self.blocks))
        return shapes.reshape(*[count] * len(self.blocks), -1)

    def offset_and_gain(self, weights: Array, coupling: float, seen: Array) -> tuple[Array, Array]:
        """Turn a surface h into observed = exp(k h) true + (exp(k h) - 1) / k, at the nodes.

        That is a gain about a black level of -1 / k. At k = 0 the light is added.
        """
        measured = self.at_blocks[0][seen] @ weights
        margin = np.ptp(measured) / 2
        heights = np.clip(self.at_nodes @ weights, measured.min() - margin, measured.max() + margin)
        heights -= measured.mean()
        growth = np.expm1(coupling * heights)
        return (growth / coupling if coupling else heights), 1 + growth


def _bumps(blocks: int, places: Array) -> Array:
    """Make one in each row, as wide as they are far apart."""
    count = min(MOST_BUMPS, round(BUMPS_PER_BLOCK * blocks))
    return np.asarray(np.exp(-(np.subtract.outer(np.arange(count), places * (count - 1)) ** 2) / 2))


def regress(products: Array, families: Array) -> tuple[Array, float]:
    """Fit the first of some weighted products to the rest, by automatic relevance determination.

    Each family has a prior scale, from MacKay's updates. This gives the weights, and their log
    marginal likelihood less that of noise alone, in nats.
    """
    normal = products[1:, 1:]
    target = products[0, 1:]
    scales = np.full(len(target), FIRST_SCALE)
    for _ in range(UPDATES):
        system = normal * np.outer(scales, scales) + np.eye(len(scales))
        inverse = np.linalg.inv(system)
        weights = scales * (inverse @ (scales * target))
        freedom = np.bincount(families, 1 - np.diag(inverse)) * PARSIMONY + LEAST_SCALE**2
        scales = np.sqrt(np.bincount(families, weights**2) / freedom + LEAST_SCALE**2)[families]
    return weights, float(weights @ target - np.linalg.slogdet(system)[1]) / 2
