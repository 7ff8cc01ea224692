"""`assess` in words: the checks and the measurement together."""

import math

from texstat_cli.engine.field import Field
from texstat_cli.report.outcome import Status, View
from texstat_cli.report.views import checks, measurement, objects, quantities
from texstat_cli.results.assess import AssessResult

COLUMNS = (*checks.COLUMNS, *measurement.COLUMNS, *checks.LATER_COLUMNS, *objects.COLUMNS)
STATUS: dict[str, Status] = {
    "stationary": "passed",
    "nonstationary": "failed",
    "inconclusive": "inconclusive",
}
# The plain answers. A limit is the question, if there is one.
VERDICTS = {
    "stationary": "representative",
    "nonstationary": "NOT UNIFORM",
    "inconclusive": "inconclusive",
}
ABOVE_ANY_DRIFT = 1000.0


def describe(result: AssessResult, field: Field, source: list[str]) -> View:
    """Put a result in words."""
    advice = checks.advice(result, field, source)
    page = checks.entries(result, field) | measurement.entries(result, field)
    if advice:
        page["Next"] = "\n".join(advice)
    status = STATUS[result.verdict]
    verdict = VERDICTS[result.verdict]
    notes = [*checks.notes(result, field), *advice, *measurement.notes(result, field)]
    if result.limit is not None:
        status, verdict = quantities.against_limit(result.limit, status, verdict)
    if result.limit is not None and result.limit.verdict != "within":
        notes.insert(0, quantities.limit_sentence(result.limit))
    for found in (phase.objects for phase in result.phases or ()):
        if found and found.too_large and found.largest:
            status, verdict = "failed", "OBJECT TOO LARGE"
            notes.insert(0, f"An object over --max-size is {objects.largest(found.largest)}.")
    return View(
        status,
        verdict,
        row=measurement.cell(result) | checks.cells(result),
        notes=notes,
        page=page,
        data=[checks.data(result) | row for row in measurement.data(result)],
        severity=_severity(result),
    )


def _severity(result: AssessResult) -> float:
    """Rank the furthest outside a limit first, and then the largest drifts."""
    drift = checks.severity(result)
    limit = result.limit
    if limit is None or limit.verdict != "outside":
        return drift
    below = -math.inf if limit.low is None else limit.low - limit.value
    above = -math.inf if limit.high is None else limit.value - limit.high
    return ABOVE_ANY_DRIFT + math.atan(max(below, above))  # keeps the order, within ±π/2
