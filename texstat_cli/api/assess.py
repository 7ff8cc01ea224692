"""`assess` and `pool`: the verdict, and the measurement with its interval."""

import functools
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from texstat_cli.api.examples import Examples, name_of, taught_by
from texstat_cli.api.fields import Image, PixelSize, as_specimen, source_of
from texstat_cli.engine.arrays import Array
from texstat_cli.engine.boxes import box_at, within
from texstat_cli.engine.field import Field
from texstat_cli.engine.labels import labels_of
from texstat_cli.engine.rows import whole
from texstat_cli.methods.assess.cause import Thresholded
from texstat_cli.methods.assess.verdict import assess_field, with_grey_failures
from texstat_cli.methods.measure.digest import Digest
from texstat_cli.methods.measure.objects import require_countable
from texstat_cli.methods.measure.pool import pool_fields
from texstat_cli.methods.measure.stages import (
    with_limit,
    with_objects,
    with_profile,
    with_segmentation,
    with_sizes,
)
from texstat_cli.methods.prepare.examples.apply import segment_as_taught
from texstat_cli.methods.prepare.examples.teach import Taught
from texstat_cli.methods.prepare.phases.classify import LEFT_OUT, classify
from texstat_cli.methods.prepare.phases.stages import Group, Segmented, require_on_scale, segment
from texstat_cli.methods.prepare.specimen import Specimen
from texstat_cli.results.assess import AssessResult
from texstat_cli.results.pool import PoolResult
from texstat_cli.settings.assess import CHECKS, AssessSettings, CheckName, Rule
from texstat_cli.settings.measure import Axis, Bounds, Limits, Threshold
from texstat_cli.settings.option import require


def assess(
    image: Image,
    *,
    mask: ArrayLike | None = None,
    pixel_size: PixelSize = None,
    no_crop: bool = False,
    alpha: float = AssessSettings.alpha,
    tolerance: float | Mapping[str, float] | None = None,
    checks: CheckName | Iterable[CheckName] = AssessSettings.checks,
    rule: Rule = AssessSettings.rule,
    fit: tuple[int, int] | None = None,
    threshold: Threshold | None = None,
    examples: Examples | None = None,
    unlabelled: int | None = None,
    phase: float | str | None = None,
    grey: bool = False,
    precision: float | None = None,
    profile: Axis | None = None,
    limit: Limits | None = None,
    objects: bool = False,
    max_size: float | str | None = None,
    diagnose: bool = False,
) -> AssessResult:
    """Test whether an image is stationary, and measure its mean or its phase fractions.

    Parameters
    ----------
    image
        A series, an image or a volume, grey or RGB, a path, or what `read` returned.
    mask
        Non-zero where pixels count. With a mask, no surround is sought.
    pixel_size
        In metres: one number, or one for each axis.
    no_crop
        Seek no surround, frame or scale bar.
    alpha
        The chance of a false alarm.
    tolerance
        The drift that is acceptable, for all checks or by check. 0 is the pure test. By default
        a check fails only on drift that would change a measurement.
    checks
        Any of "mean", "variance" and "structure".
    rule
        The calibrated "test", or the "slope" rule of Blanc et al.
    fit
        The lowest and highest block side that slopes are fitted over.
    threshold
        Segment first: "auto", "auto:3" for three phases, "otsu", a level, or rising levels.
    examples
        In place of a threshold: a folder of pictures, each beside its NAME.segmentation.tif; or
        pairs of an image and its labels. Phases count from 0, and 255 is unlabelled.
    unlabelled
        Another label that means unlabelled, such as the 0 under napari's strokes.
    phase
        Judge and measure only the phase with this label, or this colour, such as "#ff0000".
    grey
        Read an image with few levels as grey, not as labels.
    precision
        Say how much to image for this relative precision, such as 0.02.
    profile
        Give the fraction or the mean along the axis "x", "y" or "z".
    limit
        Hold the fraction of `phase`, or the mean, against this: ":2%", or (None, 0.02).
    objects
        Count each phase's objects, and give their clustering and the largest.
    max_size
        Say whether an object of `phase` is wider than this: pixels, or text such as "60um".
    diagnose
        Name the stochastic, harmonic and evanescent components.

    Returns
    -------
    AssessResult
        The verdict, each check, and the estimates with their 95% intervals.

    Raises
    ------
    TexstatError
        If an option is wrong, or the image is constant or too small.
    """
    if tolerance is not None and not isinstance(tolerance, Mapping):
        tolerance = dict.fromkeys(map(str, CHECKS), tolerance)
    checks = (checks,) if isinstance(checks, str) else tuple(checks)
    settings = AssessSettings.pick(locals(), examples=name_of(examples))
    specimen = as_specimen(image, mask=mask, pixel_size=pixel_size, no_crop=no_crop, grey=grey)
    result, segmented = analyse(specimen, settings, taught=taught_by(examples, settings))
    field = specimen.field
    labels = whole(field.framed(segmented.field.values, LEFT_OUT)) if segmented else None
    return replace(result, labels=labels, source=source_of(image, field, segmented))


