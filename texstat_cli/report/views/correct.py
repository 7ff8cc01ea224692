"""`correct` in words."""

import numpy as np

from texstat_cli.engine.arrays import MOST_CLIPPED
from texstat_cli.io.export import WIDENING
from texstat_cli.report.outcome import Cell, View
from texstat_cli.report.text import listed, number
from texstat_cli.results.correct import CorrectResult
from texstat_cli.settings.assess import CHECKS

MOMENTS = ("before", "after")
COLUMNS = (
    "changed",
    "dtype",
    "clipped",
    "verdict_after",
    *(f"{name}_drift_{moment}" for name in CHECKS for moment in MOMENTS),
    "output",
    "light",
)
LIGHT = {
    "even": "No smooth shading stands out from the material.",
    "separable": "The peaks of its histogram told the light from the material.",
    "assumed": "A smooth gradient in the material would look the same, and would have gone too.",
    "doubtful": (
        "There may be mild shading, but the material is too coarse to be sure, so it was left. "
        "With several images, use --shared."
    ),
}
# A rise in the mean's drift that is worth explaining.
NOTABLE_RISE = 0.01
AXES = ("deep", "high", "wide")


def describe(result: CorrectResult, output: str) -> View:
    """Say what was removed, and what `assess` makes of the rest."""
    changes = {name.capitalize(): _change(result, name) for name in CHECKS}
    data: dict[str, Cell] = {
        "changed": str(result.changed).lower(),
        "dtype": result.dtype,
        "clipped": result.clipped,
        "verdict_after": result.after.verdict,
        "output": output,
        "light": result.light,
    }
    for name in CHECKS:
        for moment in MOMENTS:
            data[f"{name}_drift_{moment}"] = getattr(getattr(result, moment), name)
    entries = {"Tiles": _tiles(result), "Light": _light(result), "Result": _remains(result)}
    noted = {
        "Tiles": not any(result.tile_periods or ()),
        "Light": result.light == "doubtful",
        "Result": result.after.verdict != "stationary",
    }
    page = {name: f"drift {change}" for name, change in changes.items()}
    return View(
        "passed",
        "corrected" if result.changed else "unchanged",
        row={f"{name} drift": change for name, change in changes.items()},
        notes=[words for name, words in entries.items() if words and noted[name]],
        page=page | {name: words for name, words in entries.items() if words},
        data=[data],
    )


def clipping_warning(result: CorrectResult, *, widened: bool) -> str | None:
    """Say what became of the pixels that left the type's range, if there were many."""
    if result.clipped <= MOST_CLIPPED:
        return None
    share = f"{result.clipped:.1%} of the pixels"
    if widened:
        levels = f"{WIDENING} times the" if result.dtype == "uint16" else "the same"
        return f"{share} would have clipped, so the output is {result.dtype}, at {levels} levels."
    return f"{share} were clipped. --dtype float32 keeps them."


def _change(result: CorrectResult, name: str) -> str:
    before = getattr(result.before, name)
    after = getattr(result.after, name)
    if before is None or after is None:
        return "-"
    return f"{before:.2f} -> {after:.2f}" if result.changed else f"{before:.2f}"


def _tiles(result: CorrectResult) -> str:
    if result.tile_periods is None:
        return ""
    named = zip(reversed(result.tile_periods), reversed(AXES), strict=False)
    sizes = [f"{period:.1f} px {axis}" for period, axis in named if period]
    if not sizes:
        return "No repeating shading was found. It takes three tiles or more along an axis."
    return f"Removed the shading of tiles {listed(sizes)}."


def _light(result: CorrectResult) -> str:
    if result.light is None:
        return ""
    if result.light in ("even", "doubtful"):
        return LIGHT[result.light]
    span = number(float(np.ptp(result.brightness)), 2)
    return f"Removed shading that spans {span} grey levels. {LIGHT[result.light]}"


def _remains(result: CorrectResult) -> str:
    after = result.after
    subject = "What remains" if result.changed else "The image is unchanged, and"
    if after.verdict == "inconclusive":
        return f"{subject} cannot be judged. `texstat assess` says why."
    if after.verdict == "stationary":
        return f"{subject} is stationary."
    still = f"{subject} is nonstationary in {listed(after.failed)}."
    if result.light is None and (after.mean or 0) > (result.before.mean or 0) + NOTABLE_RISE:
        return f"{still} The drift rose, so this correction may not fit the image."
    return f"{still} `texstat assess` says how."
