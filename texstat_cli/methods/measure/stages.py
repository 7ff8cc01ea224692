"""The stages after the verdict: doubt, sizes, the profile and the limit."""

from dataclasses import replace

from texstat_cli.engine.field import Field
from texstat_cli.errors import InputError
from texstat_cli.methods.assess.estimate import with_doubt
from texstat_cli.methods.labels import phase_name
from texstat_cli.methods.measure.intercepts import mean_intercepts
from texstat_cli.methods.measure.limit import judge_limit, limited_phase
from texstat_cli.methods.measure.objects import objects_of
from texstat_cli.methods.measure.profile import profile_of
from texstat_cli.methods.prepare.phases.colour import phase_colours
from texstat_cli.methods.prepare.phases.stages import Segmented
from texstat_cli.results.assess import AssessResult
from texstat_cli.results.measurement import Intercept, Interval, Objects, Phase, rarest
from texstat_cli.settings.measure import Bounds
from texstat_cli.units import parse_length

NO_PHASES = (
    "not made of phases that a threshold can part. Look at the overlay (--plot), and give levels "
    "of your own if it is right, or --examples if it is not"
)
UNLIKE = "unlike every example. Correct its segmentation, and add it to the examples"


def with_sizes(result: AssessResult, field: Field) -> AssessResult:
    """Name the phases, and measure their intercepts."""
    if not result.phases:
        return result
    labels = [phase.label for phase in result.phases]
    intercepts = mean_intercepts(field, labels) if field.ndim > 1 else [None] * len(labels)
    phases = tuple(
        replace(
            phase,
            name=phase_name(field, phase.label),
            sampling_interval=phase.interval,
            intercept=intercept,
        )
        for phase, intercept in zip(result.phases, intercepts, strict=True)
    )
    return replace(result, phases=phases)


def with_segmentation(result: AssessResult, segmented: Segmented) -> AssessResult:
    """Record how the field was segmented, and widen its intervals by the doubt about that."""
    thresholds = segmented.record.thresholds
    threshold = thresholds[0] if len(thresholds) == 1 else None
    result = replace(result, segmentation=segmented.record, threshold=threshold)
    if segmented.record.is_unfounded:
        reason = UNLIKE if segmented.record.method == "examples" else NO_PHASES
        result = replace(result, verdict="inconclusive", reason=reason)
    if result.phases and segmented.source.colour is not None:
        colours = phase_colours(segmented.source, segmented.field)
        named = (replace(phase, colour=colours.get(int(phase.label))) for phase in result.phases)
        result = replace(result, phases=tuple(named))
    if segmented.doubts is None or not result.phases:
        return result
    phases = tuple(_doubted(phase, segmented.doubts[int(phase.label)]) for phase in result.phases)
    estimate = result.estimate
    if len(phases) == 1 or segmented.labels == (0, 1):
        estimate = replace(estimate, interval=phases[-1].interval)
    return replace(result, phases=phases, estimate=estimate)


def with_objects(result: AssessResult, field: Field, max_size: float | str | None) -> AssessResult:
    """Add each phase's objects. `max_size` is in pixels, or is text with a unit."""
    if not result.phases:
        raise InputError("is not segmented, so it has no objects. Segment it with --threshold.")
    if isinstance(max_size, str) and not field.pixel_size:
        raise InputError(f"has no pixel size, so {max_size} means nothing. Give --pixel-size.")

    def judged(objects: Objects) -> Objects:
        largest = objects.largest
        if max_size is None or largest is None:
            return replace(objects, too_large=None if max_size is None else False)
        if isinstance(max_size, str):
            metres = largest.physical_diameter or 0
            return replace(objects, too_large=metres > parse_length(max_size))
        return replace(objects, too_large=largest.diameter > max_size)

    phases = (replace(phase, objects=judged(objects_of(field, phase))) for phase in result.phases)
    return replace(result, phases=tuple(phases))


def with_profile(result: AssessResult, field: Field, axis: str) -> AssessResult:
    """Add the profile along an axis: of the rarest phase that was measured, or of the mean."""
    phase = rarest(result.phases) if result.phases else None
    return replace(result, profile=profile_of(field, axis, result.estimate, phase))


def with_limit(result: AssessResult, bounds: Bounds) -> AssessResult:
    """Add the verdict on a limit."""
    phases = {phase.name: phase for phase in result.phases or ()}
    name = limited_phase(list(phases))
    held = (
        (phases[name].fraction, phases[name].interval)
        if name
        else (result.estimate.mean, result.estimate.interval)
    )
    unfounded = result.segmentation is not None and result.segmentation.is_unfounded
    return replace(result, limit=judge_limit(bounds, name, *held, unfounded=unfounded))


def _doubted(phase: Phase, doubt: Interval) -> Phase:
    return replace(
        phase,
        interval=with_doubt(phase.fraction, phase.interval, doubt),
        doubt=doubt,
        intercept=phase.intercept and _doubted_intercept(phase.intercept, phase.fraction, doubt),
    )


def _doubted_intercept(size: Intercept, fraction: float, doubt: Interval) -> Intercept:
    physical = size.physical
    if physical is not None:
        interval = with_doubt(physical.length, physical.interval, doubt, fraction)
        physical = replace(physical, interval=interval)
    interval = with_doubt(size.length, size.interval, doubt, fraction)
    return replace(size, interval=interval, physical=physical)
