"""A comparison in words."""

from collections.abc import Sequence

from texstat_cli.engine.field import Field
from texstat_cli.report import text
from texstat_cli.report.outcome import Cell, Status, View
from texstat_cli.report.views import measurement, quantities, segmentation
from texstat_cli.results.assess import AssessResult
from texstat_cli.results.compare import CompareResult, Quantity
from texstat_cli.results.measurement import Intercept
from texstat_cli.units import unit_for

OWN_COLUMNS = ("quantity", "unit", "a", "b", "difference", "difference_low", "difference_high")
COLUMNS = (
    "specimen",
    *(name for name in measurement.COLUMNS if name not in ("fields_required", "limit")),
    *OWN_COLUMNS,
    "p_value",
    "verdict",
)
WORDS = {
    "alike": "no difference is shown",
    "different": "DIFFERENT",
    "equivalent": "equivalent",
    "undecided": "UNDECIDED",
}


def describe_field(result: AssessResult, field: Field, specimen: str) -> View:
    """Put one field of a comparison in words."""
    row = {"Side": specimen, **measurement.cell(result)}
    phases = result.phases or ()
    if len(phases) > 1:  # all are named, as the rarest differs from field to field
        title = "Phases " + " / ".join(str(phase.name) for phase in phases)
        fractions = " / ".join(f"{text.number(100 * phase.fraction)}%" for phase in phases)
        row = {"Side": specimen, title: fractions}
    if any(phase.intercept for phase in phases):
        row["Intercept"] = " / ".join(_size(phase.intercept) for phase in phases)
    caveats = [measurement.CAVEATS[result.verdict]] if result.verdict == "inconclusive" else []
    return View(
        "passed",
        "measured",
        row=row,
        notes=[*caveats, *segmentation.cautions(result)],
        page={"Specimen": specimen, **measurement.entries(result, field)},
        data=[{"specimen": specimen, **cells} for cells in measurement.data(result)],
    )


def describe(result: CompareResult, names: Sequence[str]) -> View:
    """Put a comparison in words."""
    page = {"Result": verdict_sentence(result)}
    for letter, name, count in zip("AB", names, result.fields, strict=True):
        page[letter] = f"{text.visible(name)}, {text.count_of(count, 'field')}"
    for quantity in result.quantities:
        label = quantity.name.split()[0].capitalize()
        page[label] = "\n".join(filter(None, (page.get(label), _sentence(quantity))))
    page["Intervals"] = f"are those of B less A, at {100 * result.confidence:.4g}% each."
    advice = _advice(result)
    if advice:
        page["Next"] = "\n".join(advice)
    status: Status = "passed" if result.verdict in ("alike", "equivalent") else "failed"
    return View(status, result.verdict, page=page, data=list(map(_data, result.quantities)))


def verdict_sentence(result: CompareResult) -> str:
    """Give the verdict, and the quantities that decide it."""
    deciding = text.listed([q.name for q in result.quantities if q.verdict == result.verdict])
    if result.margin is None:
        return "alike" if result.verdict == "alike" else f"DIFFERENT in {deciding}"
    margin = f"{100 * result.margin:g}%"
    return {
        "equivalent": f"equivalent: B is within {margin} of A",
        "different": f"DIFFERENT by more than {margin} in {deciding}",
        "undecided": f"UNDECIDED whether B is within {margin} of A in {deciding}",
    }[result.verdict]


def scale_of(quantity: Quantity) -> tuple[float, str]:
    """Choose the factor that a quantity is shown at, and its unit then."""
    if quantity.unit == "m":
        name, metres = unit_for(quantity.a)
        return 1 / metres, name
    return {"fraction": (100.0, "%"), "px": (1.0, "px")}.get(quantity.unit, (1.0, ""))


def _size(size: Intercept | None) -> str:
    return (
        "-"
        if size is None
        else text.length(size.length, size.physical.length if size.physical else None)
    )


def _sentence(quantity: Quantity) -> str:
    factor, unit = scale_of(quantity)
    unit = f" {unit}".rstrip() if unit != "%" else unit
    low, high = quantity.interval
    a, b = (f"{text.number(factor * value, 3)}{unit}" for value in (quantity.a, quantity.b))
    change = " points" if unit == "%" else unit
    difference = quantities.span(
        factor * quantity.difference, (factor * low, factor * high), change, "+"
    )
    phase = quantity.name.partition(" of phase ")[2]
    return (
        f"{f'phase {phase}: ' if phase else ''}{a} in A, {b} in B: {difference}; "
        f"{WORDS[quantity.verdict]} ({text.p_value(quantity.p_value)})."
    )


def _advice(result: CompareResult) -> list[str]:
    lines = []
    if result.verdict == "alike":
        lines.append("That does not prove them the same. To show that, give a --margin.")
    if result.verdict == "undecided":
        lines.append("An interval straddles the margin. More fields would narrow it.")
    if result.fields == (1, 1):
        lines.append("One field a side cannot show how much a specimen varies. Give several.")
    return lines


def _data(quantity: Quantity) -> dict[str, Cell]:
    values = (quantity.name, quantity.unit, quantity.a, quantity.b, quantity.difference)
    row: dict[str, Cell] = dict(zip(OWN_COLUMNS, (*values, *quantity.interval), strict=True))
    return row | {"p_value": quantity.p_value, "verdict": quantity.verdict}
