"""The stages of segmentation: even the light, sample, calibrate, classify, and weigh the doubt."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from texstat_cli.engine.arrays import Array
from texstat_cli.engine.field import Band, Field
from texstat_cli.errors import InputError
from texstat_cli.methods.lighting import estimate_lighting, remove_lighting
from texstat_cli.methods.segment.calibrate import Calibration, calibrate, histogram_of
from texstat_cli.methods.segment.classify import Classifier, classify, signal_of
from texstat_cli.methods.segment.doubt import movable_shares, phase_doubts
from texstat_cli.methods.segment.filters import denoised
from texstat_cli.methods.segment.histogram import Histogram
from texstat_cli.methods.segment.otsu import otsu
from texstat_cli.methods.segment.sample import tiles_of
from texstat_cli.methods.segment.shared import taken_alike
from texstat_cli.results.measurement import Segmentation


@dataclass(frozen=True)
class Threshold:
    """How to segment: at `given` levels, by Otsu's rule, or by finding so many `phases`."""

    method: str
    phases: int = 2
    given: tuple[float, ...] = ()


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


def segment(field: Field, threshold: Threshold, common: Calibration | None = None) -> Segmented:
    """Turn grey levels into phases, numbered from 0, darkest first.

    Parameters
    ----------
    field
        Of any size. Only its valid pixels count.
    threshold
        The method. Only `auto` takes out the lighting, filters noise, or looks at colour.
    common
        What other fields use. This one does too, if it was taken alike.

    Returns
    -------
    Segmented
        Its field has the same shape and mask.

    Raises
    ------
    InputError
        If `auto` finds nothing but noise.
    """
    if threshold.method == "given":
        classifier = Classifier(threshold.given)
        record = Segmentation("given", threshold.given)
        return Segmented(classify(field, classifier), record, None, field, classifier)
    source = _source(field, threshold)
    sample = tiles_of(source.trimmed())
    shared = common is not None and taken_alike(_signal(sample, common.classifier), common)
    calibration = common if common and shared else _calibration(source, sample, threshold)
    if calibration.featureless:
        raise InputError(
            "shows only one phase: it varies no more than its noise. Give --threshold a grey "
            "level, or --pool it with fields that show the others."
        )
    classifier = calibration.classifier
    if threshold.method == "otsu":
        movable = _doubt_of_otsu(sample, classifier)
    else:
        movable = movable_shares(_signal(sample, classifier), classifier, calibration.noise)
    record = Segmentation(
        method=threshold.method,
        thresholds=classifier.thresholds,
        levels=classifier.levels,
        smoothing=classifier.smoothing,
        colour_weights=classifier.colour_weights,
        lighting_removed=source is not field,
        separate=calibration.separate,
        peaks=calibration.peaks,
        shared=None if common is None else shared,
    )
    doubts = phase_doubts(movable, classifier.numbers)
    return Segmented(classify(source, classifier), record, doubts, source, classifier)


def calibration_of(field: Field, threshold: Threshold) -> Calibration:
    """Find what `segment` would use on this field alone, for `common_calibration`.

    Parameters
    ----------
    field
        Of any size.
    threshold
        With the method `otsu` or `auto`.

    Returns
    -------
    Calibration
        A few numbers.
    """
    source = _source(field, threshold)
    return _calibration(source, tiles_of(source.trimmed()), threshold)


def _source(field: Field, threshold: Threshold) -> Field:
    if threshold.method == "auto" and field.ndim > 1:
        return remove_lighting(field, estimate_lighting(field))
    return field


def _calibration(source: Field, sample: Field, threshold: Threshold) -> Calibration:
    if threshold.method == "auto":
        return calibrate(sample, threshold.phases)
    fitted = calibrate(replace(sample, colour=None), 2)
    return replace(fitted, classifier=otsu(source), featureless=False)


def _signal(sample: Field, classifier: Classifier) -> Band:
    raw = signal_of(sample, classifier.colour_weights, 0, sample.shape[0])
    return Band(denoised(raw, classifier.smoothing), raw.valid)


def _doubt_of_otsu(sample: Field, classifier: Classifier) -> Array:
    """The mixture's own doubt, and the distance from Otsu's fraction to the mixture's."""
    calibration = calibrate(replace(sample, colour=None), 2)
    fitted = calibration.classifier
    signal = _signal(sample, fitted)
    dark = np.mean(sample.band(0, sample.shape[0]).kept() <= classifier.thresholds[0])
    excess = dark - np.mean(signal.kept() <= fitted.thresholds[0])
    movable = movable_shares(signal, fitted, calibration.noise)
    return np.asarray(movable + np.maximum([excess, -excess], 0))
