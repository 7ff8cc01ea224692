"""From a field to its verdict."""

from __future__ import annotations

import math
from dataclasses import replace

from texstat_cli.engine.field import Field, describe_shape
from texstat_cli.errors import InputError
from texstat_cli.methods.assess.checks import judge
from texstat_cli.methods.assess.estimate import in_physical_units
from texstat_cli.methods.assess.measure import Measured, measure
from texstat_cli.methods.assess.modes import modes_of
from texstat_cli.methods.assess.slope_rule import slope_checks
from texstat_cli.methods.assess.subject import Subject, prepare
from texstat_cli.methods.assess.wold import diagnose
from texstat_cli.methods.curve import curve_at, fit_range, fitted_sides
from texstat_cli.results.assess import FEWEST_RANGES, AssessResult, Check, Grid, Verdict
from texstat_cli.results.curve import CurveResult
from texstat_cli.settings import CHECKS, AssessSettings, CurveSettings


def assess_field(field: Field, settings: AssessSettings) -> AssessResult:
    subject = prepare(field, settings)
    modes = modes_of(subject.cells)
    if not modes.suffice:
        raise InputError(
            f"has too few pixels to assess ({round(modes.total)} in {describe_shape(field.shape)})."
        )
    measured = measure(subject, modes, settings)
    if not measured.findings:
        raise InputError(
            f"allows none of the chosen checks: {_skipped(settings.checks[0], subject, settings).reason}."
        )
    curve = _curve(subject, settings)
    reason = _too_small(measured, field.ndim)
    if settings.rule == "slope":
        judged = slope_checks(curve, measured.findings)
    else:
        judged = {
            name: judge(name, findings, settings, len(measured.findings))
            for name, findings in measured.findings.items()
        }
    if reason:
        judged = {
            name: Check("inconclusive", drift=check.drift, trend=check.trend)
            for name, check in judged.items()
        }
    verdict = _overall(judged)
    mean, variance, structure = (
        judged.get(name) or _skipped(name, subject, settings) for name in CHECKS
    )
    return AssessResult(
        verdict=verdict,
        p_value=min(
            (check.p_value for check in judged.values() if check.p_value is not None), default=None
        ),
        reason=reason
        or ("too small for a slope to be fitted" if verdict == "inconclusive" else None),
        mean=replace(mean, slope=curve.mean.slope),
        variance=replace(variance, slope=curve.variance.slope),
        structure=structure,
        estimate=in_physical_units(measured.estimate, field.pixel_size),
        phases=measured.phases,
        threshold=subject.threshold,
        diagnosis=diagnose(subject.field) if settings.diagnose else None,
        grid=Grid(subject.field.origin, subject.cells.side, subject.field.shape),
        curve=curve,
    )


def _overall(judged: dict[str, Check]) -> Verdict:
    verdicts = {check.verdict for check in judged.values()}
    return (
        "nonstationary"
        if "nonstationary" in verdicts
        else "stationary"
        if verdicts == {"stationary"}
        else "inconclusive"
    )


def _too_small(measured: Measured, ndim: int) -> str | None:
    if measured.ranges_in_view >= FEWEST_RANGES:
        return None
    # Detrending flatters the count in so small a field, so aim well past the limit.
    wider = math.ceil((4 * FEWEST_RANGES / max(measured.ranges_in_view, 1)) ** (1 / ndim))
    larger = "wider" if ndim > 1 else "longer"
    found = (
        f"{int(measured.ranges_in_view)} integral ranges in view, and {FEWEST_RANGES} are needed"
    )
    return f"too small for its texture: {found}. To be safe, take a field {wider} times {larger}"


def _skipped(name: str, subject: Subject, settings: AssessSettings) -> Check:
    if name not in settings.checks:
        return Check("skipped", reason="not chosen")
    if name == "variance":
        return Check("skipped", reason="its variance follows from its phase fractions")
    return Check(
        "skipped",
        reason="not part of the slope rule"
        if settings.rule == "slope"
        else "too few neighbouring pixels",
    )


def _curve(subject: Subject, settings: AssessSettings) -> CurveResult:
    shape, chosen = subject.field.shape, CurveSettings(fit=settings.fit)
    return curve_at(
        subject.field,
        fitted_sides(shape, settings.fit),
        fit_range(shape, chosen),
        chosen,
        subject.cells,
    )
