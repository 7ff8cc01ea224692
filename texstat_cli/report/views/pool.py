"""Pooled fields in words."""

from __future__ import annotations

from texstat_cli.report import text
from texstat_cli.report.views.checks import extremes
from texstat_cli.results.pool import PooledEstimate, PoolResult


def describe(result: PoolResult) -> dict[str, str]:
    estimates = result.phases or (result.estimate,)
    page = {"Pooled": "\n".join(_estimate(estimate, result.fields) for estimate in estimates)}
    if result.verdict == "consistent":
        page["Fields"] = f"agree within their own error bars ({text.p_value(result.p_value)})."
    else:
        outliers = dict.fromkeys(name for estimate in estimates for name in estimate.outliers)
        page["Fields"] = (
            f"DIFFER by more than their error bars allow ({text.p_value(result.p_value)}). The interval includes that."
        )
        if outliers:
            page["Stand out"] = ", ".join(outliers)
    if result.shared_drift:
        page["Microscope"] = (
            f"Most fields are {extremes(result.shared_drift, 'brightest', 'darkest')}. That is the microscope, "
            "not the material: remove it with `texstat correct --shared`."
        )
    return page


def _estimate(estimate: PooledEstimate, fields: int) -> str:
    if estimate.label is None:
        value = f"mean {text.with_error(estimate.mean, estimate.interval)}"
    else:
        value = f"phase {estimate.label:g}: {text.percent_range(estimate.mean, estimate.interval)}"
    line = f"{value} at 95%, from {fields} fields."
    if estimate.fields_required is None:
        return line
    missing = estimate.fields_required - fields
    return (
        f"{line} That is precise enough."
        if missing <= 0
        else f"{line} --precision takes {text.count_of(missing, 'more field')}."
    )
