"""Pooled fields in words."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from texstat_cli.report import text
from texstat_cli.report.outcome import RANKS, Cell, Status, View
from texstat_cli.report.views import quantities, segmentation
from texstat_cli.report.views.checks import extremes
from texstat_cli.results.pool import Lot, PooledEstimate, PoolResult, headlines


def describe(result: PoolResult) -> View:
    """Put pooled values in words."""
    estimates = result.phases or (result.estimate,)
    headline = result.headline
    if result.other_scales:
        estimates = tuple(replace(estimate, fields_required=None) for estimate in estimates)
    page = {"Pooled": "\n".join(_estimate(estimate, result.fields) for estimate in estimates)}
    if result.limit is not None:
        page["Limit"] = quantities.limit_sentence(result.limit)
    page["Size"] = "\n".join(filter(None, map(_size, estimates)))
    page["Fields"] = _agreement(result)
    page["Scatter"] = _scatter(headline, result.fields)
    page["Stand out"] = ", ".join(dict.fromkeys(name for e in estimates for name in e.outliers))
    if segmentation.doubt_is_larger(headline.doubt, headline.sampling_interval):
        page["Caution"] = (
            f"Most of the interval is doubt about the threshold. {segmentation.REMEDY}"
        )
    if result.other_scales:
        finest, coarsest = result.other_scales
        page["Scale"] = (
            f"The features of {coarsest} are far larger than those of {finest}. If their "
            "magnifications differ, pool each magnification on its own."
        )
    if result.shared_drift:
        page["Microscope"] = (
            f"Most fields are {extremes(result.shared_drift, 'brightest', 'darkest')}. That is the "
            "microscope, not the material: remove it with `texstat correct --shared`."
        )
    status: Status = "passed" if result.verdict == "consistent" else "failed"
    verdict: str = result.verdict
    if result.limit is not None:
        status, verdict = quantities.against_limit(result.limit, status, verdict)
    if result.limit is not None and result.limit.verdict != "within":
        page = {"Limit": page["Limit"], **page}  # JUnit's message is the first entry
    return View(
        status,
        verdict,
        page={label: words for label, words in page.items() if words},
        data=[_data(estimate, result) for estimate in estimates],
    )


def describe_lots(lots: Sequence[Lot]) -> View:
    """Give each lot a row."""
    views = {lot.name: describe(lot) for lot in lots}
    failed = [name for name, view in views.items() if view.status != "passed"]
    counts = Counter(view.verdict.lower() for view in views.values())
    listed = ", ".join(f"{count} {verdict}" for verdict, count in counts.most_common())
    verdict = f"{text.count_of(len(lots), 'lot')}: {listed}"
    return View(
        min((view.status for view in views.values()), key=RANKS.__getitem__),
        verdict,
        page={"Lots": f"{listed}." + f" Look at {', '.join(failed)}." * bool(failed)},
        table=list(map(_lot_row, lots, headlines(lots), strict=True)),
        data=[row | {"input": name} for name, view in views.items() for row in view.data],
    )


def _lot_row(lot: Lot, found: PooledEstimate) -> dict[str, str]:
    row = {"Lot": lot.name, "Fields": str(lot.fields)}
    if found.name is None:
        row["Mean (95%)"] = text.with_error(found.mean, found.interval)
    else:
        row[f"Phase {found.name} (95%)"] = quantities.percent(found.mean, found.interval)
    row["They"] = "agree" if lot.verdict == "consistent" else "DIFFER"
    return row | ({"Limit": quantities.LIMIT_WORDS[lot.limit.verdict]} if lot.limit else {})


def _data(estimate: PooledEstimate, result: PoolResult) -> dict[str, Cell]:
    row: dict[str, Cell] = {
        "verdict": result.verdict,
        "p_value": result.p_value,
        "fields_required": estimate.fields_required,
        "limit": result.limit.verdict if result.limit else None,
    }
    columns = ("mean", "low", "high")
    if estimate.name is not None:
        columns = ("fraction", "fraction_low", "fraction_high")
        row |= {"phase": estimate.label, "phase_name": estimate.name}
    return row | dict(zip(columns, (estimate.mean, *estimate.interval), strict=True))


def _agreement(result: PoolResult) -> str:
    p_value = text.p_value(result.p_value)
    if result.verdict == "consistent":
        return f"agree within their own error bars ({p_value})."
    return f"DIFFER by more than their error bars allow ({p_value}). The interval includes that."


def _estimate(estimate: PooledEstimate, fields: int) -> str:
    value = f"mean {text.with_error(estimate.mean, estimate.interval)}"
    if estimate.name is not None:
        value = f"phase {estimate.name}: {quantities.percent(estimate.mean, estimate.interval)}"
    line = f"{value} at 95%, from {fields} fields."
    if estimate.fields_required is None:
        return line
    missing = estimate.fields_required - fields
    part = ", leaving aside the doubt about the threshold" if estimate.doubt else ""
    if missing <= 0:
        return f"{line} That is precise enough{part}."
    more = text.count_of(missing, "more field")
    return f"{line} That precision needs {more}{part}."


def _size(estimate: PooledEstimate) -> str:
    size = estimate.intercept
    if size is None:
        return ""
    length = quantities.length(size.length, size.interval, size.physical)
    return f"phase {estimate.name}: mean intercept {length}"


def _scatter(estimate: PooledEstimate, fields: int) -> str:
    if estimate.standard_deviation is None or estimate.relative_accuracy is None:
        return ""
    deviation = text.number(estimate.standard_deviation, 2)
    if estimate.name is not None:
        points = text.number(100 * estimate.standard_deviation, 2)
        deviation = f"{points} points of phase {estimate.name}"
    return (
        f"standard deviation {deviation} over {fields} fields; relative accuracy "
        f"{text.number(100 * estimate.relative_accuracy, 2)}%, from that alone."
    )
