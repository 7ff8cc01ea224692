"""The stages of segmentation: even the light, sample, calibrate, classify, and weigh the doubt."""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace

import numpy as np

from texstat_cli.engine.arrays import Array
from texstat_cli.engine.field import Band, Field
from texstat_cli.engine.rows import Pixels, Rows, shared_rows
from texstat_cli.engine.sampling import tiles_of
from texstat_cli.errors import InputError
from texstat_cli.methods.prepare.phases.calibrate import Calibration, calibrate, histogram_of
from texstat_cli.methods.prepare.phases.classify import LEFT_OUT, Classifier, classify, signal_of
from texstat_cli.methods.prepare.phases.doubt import movable_shares, phase_doubts
from texstat_cli.methods.prepare.phases.filters import denoised
from texstat_cli.methods.prepare.phases.histogram import Histogram
from texstat_cli.methods.prepare.phases.otsu import otsu
from texstat_cli.methods.prepare.phases.shared import common_calibration, taken_alike
from texstat_cli.methods.prepare.specimen import Specimen
from texstat_cli.results.measurement import Segmentation
from texstat_cli.settings.measure import ThresholdRule


@dataclass(frozen=True)
class Group:
    """Says that a field is measured among others, and what they have in common, if anything."""

    common: Calibration | None = None


@dataclass(frozen=True)
class Segmented:
    """A field of phase numbers, and how they came about.

    `doubts` holds what each phase could lose and gain, if texstat chose the thresholds.
    `source` is the field that was classified.
    """

    field: Field
    record: Segmentation
    doubts: list[tuple[float, float]] | None
    source: Field
    classifier: Classifier

    def histogram(self) -> Histogram:
        """That of the values that the thresholds divide."""
        return histogram_of(_signal(tiles_of(self.source.trimmed()), self.classifier))

    def require_two_phases(self) -> None:
        """Raise `InputError` if one phase fills the field, as it does at a wrong threshold."""
        seen: set[int] = set()
        for start, stop in self.field.spans():
            values = self.field.band(start, stop).kept()
            if values.size:
                seen |= {int(values.min()), int(values.max())}
            if len(seen) > 1:
                return
        levels = ", ".join(f"{level:g}" for level in self.record.thresholds)
        raise InputError(
            f"lies wholly on one side of the threshold {levels}. If that is right, --pool counts "
            "it with the specimen's other fields."
        )

    def picture(self) -> Pixels:
        """The phase numbers in the shape of the whole picture, and 255 where there are none."""
        field = self.field
        rows, *across = field.box

        def read(start: int, stop: int) -> Array:
            numbers = np.full((stop - start, *field.frame[1:]), LEFT_OUT, np.uint8)
            shared = shared_rows(start, stop, rows)
            if shared is not None:
                numbers[(shared[0], *across)] = field.values[shared[1]]
            return numbers

        return Rows(field.frame, np.dtype(np.uint8), read)


def segment(
    specimen: Specimen, rule: ThresholdRule, common: Calibration | None = None
) -> Segmented:
    """Turn grey levels into phases, numbered from 0, darkest first."""
    field = specimen.field
    if rule.method == "given":
        classifier = Classifier(rule.given)
        record = Segmentation("given", rule.given)
        return Segmented(classify(field, classifier), record, None, field, classifier)
    source = specimen.evenly_lit if rule.method == "auto" else field
    sample = specimen.tiles if rule.method == "auto" else tiles_of(field.trimmed())
    shared = common is not None and taken_alike(_signal(sample, common.classifier), common)
    # Otsu's threshold is held against the mixture's, so it needs that even if it is shared.
    fitted = calibrate(replace(sample, colour=None), 2) if rule.method == "otsu" else None
    calibration = common if common and shared else _own_calibration(rule, specimen)
    if calibration.featureless:
        raise InputError(
            "shows only one phase: it varies no more than its noise. Give --threshold a grey "
            "level, or --pool it with fields that show the others."
        )
    classifier = calibration.classifier
    if fitted is not None:
        movable = _doubt_of_otsu(sample, classifier, fitted)
    else:
        movable = movable_shares(_signal(sample, classifier), classifier, calibration.noise)
    record = Segmentation(
        method=rule.method,
        thresholds=classifier.thresholds[: rule.phases - 1],
        levels=classifier.levels and classifier.levels[: rule.phases],
        smoothing=classifier.smoothing,
        colour_weights=classifier.colour_weights,
        lighting_removed=source is not field,
        separate=calibration.separate,
        peaks=calibration.peaks,
        shared=None if common is None else shared,
    )
    numbers = classifier.numbers and classifier.numbers[: rule.phases]
    doubts = phase_doubts(movable[: rule.phases - 1], numbers)
    return Segmented(classify(source, classifier), record, doubts, source, classifier)


def group_of(
    rule: ThresholdRule | None,
    over_fields: Callable[[Callable[[Specimen], Calibration]], Iterable[Calibration]],
) -> Group:
    """Find the thresholds that several fields are to share."""
    if rule is None or rule.method == "given":
        return Group()
    calibrations = over_fields(functools.partial(_own_calibration, rule))
    return Group(common_calibration(list(calibrations)))


def _own_calibration(rule: ThresholdRule, specimen: Specimen) -> Calibration:
    if rule.method == "auto":
        return specimen.phases if rule.phases == 2 else calibrate(specimen.tiles, rule.phases)
    fitted = calibrate(replace(tiles_of(specimen.field.trimmed()), colour=None), 2)
    return replace(fitted, classifier=otsu(specimen.field), featureless=False)


def _signal(sample: Field, classifier: Classifier) -> Band:
    raw = signal_of(sample, classifier.colour_weights, 0, sample.shape[0])
    return Band(denoised(raw, classifier.smoothing), raw.valid)


def _doubt_of_otsu(sample: Field, classifier: Classifier, calibration: Calibration) -> Array:
    """The mixture's own doubt, and the distance from Otsu's fraction to the mixture's."""
    fitted = calibration.classifier
    signal = _signal(sample, fitted)
    dark = np.mean(sample.band(0, sample.shape[0]).kept() <= classifier.thresholds[0])
    excess = dark - np.mean(signal.kept() <= fitted.thresholds[0])
    movable = movable_shares(signal, fitted, calibration.noise)
    return np.asarray(movable + np.maximum([excess, -excess], 0))
