"""Which rows of a text file are data: not its titles, header, totals or footnotes."""

import re
from collections import Counter
from typing import NamedTuple

import numpy as np

from texstat_cli.engine.arrays import Array
from texstat_cli.errors import InputError
from texstat_cli.io.text.cells import Grid
from texstat_cli.io.text.numbers import MISSING, is_number

SUMMARY = re.compile(r"(grand |sub)?(total|sum|mean|average)\b.*", re.IGNORECASE)
# What a spreadsheet or a program writes where a number failed.
FAILED = re.compile(r"#[A-Z/0]+[!?]|#N/A|[+-]?inf(inity)?", re.IGNORECASE)
# A number sign and a space start a comment, as does one before a word; `#1` is a label.
COMMENT = re.compile(r"#(?!\d)")
# A cell such as `about 12.5`, but not `PM2.5`.
HOLDS_NUMBER = re.compile(r"(?<![\w.])\d")
NO_LETTERS = re.compile(r"[\W\d]*\d[\W\d]*")
# The usual form of a row is judged from about this many cells, and no fewer rows.
SAMPLE_CELLS = 2**12
SAMPLE_ROWS = 32
NO_NUMBERS = "has no column of numbers."


class Table(NamedTuple):
    """A header, which may be empty; the rows of data; and a warning for each row left out."""

    names: list[str]
    body: Grid
    warnings: tuple[str, ...]


class RowForm(NamedTuple):
    """Which cells of a row of data are numbers."""

    numeric: tuple[bool, ...]

    @property
    def last_number(self) -> int:
        """The last column that holds one."""
        return int(np.flatnonzero(self.numeric)[-1])


def find_table(grid: Grid) -> Table:
    """Find the data in a file."""
    remarks, totals = _remarks_and_totals(grid)
    empty = (grid.cells == "").all(1)
    rows = grid[~(empty | remarks | totals)]
    form = _usual_form(rows)
    start, stop = _extent(rows, form)
    names = _header(rows, start, form)
    body = rows[start:stop]
    if names:
        body = body[~(body.cells == rows.cells[_header_row(rows, start, form)]).all(1)]
    first_line = body.lines[0]
    notes = [*grid[totals & (grid.lines > first_line)].lines, *rows.lines[stop:]]
    warnings = tuple(
        f"line {line} ({next(filter(None, grid.row(line - 1)))[:20]!r}) is not data, "
        "and was left out."
        for line in notes
    )
    if len(form.numeric) == 1:
        body = _with_gaps(body, grid, empty)
        if names and HOLDS_NUMBER.search(names[0]):
            warnings += (f"{names[0][:20]!r} was taken for the header, and not for a value.",)
    return Table(names, body, warnings)


def _remarks_and_totals(grid: Grid) -> tuple[Array, Array]:
    """Which rows are comments, and which are labelled as sums of the others."""
    remarks = np.zeros(len(grid), bool)
    totals = np.zeros(len(grid), bool)
    first = grid.cells[:, 0]
    starts_as_number = (first >= "+") & (first < ":")
    for index in np.flatnonzero(~starts_as_number).tolist():
        cell = first[index] or next(filter(None, grid.row(index)), "")
        remarks[index] = bool(COMMENT.match(cell)) and not FAILED.fullmatch(cell)
        totals[index] = bool(SUMMARY.fullmatch(cell)) and any(map(is_number, grid.row(index)))
    return remarks, totals


def _usual_form(rows: Grid) -> RowForm:
    count = max(SAMPLE_ROWS, SAMPLE_CELLS // rows.cells.shape[1])
    sample = range(0, len(rows), 1 + len(rows) // count)
    forms = Counter(tuple(map(is_number, rows.row(index))) for index in sample)
    usual = [form for form, _ in forms.most_common() if any(form)]
    if not usual:
        raise InputError(NO_NUMBERS)
    return RowForm(usual[0])


def _extent(rows: Grid, form: RowForm) -> tuple[int, int]:
    """The first row of data, and the one after the last."""
    places = range(len(rows))
    start = next(index for index in places if _is_data(rows.row(index), form))
    stop = 1 + next(index for index in reversed(places) if _is_data(rows.row(index), form))
    if start + 2 < stop and _numbers_the_columns(*map(rows.row, range(start, start + 3))):
        start += 1
    while start and _is_spoilt_data(rows.row(start - 1), rows.row(start), form):
        start -= 1
    while stop < len(rows) and _is_spoilt_data(rows.row(stop), rows.row(stop - 1), form):
        stop += 1
    return start, stop


def _is_data(cells: list[str], form: RowForm) -> bool:
    width = len(form.numeric)
    if form.numeric[0] and width > 1:
        spoilt = cells[0] in MISSING or FAILED.fullmatch(cells[0]) or HOLDS_NUMBER.search(cells[0])
        return is_number(cells[0]) or bool(spoilt and any(map(is_number, cells[1:width])))
    if any(map(is_number, cells[: form.last_number + 2])):
        return True
    return len(cells) < width and cells[-1][0].isdigit()  # a date whose value is missing


def _numbers_the_columns(first: list[str], second: list[str], third: list[str]) -> bool:
    """Columns without names are headed `0,1` by pandas, with an empty corner above labels."""
    has_corner = first[0] == "" and second[0] != ""
    numbers = first[has_corner:]
    if numbers != [str(column) for column in range(len(numbers))]:
        return False
    if has_corner or len(first) > 2:
        return True
    whole = all(cell.lstrip("-").isdecimal() for cell in second + third)
    if len(first) == 1:
        return all("." in row[0] for row in (second, third))
    # The row `0,1` is data if the labels count on from it.
    return not (whole and int(third[0]) == 2 * int(second[0]) != 0) and second[0] != "1"


def _is_spoilt_data(cells: list[str], neighbour: list[str], form: RowForm) -> bool:
    """A first or last row whose value is missing or wrong is no header or footnote."""
    column = form.last_number
    value = "".join(cells[column : column + 1])
    if FAILED.fullmatch(value) or (value in MISSING and value.strip("-")):
        return True
    if len(cells) == len(form.numeric) == 1:
        return bool(NO_LETTERS.fullmatch(value)) and not is_number(value)
    shape, neighbours_shape = (
        [re.sub(r"\d+", "0", cell) for cell in row[:column] + row[column + 1 :]]
        for row in (cells, neighbour)
    )
    return shape == neighbours_shape and "0" in "".join(shape) and cells[0] != "0"


def _header_row(rows: Grid, start: int, form: RowForm) -> int:
    """The nearest row above the data that is as wide as they are; failing that, the nearest."""
    above = range(start - 1, -1, -1)
    return next((index for index in above if len(rows.row(index)) >= len(form.numeric)), start - 1)


def _header(rows: Grid, start: int, form: RowForm) -> list[str]:
    names = rows.row(_header_row(rows, start, form)) if start else []
    return [] if names and names[0].startswith("sep=") else names


def _with_gaps(body: Grid, grid: Grid, empty: Array) -> Grid:
    """In a lone column an empty row is an empty cell, unless the file is double spaced."""
    if np.all(np.diff(body.lines) > 1):
        return body
    kept = empty & (grid.lines > body.lines[0]) & (grid.lines < body.lines[-1])
    if not kept.any():
        return body
    kept[body.lines - 1] = True
    return grid[kept]
