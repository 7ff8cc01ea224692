"""Choose a classifier from a sample: its colour axis, its smoothing, and its thresholds."""

import itertools
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from texstat_cli.engine.arrays import NEGLIGIBLE, Array
from texstat_cli.engine.field import Band, Field
from texstat_cli.engine.filters import denoised, noise_gain, noise_of, slopes_of
from texstat_cli.engine.robust import NORMAL_TAIL, quantile, robust_spread
from texstat_cli.engine.sampling import SAMPLED
from texstat_cli.methods.prepare.phases.classify import Classifier, classes_of, signal_of
from texstat_cli.methods.prepare.phases.colour import colour_axis, numbers_by_luminance
from texstat_cli.methods.prepare.phases.edges import conserving, edge_half_width, off_edges
from texstat_cli.methods.prepare.phases.histogram import (
    Histogram,
    clear_peaks,
    five_thresholds,
    otsu_cuts,
    smoothed,
)

# The filter's width climbs these steps until the noise is under this share of the grey range.
SMOOTHINGS = (0.7, 1.0, 1.4, 2.0, 2.8)
QUIET = 0.03
# Peaks are sought among pixels with under this share of the steepest slope.
FLAT = 0.15
# Noise stays on its own side of a threshold if the gap is this many times as large.
CLEAR_GAP = 10
# A level with this share of the pixels is a matrix, and no pore.
MAJOR = 0.25
# No threshold is nearer to a peak than this share of the way to the next.
OFF_PEAK = 0.1
# Phases are separate if each gap is this many times the spreads that face it; one peak gives 1.4.
SEPARATE = 2.2
# They are sharp if the commonest is narrower than this share of a gap, and under the second share
# of the rarer lies between them but on no edge.
SHARP = 1 / 6
UNCLEAR = 0.25
# With this many times as much between them, the rarer is only the other's tail.
TAIL = 2
# A field is plain if it varies by under this share of its level. A flaw is this many times as far.
PLAIN = 0.035
FAR = 6


@dataclass(frozen=True)
class Calibration:
    """A classifier, and how far to trust it.

    `fair` gives, for each threshold, the lowest and highest level that would be as fair. `peaks`
    counts the levels in the histogram, and `mode` is the commonest. `noise` is what the filter
    leaves. A `plain` field shows one phase alone. `rivals` are cuts between other levels, which
    the user may have meant by phase 0.
    """

    classifier: Classifier
    fair: tuple[tuple[float, float], ...]
    separate: bool
    peaks: int
    mode: float
    noise: float
    plain: bool = False
    rivals: tuple[float, ...] = ()
    is_one_peak: bool = False


def calibrate(sample: Field, phases: int) -> Calibration:
    """Find so many phases in a sample."""
    weights = colour_axis(sample, phases)
    raw = signal_of(sample, weights, 0, sample.shape[0])
    noise = noise_of(raw)
    span = np.ptp(Histogram.of(thinned(raw.kept())).centres)
    gains = {width: noise_gain(width, sample.ndim) for width in SMOOTHINGS}

    def smoothing_for(quiet: float) -> float:
        return next((width for width in gains if noise * gains[width] <= quiet), SMOOTHINGS[-1])

    smoothing = smoothing_for(QUIET * span)
    band = Band(denoised(raw, smoothing), raw.valid)
    start = Classifier((), smoothing=smoothing, colour_weights=weights)
    found = _by_rules(band, phases, start, noise * gains[smoothing])
    if found.separate:
        found = _sharpened(band, found)
    levels = found.classifier.levels
    if found.separate and levels and all(low == high for low, high in found.fair):
        # Sharp phases need no more than keeps noise from crossing. More would round their corners.
        lighter = smoothing_for(np.diff(levels).min() / CLEAR_GAP)
        if lighter < smoothing:
            band = Band(denoised(raw, lighter), raw.valid)
            classifier = replace(found.classifier, smoothing=lighter)
            found = replace(found, classifier=classifier, noise=noise * gains[lighter])
            found = _conserved(band, found)
    if not found.separate:
        found = _as_plain(band, sample.depth, found, noise) or found
    if weights is not None:
        numbers = numbers_by_luminance(sample, band, found.classifier.thresholds)
        found = replace(found, classifier=replace(found.classifier, numbers=numbers))
    return found


