"""Several fields of one specimen: the combined estimate, and whether the fields agree."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from texstat_cli.engine.arrays import Array
from texstat_cli.errors import InputError
from texstat_cli.methods.assess.estimate import MISS, fraction_interval
from texstat_cli.methods.assess.places import locate
from texstat_cli.methods.distributions import any_of, f_tail, t_critical
from texstat_cli.results.assess import AssessResult
from texstat_cli.results.place import Place
from texstat_cli.results.pool import PooledEstimate, PoolResult

# Trends are compared on this many points along each axis, and have about this many independent modes.
TREND_POINTS, TREND_MODES = 8, 10
# A drift is shared if most trends correlate this well with the others' mean, by this many standard errors.
ALIKE, ALIKE_EVIDENCE = 0.6, 3.5


@dataclass(frozen=True)
class Digest:
    """What pooling needs of one field, in plain numbers. Each quantity is (label, value, error, freedom)."""

    name: str
    area: float
    quantities: Sequence[Sequence[float | None]]
    trend: Sequence[float]
    ndim: int
    kind: str

    @classmethod
    def of(cls, name: str, result: AssessResult, depth: str = "") -> Digest:
        mean, trend = result.estimate, result.mean.trend
        quantities: list[Sequence[float | None]] = [
            (None, mean.mean, mean.standard_error, mean.degrees_of_freedom)
        ]
        quantities += [
            (p.label, p.fraction, p.standard_error, p.degrees_of_freedom)
            for p in result.phases or ()
        ]
        points = []
        if trend is not None:
            picks = (
                ((np.arange(TREND_POINTS) + 0.5) * length / TREND_POINTS).astype(int)
                for length in trend.shape
            )
            points = np.nan_to_num(trend[np.ix_(*picks)]).ravel().tolist()
        area = mean.ranges_in_view * (mean.physical or mean).integral_range
        values = "segmented" if result.phases else f"grey {depth}".strip()
        ndim = len(mean.correlation_length)
        return cls(
            name,
            area,
            quantities,
            points,
            ndim,
            f"{ndim}-D, {values}, with {'a' if mean.physical else 'no'} pixel size",
        )


def pool_fields(fields: Sequence[Digest], alpha: float, precision: float | None) -> PoolResult:
    if len(fields) < 2:
        raise InputError("pooling needs at least two fields that could be analysed.")
    _require_one_kind(fields)
    labels = sorted({q[0] for field in fields for q in field.quantities if q[0] is not None})
    trials = len(labels) if len(labels) > 2 else 1
    grey, *phases = (_combine(fields, label, alpha, trials, precision) for label in (None, *labels))
    p_value = min(estimate.p_value for estimate in phases or [grey])
    return PoolResult(
        len(fields),
        "inconsistent" if p_value < alpha else "consistent",
        p_value,
        grey,
        tuple(phases) or None,
        _shared_drift(fields),
    )


def _require_one_kind(fields: Sequence[Digest]) -> None:
    """A field may lack a rare phase that another has, but one of them must have all the labels."""
    fullest = max(fields, key=lambda field: len(field.quantities))
    for field in fields:
        labels, all_labels = (
            {quantity[0] for quantity in one.quantities} for one in (field, fullest)
        )
        if field.kind != fullest.kind or not labels <= all_labels:
            first, second = (f"{one.name} ({one.kind}{_labels(one)})" for one in (fullest, field))
            raise InputError(f"{first} and {second} cannot be pooled.")


def _labels(field: Digest) -> str:
    return "".join(
        f"{' ' if i else ', labels '}{quantity[0]:g}"
        for i, quantity in enumerate(field.quantities[1:])
    )


def _combine(
    fields: Sequence[Digest],
    label: float | None,
    alpha: float,
    trials: int,
    precision: float | None,
) -> PooledEstimate:
    """Weighted by area, as weights from the estimated errors would favour fields that are poor in a rare phase."""
    rows = [
        next((q[1:] for q in field.quantities if q[0] == label), (0, math.nan, 3))
        for field in fields
    ]
    values, errors, freedom = np.array(rows, float).T
    weights, count = (
        np.array([field.area for field in fields]) / sum(field.area for field in fields),
        len(fields),
    )
    mean = float(weights @ values)
    # If the fields are one material they share one spectrum, which all of them together measure best.
    known = ~np.isnan(errors)
    unit = float(np.mean((errors**2 * weights)[known]))
    within = float(known.sum() ** 2 / (1 / freedom[known]).sum())
    scatter = float(weights @ (values - mean) ** 2) / (count - 1)
    p_value = any_of(f_tail(scatter / unit, count - 1, within), trials)
    between = max(0.0, scatter - unit) * (count - 1) / (1 - float(weights @ weights))
    extra = between * float(weights @ weights)
    half = t_critical(
        MISS, (unit + extra) ** 2 / (unit**2 / within + extra**2 / (count - 1))
    ) * math.sqrt(unit + extra)
    departures = (values - np.median(values)) ** 2 * weights / unit
    outliers = (
        field.name
        for field, d in zip(fields, departures, strict=True)
        if any_of(f_tail(d, 1, within), count) < alpha
    )
    return PooledEstimate(
        label=label,
        mean=mean,
        interval=(mean - half, mean + half) if label is None else fraction_interval(mean, half),
        p_value=p_value,
        between_fields=math.sqrt(between),
        outliers=tuple(outliers) if p_value < alpha else (),
        fields_required=math.ceil(count * (half / (precision * mean)) ** 2)
        if precision and mean
        else None,
    )


def _shared_drift(fields: Sequence[Digest]) -> Place | None:
    if len({len(field.trend) for field in fields}) > 1 or not fields[0].trend:
        return None
    trends = _unit(np.array([field.trend for field in fields]))
    total, count = trends.sum(0), len(fields)
    pairs = count * (count - 1) / 2
    evidence = (total @ total - count) / 2 / pairs * math.sqrt(pairs * TREND_MODES)
    alike = (trends * _unit(total - trends)).sum(1) > ALIKE
    if evidence < min(ALIKE_EVIDENCE, 0.9 * math.sqrt(pairs * TREND_MODES)) or alike.mean() <= 0.5:
        return None
    return locate(total.reshape((TREND_POINTS,) * fields[0].ndim))


def _unit(rows: Array) -> Array:
    return np.asarray(rows / (np.linalg.norm(rows, axis=1, keepdims=True) + 1e-300))
