"""A series, and maps along it, as charts."""

from __future__ import annotations

import numpy as np

from texstat_cli.engine.arrays import Array
from texstat_cli.engine.field import Field
from texstat_cli.engine.preview import block_maxima, block_shape, preview
from texstat_cli.report.sheets.panels import Chart, Line

# The most points in a chart, and the rows that are named along it.
SERIES_POINTS = 400
NAMED_ROWS = 4


def series_chart(field: Field, title: str) -> Chart:
    """Show a series."""
    means = preview(field, SERIES_POINTS)
    (block,) = block_shape(field.shape, SERIES_POINTS)
    x = field.origin[0] + np.minimum((np.arange(len(means)) + 0.5) * block - 0.5, field.size - 1)
    line = Line(x, means)
    if block > 1:
        band = field.everything()
        values = np.where(band.known, band.values, np.nan)
        low = -block_maxima(-values, SERIES_POINTS)
        line = Line(x, means, low=low, high=block_maxima(values, SERIES_POINTS))
    return _along_series(field, title, "value", line)


def smooth_line(field: Field, title: str, values: Array, label: str) -> Chart:
    """Stretch a coarse map over a series."""
    x = field.origin[0] + (np.arange(len(values)) + 0.5) * field.size / len(values)
    return _along_series(field, title, label, Line(x - 0.5, values))


def _along_series(field: Field, title: str, y_label: str, line: Line) -> Chart:
    """Chart a line whose x counts a series' rows, under the rows' own names if they have any."""
    names = None
    if field.labels:
        rows = np.linspace(0, field.size - 1, NAMED_ROWS).astype(int).tolist()
        names = {field.origin[0] + row: field.labels[row] for row in rows}
    x_label = "" if names else "position"
    return Chart(title=title, x_label=x_label, y_label=y_label, lines=[line], x_names=names)
