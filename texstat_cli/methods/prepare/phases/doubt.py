"""How far another fair choice of threshold could move each phase's fraction."""

from __future__ import annotations

from collections.abc import Iterable

import numpy as np

from texstat_cli.engine.arrays import Array
from texstat_cli.engine.field import Band
from texstat_cli.engine.morphology import grown
from texstat_cli.methods.prepare.phases.calibrate import Calibration, thinned
from texstat_cli.methods.prepare.phases.classify import Classifier
from texstat_cli.methods.prepare.phases.edges import off_edges

# No threshold is surer than this share of its gap: the levels themselves are not.
LEAST_DOUBT = 0.05


def _under_rims(signal: Band, classifier: Classifier) -> Array:
    """Mark the pixels that a bright rim, as an SEM gives to pores, may have lifted out of them."""
    assert classifier.levels is not None
    dark = signal.values <= classifier.thresholds[0]
    beside = grown(dark, classifier.edge) & ~dark
    rims = signal.values[grown(beside, 2 * classifier.edge) & ~(dark | beside)]
    if classifier.phases > 2 or not rims.size:
        return np.zeros_like(dark)
    lift = np.median(rims) - classifier.levels[1]
    lifted = signal.values < np.mean(classifier.levels) + 2 * lift
    return np.asarray(beside & lifted)


def movable_shares(signal: Band, calibration: Calibration, clipped: list[int]) -> Array:
    """Give, for each threshold, the shares of the pixels below and above that might lie across it.

    They are those between any levels that are as fair, those `off_edges` or under rims, and the
    edge of a `clipped` phase, first or last, whose true level may lie anywhere beyond its own.
    """
    classifier = calibration.classifier
    assert classifier.levels is not None
    values = signal.values
    under_rims = _under_rims(signal, classifier)
    shares = []
    for gap, threshold in enumerate(classifier.thresholds):
        least = LEAST_DOUBT * (classifier.levels[gap + 1] - classifier.levels[gap])
        cuts = [threshold - least, threshold + least, *calibration.fair[gap], *calibration.rivals]
        if calibration.is_one_peak and not calibration.separate:
            # Within one peak, no cut is fairer than another.
            cuts += np.quantile(thinned(signal.kept()), [1 / 4, 3 / 4]).tolist()
        doubtful = (float(min(cuts)) < values) & (values <= float(max(cuts)))
        doubtful |= off_edges(signal, classifier, gap, calibration.noise)
        doubtful |= under_rims
        above = values > threshold
        for phase, members in ((gap, ~above), (gap + 1, above)):
            if phase in clipped:
                doubtful |= members & grown(~members, 2 * classifier.edge)
        shares.append(
            [Band(doubtful & side, signal.valid).kept().mean() for side in (~above, above)]
        )
    return np.array(shares)


def phase_doubts(movable: Array, numbers: Iterable[int]) -> dict[int, tuple[float, float]]:
    """Turn the doubt at each threshold into what each phase could lose and gain."""
    below, above = np.pad(movable, ((1, 1), (0, 0))).T
    losses = (below[1:] + above[:-1]).tolist()
    gains = (above[1:] + below[:-1]).tolist()
    return dict(zip(numbers, zip(losses, gains, strict=True), strict=True))
