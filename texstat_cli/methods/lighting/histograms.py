"""Each block's histogram, kept as a spectrum so that it is cheap to blur and to slide."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from texstat_cli.engine.arrays import Array
from texstat_cli.methods.lighting.sample import EXTREME

BINS = 128
# Bins kept free at each end, for the tails.
MARGIN = 8
# The histograms are padded to this length, so that sliding one does not wrap it round.
PADDED = 2 * BINS
FREQUENCIES = (2 * np.pi * np.fft.rfftfreq(PADDED)).astype(np.float32)
# Each padded bin's place. Half of the padding stands for places below the first bin.
PLACES = ((np.arange(PADDED) + BINS // 2) % PADDED - BINS // 2).astype(np.float32)
# The least blur in bins, and in grey levels: without it a histogram of integers is a comb.
LEAST_BLUR = 1.2
LEAST_BLUR_IN_QUANTA = 0.6
# A block counts if it has this many pixels, and this share of the fullest block's.
FEWEST_PIXELS = 12
LEAST_FILLED = 0.25


@dataclass(frozen=True)
class Histograms:
    """The blocks' histograms. Means, spreads and blurs are in bins.

    Attributes
    ----------
    spectra : Array
        For each block, the Fourier transform of its shares of the bins.
    pixels, means, spreads : Array
        Each block's count, mean and standard deviation.
    lowest, width : float
        The level of the first bin, and the step to the next.
    least_blur : float
        The narrowest kernel that hides the bins and the grey levels.
    """

    spectra: Array
    pixels: Array
    means: Array
    spreads: Array
    lowest: float
    width: float
    least_blur: float

    @property
    def filled(self) -> Array:
        """Which blocks have pixels enough."""
        return self.pixels >= max(FEWEST_PIXELS, LEAST_FILLED * self.pixels.max())


def block_histograms(values: Array, numbers: Array, blocks: int, quantum: float) -> Histograms:
    """Count each block's values in bins that all share."""
    ordered = np.sort(values)
    extreme = int(EXTREME * ordered.size)
    low = float(ordered[extreme])
    high = float(ordered[-1 - extreme])
    width = (high - low) / (BINS - 1 - 2 * MARGIN)
    lowest = low - MARGIN * width
    bins = np.clip((values - lowest) / width + 0.5, 0, BINS - 1).astype(np.intp)
    counts = np.bincount(numbers * BINS + bins, minlength=blocks * BINS).reshape(blocks, BINS)
    counts[:, [0, -1]] = 0
    pixels = counts.sum(1)
    shares = counts / np.maximum(pixels, 1)[:, None]
    means = shares @ np.arange(BINS)
    spreads = np.sqrt(np.maximum(shares @ np.arange(BINS) ** 2 - means**2, 0))
    spectra = np.fft.rfft(shares.astype(np.float32), PADDED)
    least_blur = max(LEAST_BLUR, LEAST_BLUR_IN_QUANTA * quantum / width)
    return Histograms(spectra, pixels, means, spreads, lowest, width, least_blur)


def gaussians(blurs: Array) -> Array:
    """The spectra of Gaussian kernels with these standard deviations, one in each row."""
    exponents = -0.5 * np.outer(blurs.astype(np.float32), FREQUENCIES) ** 2
    # Smaller factors would make subnormal numbers, which are very slow.
    return np.asarray(np.exp(np.maximum(exponents, -16)))


def densities(spectra: Array) -> tuple[Array, Array]:
    """The densities that have these spectra, and their derivatives, at `PLACES`."""
    return np.fft.irfft(spectra), np.fft.irfft(spectra * (1j * FREQUENCIES))