def analyse(
    specimen: Specimen,
    settings: AssessSettings,
    group: Group | None = None,
    taught: Taught | None = None,
) -> tuple[AssessResult, Segmented | None]:
    """Do the work of `assess`, on a specimen: segment, judge, then measure.

    A `group` is given if it is one of several that are pooled or compared.
    """
    field = specimen.field
    seeks_objects = settings.objects or settings.max_size is not None
    if seeks_objects:
        require_countable(field)
    rule = settings.threshold_rule
    segmented = None
    if taught is not None:
        segmented = segment_as_taught(specimen, taught)
    elif rule is not None:
        segmented = segment(specimen, rule, group.common if group else None)
    if segmented is None:
        labels = _labels(field, settings, group) if group or settings.phase is not None else None
        result = assess_field(specimen, settings, labels=labels)
    else:
        source = None
        if segmented.record.method != "auto" and segmented.classifier is not None:
            source = Thresholded(
                specimen, functools.partial(classify, classifier=segmented.classifier)
            )
        labels = np.array(segmented.labels)
        result = assess_field(Specimen(segmented.field), settings, labels=labels, source=source)
        require_on_scale(segmented, (phase.fraction for phase in result.phases or ()))
        if not segmented.record.is_unfounded:
            result = with_grey_failures(result, specimen, settings)
    measured = field if segmented is None else segmented.field
    measured = measured.crop(within(box_at(result.grid.origin, result.grid.shape), measured.box))
    result = with_sizes(result, measured)
    if segmented is not None:
        result = with_segmentation(result, segmented)
    if seeks_objects:
        result = with_objects(result, measured, settings.max_size)
    if settings.profile is not None:
        result = with_profile(result, measured, settings.profile)
    if settings.limit is not None:
        result = with_limit(result, Bounds.of(settings.limit))
    return replace(result, depth=field.depth, spacing=field.pixel_size), segmented


def _labels(field: Field, settings: AssessSettings, group: Group | None) -> Array | None:
    """List a segmented field's labels, with that of --phase even if it has none of it.

    Alone, a field must be of one label or skip that number: 1 is no phase of 0 and 255.
    """
    labels = None if settings.grey else labels_of(field)
    phase = settings.phase
    if labels is None or phase is None or field.phase_names or isinstance(phase, str):
        return labels
    skipped = labels[-1] == len(labels) and phase in range(len(labels))
    if np.isclose(labels, phase, atol=0).any() or not (group or len(labels) == 1 or skipped):
        return labels
    return np.union1d(labels, [phase])


def pool(
    results: Mapping[str, AssessResult] | Iterable[AssessResult],
    *,
    alpha: float = AssessSettings.alpha,
    precision: float | None = None,
    limit: Limits | None = None,
) -> PoolResult:
    """Combine fields of one specimen.

    Parameters
    ----------
    results
        From `assess`. Outliers are named by a mapping's keys, or else by their positions.
    alpha
        The chance of calling fields inconsistent when they are not.
    precision
        Say how many fields give this relative precision, such as 0.02.
    limit
        Hold the pooled value against this, as `assess` does one field's.

    Returns
    -------
    PoolResult
        The combined estimates, and whether the fields agree.

    Raises
    ------
    TexstatError
        If there are fewer than two results, or they are not of one kind, or not independent.
    """
    named = results.items() if isinstance(results, Mapping) else enumerate(results)
    digests = []
    for name, result in named:
        require(isinstance(result, AssessResult), "pool takes the results of assess, not images.")
        digests.append(Digest.of(str(name), result))
    return combine(digests, AssessSettings(alpha=alpha, precision=precision, limit=limit))


def combine(digests: Sequence[Digest], settings: AssessSettings) -> PoolResult:
    """Do the work of `pool`, on what a batch keeps of each result."""
    bounds = None if settings.limit is None else Bounds.of(settings.limit)
    return pool_fields(digests, settings.alpha, settings.precision, bounds)
