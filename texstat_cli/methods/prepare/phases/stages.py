"""The stages of segmentation: even the light, calibrate on a sample, classify, weigh the doubt."""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace

import numpy as np

from texstat_cli.engine.field import Band, Field
from texstat_cli.engine.filters import denoised
from texstat_cli.engine.sampling import tiles_of
from texstat_cli.errors import InputError
from texstat_cli.methods.prepare.phases.calibrate import Calibration, calibrate, thinned
from texstat_cli.methods.prepare.phases.classify import Classifier, classify, signal_of
from texstat_cli.methods.prepare.phases.doubt import movable_shares, phase_doubts
from texstat_cli.methods.prepare.phases.histogram import Histogram, otsu_cuts
from texstat_cli.methods.prepare.phases.shared import common_calibration, taken_alike
from texstat_cli.methods.prepare.specimen import Specimen
from texstat_cli.results.measurement import Interval, Segmentation
from texstat_cli.settings.measure import ThresholdRule

# A level that is this many times below a field's own, or above it, is on another grey scale.
OFF_SCALE = 10
# An outer phase is clipped if this share of it lies at the picture's extreme value.
CLIPPED = 0.25


@dataclass(frozen=True)
class Group:
    """Says that a field is measured among others, and what they have in common, if anything."""

    common: Calibration | None = None


@dataclass(frozen=True)
class Segmented:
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
    sample = specimen.field.sample(2**20)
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
