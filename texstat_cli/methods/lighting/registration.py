"""How far the histogram's peaks move, and spread, from each block to its neighbours.

Light moves the peaks, and the material changes their heights. The shift that best aligns two
histograms does not depend on the heights, so it measures the light alone.
"""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from texstat_cli.engine.arrays import Array, ratio
from texstat_cli.methods.lighting.grid import Grid
from texstat_cli.methods.lighting.histograms import (
    BINS,
    FREQUENCIES,
    PADDED,
    PLACES,
    Histograms,
    densities,
    gaussians,
)

# Kernel widths, over a block's standard deviation. The widest all but compares the means.
BANDWIDTHS = (1.2, 0.35, 0.12)
# A narrower kernel is taken only if a wider one's shifts scatter this many times as much.
WORTH_NARROWING = 1.2
# The largest shifts are steps in the material, and no part of that scatter.
SCATTER_KEPT = 0.9
# Peaks tell the light from the material if they scatter under this share of what the means do.
SEPARABLE = 0.45
# Shifts beyond one standard deviation are doubted, on this scale: they pair unlike phases.
DOUBT_SCALE = 0.7
# Aligned histograms that correlate less than this are of different materials.
LEAST_LIKENESS = 0.5
# A blurred peak shows at least this share of a stretch.
LEAST_RESPONSE = 0.05

LAGS = (np.arange(PADDED) + BINS) % PADDED - BINS


@dataclass(frozen=True)
class Registration:
    """For each link, what carries its first block's histogram on to its second's.

    Attributes
    ----------
    grid : Grid
        The blocks and their links.
    known : Array
        Which links were measured.
    shift, level : Array
        The shift, and the grey level at which it holds.
    stretch : Array
        The logarithm of the ratio of the contrasts.
    shift_variance, stretch_variance : Array
        For each block, its noise in these, but for a factor that all share.
    separable : bool
        Whether the histograms have peaks that hold stiller than their means.
    """

    grid: Grid
    known: Array
    shift: Array
    level: Array
    stretch: Array
    shift_variance: Array
    stretch_variance: Array
    separable: bool

    @property
    def seen(self) -> Array:
        """Which blocks have a measured link."""
        seen = np.zeros(self.grid.size, bool)
        seen[self.grid.first[self.known]] = True
        seen[self.grid.second[self.known]] = True
        return seen

    def share(self, links: Array) -> float:
        """The share that these links make up of those between seen blocks."""
        seen = self.seen
        between = seen[self.grid.first] & seen[self.grid.second]
        return float(np.mean(links[between]))


def register(histograms: Histograms, grid: Grid) -> Registration:
    """Align the histograms of neighbouring blocks, by kernel correlation.

    The shift d maximises the integral of f(v) g(v + d), for the kernel densities f and g.
    """
    filled = histograms.filled
    known = filled[grid.first] & filled[grid.second]
    spread = np.minimum(histograms.spreads[grid.first], histograms.spreads[grid.second])
    spread = np.maximum(spread, 1)
    cross = histograms.spectra[grid.second] * histograms.spectra[grid.first].conj()

    def scatter(shifts: Array) -> float:
        squares = np.sort((shifts**2 / spread)[known])
        return math.sqrt(squares[: math.ceil(SCATTER_KEPT * squares.size)].sum())

    blurs = [np.maximum(bandwidth * spread, histograms.least_blur) for bandwidth in BANDWIDTHS]
    shifts = [_best_lags(cross, blur, histograms.width) for blur in blurs]
    scatters = np.array([scatter(lags) for lags in shifts])
    chosen = int(np.argmax(scatters <= WORTH_NARROWING * scatters.min()))
    alike, place, stretch = _stretches(histograms, grid, shifts[chosen], blurs[chosen])
    shift_variance, stretch_variance = _variances(histograms, BANDWIDTHS[chosen])
    return Registration(
        grid=grid,
        known=known & alike,
        shift=shifts[chosen] * histograms.width,
        level=histograms.lowest + place * histograms.width,
        stretch=stretch,
        shift_variance=shift_variance * histograms.width**2,
        stretch_variance=stretch_variance,
        separable=bool(scatters[chosen] < SEPARABLE * scatter(grid.differences(histograms.means))),
    )


def _best_lags(cross: Array, blur: Array, width: float) -> Array:
    """Where each cross-correlation peaks, between the bins."""
    correlation = np.fft.irfft(cross * gaussians(math.sqrt(2) * blur))
    excess = np.clip((np.abs(LAGS) * width - 1) / DOUBT_SCALE, 0, 6)
    peaks = correlation >= np.maximum(np.roll(correlation, 1, 1), np.roll(correlation, -1, 1))
    best = (peaks * correlation * np.exp(-0.5 * excess**2).astype(np.float32)).argmax(1)
    links = np.arange(len(best))
    before, peak, after = (correlation[links, (best + step) % PADDED] for step in (-1, 0, 1))
    vertex = ratio(after - before, 2 * (2 * peak - before - after))
    return np.asarray(LAGS[best] + np.clip(vertex, -1, 1), float)


def _stretches(
    histograms: Histograms, grid: Grid, shift: Array, blur: Array
) -> tuple[Array, Array, Array]:
    """After the shift: which pairs are alike, the bin that pins it, and a Newton step in scale."""
    angle = np.outer((shift / 2).astype(np.float32), FREQUENCIES)
    half_way = gaussians(blur) * (np.cos(angle) + 1j * np.sin(angle))
    first, first_slope = densities(histograms.spectra[grid.first] * half_way.conj())
    second, second_slope = densities(histograms.spectra[grid.second] * half_way)
    overlap = np.vecdot(first, second)
    sharpness, place, reach = _moments(first_slope * second_slope)
    flux = second_slope * first - first_slope * second
    score = flux @ PLACES - place * flux.sum(1)
    curvature = 2 * reach - overlap / 2
    stretch = ratio(score, curvature) / _response(blur, sharpness, reach)
    likeness = ratio(overlap, np.sqrt(np.vecdot(first, first) * np.vecdot(second, second)))
    alike = (likeness > LEAST_LIKENESS) & (curvature > 0) & (sharpness > 0)
    return alike, np.clip(place, 0, BINS), np.clip(stretch, -1, 1)


def _variances(histograms: Histograms, bandwidth: float) -> tuple[Array, Array]:
    """Of each block's place and scale: narrow peaks, and many pixels, pin them better."""
    blur = np.maximum(bandwidth * histograms.spreads, histograms.least_blur)
    density, slope = densities(histograms.spectra * gaussians(blur))
    sharpness, _, reach = _moments(slope**2)
    noise = ratio(np.vecdot(density, density), histograms.pixels)
    of_place = ratio(noise, sharpness)
    of_scale = ratio(noise, reach) / _response(blur, sharpness, reach) ** 2
    filled = histograms.filled
    return np.where(filled, of_place, of_place.max()), np.where(filled, of_scale, of_scale.max())


def _moments(weights: Array) -> tuple[Array, Array, Array]:
    """Each row's total, its centre in bins, and its sum of squared distances from that."""
    total, first, second = (weights @ np.vander(PLACES, 3, increasing=True)).T.astype(float)
    centre = ratio(first, total)
    return total, centre, second - centre * first


def _response(blur: Array, sharpness: Array, reach: Array) -> Array:
    """The share of a stretch that shows, as the kernel's own width does not stretch."""
    # A normal peak of variance w has reach / sharpness = 1.5 w.
    return np.asarray(np.maximum(1 - ratio(1.5 * blur**2 * sharpness, reach), LEAST_RESPONSE))
