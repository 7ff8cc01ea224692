"""Several fields of one specimen: the combined estimate, and whether the fields agree."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from texstat_cli.engine.arrays import TINY, Array
from texstat_cli.errors import InputError
from texstat_cli.methods.assess.estimate import fraction_interval, with_doubt
from texstat_cli.methods.assess.regions import locate
from texstat_cli.methods.distributions import MISS, NORMAL_95, Variance, any_of, f_tail, t_critical
from texstat_cli.methods.measure import combine
from texstat_cli.methods.measure.combine import Combined
from texstat_cli.methods.measure.digest import (
    TREND_POINTS,
    Digest,
    one_pixel_size,
    phase_names,
    require_one_kind,
    require_phases_meet,
)
from texstat_cli.methods.measure.independence import require_independent
from texstat_cli.methods.measure.limit import judge_limit, limited_phase
from texstat_cli.results.measurement import Length
from texstat_cli.results.pool import PooledEstimate, PooledIntercept, PoolResult
from texstat_cli.results.specimen import Place
from texstat_cli.settings.measure import Bounds

# Textures whose sizes in pixels differ by this factor were probably not imaged alike.
OTHER_SCALE = 2.5
# A trend has about this many independent modes.
TREND_MODES = 10
# A drift is shared if most trends correlate this well with the others' mean,
ALIKE = 0.6
# and all pairs do on average by this many standard errors, or almost perfectly.
EVIDENCE = 3.5
ALMOST_PERFECT = 0.9


def pool_fields(
    fields: Sequence[Digest], alpha: float, precision: float | None, limit: Bounds | None = None
) -> PoolResult:
    """Combine independent fields of one specimen."""
    if len(fields) < 2:
        raise InputError("pooling needs at least two fields that could be analysed.")
    require_poolable(fields)
    require_phases_meet(fields)
    grey = _estimate(fields, combine.combined_mean(fields), 1, alpha, precision)
    phases = tuple(_phase(fields, name, alpha, precision) for name in phase_names(fields))
    if len(phases) == 1 or (phase_names(fields) == ["0", "1"] and phases[-1].doubt):
        # The mean of these labels is that phase's fraction.
        grey = replace(grey, interval=phases[-1].interval)
    p_value = min(estimate.p_value for estimate in phases or [grey])
    judged = None
    if limit is not None:
        name = limited_phase(phase_names(fields))
        held = next((phase for phase in phases if phase.name == name), grey)
        judged = judge_limit(
            limit,
            name,
            held.mean,
            held.interval,
            unfounded=any(field.is_unfounded for field in fields),
        )
    return PoolResult(
        fields=len(fields),
        verdict="inconsistent" if p_value < alpha else "consistent",
        p_value=p_value,
        estimate=grey,
        phases=phases or None,
        shared_drift=shared_drift(fields),
        limit=judged,
        other_scales=_other_scales(fields),
    )


def _other_scales(fields: Sequence[Digest]) -> tuple[str, str] | None:
    """Name the finest and the coarsest field, if they look to be of different magnifications."""
    textured = [field for field in fields if field.mean[1] > 0]
    textured.sort(key=lambda field: field.reach)
    if not textured or textured[-1].reach <= OTHER_SCALE * textured[0].reach:
        return None
    return textured[0].name, textured[-1].name


def require_poolable(fields: Sequence[Digest]) -> None:
    """Refuse fields that cannot be averaged."""
    require_one_kind(fields, "pooled")
    names = [field.name for field in fields]
    require_independent(names, [field.fingerprint for field in fields], fields[0].ndim)


def _half_width(combined: Combined) -> float:
    return max(variance.half_width() for variance in combined.variances)


def _fields_for(combined: Combined, half_width: float) -> int:
    """The fewest fields like these that give it: more of them also sharpen Student's t."""
    count = len(combined.values)
    own = count * (combined.within.half_width() / half_width) ** 2
    one_field = count * combined.scatter.value
    needed = max(1, math.ceil(own), math.ceil(one_field * (NORMAL_95 / half_width) ** 2))
    while Variance(one_field / needed, needed - 1).with_fewest_freedom().half_width() > half_width:
        needed += 1 + needed // 1000
    return needed


