"""One column of a table, as a series."""

import re

import numpy as np

from texstat_cli.engine.arrays import Array
from texstat_cli.errors import InputError
from texstat_cli.io.stored import Stored
from texstat_cli.io.text.cells import Grid
from texstat_cli.io.text.numbers import is_number, parse
from texstat_cli.io.text.table import Table
from texstat_cli.settings.reading import ReadSettings

# What a column holds is judged from about this many of its cells.
SAMPLE = 1024
MOST_LISTED = 12
SPLIT_AT_COMMA = re.compile(r"[+-]?[\d.]+(,\d+([eE][+-]?\d+)?)?")
# Times may repeat or jitter, but nearly all of their steps go one way.
ONE_WAY = 0.95


def read_series(table: Table, settings: ReadSettings) -> Stored:
    """Take a table's column of values, with the column that labels its rows."""
    names, body, warnings = table
    if _is_one_column_with_commas(names, body, settings.decimal):
        body = _rejoined(body)
    _require_within_header(names, body)
    label, column = choose_columns(table._replace(body=body), settings)
    values = parse(body.cells[:, column], body.lines, body.delimiter, settings.decimal)
    headings = dict(enumerate(names))
    if settings.column is None and label is not None:
        title = repr(headings[column]) if headings.get(column) else column + 1
        warnings += (f"column {title} was read. --column chooses another.",)
    gaps = np.count_nonzero(np.isnan(values))
    if gaps:
        warnings += (f"{gaps} empty values were left out.",)
    return Stored(
        "csv",
        lambda _: values[:, None],
        labels=None if label is None else tuple(body.cells[:, label].tolist()),
        headings=(
            headings.get(-1 if label is None else label) or "label",
            headings.get(column) or "value",
        ),
        warnings=warnings,
    )


def choose_columns(table: Table, settings: ReadSettings) -> tuple[int | None, int]:
    """Choose the columns to read."""
    names, body, _ = table
    used = np.flatnonzero((body.cells != "").any(0)).tolist()
    headings = dict(enumerate(names))
    titles = {column: headings.get(column) or str(column + 1) for column in used}
    if settings.column is not None:
        column = _named(titles, settings.column)
    elif len(used) == 1 and len(names) == used[0] + 2:
        raise InputError(
            f"has no values in its column {names[-1]!r}. Choose another with --column."
        )
    else:
        column = _values_column(body, titles, settings.decimal)
    if used[0] != column:
        return used[0], column
    return (used[1] if len(used) == 2 else None), column


def is_evenly_spaced(values: Array) -> bool:
    """Tell whether values rise or fall in equal steps, as an index or a coordinate does."""
    steps = np.diff(values)
    return bool(len(steps) > 1 and steps[0] and np.allclose(steps, steps[0], rtol=0.01, atol=0))


def _is_one_column_with_commas(names: list[str], body: Grid, decimal: str | None) -> bool:
    """`1,5` is one value unless a header names two, or the first parts count the rows."""
    if body.delimiter != "," or len(names) > 1 or body.cells.shape[1] < 2:
        return False
    rows = [body.row(index) for index in range(min(len(body), SAMPLE))]
    rows = [cells for cells in rows if cells]
    if all(len(cells) == 1 for cells in rows):
        return False
    if not all(SPLIT_AT_COMMA.fullmatch(",".join(cells)) for cells in rows):
        return False
    steps = np.diff([float(cells[0].replace(".", "")) for cells in rows])
    return decimal == "," or not (np.all(steps > 0) or np.all(steps < 0))


def _rejoined(body: Grid) -> Grid:
    cells = body.cells[:, 0]
    for more in body.cells.T[1:]:
        cells = np.where(more == "", cells, cells + "," + more)
    return Grid(cells[:, None], body.lines, ";")


def _require_within_header(names: list[str], body: Grid) -> None:
    """A header may lack a name for the labels."""
    lacks_one = len(names) == 1 and len(body.row(0)) == 2
    beyond = (body.cells[:, len(names) + lacks_one :] != "").any(1)
    if names and beyond.any():
        raise InputError(
            f"line {body.lines[beyond][0]} has more cells than the header. "
            f"Quote any value with a {body.delimiter!r} in it."
        )


def _named(titles: dict[int, str], wanted: str) -> int:
    matches = [column for column, title in titles.items() if title.casefold() == wanted.casefold()]
    matches = matches or [column for column in titles if str(column + 1) == wanted]
    if len(matches) != 1:
        raise InputError(
            f"has {len(matches) or 'no'} columns named {wanted!r} among "
            f"{_listed(list(titles.values()))}. Choose one with --column."
        )
    return matches[0]


def _values_column(body: Grid, titles: dict[int, str], decimal: str | None) -> int:
    """The only column of numbers, not counting a first one that may label the rows."""
    first, *_ = titles
    numeric = [column for column in titles if _is_numeric(body.cells[:, column])]
    choices = [column for column in numeric if column != first] or numeric or list(titles)[-1:]
    if len(choices) == 1 and len(numeric) == 2:
        choices = _of_two(body[:SAMPLE], numeric, decimal)
    if len(choices) > 1:
        raise InputError(
            f"has {len(choices)} columns of numbers "
            f"({_listed([titles[column] for column in choices])}). Choose one with --column."
        )
    return choices[0]


def _of_two(sample: Grid, columns: list[int], decimal: str | None) -> list[int]:
    """The second holds the values, unless it alone is in order, as times are."""
    try:
        first, second = (
            parse(sample.cells[:, column], sample.lines, sample.delimiter, decimal or _mark(sample))
            for column in columns
        )
    except InputError:  # labels need not be numbers, and the values are parsed again
        return columns[1:]
    if _is_in_order(first) or not _is_in_order(second):
        return columns[1:]
    return columns[:1] if is_evenly_spaced(second) else columns


def _mark(sample: Grid) -> str:
    """Either mark keeps the numbers' order well enough to tell times from values."""
    return "," if np.any(np.strings.find(sample.cells, ",") >= 0) else "."


def _is_in_order(values: Array) -> bool:
    signs = np.sign(np.diff(values[~np.isnan(values)]))
    moves = signs[signs != 0]
    return bool(2 * len(moves) >= len(signs) > 1 and abs(moves.mean()) >= 2 * ONE_WAY - 1)


def _is_numeric(cells: Array) -> bool:
    present = cells[:: 1 + len(cells) // SAMPLE]
    present = present[present != ""].tolist()
    return 2 * sum(map(is_number, present)) > len(present)


def _listed(titles: list[str]) -> str:
    return ", ".join(titles[:MOST_LISTED]) + ", ..." * (len(titles) > MOST_LISTED)
