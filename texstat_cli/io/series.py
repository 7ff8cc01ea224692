"""A column of a CSV or TSV file, as spreadsheets save them."""

from __future__ import annotations

import csv
import io
import re
from collections import Counter
from typing import NamedTuple

import numpy as np

from texstat_cli.errors import InputError
from texstat_cli.io.numbers import MISSING, is_number, parse_column
from texstat_cli.io.raw import Source
from texstat_cli.io.stored import Stored
from texstat_cli.settings import ReadSettings

LARGEST = 2**28
SUMMARY = re.compile(r"(grand |sub)?(total|sum|mean|average)\b.*", re.IGNORECASE)


class Row(NamedTuple):
    line: int
    cells: list[str]

    def cell(self, column: int) -> str:
        return self.cells[column] if column < len(self.cells) else ""


def read_series(source: Source, settings: ReadSettings) -> Stored:
    if source.size > LARGEST:
        raise InputError(f"is over the limit of {LARGEST >> 20} MiB for text. Save the column as .npy.")
    text = source.file.read().decode("utf-8-sig", "replace")
    if "\0" in text:
        raise InputError("is not UTF-8 text. Save it as CSV UTF-8.")
    delimiter = _delimiter(text)
    header, body, notes = _table(_rows(text, delimiter))
    if delimiter == "," and _is_one_column_with_commas(header, body, settings.decimal):
        delimiter, body = ";", [Row(row.line, [",".join(row.cells)]) for row in body]
    names = header.cells if header else []
    for row in body:
        if names and len(row.cells) > len(names) + (names[0] == "" or len(row.cells) == len(body[0].cells) == 2):
            raise InputError(
                f"line {row.line} has more cells than the header. Quote any value with a {delimiter!r} in it."
            )
    first, column = _columns(names, body, settings.column)
    values = np.array(parse_column([(row.line, row.cell(column)) for row in body], delimiter, settings.decimal))
    if missing := int(np.isnan(values).sum()):
        notes.append(f"{missing} empty values were left out.")
    labels = tuple(row.cell(first) for row in body) if column > first else None
    return Stored("csv", lambda _: values[:, None], labels=labels, warnings=tuple(notes))


def _rows(text: str, delimiter: str) -> list[Row]:
    """Without empty rows, comments, or empty cells at the end of a row."""
    reader, rows = csv.reader(io.StringIO(text, newline=None), delimiter=delimiter, skipinitialspace=True), []
    for raw in reader:
        cells = [cell.strip() for cell in raw]
        while cells and not cells[-1]:
            cells.pop()
        if cells and (not cells[0].startswith("#") or cells[0].lower() in MISSING):
            rows.append(Row(reader.line_num, cells))
    return rows


def _delimiter(text: str) -> str:
    """A comma comes last, because it may be a decimal mark."""
    lines = [line for line in re.sub(r'"[^"]*"', "q", text[:65536]).splitlines() if re.search(r"\d", line)]
    return next((mark for mark in "\t;|" if 2 * sum(mark in line for line in lines) > len(lines)), ",")


def _table(rows: list[Row]) -> tuple[Row | None, list[Row], list[str]]:
    """The header, the rows of data, and a note on each row below them that was passed over."""
    patterns = [tuple(map(is_number, row.cells)) for row in rows]
    usual = Counter(pattern for pattern in patterns if any(pattern)).most_common(1)
    if not usual:
        raise InputError("has no column of numbers.")
    width, last_number = len(usual[0][0]), max(i for i, number in enumerate(usual[0][0]) if number)

    def is_data(index: int) -> bool:
        cells, pattern = rows[index].cells, patterns[index]
        if SUMMARY.fullmatch(next(filter(None, cells))):
            return False
        if usual[0][0][0] and width > 1:
            return pattern[0]
        return any(pattern[: last_number + 2]) or (len(cells) < width and cells[-1][0].isdigit())

    data = [index for index in range(len(rows)) if is_data(index)]
    if not data:
        raise InputError("has no column of numbers.")
    headers = [row for row in rows[: data[0]] if not row.cells[0].startswith("sep=")]
    header = next((row for row in reversed(headers) if len(row.cells) >= width), headers[-1] if headers else None)
    body = [row for row in rows[data[0] : data[-1] + 1] if not header or row.cells != header.cells]
    return (
        header,
        body,
        [f"line {row.line} ({row.cells[0][:20]!r}) is not data, and was left out." for row in rows[data[-1] + 1 :]],
    )


def _is_one_column_with_commas(header: Row | None, body: list[Row], decimal: str | None) -> bool:
    if not all(re.fullmatch(r"[+-]?[\d.]+(,\d+([eE][+-]?\d+)?)?", ",".join(row.cells)) for row in body):
        return False
    if all(len(row.cells) == 1 for row in body) or (header and len(header.cells) > 1):
        return False
    starts = [float(row.cells[0].replace(".", "")) for row in body]
    return decimal == "," or starts not in (sorted(set(starts)), sorted(set(starts), reverse=True))


def _columns(names: list[str], body: list[Row], wanted: str | None) -> tuple[int, int]:
    """The column of labels and that of values."""
    used = [i for i in range(max(len(row.cells) for row in body)) if any(row.cell(i) for row in body)]
    titles = {i: names[i] if i < len(names) and names[i] else str(i + 1) for i in used}
    if wanted is None:
        numeric = [
            i for i in used if 2 * sum(is_number(row.cell(i)) for row in body) > sum(bool(row.cell(i)) for row in body)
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
    return used[0], matches[0]
