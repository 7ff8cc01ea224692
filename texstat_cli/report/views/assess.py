"""`assess` in words: the verdict, its size, its place, and what to do next."""

from __future__ import annotations

from texstat_cli.engine.field import Field
from texstat_cli.report import text
from texstat_cli.report.outcome import Cell, Status, View
from texstat_cli.report.views import measurement
from texstat_cli.results.assess import SLIGHT, AssessResult, Check
from texstat_cli.results.place import Place
from texstat_cli.settings import CHECKS

COLUMNS = (
    "verdict",
    "p_value",
    *(f"{check}_{key}" for check in CHECKS for key in ("verdict", "p_value", "drift")),
    *(
        "mean_slope",
        "variance_slope",
        "mean",
        "low",
        "high",
        "integral_range",
        "ranges_in_view",
        "fields_required",
    ),
    *("phase", "fraction", "fraction_low", "fraction_high"),
)
STATUS: dict[str, Status] = {
    "stationary": "passed",
    "nonstationary": "failed",
    "inconclusive": "inconclusive",
}
# For each quantity: a sentence's start, the words for its two extremes, and how its drift is measured.
PHRASES = {
    "brightness": ("Brightness", "highest", "lowest", "{:.2f} of the texture's spread"),
    "phase": ("The fraction of {}", "highest", "lowest", "{:.2f} of the texture's spread"),
    "contrast": ("Contrast", "highest", "lowest", "{:.0%}"),
    "level": ("The level", "highest", "lowest", "{:.2f} of the scatter"),
    "scatter": ("The scatter", "largest", "smallest", "{:.0%}"),
    "coarseness": ("The texture", "coarsest", "finest", "{:.0%} in size"),
    "elongation": ("The texture", "most elongated", "least", "{:.0%} in elongation"),
}
SERIES = {"brightness": "level", "contrast": "scatter"}


def describe(result: AssessResult, field: Field, source: list[str]) -> View:
    """`source` is the input with its reading options, for the command that is advised."""
    checks = {name.capitalize(): check for name, check in result.checks.items()}
    failed = [check for check in checks.values() if check.verdict == "nonstationary"]
    advice = _advice(result, field, source)
    notes = [
        finding(check, field.ndim)
        for check in checks.values()
        if check in failed or check.tolerated
    ]
    page = {
        name: _line(check, field.ndim)
        for name, check in checks.items()
        if check.verdict != "inconclusive"
    }
    page |= measurement.entries(result, field) | ({"Next": "\n".join(advice)} if advice else {})
    return View(
        STATUS[result.verdict],
        result.verdict.upper() if failed else result.verdict,
        row={name: _cell(check) for name, check in checks.items()} | measurement.cell(result),
        notes=[*notes, *advice, *measurement.notes(result, field)],
        page=page,
        data=_data(result),
        severity=max((check.drift or 0 for check in failed), default=0),
    )


def _cell(check: Check) -> str:
    if check.verdict == "nonstationary":
        return (
            f"slope {check.slope:.2f}"
            if check.drift is None
            else f"drift {min(check.drift, 99):.2f}"
        )
    return (
        f"ok ({check.drift:.2f})"
        if check.tolerated
        else "ok"
        if check.verdict == "stationary"
        else "-"
    )


def _line(check: Check, ndim: int) -> str:
    if check.verdict == "skipped":
        return f"not checked: {check.reason}"
    if check.verdict == "nonstationary" or check.tolerated:
        return ("ok. " if check.tolerated else "FAILS. ") + finding(check, ndim)
    if check.p_value is None:
        return f"ok: slope {check.slope:.2f}, and {check.reason}"
    return f"ok ({text.p_value(check.p_value)}). A drift under {check.detectable:.2g} could have gone unseen."


def finding(check: Check, ndim: int) -> str:
    if check.place is None or check.p_value is None or check.quantity is None:
        return f"The curve falls too slowly: slope {check.slope:.2f}, and {check.reason}."
    if (kind := check.quantity.split()[0]) == "direction":
        what, size = (
            f"The texture's direction differs most between the {check.place.lowest} and the {check.place.highest}",
            f"{check.drift:.2f}",
        )
    else:
        subject, high, low, measure = PHRASES[SERIES.get(kind, kind) if ndim == 1 else kind]
        what, size = (
            f"{subject.format(check.quantity)} is {extremes(check.place, high, low)}",
            measure.format(check.drift),
        )
    along = f", mostly along {check.place.axis}" if ndim == 3 else ""
    within = ", within the tolerance" if check.tolerated else ""
    return f"{what}{along}: a {check.strength} drift of {size} ({text.p_value(check.p_value)}){within}."


def extremes(place: Place, high: str = "highest", low: str = "lowest") -> str:
    def at(name: str) -> str:
        return f"{'in' if name == 'middle' or 'slices' in name else 'at'} the {name}"

    return f"{high} {at(place.highest)} and {low} {at(place.lowest)}"


def _advice(result: AssessResult, field: Field, source: list[str]) -> list[str]:
    if result.verdict == "inconclusive":
        return [f"It is {result.reason}."]
    failed = {
        name: check for name, check in result.checks.items() if check.verdict == "nonstationary"
    }
    if not failed:
        return []
    if field.ndim == 1:
        return ["If it changes at one point, find it:", text.command("scan", *source)]
    if all(check.strength == "slight" for check in failed.values()):
        tolerance = ",".join(f"{name}={SLIGHT[name]}" for name in failed)
        return [
            f"Most real images drift this much. If it does not matter, use --tolerance {tolerance}"
        ]
    remedy = text.command("correct", *source, "--out", "flat")
    if result.threshold is not None:
        return [
            "Uneven lighting does this to a threshold. If that may be the cause, remove it first:",
            remedy,
        ]
    if result.phases is None and any(
        check.strength != "slight" for name, check in failed.items() if name != "structure"
    ):
        return ["If that is lighting, remove it:", remedy]
    cause = (
        "Unless it was segmented under uneven lighting, that is the material."
        if result.phases
        else "That is not lighting."
    )
    return [f"{cause} Measure the parts apart (--crop, --mask), or more fields."]


def _data(result: AssessResult) -> list[dict[str, Cell]]:
    estimate = result.estimate
    row: dict[str, Cell] = {"verdict": result.verdict, "p_value": result.p_value}
    for name, check in result.checks.items():
        row |= {
            f"{name}_{key}": getattr(check, key) for key in ("verdict", "p_value", "drift", "slope")
        }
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
