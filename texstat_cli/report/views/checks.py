"""The checks of `assess` in words: what drifts, how far, where, why, and what to do next."""

from texstat_cli.engine.field import Field
from texstat_cli.report import text
from texstat_cli.report.outcome import Cell
from texstat_cli.results.assess import AssessResult, Check
from texstat_cli.results.specimen import Place
from texstat_cli.settings.assess import CHECKS

COLUMNS = (
    "verdict",
    "p_value",
    *(f"{check}_{key}" for check in CHECKS for key in ("verdict", "p_value", "drift")),
    "mean_slope",
    "variance_slope",
)
# These follow the measurement's columns.
LATER_COLUMNS = ("cause", "trend_low", "trend_high", "lighting", "lighting_drift")
# For a change in structure: the words for its two extremes, and what it is a change in.
STRUCTURE = {
    "coarseness": ("coarsest", "finest", "size"),
    "elongation": ("most elongated", "least", "elongation"),
}
CAUSES = {"lighting": "That is the lighting.", "material": "That is the material."}
SMOOTH = "That is smooth, as lighting is. Without separate phases, the material could do the same."


def cells(result: AssessResult) -> dict[str, str]:
    """Give a batch's table the lighting."""
    if result.lighting is None:
        return {}
    strength = result.lighting.strength
    return {"Lighting": strength.upper() if strength == "strong" else strength}


def entries(result: AssessResult, field: Field) -> dict[str, str]:
    """Give a lone input's page a line for each check."""
    return {
        name.capitalize(): _line(check, result, field.ndim)
        for name, check in result.checks.items()
        if check.verdict not in ("inconclusive", "skipped")
    }


def notes(result: AssessResult, field: Field) -> list[str]:
    """Say, below a batch's table, what fails. The table itself notes a slight vignette."""
    return [_finding(check, result, field.ndim) for check in result.failures.values()]


def advice(result: AssessResult, field: Field, source: list[str]) -> list[str]:
    """Say what to do next. `correct` is advised for lighting alone."""
    if result.verdict == "inconclusive":
        return [f"It is {result.reason}."]
    correct = text.command("correct", *source, "--out", "flat")
    if result.tiles is not None:
        return ["Its shading repeats, as in a stitched mosaic. Remove it:", f"{correct} --tiles"]
    if result.verdict == "stationary":
        return []
    if field.ndim == 1:
        return ["If it changes at one point, find it:", text.command("scan", *source)]
    if result.mean.verdict == "nonstationary" and result.mean.cause == "lighting":
        if result.segmentation and result.segmentation.method != "auto":
            return ["Use --threshold auto, which evens the light first, or remove it:", correct]
        return ["Remove the lighting:", correct]
    if result.p_value is None:
        return ["The slope rule does not say why. The default rule does."]
    if result.mean.verdict != "nonstationary" or result.profile is not None:
        return ["Measure the parts apart (--crop, --mask), or pool more fields."]
    return ["Measure the parts apart (--crop, --mask), or follow the change with --profile."]


def data(result: AssessResult) -> dict[str, Cell]:
    """Give the CSV the checks' columns."""
    row: dict[str, Cell] = {"verdict": result.verdict, "p_value": result.p_value}
    for name, check in result.checks.items():
        for key in ("verdict", "p_value", "drift", "slope"):
            row[f"{name}_{key}"] = getattr(check, key)
    row["cause"] = result.mean.cause
    row["trend_low"], row["trend_high"] = result.mean.range or (None, None)
    if result.lighting is not None:
        row["lighting"] = result.lighting.strength
        row["lighting_drift"] = result.lighting.drift
    return row


def severity(result: AssessResult) -> float:
    """Rank a result among the failures of a long batch."""
    return max((check.drift or 0 for check in result.failures.values()), default=0)


def extremes(place: Place, high: str = "highest", low: str = "lowest") -> str:
    """Say where something is highest and lowest."""
    return f"{high} {_at(place.highest)} and {low} {_at(place.lowest)}"


def _at(name: str) -> str:
    if name == "elsewhere":
        return name
    return f"{'in' if name == 'middle' or 'slices' in name else 'at'} the {name}"


def _line(check: Check, result: AssessResult, ndim: int) -> str:
    if check.verdict == "nonstationary":
        return f"FAILS. {_finding(check, result, ndim)}"
    if check.tolerated:
        turns = check.quantity == "direction"
        why = "That changes no fraction" if turns else "It is small enough to pass"
        return f"ok. {_finding(check, result, ndim)} {why}."
    if check.p_value is None:
        return f"ok: slope {check.slope:.2f}, and {check.reason}"
    if check.detectable is None:
        return "ok: one phase fills the field."
    size = f"{text.number(100 * check.detectable, 2)}%"
    if check is result.mean:
        size += " of the standard deviation"
    return f"ok ({text.p_value(check.p_value)}). A change under {size} could be missed."


def _finding(check: Check, result: AssessResult, ndim: int) -> str:
    if check.place is None or check.p_value is None or check.drift is None:
        return f"The curve falls too slowly: slope {check.slope:.2f}, and {check.reason}."
    along = f", mostly along {check.place.axis}" if ndim == 3 else ""
    sentence = f"{_change(check, check.place, ndim)}{along} ({text.p_value(check.p_value)})."
    if check.cause is None or ndim == 1:
        return sentence
    separable = result.lighting is None or result.lighting.separable
    doubtful = check.cause == "lighting" and not separable and not check.tolerated
    return f"{sentence} {SMOOTH if doubtful else CAUSES[check.cause]}"


def _change(check: Check, place: Place, ndim: int) -> str:
    """Say what changes, in the user's own units."""
    if check.phase_range is not None:
        percents = _distinct([100 * fraction for fraction in check.phase_range])
        named = check.phase or ""
        name = f"The {named} phase" if named.isalpha() else f"Phase {named}"
        return _runs(name, [f"{percent}%" for percent in percents], place)
    if check.quantity == "colour":
        return f"The colour differs most between {_between(place)}"
    if check.quantity == "direction":
        return f"The texture's direction differs most between {_between(place)}"
    if check.range is None:
        high, low, measure = STRUCTURE[check.quantity or ""]
        return f"The texture is {extremes(place, high, low)}: its {measure} changes"
    if check.quantity == "brightness":
        name = "The level" if ndim == 1 else "The grey level"
    else:
        name = "The scatter" if ndim == 1 else "The contrast (standard deviation)"
    return _runs(name, _distinct(list(check.range)), place)


def _between(place: Place) -> str:
    lowest = "the rest" if place.lowest == "elsewhere" else f"the {place.lowest}"
    return f"the {place.highest} and {lowest}"


def _runs(name: str, ends: list[str], place: Place) -> str:
    return f"{name} runs from {ends[0]} {_at(place.lowest)} to {ends[1]} {_at(place.highest)}"


def _distinct(ends: list[float]) -> list[str]:
    """Round two numbers as far as still shows their difference, to within a fifth of it."""
    gap = (ends[1] - ends[0]) / 10
    if not 1e-7 < gap < 1e9:
        return [f"{end:.6g}" for end in ends]
    return [f"{end:.{text.places_for(10 * gap)}f}" for end in ends]
