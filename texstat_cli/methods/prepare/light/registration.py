"""How far the histogram's peaks move from each block to its neighbours.

Light moves the peaks, and the material changes their heights. The shift that best aligns two
histograms does not depend on the heights, so it measures the light alone.
"""

import math
from dataclasses import dataclass

import numpy as np

from texstat_cli.engine.arrays import Array, Shape, along, ratio
from texstat_cli.engine.robust import noise_level, robust_residuals
from texstat_cli.methods.prepare.light.scene import BINS, Scene
from texstat_cli.methods.prepare.light.surface import Basis

BEHIND = np.s_[:-1]
AHEAD = np.s_[1:]
# The histograms are padded to twice their length, so that sliding one does not wrap it round.
FREQUENCIES = (2 * np.pi * np.fft.rfftfreq(2 * BINS)).astype(np.float32)
LAGS = np.fft.fftfreq(2 * BINS, 1 / (2 * BINS))
# Kernel widths, over a block's standard deviation. The widest all but compares the means.
BANDWIDTHS = (1.2, 0.35, 0.12)
# A narrower kernel is taken only if a wider one's shifts scatter this many times as much.
WORTH_NARROWING = 1.2
# Peaks tell the light from the material if they scatter under this share of what the means do.
SEPARABLE = 0.45


class Grid:
    """Blocks in C order, and links from a `first` block to a `second`, listed axis by axis."""

    def __init__(self, shape: Shape) -> None:
        self.shape = shape
        self.size = math.prod(shape)
        numbers = np.arange(self.size).reshape(shape)
        behind = [numbers[along(axis, BEHIND)] for axis in range(len(shape))]
        ahead = [numbers[along(axis, AHEAD)] for axis in range(len(shape))]
        self.first = np.concatenate([blocks.ravel() for blocks in behind])
        self.second = np.concatenate([blocks.ravel() for blocks in ahead])
        self._link_shapes = [blocks.shape for blocks in behind]

    def differences(self, at_blocks: Array) -> Array:
        """For each link, the value at its second block less that at its first."""
        return np.asarray(at_blocks[self.second] - at_blocks[self.first])

    def sums(self, at_blocks: Array) -> Array:
        """For each link, the sum of the values at its blocks."""
        return np.asarray(at_blocks[self.second] + at_blocks[self.first])

    def gathered(self, at_links: Array) -> Array:
        """The transpose of `differences`: what enters each block less what leaves it."""
        total = np.zeros((*self.shape, *at_links.shape[1:]))
        for axis, links in enumerate(self.by_axis(at_links)):
            total[along(axis, AHEAD)] += links
            total[along(axis, BEHIND)] -= links
        return total.reshape(self.size, *at_links.shape[1:])

    def by_axis(self, at_links: Array) -> list[Array]:
        """The values of each axis's links, laid out as they lie."""
        layouts = []
        start = 0
        for shape in self._link_shapes:
            stop = start + math.prod(shape)
            layouts.append(at_links[start:stop].reshape(*shape, *at_links.shape[1:]))
            start = stop
        return layouts


@dataclass(frozen=True)
class Registration:
    """For each link that is `known`, the `shift` of the peaks, and the `level` at which it holds.

    `variance` is each block's noise, but for a factor that all share. It is `separable` if the
    peaks hold stiller than the means.
    """

    grid: Grid
    known: Array
    shift: Array
    level: Array
    variance: Array
    separable: bool

    @property
    def seen(self) -> Array:
        """Which blocks have a known link."""
        ends = np.append(self.grid.first[self.known], self.grid.second[self.known])
        return np.bincount(ends, minlength=self.grid.size) > 0


def register(scene: Scene) -> Registration:
    """Find the shifts d that maximise the integral of f(v) g(v + d), for kernel densities f, g."""
    grid = Grid(scene.sample.blocks)
    lowest = scene.values.min()
    width = np.ptp(scene.values) / (BINS - 1)
    bins = np.rint((scene.values - lowest) / width).astype(np.intp)
    keys = scene.sample.block_numbers() * BINS + bins
    counts: Array = np.bincount(keys, minlength=grid.size * BINS).reshape(grid.size, BINS)
    pixels = counts.sum(1)
    shares = ratio(counts, pixels[:, None])
    means = shares @ np.arange(BINS)
    spreads = np.sqrt(np.maximum(shares @ np.arange(BINS) ** 2 - means**2, 1))
    spectra = np.fft.rfft(shares.astype(np.float32), 2 * BINS)
    filled = pixels >= pixels.max() / 4
    known = filled[grid.first] & filled[grid.second]

    def blurred(bandwidth: float) -> Array:
        # A narrower kernel would show the bins, or the comb of whole grey levels.
        blurs = np.maximum(bandwidth * spreads, max(1, scene.quantum / width))
        exponents = np.outer(blurs.astype(np.float32), FREQUENCIES) ** 2 / 2
        # Smaller factors would make subnormal numbers, which are very slow.
        return np.asarray(spectra * np.exp(-np.minimum(exponents, 16)))

    terms = grid.differences(Basis(grid.shape).at_blocks[0])
    errors = np.sqrt(grid.sums(spreads))[known] * width

    def scatter(shifts: Array) -> float:
        # The light's own part of the shifts is smooth.
        return noise_level(robust_residuals(width * shifts[known], terms[known], errors) / errors)

    aligned = [_aligned(blurred(bandwidth), grid, width) for bandwidth in BANDWIDTHS]
    scatters = np.array([scatter(shifts) for shifts, _ in aligned])
    chosen = int(np.argmax(scatters <= WORTH_NARROWING * scatters.min()))
    shifts, likeness = aligned[chosen]
    spectra = blurred(BANDWIDTHS[chosen])
    # Narrow peaks, and many pixels, pin a shift best.
    power = np.abs(spectra) ** 2
    variance = ratio(power.sum(1), power @ FREQUENCIES**2 * pixels)
    sharpness = np.fft.irfft(spectra * (1j * FREQUENCIES))[:, :BINS] ** 2
    levels = ratio(sharpness @ np.arange(BINS), sharpness.sum(1))
    return Registration(
        grid=grid,
        # Histograms that are unlike even when aligned are of different materials.
        known=known & (likeness > 0.5),
        shift=shifts * width,
        level=lowest + width * grid.sums(levels) / 2,
        variance=np.where(filled, variance, variance.max()) * width**2,
        separable=bool(scatters[chosen] < SEPARABLE * scatter(grid.differences(means))),
    )


def _aligned(spectra: Array, grid: Grid, width: float) -> tuple[Array, Array]:
    """Find where each link's cross-correlation peaks, between the bins, and how high."""
    correlation = np.fft.irfft(spectra[grid.second] * spectra[grid.first].conj())
    # A shift of well over one standard deviation would pair unlike phases.
    doubt = np.exp(-(np.clip(np.abs(LAGS) * width - 1, 0, 4) ** 2)).astype(np.float32)
    peaks = correlation >= np.maximum(np.roll(correlation, 1, 1), np.roll(correlation, -1, 1))
    best = (peaks * correlation * doubt).argmax(1)
    links = np.arange(len(best))
    before, peak, after = (correlation[links, (best + step) % len(LAGS)] for step in (-1, 0, 1))
    vertex = ratio(after - before, 2 * (2 * peak - before - after))
    norms = np.sqrt(((np.abs(spectra) ** 2).sum(1) - 0.5).clip(0) / BINS)
    likeness = ratio(peak, norms[grid.first] * norms[grid.second])
    return LAGS[best] + np.clip(vertex, -1, 1), likeness