def thinned(values: Array) -> Array:
    """Keep about as many values as a histogram needs."""
    return values[:: (values.size // SAMPLED) | 1]


def _by_rules(band: Band, phases: int, start: Classifier, noise: float) -> Calibration:
    """Put each threshold in the middle of five rules, between two peaks or Otsu's classes."""
    values = thinned(band.kept())
    all_slopes = Band(slopes_of(band), band.valid).kept()
    slopes = thinned(all_slopes)
    histogram = Histogram.of(values)
    # Edges fill the valleys between peaks.
    is_flat = all_slopes <= max(2 * quantile(slopes, 0.5), FLAT * slopes.max())
    flat = histogram.tally(band.kept()[is_flat])
    peaks = clear_peaks(flat, phases)
    divisions = [_by_peaks(histogram, flat, peaks, phases)] if len(peaks) >= phases else []
    # A peak may only be where a texture is clipped.
    for division in (*divisions, _by_otsu(histogram, phases)):
        answers = []
        for low, high, between in zip(
            division.ends, division.ends[2:], division.brackets, strict=False
        ):
            own = (low <= values) & (values <= high)
            answers.append(five_thresholds(values[own], slopes[own], between))
        thresholds = np.sort([five[1:-1].mean() for five in answers])
        divided = (division.ends[0] <= values) & (values <= division.ends[-1])
        levels, separation = _classes(values[divided], slopes[divided], thresholds)
        if separation >= SEPARATE:
            break
    return Calibration(
        classifier=replace(start, thresholds=tuple(thresholds.tolist()), levels=levels),
        fair=tuple((five[0], five[-1]) for five in answers),
        separate=separation >= SEPARATE,
        peaks=len(peaks),
        mode=histogram.mode,
        noise=noise,
        rivals=division.rivals,
        is_one_peak=separation < SEPARATE and len(peaks) < phases,
    )


class Division(NamedTuple):
    """The classes' rough `ends`, where each threshold may lie, and other cuts that would do."""

    ends: list[float]
    brackets: list[tuple[float, float]]
    rivals: tuple[float, ...] = ()


def _by_otsu(histogram: Histogram, phases: int) -> Division:
    centres = histogram.centres
    cuts = centres.take(otsu_cuts(centres, histogram.counts, phases), mode="clip")
    ends = [centres[0], *cuts, centres[-1]]
    return Division(ends, list(zip(ends, ends[2:], strict=False)))


def _by_peaks(histogram: Histogram, flat: Array, peaks: Array, phases: int) -> Division:
    """Choose the gaps between peaks that part the phases."""
    centres = histogram.centres
    valleys = [_lowest(smoothed(flat), *pair) for pair in itertools.pairwise(peaks)]
    shares = np.add.reduceat(histogram.counts, [0, *valleys]) / histogram.counts.sum()
    ends = centres[[0, *valleys, -1]].tolist()
    margins = OFF_PEAK * np.diff(centres[peaks])
    brackets = list(zip(centres[peaks[:-1]] + margins, centres[peaks[1:]] - margins, strict=True))
    if phases > 2:
        gaps = otsu_cuts(centres[peaks], np.sqrt(shares), phases) - 1
        return Division(
            [ends[0], *(ends[gap + 1] for gap in gaps), ends[-1]], [brackets[gap] for gap in gaps]
        )
    # Phase 0 is all that is darker than the matrix. Any cut below the commonest level would do.
    gap = max(int(np.argmax(shares >= min(MAJOR, shares.max()))) - 1, 0)
    rivals = tuple(ends[other + 1] for other in range(shares.argmax()) if other != gap)
    return Division(ends[gap : gap + 3], [brackets[gap]], rivals)


def _lowest(heights: Array, first: int, last: int) -> int:
    """Find the middle of the valley between two peaks."""
    valley = heights[first:last]
    return first + int(np.median(np.flatnonzero(valley <= 2 * valley.min() + 1)))


def _classes(values: Array, slopes: Array, thresholds: Array) -> tuple[tuple[float, ...], float]:
    """Give each class's median, and the least gap over the spreads that face it, off edges."""
    classes = classes_of(values, thresholds)
    quantiles = []
    for number in range(len(thresholds) + 1):
        own = classes == number
        if not own.any():
            return (*thresholds.tolist(), float(thresholds[-1]) + 1), 0.0
        flat = values[own][slopes[own] <= quantile(slopes[own], 0.5)].astype(float)
        quantiles.append(quantile(flat, [NORMAL_TAIL, 0.5, 1 - NORMAL_TAIL]))
    lower, medians, upper = np.transpose(quantiles)
    gaps = np.diff(medians)
    spreads = gaps - (lower[1:] - upper[:-1])
    return tuple(medians.tolist()), 1 / max(float((spreads / gaps).max()), NEGLIGIBLE)


def _as_plain(band: Band, depth: str, found: Calibration, raw_noise: float) -> Calibration | None:
    """Take one narrow peak for a dense matrix, and only what lies far from it for another phase."""
    values = band.kept()
    level = float(np.median(thinned(values)))
    spread = robust_spread(thinned(values))
    # Beyond 8 bits, the level may be a pedestal, and says nothing of the contrast.
    if spread > PLAIN * level or (depth != "uint8" and spread > raw_noise):
        return None
    is_dark = depth == "uint8" and level < MAJOR * np.iinfo(depth).max
    way = 1 if is_dark else -1
    reach = max(FAR * spread, 2 * PLAIN * level, NEGLIGIBLE)
    far = way * (values.astype(float) - level)
    far = far[far > reach]
    gap = max(3 * reach, float(np.quantile(far, 1 - NORMAL_TAIL)) if far.size else 0)
    count = len(found.fair)
    levels = np.sort(level + way * gap * np.arange(count + 1))
    thresholds = tuple(((levels[1:] + levels[:-1]) / 2).tolist())
    classifier = replace(found.classifier, thresholds=thresholds, levels=tuple(levels.tolist()))
    fair = tuple((cut, cut) for cut in thresholds)
    return replace(found, classifier=classifier, fair=fair, separate=True, plain=len(far) < FAR**2)


def _sharpened(band: Band, found: Calibration) -> Calibration:
    """Where only edges lie between the phases, place each threshold to conserve grey level."""
    classifier = found.classifier
    assert classifier.levels is not None
    classifier = replace(classifier, edge=edge_half_width(band, classifier))
    found = replace(found, classifier=classifier)
    values = thinned(band.kept())
    classes = classes_of(values, classifier.thresholds)
    shares = np.bincount(classes, minlength=classifier.phases) / len(values)
    narrow = (
        robust_spread(values[classes == shares.argmax()])
        < SHARP * np.diff(found.classifier.levels or ()).min()
    )
    for gap in range(len(found.fair)):
        unclear = np.count_nonzero(off_edges(band, classifier, gap, found.noise)) / band.kept().size
        if not narrow or unclear > UNCLEAR * shares[gap : gap + 2].min():
            # With no valley, or more pixels in it than beyond, one phase may be the other's tail.
            has_valley = found.peaks >= classifier.phases
            is_tail = has_valley and bool(unclear > TAIL * shares[gap : gap + 2].min())
            return replace(found, separate=has_valley and not is_tail, is_one_peak=is_tail)
    return _conserved(band, found)


def _conserved(band: Band, found: Calibration) -> Calibration:
    """No other cut is as fair as the one that conserves grey level."""
    classifier = conserving(band, found.classifier)
    return replace(
        found, classifier=classifier, fair=tuple((cut, cut) for cut in classifier.thresholds)
    )
