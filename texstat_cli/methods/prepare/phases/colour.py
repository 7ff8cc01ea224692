"""Phases that differ in colour: the direction in which they lie apart, and their own colours."""

import numpy as np

from texstat_cli.engine.arrays import LUMINANCE, TINY, Array, ratio
from texstat_cli.engine.field import Band, Field
from texstat_cli.engine.sampling import gather, spaced
from texstat_cli.methods.prepare.light.remove import COLOUR_ROWS
from texstat_cli.methods.prepare.phases.histogram import Histogram, otsu_cuts

# Directions are tried in so many steps, from the luminance through the main colour difference.
DIRECTIONS = 6
# One is taken if its classes leave under this share of the variance that those of luminance do.
WORTH_COLOUR = 0.85
POINTS = 4096


def colour_axis(sample: Field, phases: int) -> tuple[float, ...] | None:
    """Find the sum of red, green and blue that gives the most even classes, if not luminance."""
    if sample.colour is None:
        return None
    places = np.flatnonzero(sample.everything().known)
    colours = sample.colour[:].reshape(-1, 3)[places[:: 1 + len(places) // POINTS]].astype(float)
    colours -= colours.mean(0)
    differences = np.eye(3) - LUMINANCE
    _, components = np.linalg.eigh(differences @ colours.T @ colours @ differences.T)
    principal = components[:, -1] @ differences
    principal *= np.sign(principal[np.abs(principal).argmax()])
    angles = np.arange(DIRECTIONS) * np.pi / DIRECTIONS
    axes = np.outer(np.cos(angles), LUMINANCE) + np.outer(np.sin(angles), principal)
    axes *= np.where(axes @ colours.T @ (colours @ LUMINANCE) < 0, -1, 1)[:, None]

    def left(axis: Array) -> float:
        values = colours @ axis
        histogram = Histogram.of(values)
        cuts = histogram.start + histogram.width * (
            otsu_cuts(histogram.centres, histogram.counts, phases) - 0.5
        )
        classes = np.searchsorted(cuts, values)
        return float(np.sum((colours - _means(colours, classes, phases)[classes]) ** 2))

    variances = np.array([left(axis) for axis in axes])
    best = variances.argmin()
    return tuple(axes[best].tolist()) if variances[best] < WORTH_COLOUR * variances[0] else None


def numbers_by_luminance(
    sample: Field, signal: Band, thresholds: tuple[float, ...]
) -> tuple[int, ...]:
    """Number classes that were found in colour so that the darkest is 0."""
    classes = np.searchsorted(thresholds, signal.kept())
    grey = sample.everything().kept()
    brightness = _means(grey[:, None], classes, len(thresholds) + 1)[:, 0]
    # Classes of about one brightness keep their order, so that it is the same in the next field.
    unit = float(grey.std()) / 4 or 1
    steps = np.rint((brightness - brightness.min()) / unit)
    return tuple(np.argsort(np.argsort(steps, kind="stable")).tolist())


def phase_colours(colours: Field, phases: Field) -> dict[int, str]:
    """Give each phase's mean colour as #rrggbb, from a few rows of a field in colour."""
    assert colours.colour is not None
    rows = [spaced(0, phases.shape[0], COLOUR_ROWS)]
    numbers = gather(phases.values, rows).ravel()
    points = gather(colours.colour, rows).reshape(-1, 3)
    means = np.nan_to_num(_means(points, numbers, 0))
    white = np.iinfo(np.uint8).max
    scale = 1 if colours.depth == "uint8" else white / max(float(np.nanmax(points)), TINY)
    codes = np.clip(np.rint(means * scale), 0, white).astype(np.uint8)
    return {number: f"#{codes[number].tobytes().hex()}" for number in np.unique(numbers).tolist()}


def _means(colours: Array, classes: Array, count: int) -> Array:
    totals = np.array([np.bincount(classes, channel, count) for channel in colours.T])
    return ratio(totals, np.bincount(classes, minlength=count)).T
