"""From text to a grid of cells, by the `csv` module."""

import csv
import io
import itertools
import re
from dataclasses import dataclass

import numpy as np

from texstat_cli.engine.arrays import Array
from texstat_cli.errors import InputError
from texstat_cli.io.text.numbers import is_number

TEXT = np.dtypes.StringDType()
# The separator is chosen from this many characters at the start, or from the first lines if longer.
SAMPLE = 2**16
SAMPLE_LINES = 64
# Rows become an array this many at a time, as a million lists would fill the memory.
BATCH = 512
SPACED_THOUSANDS = re.compile(r"[+-]?\d{1,3}( \d{3})+(\.\d*)?")


@dataclass(frozen=True)
class Grid:
    """Cells without the space around them, padded to a rectangle. `lines` count from 1."""

    cells: Array
    lines: Array
    delimiter: str

    def __len__(self) -> int:
        return len(self.lines)

    def __getitem__(self, rows: slice | Array) -> Grid:
        if isinstance(rows, np.ndarray) and rows.all():
            return self
        return Grid(self.cells[rows], self.lines[rows], self.delimiter)

    def row(self, index: int) -> list[str]:
        """Take one row."""
        cells: list[str] = self.cells[index].tolist()
        while cells and not cells[-1]:
            cells.pop()
        return cells


def split(content: bytes) -> Grid:
    """Part UTF-8 text into cells."""
    if b"\0" in content:
        raise InputError("is not UTF-8 text. Save it as CSV UTF-8.")
    text = io.TextIOWrapper(io.BytesIO(content), "utf-8-sig", "replace")
    delimiter = _delimiter(text.readlines(SAMPLE) + list(itertools.islice(text, SAMPLE_LINES)))
    text.seek(0)
    reader = csv.reader(text, delimiter=delimiter, skipinitialspace=True)
    batches = [_as_array(rows) for rows in iter(lambda: list(itertools.islice(reader, BATCH)), [])]
    height = sum(map(len, batches))
    width = max((batch.shape[1] for batch in batches), default=1)
    if reader.line_num > height and content.count(b'"') % 2:
        raise InputError('has a " that is never closed, so its rows run together. Remove it.')
    if height * width > SAMPLE + 4 * len(content):
        raise InputError(f"is no table: one row has {width} cells, and most have far fewer.")
    cells = np.empty((height, width), TEXT)
    for start, batch in zip(itertools.count(0, BATCH), batches):
        cells[start : start + BATCH, : batch.shape[1]] = np.strings.strip(batch)
    return Grid(cells, np.arange(1, height + 1), delimiter)


def _as_array(rows: list[list[str]]) -> Array:
    columns = list(itertools.zip_longest(*rows, fillvalue=""))
    return np.array(columns or [("",) * len(rows)], TEXT).T


def _delimiter(lines: list[str]) -> str:
    """A comma comes last, because it may be a decimal mark."""
    unquoted = re.sub(r'"[^"]*"', "q0", "".join(lines)).splitlines()
    lines = [line for line in unquoted if re.search(r"\d", line) and not line.startswith("# ")]
    for mark in "\t;|":
        if 2 * sum(mark in line for line in lines) > len(lines):
            return mark
    return " " if _has_spaced_columns(lines) else ","


def _has_spaced_columns(lines: list[str]) -> bool:
    """`1 963` is one number, unless the first words never repeat, as labels."""
    spaced = [line.strip() for line in lines if " " in line.strip() and ", " not in line]
    spaced = [line for line in spaced if _is_spaced_numbers(line)]
    if 2 * len(spaced) <= len(lines):
        return False
    first_words = {line.split()[0] for line in spaced}
    return len(first_words) == len(spaced) or not all(map(SPACED_THOUSANDS.fullmatch, spaced))


def _is_spaced_numbers(line: str) -> bool:
    words = line.split()
    # In `1990,1 200` the comma parts the cells. Among three words or more it is a decimal mark.
    if "," in line and len(words) < 3:
        return False
    return all(is_number(word) or word.lower() == "nan" for word in words)
