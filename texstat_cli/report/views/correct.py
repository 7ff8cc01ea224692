"""`correct` in words."""

from __future__ import annotations

from texstat_cli.report.outcome import Cell, View
from texstat_cli.report.text import listed
from texstat_cli.results.assess import SLIGHT
from texstat_cli.results.correct import CorrectResult
from texstat_cli.settings import CHECKS

COLUMNS = (
    "changed",
    "dtype",
    "clipped",
    "verdict_after",
    *(f"{c}_drift_{when}" for c in CHECKS for when in ("before", "after")),
    "output",
)


def describe(result: CorrectResult, output: str, *, fitted: bool) -> View:
    """`fitted` says that the field is the image's own smooth one, so that what remains is not lighting."""
    changes = {
        name.capitalize(): _change(
            getattr(result.before, name), getattr(result.after, name), result
        )
        for name in CHECKS
    }
    remains = _remains(result, fitted)
    data: dict[str, Cell] = {
        "changed": str(result.changed).lower(),
        "dtype": result.dtype,
        "clipped": result.clipped,
    }
    data |= {
        f"{name}_drift_{when}": getattr(getattr(result, when), name)
        for name in CHECKS
        for when in ("before", "after")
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


def _remains(result: CorrectResult, fitted: bool) -> str:
    before, after = result.before, result.after
    if after.verdict == "inconclusive":
        return "It is too small for its texture to tell shading from chance. With several images, use --shared."
    start = "" if result.changed else "No shading was found, so the pixels are unchanged. "
    if after.verdict == "stationary":
        circular = " For the mean and variance, that follows from flattening them." * fitted
        return start.strip() or f"What remains is stationary.{circular}"
    size = (
        "slightly "
        if all((getattr(after, name) or 0) < SLIGHT[name] for name in after.failed)
        else ""
    )
    still = f"{start}It is still {size}nonstationary in {listed(after.failed)}"
    rose = (after.mean or 0) > (before.mean or 0) + 0.01
    if not fitted:
        return (
            f"{still}. The drift rose, so this correction does not fit the image."
            if rose
            else f"{still}."
        )
    hidden = " The drift rose because the lighting had hidden some of it." * rose
    return f"{still}, and smooth lighting is not the cause of that.{hidden}"
