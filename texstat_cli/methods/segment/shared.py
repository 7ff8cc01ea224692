"""One classifier for all the fields that were taken alike."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from texstat_cli.engine.field import Band
from texstat_cli.methods.segment.calibrate import Calibration, histogram_of

# A field was taken alike if its commonest value is within this share of the least gap of a level,
ALIKE = 0.15
# and at most this share of it lies further than that gap beyond the outer levels.
MOST_BEYOND = 0.1


def common_calibration(calibrations: Sequence[Calibration]) -> Calibration | None:
    """Take the median of several fields' own levels and thresholds.

    Parameters
    ----------
    calibrations
        For one number of phases. Those with separate phases, if any, speak for all.

    Returns
    -------
    Calibration or None
        With the colour axis and the filter of the most typical field. None if none has features.
    """
    usable = [one for one in calibrations if not one.featureless]
    usable = [one for one in usable if one.separate] or usable
    if not usable:
        return None
    middles = np.array([one.classifier.thresholds[0] for one in usable])
    typical = usable[int(np.argsort(middles, kind="stable")[(len(usable) - 1) // 2])]
    alike = [one.classifier for one in usable if _matches(one, typical)]
    classifier = replace(
        typical.classifier,
        thresholds=tuple(np.median([one.thresholds for one in alike], 0).tolist()),
        levels=tuple(np.median([one.levels or () for one in alike], 0).tolist()),
    )
    return replace(typical, classifier=classifier)


def taken_alike(signal: Band, common: Calibration) -> bool:
    """Say whether a field was exposed as the others were, whatever its phases' fractions.

    Parameters
    ----------
    signal
        A sample of its values, as the common classifier sees them.
    common
        From `common_calibration`.

    Returns
    -------
    bool
        Whether the common thresholds suit it.
    """
    histogram = histogram_of(signal)
    levels = np.array(common.classifier.levels)
    gap = np.diff(levels).min()
    beyond = (histogram.centres < levels[0] - gap) | (histogram.centres > levels[-1] + gap)
    if common.separate and histogram.counts[beyond].sum() > MOST_BEYOND * histogram.counts.sum():
        return False
    return _near_a_level(histogram.mode, common)


def _near_a_level(mode: float, common: Calibration) -> bool:
    levels = np.array(common.classifier.levels)
    anchors = np.append(levels, common.mode)
    return bool(np.abs(anchors - mode).min() <= ALIKE * np.diff(levels).min())


def _matches(one: Calibration, typical: Calibration) -> bool:
    first = one.classifier.colour_weights
    second = typical.classifier.colour_weights
    same_axis = np.allclose(first, second, atol=0.05) if first and second else first == second
    return bool(same_axis) and _near_a_level(one.mode, typical)
