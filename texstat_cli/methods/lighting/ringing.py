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


def ringing(scene: Scene, even: Array, shadow: Array, *, separable: bool) -> tuple[float, float]:
    """Measure how far the corrected level still varies from one contour of a shadow to the next.

    Under a true shadow it does not. Across a step it is too low on one side and too high on the
    other. The product of two estimates, from alternate blocks, leaves the texture's noise out.

    Parameters
    ----------
    scene
        The pixels' blocks.
    even, shadow
        Each pixel as corrected, and the shadow's height at it.
    separable
        Whether the histogram has distinct peaks.

    Returns
    -------
    mean_square, error : float
        The variance of that level over the pixels, and its standard error.
    """
    shifts = _shifts(even, max(PEAKS_BLUR if separable else ONE_PEAK_BLUR, scene.quantum))
    depth = shadow - shadow.mean()
    shifts -= depth * (shifts @ depth) / (depth @ depth)
    contours = ((depth - depth.min()) / np.ptp(depth) * (CONTOURS - 1e-6)).astype(np.intp)
    colours = np.indices(scene.grid.shape).sum(0).ravel() % 2
    groups = colours[scene.numbers] * CONTOURS + contours
    pixels = np.bincount(groups, minlength=2 * CONTOURS).reshape(2, -1)
    first, second = ratio(np.bincount(groups, shifts, 2 * CONTOURS).reshape(2, -1), pixels)
    shares = 2 * pixels.min(0) / len(shifts)
    noise = shares * (first - second) ** 2 / 2
    return float(shares @ (first * second)), float(noise.sum() / np.sqrt(CONTOURS))


def _shifts(values: Array, blur: float) -> Array:
    """What each pixel says of a shift in the histogram: its score, over the information."""
    bins, density = density_of(values, blur)
    score = -np.gradient(np.log(density + LEAST_DENSITY * density.max()), BIN)
    scores = score[bins]
    return np.asarray((scores - scores.mean()) / np.gradient(score, BIN)[bins].mean())
