"""What `curve` shows: the image, and the two curves of Blanc et al."""

from __future__ import annotations

from fractions import Fraction

import numpy as np

from texstat_cli.engine.arrays import Array
from texstat_cli.engine.field import Field
from texstat_cli.report.sheets.panels import BLUE, GREEN, GREY, INK, ORANGE, Chart, Line, Sheet
from texstat_cli.report.sheets.photos import picture
from texstat_cli.results.curve import CurveResult, Slope


def curve_sheet(result: CurveResult, field: Field) -> Sheet:
    """Show a field beside its curves."""
    return Sheet("", [picture(field), *curve_charts(result)])


def curve_charts(result: CurveResult) -> list[Chart]:
    """Chart the variances of block means and of block variances against block size."""
    of_means = [
        Line(result.n, result.var_mean, "points", BLUE),
        *_fitted_lines(result, result.mean),
    ]
    if result.curve[0].predicted_var_mean is not None:
        predicted = np.array([point.predicted_var_mean for point in result.curve], float)
        of_means.append(Line(result.n, predicted, "line", GREEN, "from the autocovariance"))
    of_variances = [
        Line(result.n, result.var_variance, "points", ORANGE),
        *_fitted_lines(result, result.variance),
    ]
    return [
        Chart(
            title=f"How block {name} settle",
            x_label="pixels in a block",
            y_label=f"variance of block {name}",
            lines=lines,
            log_x=True,
            log_y=True,
        )
        for name, lines in (("means", of_means), ("variances", of_variances))
    ]


def _fitted_lines(result: CurveResult, fitted: Slope) -> list[Line]:
    if fitted.slope is None or fitted.intercept is None:
        return []
    low, high = result.fit
    sizes = [point.n for point in result.curve if low <= point.side <= high]
    ends: Array = np.array([sizes[0], sizes[-1]], float)
    heights = np.exp(fitted.intercept) * ends**fitted.slope
    slowest = heights[0] * (ends / ends[0]) ** fitted.limit
    limit = Fraction(fitted.limit).limit_denominator(3)
    return [
        Line(ends, heights, "line", INK, f"slope {fitted.slope:.2f} ± {fitted.standard_error:.2f}"),
        Line(ends, slowest, "dashed", GREY, f"slowest if stationary: {limit}"),
    ]
