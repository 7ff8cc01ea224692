"""How far another fair choice of threshold could move each phase's fraction."""

from __future__ import annotations

from collections.abc import Iterable

import numpy as np

from texstat_cli.engine.arrays import Array
from texstat_cli.engine.field import Band
from texstat_cli.engine.morphology import grown
from texstat_cli.methods.prepare.phases.classify import Classifier

# A pixel is clearly of a phase if it lies over half way from the threshold to the phase's level,
# or within so many standard deviations of the noise from that level.
NOISE_REACH = 3.5
# No threshold is surer than this share of its gap: the levels themselves are not.
LEAST_DOUBT = 0.05


def off_edges(signal: Band, classifier: Classifier, gap: int, noise: float) -> Array:
    """Mark the pixels that are clearly of neither of two phases, and on no edge between them."""
    assert classifier.levels is not None
    values, valid = signal
    counted = True if valid is None else valid
    threshold = classifier.thresholds[gap]
    low, high = classifier.levels[gap : gap + 2]
    clear = NOISE_REACH * noise * bool(classifier.edge)
    dark = counted & (values <= min(max((low + threshold) / 2, low + clear), threshold))
    bright = counted & (values > max(min((high + threshold) / 2, high - clear), threshold))
    on_edge = grown(dark, 2 * classifier.edge) & grown(bright, 2 * classifier.edge)
    return np.asarray(counted & ~(dark | bright | on_edge))


def movable_shares(
    signal: Band, classifier: Classifier, fair: Iterable[Iterable[float]], noise: float
) -> Array:
    """Give, for each threshold, the shares of the pixels below and above that might lie across it.

    They are those between any levels that are as `fair`, and those `off_edges`.
    """
    assert classifier.levels is not None
    values = signal.kept()
    shares = []
    for gap, (threshold, others) in enumerate(zip(classifier.thresholds, fair, strict=True)):
        least = LEAST_DOUBT * (classifier.levels[gap + 1] - classifier.levels[gap])
        cuts = [threshold - least, threshold + least, *map(float, others)]
        doubtful = Band(off_edges(signal, classifier, gap, noise), signal.valid).kept()
        doubtful |= (min(cuts) < values) & (values <= max(cuts))
        above = np.count_nonzero(doubtful & (values > threshold))
        shares.append((np.count_nonzero(doubtful) - above, above))
    return np.asarray(np.divide(shares, values.size))


def phase_doubts(movable: Array, numbers: Iterable[int]) -> dict[int, tuple[float, float]]:
    """Turn the doubt at each threshold into what each phase could lose and gain."""
    below, above = np.pad(movable, ((1, 1), (0, 0))).T
    losses = (below[1:] + above[:-1]).tolist()
    gains = (above[1:] + below[:-1]).tolist()
    return dict(zip(numbers, zip(losses, gains, strict=True), strict=True))
