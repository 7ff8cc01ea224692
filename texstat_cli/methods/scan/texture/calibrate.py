"""Stage 3: which peaks of the score are significant."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from texstat_cli.engine.arrays import Array
from texstat_cli.methods.scan.calibration import clearest_gap, own_tail, reference_tail
from texstat_cli.methods.scan.peaks import Peak, find_peaks
from texstat_cli.results.scan import Peaks, Phase

# The score is smooth enough for its peaks to be sought on every second pixel.
STEP = 2
# The scale of the tail of the score's peaks on clean textures.
USUAL_SCALE = 0.022
# Like particles give high peaks of one height, and two that touch are no defect. The scale is at
# least this share of the height of the tail's foot.
LEAST_SCALE = 0.1
# Like features are a phase if there are this many, over this share of the picture.
PHASE_COUNT = 16
PHASE_SHARE = 0.01


@dataclass(frozen=True)
class Judgement:
    """`counts` has one for each peak, and a peak above `threshold` is significant."""

    counts: Array
    threshold: float
    phase: Phase | None = None


def score_peaks(score: Array, valid: Array) -> list[Peak]:
    """Find the peaks of a `score` among the `valid` pixels, on a grid of `STEP` pixels."""
    searched = valid[::STEP, ::STEP]
    return find_peaks(np.where(searched, score[::STEP, ::STEP], 0), searched)


def judge(
    peaks: list[Peak],
    limit: float,
    area: float,
    good: Peaks | None,
    area_of: Callable[[Peak], int],
) -> Judgement:
    """Judge peaks by the tail of the others, or by that of known-good images.

    Parameters
    ----------
    peaks
        From `score_peaks`.
    limit
        A count under this is significant.
    area
        The number of pixels that were searched.
    good
        The good images' peaks, if there are any.
    area_of
        Measures the feature under a peak.

    Returns
    -------
    Judgement
        Peaks that stand clear of the rest together are all significant, unless they are a phase.
    """
    heights = np.array([peak.height for peak in peaks])
    if not peaks:
        return Judgement(heights, 1.0)
    if good is not None:
        tail = reference_tail(good, area, USUAL_SCALE)
        return Judgement(tail.count(heights), tail.height(limit))
    tail = own_tail(heights, max(USUAL_SCALE, LEAST_SCALE * own_tail(heights, USUAL_SCALE).foot))
    counts = tail.count(heights)
    threshold = tail.height(limit)
    alike, count = clearest_gap(heights, USUAL_SCALE)
    if count >= limit:
        return Judgement(counts, threshold)
    if alike >= PHASE_COUNT:
        measured = peaks[: alike : math.ceil(alike / PHASE_COUNT)]
        share = alike * float(np.mean([area_of(peak) for peak in measured])) / area
        if share > PHASE_SHARE:
            return Judgement(counts, threshold, Phase(alike, min(share, 1.0)))
    counts[:alike] = np.minimum(counts[:alike], count)
    return Judgement(counts, min(threshold, float(heights[alike - 1 : alike + 1].mean())))
