"""Split a grid of cells into a slow trend and the cosines just above it, over the valid pixels."""

from __future__ import annotations

import functools
import itertools
from dataclasses import dataclass, replace

import numpy as np

from texstat_cli.engine.arrays import Array, Shape, grid_shape, outer, transform
from texstat_cli.engine.cells import Cells

# By dimension, the radial index of the last cosine in the trend: it holds 90% of a step or a patch.
TREND_RADIUS = {1: 5.1, 2: 3.2, 3: 2.3}
# By dimension, the radial index of the last cosine that the trend is compared with.
REFERENCE_RADIUS = {1: 256, 2: 48, 3: 14}
# A pattern that keeps less of its energy than this, once the earlier ones are taken out, repeats them.
LEAST_NEW_TREND, LEAST_NEW_POLYNOMIAL, LEAST_NEW_REFERENCE = 0.02, 1e-6, 0.4

FEWEST_REFERENCE = 8


@dataclass(frozen=True, eq=False)
class Modes:
    """`basis` is orthonormal over the valid pixels: a constant, the tested cosines, then polynomials.

    `tested` and `reference` hold cosine indices, one row a mode. Coefficients are scaled so that their
    variance is the spectral density: σ² times the integral range, at low frequencies.
    """

    pixels: Array
    positions: tuple[Array, ...]
    spans: list[int]
    basis: Array
    tested: Array
    reference: Array
    cosines: tuple[Array, ...]
    picks: Array
    absorbed: Array
    scales: Array
    independence: float

    @functools.cached_property
    def total(self) -> float:
        return float(self.pixels.sum(dtype=float))

    @functools.cached_property
    def monomials(self) -> Array:
        """1, each axis's squared index, and their products: what a smooth, even spectrum is made of."""
        return even_powers(self.reference)

    @functools.cached_property
    def slow_monomials(self) -> Array:
        """The same at zero, then at the tested modes."""
        return even_powers(np.vstack([np.zeros(self.pixels.ndim), self.tested]))

    @functools.cached_property
    def monomial_products(self) -> Array:
        return (self.monomials[:, :, None] * self.monomials[:, None]).reshape(
            len(self.reference), -1
        )

    @functools.cached_property
    def single(self) -> Modes:
        """In float32, for channels that are: half as much to fetch from memory."""
        basis, pixels, *cosines = (
            array.astype(np.float32) for array in (self.basis, self.pixels, *self.cosines)
        )
        return replace(self, basis=basis, pixels=pixels, cosines=tuple(cosines))

    @property
    def suffice(self) -> bool:
        return len(self.reference) >= FEWEST_REFERENCE and len(self.tested) > 0

    def project(self, channels: Array) -> Array:
        """Each channel's coefficients on the basis."""
        return np.asarray((self.basis @ (channels * self.pixels).reshape(len(channels), -1).T).T)

    def expand(self, coefficients: Array) -> Array:
        flat: Array = coefficients.astype(self.basis.dtype) @ self.basis
        return flat.reshape(*coefficients.shape[:-1], *self.pixels.shape)

    def reference_coefficients(self, channels: Array, trend: Array) -> Array:
        """Those of what is left of each channel once its trend is taken out."""
        spectrum = transform(channels * self.pixels, self.cosines).reshape(len(channels), -1)
        return np.asarray((spectrum.take(self.picks, 1) - trend @ self.absorbed) * self.scales)


def even_powers(indices: Array) -> Array:
    squares = indices.T.astype(float) ** 2
    return np.column_stack(
        [np.ones(len(indices)), *squares, *(a * b for a in squares for b in squares)]
    )


def modes_of(cells: Cells, pixels: Array | None = None) -> Modes:
    """`pixels` weights the cells in place of their own counts. A batch of one size and mask shares its modes."""
    return _modes(
        cells.shape,
        cells.side,
        (cells.sums.pixels if pixels is None else pixels).astype(float).tobytes(),
    )


@functools.lru_cache(maxsize=8)
def _modes(shape: Shape, side: Shape, weights: bytes) -> Modes:
    pixels = np.frombuffer(weights).reshape(grid_shape(shape, side))
    ndim = len(shape)
    positions = tuple(_positions(pixels, axis, shape[axis], side[axis]) for axis in range(ndim))
    spans = [int(((x > 0) & (x < 1)).sum()) for x in positions]
    cosines = tuple(
        np.cos(np.pi * np.outer(np.arange(min(span, REFERENCE_RADIUS[ndim] + 1)), x))
        for span, x in zip(spans, positions, strict=True)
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
    basis, _ = _orthonormal(_polynomials(positions, spans), pixels, LEAST_NEW_POLYNOMIAL, basis)

    energy = transform(pixels, [cosine**2 for cosine in cosines]).ravel()
    absorbed = transform(basis.reshape(-1, *pixels.shape) * pixels, cosines).reshape(len(basis), -1)
    left = energy - (absorbed**2).sum(0)
    picks = np.flatnonzero(
        ~slow & (radius <= REFERENCE_RADIUS[ndim]) & (left > LEAST_NEW_REFERENCE * energy)
    )
    picks = picks[np.argsort(radius[picks], kind="stable")]
    independence = float(pixels.sum() ** 2 / (pixels**2).sum() / np.prod(spans))
    return Modes(
        pixels,
        positions,
        spans,
        basis,
        candidates[kept][1:],
        indices[picks],
        cosines,
        picks,
        absorbed[:, picks],
        left[picks] ** -0.5,
        independence,
    )


def _positions(pixels: Array, axis: int, length: int, side: int) -> Array:
    """The cells' centres, scaled so that the valid ones lie between 0 and 1."""
    edges = np.minimum(np.arange(pixels.shape[axis] + 1) * side, length)
    used = np.flatnonzero(np.moveaxis(pixels, axis, 0).reshape(pixels.shape[axis], -1).any(1))
    low, high = edges[used[0]], edges[used[-1] + 1]
    return np.asarray(((edges[1:] + edges[:-1]) / 2 - low) / (high - low))


def _polynomials(positions: tuple[Array, ...], spans: list[int]) -> list[Array]:
    """Cosines are flat at the border, so alone they would leave the ends of a strong ramp or bowl."""
    powers = (p for p in itertools.product(range(3), repeat=len(spans)) if 0 < sum(p) <= 2)
    return [
        outer((2 * x - 1) ** k for x, k in zip(positions, power, strict=True))
        for power in powers
        if all(k == 0 or span >= 12 for k, span in zip(power, spans, strict=True))
    ]


def _orthonormal(
    patterns: list[Array], pixels: Array, least: float, start: Array | None = None
) -> tuple[Array, list[int]]:
    """Gram-Schmidt, weighted by the pixels. Also says which patterns added something."""
    weights, kept = pixels.ravel(), []
    basis = np.empty((0, weights.size)) if start is None else start
    for index, pattern in enumerate(map(np.ravel, patterns)):
        new = pattern - (basis @ (weights * pattern)) @ basis
        if (energy := weights @ new**2) > least * (weights @ pattern**2):
            basis = np.vstack([basis, new / np.sqrt(energy)])
            kept.append(index)
    return basis, kept
