"""A column of a CSV or TSV file, as spreadsheets save them."""

from __future__ import annotations

import csv
import io
import re
from collections import Counter
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from texstat_cli.engine.arrays import Array
from texstat_cli.errors import InputError
from texstat_cli.io.numbers import MISSING, is_number, parse_column
from texstat_cli.io.raw import Source
from texstat_cli.io.stored import Stored
from texstat_cli.settings import ReadSettings

LARGEST = 2**28
SUMMARY = re.compile(r"(grand |sub)?(total|sum|mean|average)\b.*", re.IGNORECASE)
# What a spreadsheet or a program writes where a number failed.
FAILED = re.compile(r"#[A-Z/0]+[!?]|#N/A|[+-]?inf(inity)?", re.IGNORECASE)
SPACED_THOUSANDS = re.compile(r"[+-]?\d{1,3}( \d{3})+(\.\d*)?")


class Row(NamedTuple):
    line: int
    cells: list[str]

    def cell(self, column: int) -> str:
        return self.cells[column] if column < len(self.cells) else ""


def read_series(source: Source, settings: ReadSettings) -> Stored:
    if source.size > LARGEST:
        raise InputError(
            f"is over the limit of {LARGEST >> 20} MiB for text. Save the column as .npy."
        )
    text = source.file.read().decode("utf-8-sig", "replace")
    if "\0" in text:
        raise InputError("is not UTF-8 text. Save it as CSV UTF-8.")
    delimiter = _delimiter(text)
    header, body, notes = _table(_rows(text, delimiter))
    if delimiter == "," and _is_one_column_with_commas(header, body, settings.decimal):
        delimiter, body = ";", [Row(row.line, [",".join(row.cells)]) for row in body]
    names = header.cells if header else []
    for row in body:
        if names and len(row.cells) > len(names) + (
            names[0] == "" or len(row.cells) == len(body[0].cells) == 2
        ):
            raise InputError(
                f"line {row.line} has more cells than the header. Quote any value with a {delimiter!r} in it."
            )
    label, column = _columns(names, body, settings.column)

    def numbers(index: int) -> Array:
        return np.array(
            parse_column([(row.line, row.cell(index)) for row in body], delimiter, settings.decimal)
        )

    values = numbers(column)
    if settings.column is None and label is not None and _is_evenly_spaced(values):
        with suppress(InputError):
            if len(set(np.sign(np.diff(swapped := numbers(label))))) > 1:
                label, values = column, swapped
                notes.append(
                    f"column {label + 1} is evenly spaced, so it was taken for labels. --column chooses."
                )
    if missing := int(np.isnan(values).sum()):
        notes.append(f"{missing} empty values were left out.")
    labels = None if label is None else tuple(row.cell(label) for row in body)
    titles = dict(enumerate(names))
    headings = (
        titles.get(-1 if label is None else label) or "label",
        titles.get(column) or "value",
    )
    return Stored(
        "csv", lambda _: values[:, None], labels=labels, headings=headings, warnings=tuple(notes)
    )


def _is_evenly_spaced(values: Array) -> bool:
    if len(values) < 3 or not np.isfinite(values).all():
        return False
    steps = np.diff(values)
    return bool(steps[0] and np.allclose(steps, steps[0], rtol=1e-6, atol=0))


def _rows(text: str, delimiter: str) -> list[Row]:
    """Without empty rows, comments, or empty cells at the end of a row."""
    reader, rows = (
        csv.reader(io.StringIO(text, newline=None), delimiter=delimiter, skipinitialspace=True),
        [],
    )
    for raw in reader:
        cells = [cell.strip() for cell in raw]
        while cells and not cells[-1]:
            cells.pop()
        if cells and (not re.match(r"#(?!\d)", cells[0]) or FAILED.fullmatch(cells[0])):
            rows.append(Row(reader.line_num, cells))
    return rows


def _delimiter(text: str) -> str:
    """A comma comes last, because it may be a decimal mark."""
    lines = [
        line
        for line in re.sub(r'"[^"]*"', "q", text[:65536]).splitlines()
        if re.search(r"\d", line)
    ]
    marks = [mark for mark in "\t;|" if 2 * sum(mark in line for line in lines) > len(lines)]
    return marks[0] if marks else " " if _has_spaced_columns(lines) else ","


def _has_spaced_columns(lines: list[str]) -> bool:
    """`1 963` is one number, unless the first words never repeat, as labels."""
    spaced = [line.strip() for line in lines if " " in line.strip() and "," not in line]
    spaced = [line for line in spaced if all(map(is_number, line.split()))]
    if 2 * len(spaced) <= len(lines):
        return False
    return not all(map(SPACED_THOUSANDS.fullmatch, spaced)) or len(
        {line.split()[0] for line in spaced}
    ) == len(spaced)


