"""Phases that differ in colour: the directions in which to look for them."""

from __future__ import annotations

import numpy as np

from texstat_cli.engine.arrays import LUMINANCE, Array, ratio
from texstat_cli.engine.field import Band, Field

# Degrees from luminance towards the colour difference. Oblique ones part three phases at once.
ANGLES = (90, 60, 120, 30, 150)
# Colour that varies by less than this share of the luminance is a camera's noise.
FAINTEST = 0.05


def colour_axes(sample: Field) -> list[tuple[float, ...]]:
    """List sums of red, green and blue that might tell phases apart."""
    assert sample.colour is not None
    valid = sample.band(0, sample.shape[0]).valid
    colours = sample.colour[:].reshape(-1, 3) if valid is None else sample.colour[:][valid]
    covariance = np.cov(colours[:: 1 + colours.size // 2**16].T, bias=True)
    luminance = np.array(LUMINANCE)
    # Each channel less the luminance.
    differences = np.eye(3) - luminance
    variances, components = np.linalg.eigh(differences @ covariance @ differences.T)
    if variances[-1] <= FAINTEST**2 * (luminance @ covariance @ luminance):
        return []
    principal = components[:, -1] @ differences
    principal *= np.sign(principal[np.abs(principal).argmax()])
    return [
        tuple(map(float, np.cos(angle) * luminance + np.sin(angle) * principal))
        for angle in np.radians(ANGLES)
    ]


def numbers_by_luminance(
    sample: Field, signal: Band, thresholds: tuple[float, ...]
) -> tuple[int, ...]:
    """Number classes that were found in colour so that the darkest is 0."""
    classes = np.searchsorted(thresholds, signal.kept())
    luminance = sample.band(0, sample.shape[0]).kept()
    count = len(thresholds) + 1
    sizes = np.bincount(classes, minlength=count)
    means: Array = ratio(np.bincount(classes, luminance, count), sizes)
    steps = np.rint((means - means.min()) / (float(luminance.std()) / 2 or 1))
    return tuple(map(int, np.argsort(np.argsort(steps, kind="stable"))))
