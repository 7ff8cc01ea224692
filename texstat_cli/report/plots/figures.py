"""The figures of `curve`, `assess`, `correct` and `synth`."""

from __future__ import annotations

from fractions import Fraction

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from texstat_cli.engine.field import Field
from texstat_cli.report.plots.panels import new_figure, show_field, show_map
from texstat_cli.report.thumbnails import MEAN_COLOUR, VARIANCE_COLOUR, trend_reach
from texstat_cli.results.assess import AssessResult
from texstat_cli.results.correct import CorrectResult
from texstat_cli.results.curve import CurveResult

TREND_UNITS = {
    "mean": "standard deviations",
    "variance": "relative change",
    "structure": "relative change",
}


def curve_figure(result: CurveResult, field: Field, name: str) -> Figure:
    figure, (image, *curves) = new_figure(name, 1, 3)
    show_field(image, field, "Image")
    draw_curves(curves, result)
    return figure


def draw_curves(panels: list[Axes], result: CurveResult) -> None:
    fitted = np.array([result.fit[0] <= point.side <= result.fit[1] for point in result.curve])
    series = (
        ("mean", result.var_mean, result.mean, MEAN_COLOUR),
        ("variance", result.var_variance, result.variance, VARIANCE_COLOUR),
    )
    for axes, (name, values, line, colour) in zip(panels, series, strict=True):
        axes.set(
            xscale="log",
            yscale="log",
            xlabel="pixels in a block, n",
            ylabel=f"variance of block {name}s",
        )
        axes.plot(
            result.n[values > 0], values[values > 0], "o", color=colour, ms=3.5, label="measured"
        )
        if name == "mean" and result.curve[0].predicted_var_mean is not None:
            predicted = np.array([point.predicted_var_mean for point in result.curve], float)
            axes.plot(
                result.n[predicted > 0],
                predicted[predicted > 0],
                color="#2a9d6f",
                lw=1.2,
                label="from the autocovariance",
            )
        if line.slope is not None and line.intercept is not None:
            ends = result.n[fitted][[0, -1]]
            heights = np.exp(line.intercept) * ends**line.slope
            axes.axvspan(*ends, color="0.95", zorder=0)
            axes.plot(
                ends,
                heights,
                color="k",
                lw=1.2,
                label=f"slope {line.slope:.2f} ± {line.standard_error:.2f}",
            )
            limit = f"slowest if stationary: {Fraction(line.limit).limit_denominator(3)}"
            axes.plot(
                ends,
                heights[0] * (ends / ends[0]) ** line.limit,
                "--",
                color="0.45",
                lw=1.2,
                label=limit,
            )
        axes.tick_params(axis="x", which="minor", labelbottom=False)
        axes.legend(fontsize="small", frameon=False, loc="lower left")


def assess_figure(result: AssessResult, field: Field, name: str) -> Figure:
    figure, panels = new_figure(f"{name}: {result.verdict}", 2, 3)
    show_field(panels[0], field, "Image")
    draw_curves(panels[1:3], result.curve)
    grid = zip(result.grid.origin, field.origin, result.grid.shape, strict=True)
    mapped = field.crop(
        tuple(slice(start - offset, start - offset + length) for start, offset, length in grid)
    )
    for axes, (title, check) in zip(panels[3:], result.checks.items(), strict=True):
        if check.trend is None:
            axes.set_axis_off()
            continue
        reach = trend_reach(check)
        heading = f"{title.capitalize()}: {check.verdict}, drift {check.drift:.2f}"
        show_map(
            axes,
            check.trend,
            mapped,
            heading,
            f"{check.quantity or title}, {TREND_UNITS[title]}",
            cmap="RdBu_r",
            vmin=-reach,
            vmax=reach,
            interpolation="bilinear",
        )
    return figure


def correct_figure(result: CorrectResult, before: Field, after: Field, name: str) -> Figure:
    figure, panels = new_figure(name, 2, 2, before)
    limits = show_field(panels[0], before, f"Before: mean drift {result.before.mean:.2f}")
    show_field(panels[1], after, f"After: mean drift {result.after.mean:.2f}", limits)
    show_map(
        panels[2],
        result.brightness,
        before,
        "Brightness removed",
        "grey levels",
        cmap="cividis",
        interpolation="bilinear",
    )
    show_map(
        panels[3],
        result.gain,
        before,
        "Gain removed",
        "factor",
        cmap="cividis",
        interpolation="bilinear",
    )
    return figure


def synth_figure(field: Field, name: str) -> Figure:
    figure, (image,) = new_figure(name, 1, 1)
    show_field(image, field, "")
    return figure
