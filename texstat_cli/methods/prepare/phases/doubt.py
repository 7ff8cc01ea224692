"""How far another fair choice of threshold could move each phase's fraction."""

from __future__ import annotations

import numpy as np

from texstat_cli.engine.arrays import Array
from texstat_cli.engine.field import Band
from texstat_cli.engine.morphology import grown
from texstat_cli.methods.prepare.phases.classify import Classifier

# A pixel is clearly of a phase within this share of the gap from its level,
CLEAR = 0.25
# or within so many standard deviations of the noise. Others are in doubt, unless on an edge.
NOISE_REACH = 3.5
# On an edge, those within this share of the threshold are: the levels themselves are no surer.
ON_EDGE = 0.05
# Beside a bright rim, so are those up to this times its median overshoot above the threshold.
RIM_REACH = 2.0


def movable_shares(signal: Band, classifier: Classifier, noise: float) -> Array:
    """Count the pixels that might belong across each threshold."""
    assert classifier.levels is not None
    values, valid = signal
    counted = np.ones(values.shape, bool) if valid is None else valid
    reach = 2 * classifier.edge
    shares = []
    for k, threshold in enumerate(classifier.thresholds):
        low, high = classifier.levels[k : k + 2]
        gap = high - low
        clear = max(CLEAR * gap, NOISE_REACH * noise)
        dark = counted & (values < min(low + clear, threshold - ON_EDGE * gap))
        bright = counted & (values > max(high - clear, threshold + ON_EDGE * gap))
        on_edge = grown(dark, reach) & grown(bright, reach)
        close = np.abs(values - threshold) < ON_EDGE * gap
        doubtful = counted & ~dark & ~bright & (close | ~on_edge)
        if classifier.edge:
            doubtful |= _under_a_rim(values, bright, threshold, high, classifier.edge) & counted
        above = np.count_nonzero(doubtful & (values > threshold))
        shares.append((np.count_nonzero(doubtful) - above, above))
    return np.asarray(np.divide(shares, np.count_nonzero(counted)))


def _under_a_rim(values: Array, bright: Array, threshold: float, level: float, edge: int) -> Array:
    """Mark the pixels that a bright rim, as an SEM gives to pores, has raised over the threshold.

    The edge then lies half way up to the rim, and not half way up to the level of the phase.
    """
    slope = grown(values <= threshold, edge)
    rim = values[bright & grown(slope, 2 * edge) & ~slope]
    overshoot = float(np.median(rim)) - level if rim.size else 0.0
    if overshoot < ON_EDGE * (level - threshold):
        return np.zeros_like(bright)
    return np.asarray(slope & (values > threshold) & (values < threshold + RIM_REACH * overshoot))


def phase_doubts(movable: Array, numbers: tuple[int, ...] | None) -> list[tuple[float, float]]:
    """Turn the doubt at each threshold into that of each phase."""
    below, above = np.pad(movable, ((1, 1), (0, 0))).T
    losses = below[1:] + above[:-1]
    gains = above[1:] + below[:-1]
    order = range(len(losses)) if numbers is None else np.argsort(numbers)
    return [(float(losses[place]), float(gains[place])) for place in order]
