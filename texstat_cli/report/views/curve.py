"""`curve` in words."""

from collections.abc import Sequence

from texstat_cli.engine.field import Field
from texstat_cli.report import text
from texstat_cli.report.outcome import Cell, View
from texstat_cli.report.views.texture import length
from texstat_cli.results import plain
from texstat_cli.results.curve import Correlation, CurveResult, Point, Slope

POINT_COLUMNS = ("side", "n", "blocks", "var_mean", "var_variance", "predicted_var_mean")
SLOPE_COLUMNS = (
    "fit_low",
    "fit_high",
    "mean_slope",
    "mean_slope_error",
    "variance_slope",
    "variance_slope_error",
)
COLUMNS = (*POINT_COLUMNS, *SLOPE_COLUMNS)


def describe(result: CurveResult, field: Field) -> View:
    """Put a field's curves into a table, and their slopes into words."""
    slopes = {"Mean": result.mean, "Variance": result.variance}
    page = {
        name: f"slope {_slope(slope)}; a stationary texture gives {slope.limit:.2f} or steeper"
        for name, slope in slopes.items()
    }
    page["Fitted"] = (
        f"sides {result.fit[0]} to {result.fit[1]} (marked *), against n; ± is one standard error"
    )
    if result.correlation:
        page["Correlation"] = _decay(result.correlation, field)
    page["Image"] = text.dimensions(field.shape, field.pixel_size)
    return View(
        "passed",
        "measured",
        row={f"{name} slope": _slope(slope) for name, slope in slopes.items()}
        | {"Sides": "{}-{}".format(*result.fit)},
        page=page,
        table=[_point(point, result, field) for point in result.curve],
        data=[plain(point) | slope_row(result) for point in result.curve],
    )


def correlation_rows(found: Correlation) -> list[Sequence[Cell]]:
    """Lay out the correlation, and each phase's two-point probability, under their headings."""
    columns = {"lag": found.lag, "lag_si": found.physical_lag, "correlation": found.value}
    columns |= {f"probability_{name}": each for name, each in (found.probabilities or {}).items()}
    known = {title: column for title, column in columns.items() if column}
    return [list(known), *zip(*known.values(), strict=True)]


def _decay(found: Correlation, field: Field) -> str:
    lags = [lag for lag, value in zip(found.lag, found.value, strict=True) if value < 0.5]
    decay = f"falls under a half by {length(lags[0], field)}" if lags else "stays over a half"
    return f"{decay}. --out, --plot or --format json gives the whole curve."


def slope_row(result: CurveResult) -> dict[str, Cell]:
    """Give the slopes by their CSV columns."""
    values = (
        *result.fit,
        result.mean.slope,
        result.mean.standard_error,
        result.variance.slope,
        result.variance.standard_error,
    )
    return dict(zip(SLOPE_COLUMNS, values, strict=True))


def _slope(fitted: Slope) -> str:
    return "-" if fitted.slope is None else f"{fitted.slope:.2f} ± {fitted.standard_error:.2f}"


def _point(point: Point, result: CurveResult, field: Field) -> dict[str, str]:
    row = {"Side": ("* " if result.fit[0] <= point.side <= result.fit[1] else "") + str(point.side)}
    if field.pixel_size:
        row["Width"] = text.metric(point.side * field.pixel_size[-1])
    row |= {"n": f"{point.n:,}", "Blocks": f"{point.blocks:,}"}
    variances = {
        "Var(mean)": point.var_mean,
        "Predicted": point.predicted_var_mean,
        "Var(variance)": point.var_variance,
    }
    return row | {
        title: f"{value:.3e}" if point.blocks > 1 else "-"
        for title, value in variances.items()
        if value is not None
    }
