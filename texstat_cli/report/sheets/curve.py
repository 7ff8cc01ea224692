"""What `curve` shows: the image, and the two curves of Blanc et al."""

from fractions import Fraction

import numpy as np

from texstat_cli.engine.arrays import Array
from texstat_cli.engine.field import Field
from texstat_cli.engine.labels import labels_of
from texstat_cli.methods.curve import measure_curve
from texstat_cli.methods.labels import phase_field, phase_name
from texstat_cli.report.sheets.axes import in_units
from texstat_cli.report.sheets.panels import (
    BLUE,
    GREEN,
    GREY,
    INK,
    ORANGE,
    Chart,
    Line,
    Panel,
    Sheet,
)
from texstat_cli.report.sheets.photos import picture
from texstat_cli.results.curve import CurveResult, Slope
from texstat_cli.settings.curve import CurveSettings


def curve_sheet(result: CurveResult, field: Field) -> Sheet:
    """Show a field beside its curves."""
    labels = labels_of(field)
    panels: list[Panel] = [picture(field)]
    if labels is not None and len(labels) > 1:
        panels.append(_representative_volume(result, field, labels))
    if result.correlation:
        lags, unit = in_units(result.correlation.lag, field.pixel_size)
        lines = [Line(lags, result.correlation.value)]
        title = "Two-point correlation"
        panels.append(Chart(title=title, x_label=f"lag ({unit})", y_label="", lines=lines))
    return Sheet("", [*panels, *curve_charts(result)])


def _representative_volume(result: CurveResult, field: Field, labels: Array) -> Chart:
    """Show how far the rarest phase's fraction strays in blocks of each side."""
    fraction, label = min((phase_field(field, label).mean(), label) for label in labels)
    sides = tuple(point.side for point in result.curve)
    spreads = np.sqrt(measure_curve(phase_field(field, label), CurveSettings(sides=sides)).var_mean)
    low, high = 100 * np.clip([fraction - spreads, fraction + spreads], 0, 1)
    widths, unit = in_units(sides, field.pixel_size)
    line = Line(widths, np.full(len(sides), 100 * fraction), low=low, high=high)
    return Chart(
        title="A block's fraction, ± one standard deviation",
        x_label=f"side of a block ({unit})",
        y_label=f"phase {phase_name(field, label)} (%)",
        lines=[line],
        log_x=True,
    )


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
