"""Split a grid of cells into a slow trend and the cosines just above it, over the valid pixels."""

import functools
import itertools
import math
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from texstat_cli.engine.arrays import Array, Shape, grid_shape, outer, transform
from texstat_cli.engine.cells import Cells

# By dimension, the radial index of the trend's last cosine. It holds 90% of a step or a patch.
TREND_RADIUS = {1: 5.1, 2: 3.2, 3: 2.3}
# By dimension, the radial index of the last cosine that the trend is compared with.
COMPARISON_RADIUS = {1: 256, 2: 48, 3: 14}
# A pattern repeats the earlier ones if less of its energy than this is left once they are gone.
LEAST_NEW_TREND = 0.02
LEAST_NEW_POLYNOMIAL = 1e-6
LEAST_NEW_COMPARISON = 0.4
# Along an axis of fewer cells, a polynomial would use up cosines that the comparison needs.
SHORTEST_FOR_POLYNOMIAL = 12
FEWEST_COMPARISON = 8


class Coefficients(NamedTuple):
    """Channels, one a row, on the trend's basis and on the comparison modes.

    They are scaled so that their variance is the spectral density S.
    """

    trend: Array
    comparison: Array


@dataclass(frozen=True, eq=False)
class Modes:
    """The cosines cos(pi k x) of one grid, whose cells weigh their `pixels`.

    `basis` is orthonormal: a constant, the `tested` cosines, then polynomials. The `comparison`
    modes, slowest first, are `picks` of the products of `cosines`. Each has lost what the basis
    `absorbed`, and `scales` restore its norm.
    """

    pixels: Array
    positions: tuple[Array, ...]
    spans: list[int]
    basis: Array
    tested: Array
    comparison: Array
    cosines: tuple[Array, ...]
    picks: Array
    absorbed: Array
    scales: Array

    @property
    def ndim(self) -> int:
        """The number of axes."""
        return self.pixels.ndim

    @property
    def suffice(self) -> bool:
        """Whether there is a trend to test, and something to compare it with."""
        return len(self.comparison) >= FEWEST_COMPARISON and len(self.tested) > 0

    @functools.cached_property
    def total(self) -> float:
        """N, the sum of the weights."""
        return float(self.pixels.sum(dtype=float))

    @functools.cached_property
    def slow(self) -> Array:
        """The indices of the constant, then of the tested modes."""
        return np.vstack([np.zeros(self.ndim, int), self.tested])

    @functools.cached_property
    def monomials(self) -> Array:
        """The terms of a smooth, even log spectrum at each comparison mode."""
        return _even_powers(self.comparison)

    @functools.cached_property
    def slow_monomials(self) -> Array:
        """The same terms at the `slow` modes."""
        return _even_powers(self.slow)

    @functools.cached_property
    def monomial_products(self) -> Array:
        """Every product of two terms, from which weighted information matrices are summed."""
        products = self.monomials[:, :, None] * self.monomials[:, None]
        return products.reshape(len(self.comparison), -1)

    @functools.cached_property
    def single(self) -> Modes:
        """The same in float32, for channels that are: half as much to fetch from memory."""
        return replace(
            self,
            basis=self.basis.astype(np.float32),
            pixels=self.pixels.astype(np.float32),
            cosines=tuple(cosine.astype(np.float32) for cosine in self.cosines),
        )

    def count_within(self, radius: float) -> int:
        """Count the comparison modes whose radial index is under this. They come first."""
        return int(np.searchsorted(self._radii, radius))

    @functools.cached_property
    def _radii(self) -> Array:
        return np.asarray(np.linalg.norm(self.comparison, axis=1))

    def average(self, grid: Array) -> float:
        """Average a grid over the valid pixels."""
        return float(grid.ravel() @ self.pixels.ravel()) / self.total

    def project(self, channels: Array) -> Array:
        """Find each channel's coefficients on the basis."""
        weighted = (channels * self.pixels).reshape(len(channels), -1)
        return np.asarray((self.basis @ weighted.T).T)

    def expand(self, coefficients: Array) -> Array:
        """Turn coefficients on the basis back into grids."""
        flat: Array = coefficients.astype(self.basis.dtype) @ self.basis
        return flat.reshape(*coefficients.shape[:-1], *self.pixels.shape)

    def split(self, channels: Array) -> Coefficients:
        """Find each channel's trend, and the comparison modes of what the trend leaves."""
        trend = self.project(channels)
        spectrum = transform(channels * self.pixels, self.cosines).reshape(len(channels), -1)
        comparison = (spectrum.take(self.picks, 1) - trend @ self.absorbed) * self.scales
        return Coefficients(trend.astype(float), comparison)

    def spread(self, grid: Array) -> float:
        """Take a grid's standard deviation over the valid pixels."""
        return math.sqrt(self.average((grid - self.average(grid)) ** 2))


