"""A result of the Python functions, in the command's own words, rows and figure."""

import functools
import io
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from texstat_cli.engine.arrays import Array, Shape
from texstat_cli.engine.field import Field
from texstat_cli.engine.rows import Rows
from texstat_cli.errors import InputError
from texstat_cli.report.html import templates
from texstat_cli.report.outcome import Cell, Outcome, View
from texstat_cli.report.terminal import Terminal
from texstat_cli.report.views import assess, compare, correct, curve, pool, scan
from texstat_cli.report.views.specimen import with_left_out
from texstat_cli.results.assess import AssessResult
from texstat_cli.results.compare import CompareResult
from texstat_cli.results.correct import CorrectResult
from texstat_cli.results.curve import CurveResult
from texstat_cli.results.pool import PoolResult
from texstat_cli.results.scan import ScanResult
from texstat_cli.results.shown import Shown, Source

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from texstat_cli.report.sheets.panels import Sheet


def text_of(result: Shown) -> str:
    """Give the terminal's page."""
    stream = io.StringIO()
    outcome = Outcome(_name(result), {"warnings": [], "outputs": {}}, _view(result)[0])
    Terminal(stream).page(outcome)
    return stream.getvalue().rstrip()


def html_of(result: Shown) -> str:
    """Give the same as HTML."""
    template = templates().get_template("notebook.html")
    return template.render(name=_name(result), view=_view(result)[0])


def rows_of(result: Shown) -> list[dict[str, Cell]]:
    """Give the rows of the CSV."""
    view, columns = _view(result)
    named: dict[str, Cell] = {"input": result.source.path if result.source else None}
    return [named | {column: row.get(column) for column in columns} for row in view.data]


def figure_of(result: Shown) -> Figure:
    """Draw the command's figure."""
    from texstat_cli.report.plots.figure import draw

    figure = draw(_sheet(result), _name(result))
    # IPython shows no figure that lacks axes, nor any before pyplot is loaded.
    figure.add_axes((0, 0, 1, 1)).set_axis_off()
    vars(figure)["_repr_png_"] = functools.partial(_png, figure)
    return figure


def _png(figure: Figure) -> bytes:
    content = io.BytesIO()
    figure.savefig(content, format="png")
    return content.getvalue()


def _name(result: Shown) -> str:
    path = result.source.path if result.source else None
    return path or type(result).__name__.removesuffix("Result")


def _view(result: Shown) -> tuple[View, tuple[str, ...]]:
    match result:
        case PoolResult():
            return pool.describe(result), assess.COLUMNS
        case CompareResult():
            return compare.describe(result, ("a", "b")), compare.COLUMNS
    if result.source is None:
        return View("passed", "", page={"": repr(result)}), ()
    path, field, *_ = result.source
    match result:
        case AssessResult():
            view, columns = assess.describe(result, field, [path or "IMAGE"]), assess.COLUMNS
        case ScanResult():
            view, columns = scan.describe(result, field), scan.COLUMNS
        case CurveResult():
            view, columns = curve.describe(result, field), curve.COLUMNS
        case CorrectResult():
            view, columns = correct.describe(result, ""), correct.COLUMNS
    return with_left_out(view, field), columns


def without_pixels(source: Source) -> Source:
    """Keep what words need of a field: its shape and its scale."""
    field = source.field
    blank = Rows(field.shape, np.dtype(bool), functools.partial(_blank_rows, field.shape))
    bare = Field(blank, pixel_size=field.pixel_size, left_out=field.left_out)
    return Source(source.path, bare, has_pixels=False)


def _blank_rows(shape: Shape, start: int, stop: int) -> Array:
    return np.zeros((stop - start, *shape[1:]), bool)


def _sheet(result: Shown) -> Sheet:
    from texstat_cli.report.sheets import assess, compare, correct, curve, measurement, scan

    if isinstance(result, CompareResult):
        return compare.comparison_sheet(result)
    if result.source is None or not result.source.has_pixels:
        raise InputError("this result has no picture: it is of several, or came from a pickle.")
    _, field, extra, _ = result.source
    match result:
        case AssessResult() if extra is not None:
            sheet = assess.assess_sheet(result, field)
            phases = measurement.segmentation_sheet(result, field, extra)
            return replace(sheet, panels=[*sheet.panels, *phases.panels[1:]], more=phases.more)
        case AssessResult():
            return assess.assess_sheet(result, field)
        case ScanResult():
            return scan.scan_sheet(result, field, extra.score, extra.labels)
        case CorrectResult():
            return correct.correct_sheet(result, field, extra)
    assert isinstance(result, CurveResult)
    return curve.curve_sheet(result, field)
