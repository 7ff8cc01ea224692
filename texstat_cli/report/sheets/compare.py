"""What `compare` shows: for each quantity, the fields of both specimens and the difference."""

import numpy as np

from texstat_cli.engine.field import Field
from texstat_cli.report.sheets.panels import BLUE, GREY, INK, ORANGE, Chart, Line, Sheet
from texstat_cli.report.sheets.photos import picture
from texstat_cli.report.views.compare import scale_of, verdict_sentence
from texstat_cli.results.compare import CompareResult, Quantity


def field_sheet(field: Field) -> Sheet:
    """Show one field of a specimen."""
    return Sheet("", [picture(field)])


def comparison_sheet(result: CompareResult) -> Sheet:
    """Show a comparison."""
    charts = [_chart(quantity, result) for quantity in result.quantities]
    return Sheet(verdict_sentence(result), charts)


def _chart(quantity: Quantity, result: CompareResult) -> Chart:
    factor, unit = scale_of(quantity)
    a = factor * quantity.a
    b = factor * quantity.b
    lines = [Line([-0.4, 2.4], [a, a], "faint", GREY)]
    sides = ((a, quantity.a_fields, BLUE), (b, quantity.b_fields, ORANGE))
    for place, (mean, fields, colour) in enumerate(sides):
        spread = np.linspace(-0.2, 0.2, len(fields) + 2)[1:-1]
        lines.append(Line(place + spread, factor * np.array(fields), "points", colour))
        lines.append(Line([place - 0.25, place + 0.25], [mean, mean], "line", colour))
    if result.margin is not None:
        reach = result.margin * abs(a)
        ends = {"low": [a - reach] * 2, "high": [a + reach] * 2}
        lines.append(Line([1.6, 2.4], [a, a], "faint", GREY, "A, with the margin shaded", **ends))
    low, high = a + factor * np.array(quantity.interval)
    label = f"B, with the {100 * result.confidence:.4g}% interval of B less A"
    lines.append(Line([2], [b], "points", INK, label, low=[low], high=[high]))
    return Chart(
        title=f"{quantity.name.capitalize()}: {quantity.verdict}",
        x_label="",
        y_label=unit or ("grey level" if quantity.unit == "level" else ""),
        lines=lines,
        x_names={0: "A", 1: "B", 2: "B against A"},
    )