def modes_of(cells: Cells, pixels: Array | None = None) -> Modes:
    """Make the modes of a grid. A batch of one size and mask shares them."""
    weights = cells.sums.pixels if pixels is None else pixels
    return _modes(cells.shape, cells.side, weights.astype(float).tobytes())


@functools.lru_cache(maxsize=8)
def _modes(shape: Shape, side: Shape, weights: bytes) -> Modes:
    pixels = np.frombuffer(weights).reshape(grid_shape(shape, side))
    ndim = len(shape)
    positions = tuple(_positions(pixels, axis, shape[axis], side[axis]) for axis in range(ndim))
    spans = [_span(centres) for centres in positions]
    cosines = tuple(
        np.cos(np.pi * np.outer(np.arange(min(span, COMPARISON_RADIUS[ndim] + 1)), centres))
        for span, centres in zip(spans, positions, strict=True)
    )
    indices = np.indices([len(cosine) for cosine in cosines]).reshape(ndim, -1).T
    radius = np.sqrt((indices**2).sum(1))

    # A thin axis keeps most of its few cosines for comparison.
    slow = (radius <= TREND_RADIUS[ndim]) & (3 * indices <= spans).all(1)
    candidates = indices[slow][np.argsort(radius[slow], kind="stable")]
    patterns = [
        outer(cosine[k] for cosine, k in zip(cosines, index, strict=True)) for index in candidates
    ]
    basis, kept = _orthonormal(patterns, pixels, LEAST_NEW_TREND)
    basis, _ = _orthonormal(_polynomials(positions), pixels, LEAST_NEW_POLYNOMIAL, basis)

    energy = transform(pixels, [cosine**2 for cosine in cosines]).ravel()
    absorbed = transform(basis.reshape(-1, *pixels.shape) * pixels, cosines)
    absorbed = absorbed.reshape(len(basis), -1)
    left = energy - (absorbed**2).sum(0)
    within_reach = radius <= COMPARISON_RADIUS[ndim]
    picks = np.flatnonzero(~slow & within_reach & (left > LEAST_NEW_COMPARISON * energy))
    picks = picks[np.argsort(radius[picks], kind="stable")]
    return Modes(
        pixels=pixels,
        positions=positions,
        spans=spans,
        basis=basis,
        tested=candidates[kept][1:],
        comparison=indices[picks],
        cosines=cosines,
        picks=picks,
        absorbed=absorbed[:, picks],
        scales=left[picks] ** -0.5,
    )


def _even_powers(indices: Array) -> Array:
    """List 1, each axis's squared index, and every product of two of those."""
    squares = indices.T.astype(float) ** 2
    products = [first * second for first in squares for second in squares]
    return np.column_stack([np.ones(len(indices)), *squares, *products])


def _positions(pixels: Array, axis: int, length: int, side: int) -> Array:
    """Scale the cells' centres so that the valid ones lie between 0 and 1."""
    edges = np.minimum(np.arange(pixels.shape[axis] + 1) * side, length)
    used = np.flatnonzero(np.moveaxis(pixels, axis, 0).reshape(pixels.shape[axis], -1).any(1))
    low = edges[used[0]]
    high = edges[used[-1] + 1]
    return np.asarray(((edges[1:] + edges[:-1]) / 2 - low) / (high - low))


def _span(centres: Array) -> int:
    return int(((centres > 0) & (centres < 1)).sum())


def _polynomials(positions: tuple[Array, ...]) -> list[Array]:
    """List the ramps, then the bowls. Cosines are flat at the border, and would miss their ends."""
    long_enough = [_span(centres) >= SHORTEST_FOR_POLYNOMIAL for centres in positions]
    powers = sorted(itertools.product(range(3), repeat=len(positions)), key=sum)
    return [
        outer((2 * centres - 1) ** k for centres, k in zip(positions, power, strict=True))
        for power in powers
        if 0 < sum(power) <= 2 and all(itertools.compress(long_enough, power))
    ]


def _orthonormal(
    patterns: list[Array], pixels: Array, least: float, start: Array | None = None
) -> tuple[Array, list[int]]:
    """Apply Gram-Schmidt, weighted by the pixels, and say which patterns added something."""
    weights = pixels.ravel()
    count = 0 if start is None else len(start)
    basis = np.array([*(() if start is None else start), *map(np.ravel, patterns)])
    kept = []
    for index, pattern in enumerate(basis[count:].copy()):
        weighted = weights * pattern
        new = pattern - (basis[:count] @ weighted) @ basis[:count]
        energy = new @ weighted
        if energy > least * (pattern @ weighted):
            basis[count] = new / np.sqrt(energy)
            count += 1
            kept.append(index)
    return basis[:count], kept
