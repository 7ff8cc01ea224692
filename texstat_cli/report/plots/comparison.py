"""The figure of `compare`."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from texstat_cli.report.plots.panels import new_figure
from texstat_cli.report.thumbnails import MEAN_COLOUR, VARIANCE_COLOUR
from texstat_cli.report.views.compare import scale_of
from texstat_cli.results.compare import CompareResult, Quantity


def comparison_figure(result: CompareResult, names: Sequence[str]) -> Figure:
    """Draw each quantity's fields and means, and B's interval about A, against any margin."""
    title = f"A: {names[0]}, B: {names[1]}: {result.verdict}"
    rows = (len(result.quantities) + 1) // 2
    figure, panels = new_figure(title, rows, 2)
    for axes, quantity in zip(panels, result.quantities, strict=False):
        _draw(axes, quantity, result)
    for axes in panels[len(result.quantities) :]:
        axes.set_axis_off()
    return figure


def _draw(axes: Axes, quantity: Quantity, result: CompareResult) -> None:
    factor, unit = scale_of(quantity)
    a = factor * quantity.a
    sides = (
        (quantity.a, quantity.a_fields, MEAN_COLOUR),
        (quantity.b, quantity.b_fields, VARIANCE_COLOUR),
    )
    for place, (mean, fields, colour) in enumerate(sides):
        spread = np.linspace(-0.2, 0.2, len(fields) + 2)[1:-1]
        axes.plot(place + spread, factor * np.array(fields), "o", color=colour, ms=4, alpha=0.7)
        axes.hlines(factor * mean, place - 0.25, place + 0.25, color=colour)
    axes.axhline(a, color="0.5", lw=0.8, ls=":")
    if result.margin is not None:
        reach = result.margin * abs(a)
        axes.fill_between((1.6, 2.4), a - reach, a + reach, color="0.9", label="margin")
        axes.legend(fontsize="small", frameon=False, loc="best")
    half = factor * (quantity.interval[1] - quantity.difference)
    axes.errorbar(2, factor * quantity.b, half, fmt="D", color="k", capsize=4)
    axes.set_xticks(range(3), ["A", "B", f"B less A\n({100 * result.confidence:.4g}%)"])
    axes.set(xlim=(-0.5, 2.5), ylabel=unit or "grey level")
    difference = axes.secondary_yaxis("right", functions=(lambda y: y - a, lambda y: y + a))
    difference.set_ylabel("B less A")
    axes.set_title(f"{quantity.name.capitalize()}: {quantity.verdict}", fontsize="medium")