def _estimate(
    fields: Sequence[Digest], combined: Combined, trials: int, alpha: float, precision: float | None
) -> PooledEstimate:
    count = len(fields)
    mean = combined.mean
    half = _half_width(combined)
    p_value = any_of(combined.p_value, trials)
    deviation = float(combined.values.std(ddof=1))
    plain_half = t_critical(MISS, count - 1) * deviation / math.sqrt(count)
    plain_mean = abs(float(combined.values.mean()))
    required = _fields_for(combined, precision * abs(mean)) if precision and mean else None
    return PooledEstimate(
        label=None,
        mean=mean,
        interval=(mean - half, mean + half),
        p_value=p_value,
        between_fields=math.sqrt(combined.between),
        outliers=_outliers(fields, combined, alpha) if p_value < alpha else (),
        fields_required=required,
        standard_deviation=deviation,
        relative_accuracy=plain_half / plain_mean if plain_mean else None,
    )


def _outliers(fields: Sequence[Digest], combined: Combined, alpha: float) -> tuple[str, ...]:
    departures = (combined.values - np.median(combined.values)) ** 2
    ratios = departures * combined.weights / combined.within.value
    return tuple(
        field.name
        for field, ratio in zip(fields, ratios, strict=True)
        if any_of(f_tail(ratio, 1, combined.within.freedom), len(fields)) < alpha
    )


def _phase(
    fields: Sequence[Digest], name: str, alpha: float, precision: float | None
) -> PooledEstimate:
    fullest = max(fields, key=lambda field: len(field.phases))
    # Two phases are one test, as each is the rest of the other.
    trials = len(fullest.phases) if len(fullest.phases) > 2 else 1
    combined = combine.combined_fraction(fields, name)
    sampling = fraction_interval(combined.mean, _half_width(combined), len(fields))
    doubt = combine.combined_doubt(fields, name)

    def length(*, physical: bool) -> Length | None:
        intercept = combine.combined_intercept(fields, name, physical=physical)
        if intercept is None:
            return None
        factor = math.exp(_half_width(intercept) / intercept.mean)
        interval = (intercept.mean / factor, intercept.mean * factor)
        widened = with_doubt(intercept.mean, interval, doubt, combined.mean)
        return Length(intercept.mean, widened)

    in_pixels = length(physical=False) if one_pixel_size(fields) else None
    in_metres = length(physical=True)
    intercept = PooledIntercept(
        in_pixels.length if in_pixels else None,
        in_pixels.interval if in_pixels else None,
        in_metres,
    )
    return replace(
        _estimate(fields, combined, trials, alpha, precision),
        label=fullest.phases[name].label,
        name=name,
        interval=with_doubt(combined.mean, sampling, doubt),
        sampling_interval=sampling,
        doubt=doubt,
        intercept=intercept if in_pixels or in_metres else None,
    )


def shared_drift(fields: Sequence[Digest]) -> Place | None:
    """Correlate the fields' trends."""
    points = [field.trend for field in fields if field.trend]
    if len(points) < 2:
        return None
    trends = _unit(np.array(points))
    total = trends.sum(0)
    pairs = len(trends) * (len(trends) - 1) / 2
    correlation = (total @ total - (trends**2).sum()) / 2 / pairs
    needed = min(EVIDENCE / math.sqrt(pairs * TREND_MODES), ALMOST_PERFECT)
    alike = (trends * _unit(total - trends)).sum(1) > ALIKE
    if correlation < needed or alike.sum() <= len(fields) / 2:
        return None
    return locate(total.reshape((TREND_POINTS,) * fields[0].ndim))


def _unit(rows: Array) -> Array:
    return np.asarray(rows / (np.linalg.norm(rows, axis=1, keepdims=True) + TINY))
