"""The blurred edges between phases: how wide they are, and where to cut them."""

import itertools
from dataclasses import replace

import numpy as np

from texstat_cli.engine.arrays import Array
from texstat_cli.engine.field import Band
from texstat_cli.engine.filters import slopes_of
from texstat_cli.engine.morphology import grown
from texstat_cli.methods.prepare.phases.classify import Classifier, classes_of, phase_bits

WIDEST_EDGE = 6
# A phase has a plateau if this share of it lies away from edges. If not, this share lies beyond
# its level, as blur keeps a small pore from reaching it.
PLATEAU = 0.1
# A threshold moves from half way by at most this share of its gap.
MOST_SHIFT = 0.1
# A pixel is clearly of a phase if it lies over half way from the threshold to the phase's level,
# or within so many standard deviations of the noise from that level.
NOISE_REACH = 3.5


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


def edge_half_width(band: Band, classifier: Classifier) -> int:
    """Measure how blurred the edges are, from the steeper of their slopes at the thresholds."""
    assert classifier.levels is not None
    crossed = grown(phase_bits(classes_of(band.values, classifier.thresholds), band.valid), 1)
    slopes = slopes_of(band)[np.bitwise_count(crossed) > 1]
    steepness = np.quantile(slopes, 1 - PLATEAU) / np.ptp(classifier.levels) if slopes.size else 1
    return max(1, int(1 / max(2 * float(steepness), 1 / WIDEST_EDGE)))


def conserving(band: Band, classifier: Classifier) -> Classifier:
    """Move each threshold so that the pixels along its edges keep their total grey level.

    Blur draws the half-way contour into a small pore, but loses none of the pore's darkness.
    So along the edges, count(v <= threshold) should equal sum (high - v) / (high - low).
    """
    values = band.values
    own = phase_bits(classes_of(values, classifier.thresholds), band.valid)
    beside = grown(own, classifier.edge + 1)
    levels = []
    for phase in range(classifier.phases):
        members = own == 1 << phase
        plateau = values[members & (beside == own)]
        if plateau.size > PLATEAU * np.count_nonzero(members):
            levels.append(float(plateau.mean(dtype=float)))
        else:
            share = PLATEAU + (1 - 2 * PLATEAU) * phase / (classifier.phases - 1)
            levels.append(float(np.quantile(values[members], share)))

    # The foot of an edge to a third phase would pass for an edge to the second.
    further = grown(beside, classifier.edge) if classifier.phases > 2 else beside
    thresholds = []
    for gap, (low, high) in enumerate(itertools.pairwise(levels)):
        rim = np.sort(values[(beside == 3 << gap) & (further == 3 << gap) & (own > 0)])
        darkness = (high * rim.size - rim.sum(dtype=float)) / (high - low)
        cut = rim.take(round(darkness), mode="clip") if rim.size else (low + high) / 2
        shift = MOST_SHIFT * (high - low)
        thresholds.append(float(np.clip(cut, (low + high) / 2 - shift, (low + high) / 2 + shift)))
    return replace(classifier, thresholds=tuple(thresholds), levels=tuple(levels))
