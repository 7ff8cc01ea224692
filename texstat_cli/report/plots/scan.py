"""The figures of `scan`."""

from __future__ import annotations

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from texstat_cli.engine.arrays import Array
from texstat_cli.engine.field import Field
from texstat_cli.report.plots.panels import extent, new_figure, show_field, show_map
from texstat_cli.report.text import p_value, visible
from texstat_cli.report.thumbnails import MEAN_COLOUR
from texstat_cli.results.scan import ScanResult

OUTLINE = "#ff3c28"
MOST_NUMBERED, MOST_DENSITIES = 20, 10


def scan_figure(
    result: ScanResult, field: Field, score: Array, outlined: Array, name: str
) -> Figure:
    """`score` and `outlined` are small copies of the maps."""
    figure, (image, heat, *rest) = new_figure(
        f"{name}: {result.verdict}", 1, 2 + (result.mixture is not None)
    )
    if result.changepoint:
        _draw_series(image, heat, result, field, score)
    else:
        show_field(image, field, f"Regions: {len(result.regions)}")
        _draw_outlines(image, result, field, outlined)
        show_map(heat, score, field, "Score", "ISE" if result.mixture else "score", cmap="inferno")
    for axes in rest:
        _draw_densities(axes, result)
    return figure


def _draw_outlines(axes: Axes, result: ScanResult, field: Field, outlined: Array) -> None:
    left, right, bottom, top = extent(field)[1]
    if outlined.any() and not outlined.all():
        axes.contour(
            outlined,
            [0.5],
            colors=OUTLINE,
            linewidths=0.9,
            extent=(left, right, top, bottom),
            origin="lower",
        )
    for region in result.regions[:MOST_NUMBERED] if field.ndim == 2 else ():
        x, y = (
            region.box[1][0] * right / field.box[1].stop,
            region.box[0][0] * bottom / field.box[0].stop,
        )
        axes.text(
            x,
            y,
            str(region.label),
            color="w",
            fontsize=7,
            bbox={"facecolor": OUTLINE, "pad": 1, "lw": 0},
            va="bottom",
        )
    axes.set(xlim=(left, right), ylim=(bottom, top))


def _draw_series(
    values: Axes, scores: Axes, result: ScanResult, field: Field, score: Array
) -> None:
    """Priebe's Figure 1."""
    change, (start, stop) = result.changepoint, (field.box[0].start, field.box[0].stop - 1)
    assert change is not None
    show_field(values, field, "")
    values.set_title(
        visible(f"Change after {change.label} ({p_value(change.p_value)})"),
        fontsize="medium",
        parse_math=False,
    )
    values.hlines(
        [change.mean_before, change.mean_after],
        [start, change.index + 1],
        [change.index, stop],
        "k",
        lw=1.2,
    )
    show_map(scores, score, field, "Difference between the two sides", "weighted ISE")
    for axes in (values, scores):
        axes.axvline(change.index + 0.5, color=OUTLINE, ls="--", lw=1)
        if field.labels:
            ticks = np.linspace(0, field.size - 1, 5).astype(int)
            axes.set_xticks(
                start + ticks,
                [visible(field.labels[tick])[:10] for tick in ticks],
                parse_math=False,
                fontsize="small",
            )
            axes.set_xlabel("")


def _draw_densities(axes: Axes, result: ScanResult) -> None:
    assert result.mixture is not None
    values, terms = result.mixture.curves()
    axes.plot(values, terms * result.mixture.weights, color="0.75", lw=0.7)
    if result.regional:
        for name, weights in zip(
            result.regional.names[:MOST_DENSITIES], result.regional.weights, strict=False
        ):
            axes.plot(values, terms @ weights, lw=0.9, label=visible(name).replace("$", r"\$"))
    axes.plot(
        values,
        terms @ result.mixture.weights,
        color="k" if result.regional else MEAN_COLOUR,
        lw=1.8,
        label="whole field",
    )
    axes.set(xlabel="value", ylabel="density")
    axes.set_title("Fitted densities, and their terms", fontsize="medium")
    axes.legend(fontsize="x-small", frameon=False)
