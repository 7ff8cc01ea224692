"""The stages of segmentation: even the light, calibrate on a sample, classify, weigh the doubt."""

import functools
from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from texstat_cli.engine.arrays import Array
from texstat_cli.engine.field import Band, Field
from texstat_cli.engine.filters import denoised
from texstat_cli.engine.morphology import grown
from texstat_cli.engine.rows import LARGE_FIELD
from texstat_cli.engine.sampling import tiles_of
from texstat_cli.errors import InputError
from texstat_cli.methods.prepare.phases.calibrate import Calibration, calibrate, thinned
from texstat_cli.methods.prepare.phases.classify import Classifier, classify, signal_of
from texstat_cli.methods.prepare.phases.edges import off_edges
from texstat_cli.methods.prepare.phases.histogram import Histogram, otsu_cuts
from texstat_cli.methods.prepare.phases.shared import common_calibration, taken_alike
from texstat_cli.methods.prepare.specimen import Specimen
from texstat_cli.results.measurement import Interval, Segmentation
from texstat_cli.settings.measure import ThresholdRule

# A level that is this many times below a field's own, or above it, is on another grey scale.
OFF_SCALE = 10
# An outer phase is clipped if this share of it lies at the picture's extreme value.
CLIPPED = 0.25
# No threshold is surer than this share of its gap: the levels themselves are not.
LEAST_DOUBT = 0.05


class Group(NamedTuple):
    """Says that a field is measured among others, and what they have in common, if anything."""

    common: Calibration | None = None


class Segmented(NamedTuple):
    """A `field` of phase numbers, which can be any of `labels`, and how they came about.

    `doubts` holds what each phase could lose and gain, unless the user chose the thresholds.
    `source` is the field that was classified, and `classifier` its thresholds, if it had any.
    """

    field: Field
    labels: tuple[int, ...]
    record: Segmentation
    doubts: dict[int, Interval] | None
    source: Field
    classifier: Classifier | None = None

    def histogram(self) -> Histogram:
        """Count the values that the thresholds divide."""
        assert self.classifier is not None
        return Histogram.of(
            thinned(_signal(tiles_of(self.source.trimmed()), self.classifier).kept())
        )


def segment(
    specimen: Specimen, rule: ThresholdRule, common: Calibration | None = None
) -> Segmented:
    """Turn grey levels into phases, numbered from 0, darkest first."""
    field = specimen.field
    labels = tuple(range(rule.phases))
    if rule.method == "given":
        classifier = Classifier(rule.given)
        record = Segmentation("given", rule.given)
        return Segmented(classify(field, classifier), labels, record, None, field, classifier)

    source = specimen.evenly_lit if rule.method == "auto" else field
    sample = specimen.tiles if rule.method == "auto" else tiles_of(field.trimmed())
    shared = common is not None and taken_alike(_signal(sample, common.classifier), common)
    calibration = common if common and shared else _own_calibration(rule, specimen)
    # Otsu's threshold is held against that of `auto`.
    trusted = calibration if rule.method == "auto" else specimen.phases
    signal = _signal(specimen.tiles, trusted.classifier)
    clipped = _clipping(specimen, signal, trusted)
    movable = movable_shares(signal, trusted, clipped)

    classifier = calibration.classifier
    if rule.method == "otsu":
        excess = np.mean(_signal(sample, classifier).kept() <= classifier.thresholds[0])
        excess -= np.mean(signal.kept() <= trusted.classifier.thresholds[0])
        movable += np.maximum([excess, -excess], 0)
    record = Segmentation(
        method=rule.method,
        thresholds=classifier.thresholds,
        levels=classifier.levels,
        smoothing=classifier.smoothing,
        colour_weights=classifier.colour_weights,
        lighting_removed=source is not field,
        separate=trusted.separate,
        peaks=trusted.peaks,
        shared=None if common is None else shared,
        ambiguous=bool(trusted.rivals),
        clipped=bool(clipped),
    )
    doubts = phase_doubts(movable, classifier.numbers or labels)
    return Segmented(classify(source, classifier), labels, record, doubts, source, classifier)


def group_of(
    rule: ThresholdRule | None,
    over_fields: Callable[[Callable[[Specimen], Calibration]], Iterable[Calibration]],
) -> Group:
    """Find the thresholds that several fields are to share."""
    if rule is None or rule.method == "given":
        return Group()
    return Group(common_calibration(list(over_fields(functools.partial(_own_calibration, rule)))))


def _own_calibration(rule: ThresholdRule, specimen: Specimen) -> Calibration:
    found = specimen.phases if rule.phases == 2 else calibrate(specimen.tiles, rule.phases)
    if rule.method == "auto":
        return found
    sample = specimen.field.sample(LARGE_FIELD // 4)
    levels, counts = np.unique(sample, return_counts=True)
    (cut,) = otsu_cuts(levels.astype(float), counts, 2)
    dark = sample <= levels[cut - 1]
    means = (
        float(sample[side].mean(dtype=float)) if side.any() else float(levels[0])
        for side in (dark, ~dark)
    )
    return replace(found, classifier=Classifier((float(levels[cut - 1]),), tuple(means)))


def _signal(sample: Field, classifier: Classifier) -> Band:
    raw = signal_of(sample, classifier.colour_weights, 0, sample.shape[0])
    return Band(denoised(raw, classifier.smoothing), raw.valid)


def _clipping(specimen: Specimen, signal: Band, calibration: Calibration) -> list[int]:
    """Find which of the outer phases are clipped."""
    classifier = calibration.classifier
    if classifier.levels is None or not classifier.edge or not specimen.field.is_noisy:
        return []
    raw = specimen.sample.values[specimen.sample.known]
    values = signal.kept()
    ends = {
        0: (raw == raw.min(), values <= classifier.thresholds[0]),
        classifier.phases - 1: (raw == raw.max(), values > classifier.thresholds[-1]),
    }
    return [
        phase
        for phase, (extreme, members) in ends.items()
        if extreme.mean() > max(CLIPPED * members.mean(), 1 / 2**10)
    ]


def require_on_scale(segmented: Segmented, fractions: Iterable[float]) -> None:
    """Refuse a level that is meant for another bit depth: it would find no pores in any picture."""
    levels = segmented.record.thresholds
    if segmented.record.method != "given" or any(0 < fraction < 1 for fraction in fractions):
        return
    typical = abs(segmented.source.centre)
    if max(levels) < typical / OFF_SCALE or min(levels) > OFF_SCALE / 2 * max(typical, 1):
        raise InputError(
            f"has values about {typical:.4g}, so it lies wholly on one side of the threshold "
            f"{', '.join(f'{level:g}' for level in levels)}. Give a level on its own grey scale."
        )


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
