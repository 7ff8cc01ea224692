"""`assess` in words: the checks and the measurement together."""

from __future__ import annotations

from texstat_cli.engine.field import Field
from texstat_cli.report.outcome import Cell, Status, View
from texstat_cli.report.views import checks, measurement
from texstat_cli.results.assess import AssessResult

COLUMNS = (
    *checks.COLUMNS,
    *(
        "mean",
        "low",
        "high",
        "integral_range",
        "ranges_in_view",
        "fields_required",
    ),
    *("phase", "fraction", "fraction_low", "fraction_high"),
    *checks.LATER_COLUMNS,
)
STATUS: dict[str, Status] = {
    "stationary": "passed",
    "nonstationary": "failed",
    "inconclusive": "inconclusive",
}


def describe(result: AssessResult, field: Field, source: list[str]) -> View:
    """`source` is the input with its reading options, for the command that is advised."""
    advice = checks.advice(result, field, source)
    page = checks.entries(result, field) | measurement.entries(result, field)
    if advice:
        page["Next"] = "\n".join(advice)
    return View(
        STATUS[result.verdict],
        result.verdict.upper() if result.verdict == "nonstationary" else result.verdict,
        row=measurement.cell(result) | checks.cells(result),
        notes=[*checks.notes(result, field), *advice, *measurement.notes(result, field)],
        page=page,
        data=_data(result),
        severity=checks.severity(result),
    )


def _data(result: AssessResult) -> list[dict[str, Cell]]:
    estimate = result.estimate
    row = checks.data(result)
    row |= {"mean": estimate.mean, "low": estimate.interval[0], "high": estimate.interval[1]}
    row |= {"integral_range": estimate.integral_range, "ranges_in_view": estimate.ranges_in_view}
    row["fields_required"] = estimate.required.fields if estimate.required else None
    return [
        row
        | {
            "phase": phase.label,
            "fraction": phase.fraction,
            "fraction_low": phase.interval[0],
            "fraction_high": phase.interval[1],
        }
        | {"fields_required": phase.required.fields if phase.required else None}
        for phase in result.phases or ()
    ] or [row]
