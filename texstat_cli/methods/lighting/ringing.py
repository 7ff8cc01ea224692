"""Tell a soft shadow from a step, which a smooth surface can only ring about."""

from __future__ import annotations

import numpy as np

from texstat_cli.engine.arrays import Array, ratio
from texstat_cli.methods.lighting.scene import Scene
from texstat_cli.methods.lighting.vetoes import BIN, density_of

# The shadow's depth is cut into this many contour bands.
CONTOURS = 16
# The histogram's blur, in standard deviations, if it has distinct peaks and if it has one.
PEAKS_BLUR = 0.15
ONE_PEAK_BLUR = 1.0
# A density under this share of the highest has no slope worth following.
LEAST_DENSITY = 1e-3


def contour_sums(scene: Scene, even: Array, shadow: Array, *, separable: bool) -> Array:
    """Sum what the corrected pixels say of their level, along each contour of a shadow."""
    shifts = _shifts(even, max(PEAKS_BLUR if separable else ONE_PEAK_BLUR, scene.quantum))
    depth = shadow - shadow.mean()
    shifts -= depth * (shifts @ depth) / (depth @ depth)
    contours = np.clip(shadow * CONTOURS, 0, CONTOURS - 1).astype(np.intp)
    colours = np.indices(scene.grid.shape).sum(0).ravel() % 2
    groups = colours[scene.numbers] * CONTOURS + contours
    sums = [np.bincount(groups, weights, 2 * CONTOURS) for weights in (None, shifts)]
    return np.reshape(sums, (2, 2, CONTOURS)).swapaxes(0, 1)


def ringing(sums: list[Array]) -> tuple[float, float]:
    """Measure how far the corrected level still varies from one contour of a shadow to the next.

    Under a true shadow it does not. Across a step it is too low on one side and too high on the
    other. The product of two estimates leaves the texture's noise out. They come from alternate
    fields or, if there is only one, from alternate blocks.
    """
    halves = sums[0] if len(sums) == 1 else [np.sum(sums[first::2], (0, 1)) for first in (0, 1)]
    pixels, totals = np.swapaxes(halves, 0, 1)
    first, second = ratio(totals, pixels)
    shares = pixels.min(0) / pixels.min(0).sum()
    noise = shares @ (first - second) ** 2 / 2
    return float(shares @ (first * second)), float(noise / np.sqrt(CONTOURS))


def _shifts(values: Array, blur: float) -> Array:
    """What each pixel says of a shift in the histogram: its score, over the information."""
    bins, density = density_of(values, blur)
    score = -np.gradient(np.log(density + LEAST_DENSITY * density.max()), BIN)
    scores = score[bins]
    return np.asarray((scores - scores.mean()) / np.gradient(score, BIN)[bins].mean())
