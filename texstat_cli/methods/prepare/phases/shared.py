"""One classifier for all the fields that were taken alike."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from texstat_cli.engine.field import Band
from texstat_cli.methods.prepare.phases.calibrate import Calibration, thinned
from texstat_cli.methods.prepare.phases.histogram import Histogram

# A field was taken alike if its commonest value is within this share of the least gap of a level,
ALIKE = 0.15
# at most this share of it lies over half that gap beyond the outer levels,
MOST_BEYOND = 0.1
# and at least this share looks like the others' commonest phase.
LEAST_MATRIX = 0.02
# Weights of red, green and blue that differ by less than this are the same.
SAME_AXIS = 0.05


def common_calibration(calibrations: Sequence[Calibration]) -> Calibration | None:
    """Take the median of several fields' own levels and thresholds."""
    usable = [one for one in calibrations if not one.plain]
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
    fair = np.add(
        typical.fair, np.subtract(classifier.thresholds, typical.classifier.thresholds)[:, None]
    )
    return replace(typical, classifier=classifier, fair=tuple(map(tuple, fair.tolist())))


def taken_alike(signal: Band, common: Calibration) -> bool:
    """Say whether a field was exposed as the others were, whatever its phases' fractions."""
    histogram = Histogram.of(thinned(signal.kept()))
    levels = np.array(common.classifier.levels)
    gap = np.diff(levels).min()
    if not _near_a_level(histogram.mode, common):
        return False
    if not common.separate:
        return True
    shares = histogram.counts / histogram.counts.sum()
    values = histogram.centres
    beyond = (values < levels[0] - gap / 2) | (values > levels[-1] + gap / 2)
    # At half the exposure, a matrix may look just like the others' pores.
    like_the_matrix = np.abs(values - common.mode) < gap / 4
    return bool(
        shares[beyond].sum() <= MOST_BEYOND and shares[like_the_matrix].sum() >= LEAST_MATRIX
    )


def _near_a_level(mode: float, common: Calibration) -> bool:
    levels = np.array(common.classifier.levels)
    # Phases that are not separate have no peaks at their levels.
    anchors = np.append(levels if common.separate else [], common.mode)
    return bool(np.abs(anchors - mode).min() <= ALIKE * np.diff(levels).min())


def _matches(one: Calibration, typical: Calibration) -> bool:
    first = one.classifier.colour_weights
    second = typical.classifier.colour_weights
    same_axis = np.allclose(first, second, atol=SAME_AXIS) if first and second else first == second
    levels = np.array(typical.classifier.levels)
    if len(levels) != len(one.classifier.levels or ()):
        return False
    same_levels = np.abs(levels - one.classifier.levels).max() <= np.diff(levels).min() / 2
    return bool(same_axis and same_levels) and _near_a_level(one.mode, typical)