def _table(rows: list[Row]) -> tuple[Row | None, list[Row], list[str]]:
    """The header, the rows of data, and a note on each row below them that was passed over."""
    patterns = [tuple(map(is_number, row.cells)) for row in rows]
    usual = Counter(pattern for pattern in patterns if any(pattern)).most_common(1)
    if not usual:
        raise InputError("has no column of numbers.")
    width, last_number = len(usual[0][0]), max(i for i, number in enumerate(usual[0][0]) if number)

    def is_data(index: int) -> bool:
        cells, pattern = rows[index].cells, patterns[index]
        if _is_summary(rows[index]):
            return False
        if usual[0][0][0] and width > 1:
            return pattern[0]
        return any(pattern[: last_number + 2]) or (len(cells) < width and cells[-1][0].isdigit())

    data = [index for index in range(len(rows)) if is_data(index)]
    if not data:
        raise InputError("has no column of numbers.")
    start, stop = data[0], data[-1] + 1
    if (
        len(data) > 1 and rows[start].cells == ["", "0"] and rows[data[1]].cells[0]
    ):  # pandas' header for no name
        start = data[1]
    while start and _is_spoilt_data(rows[start - 1], rows[start], last_number):
        start -= 1
    while stop < len(rows) and _is_spoilt_data(rows[stop], rows[stop - 1], last_number):
        stop += 1
    headers = [row for row in rows[:start] if not row.cells[0].startswith("sep=")]
    header = next(
        (row for row in reversed(headers) if len(row.cells) >= width),
        headers[-1] if headers else None,
    )
    body = [
        row
        for row in rows[start:stop]
        if not _is_summary(row) and (not header or row.cells != header.cells)
    ]
    others = [*filter(_is_summary, rows[start:stop]), *rows[stop:]]
    return (
        header,
        body,
        [
            f"line {row.line} ({row.cells[0][:20]!r}) is not data, and was left out."
            for row in others
        ],
    )


def _is_summary(row: Row) -> bool:
    return bool(SUMMARY.fullmatch(next(filter(None, row.cells))))


def _is_spoilt_data(row: Row, neighbour: Row, column: int) -> bool:
    """A first or last row whose value is missing or wrong must not pass for a header or a footnote."""
    value = row.cell(column)
    if value and (FAILED.fullmatch(value) or value.lower() in MISSING - {"-", "--"}):
        return not _is_summary(row)
    forms = [
        [re.sub(r"\d+", "0", cell) for i, cell in enumerate(r.cells) if i != column]
        for r in (row, neighbour)
    ]
    return forms[0] == forms[1] and "0" in "".join(forms[0])


def _is_one_column_with_commas(header: Row | None, body: list[Row], decimal: str | None) -> bool:
    if not all(
        re.fullmatch(r"[+-]?[\d.]+(,\d+([eE][+-]?\d+)?)?", ",".join(row.cells)) for row in body
    ):
        return False
    if all(len(row.cells) == 1 for row in body) or (header and len(header.cells) > 1):
        return False
    starts = [float(row.cells[0].replace(".", "")) for row in body]
    return decimal == "," or starts not in (sorted(set(starts)), sorted(set(starts), reverse=True))


def _columns(names: list[str], body: list[Row], wanted: str | None) -> tuple[int | None, int]:
    """The column of labels, if any, and that of values."""
    used = [
        i for i in range(max(len(row.cells) for row in body)) if any(row.cell(i) for row in body)
    ]
    titles = {i: names[i] if i < len(names) and names[i] else str(i + 1) for i in used}
    if wanted is None and len(used) == 1 and len(names) == used[0] + 2:
        raise InputError(
            f"has no values in its column {names[-1]!r}. Choose another with --column."
        )
    if wanted is None:
        numeric = [
            i
            for i in used
            if 2 * sum(is_number(row.cell(i)) for row in body)
            > sum(bool(row.cell(i)) for row in body)
        ]
        matches = [i for i in numeric if i != used[0]] or numeric or used[-1:]
        problem = f"has {len(matches)} columns of numbers ({', '.join(titles[i] for i in matches)})"
    else:
        matches = [i for i in used if titles[i].casefold() == wanted.casefold()] or [
            i for i in used if str(i + 1) == wanted
        ]
        problem = f"has {len(matches) or 'no'} columns named {wanted!r} among {', '.join(titles.values())}"
    if len(matches) != 1:
        raise InputError(f"{problem}. Choose one with --column.")
    labels = [
        i for i in used if i < matches[0] or (len(used) == 2 and not is_number(body[0].cell(i)))
    ]
    return next((i for i in labels if i != matches[0]), None), matches[0]
