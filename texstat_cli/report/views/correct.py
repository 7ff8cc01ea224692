"""`correct` in words."""

from __future__ import annotations

from texstat_cli.report.outcome import Cell, View
from texstat_cli.report.text import listed
from texstat_cli.results.assess import SLIGHT
from texstat_cli.results.correct import CorrectResult, Drift
from texstat_cli.settings import CHECKS

COLUMNS = (
    "changed",
    "dtype",
    "clipped",
    "verdict_after",
    *(f"{c}_drift_{when}" for c in CHECKS for when in ("before", "after")),
    "output",
)


def describe(result: CorrectResult, output: str) -> View:
    changes = {
        name.capitalize(): _change(getattr(result.before, name), getattr(result.after, name), result) for name in CHECKS
    }
    remains = _remains(result)
    data: dict[str, Cell] = {"changed": str(result.changed).lower(), "dtype": result.dtype, "clipped": result.clipped}
    data |= {
        f"{name}_drift_{when}": getattr(getattr(result, when), name) for name in CHECKS for when in ("before", "after")
    }
    return View(
        "passed",
        "corrected" if result.changed else "unchanged",
        row={f"{name} drift": change for name, change in changes.items()},
        notes=[remains] if result.after.verdict != "stationary" else [],
        page={name: f"drift {change}" for name, change in changes.items()} | {"Result": remains},
        data=[data | {"verdict_after": result.after.verdict, "output": output}],
    )


def _change(before: float | None, after: float | None, result: CorrectResult) -> str:
    if before is None or after is None:
        return "-"
    return f"{before:.2f} -> {after:.2f}" if result.changed else f"{before:.2f}"


def _remains(result: CorrectResult) -> str:
    after: Drift = result.after
    start = "" if result.changed else "No shading was found, so the pixels are unchanged. "
    if after.verdict == "inconclusive":
        return f"{start}Its texture is too coarse to tell shading from chance. With several images, use --shared."
    if after.verdict == "stationary":
        circular = "What remains is stationary. For the mean and variance, that follows from flattening them."
        return start.strip() or circular
    size = "slightly " if all((getattr(after, name) or 0) < SLIGHT[name] for name in after.failed) else ""
    return f"{start}It is still {size}nonstationary in {listed(after.failed)}, and lighting is not the cause of that."
