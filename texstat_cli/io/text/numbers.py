"""Numbers as spreadsheets spell them.

A column is checked and converted as one string, which is many times quicker than cell by cell.
"""

import re

import numpy as np

from texstat_cli.engine.arrays import Array
from texstat_cli.errors import InputError

GAPS = ("", "na", "n/a", "#n/a", "nan", "null", "none", "-", "--")
MISSING = {spell(gap) for gap in GAPS for spell in (str.lower, str.upper, str.title)} | {"NaN"}
# No file that is read holds this character, so it can end each cell.
END = "\0"
EXPONENT = r"(?:[eE][+-]?\d++)?"
NUMBER = re.compile(rf"[+-]?(?:\d[\d.,]*|[.,]\d+){EXPONENT}")
THOUSANDS_SPACE = re.compile(r"[\s'’](?<=\d.)(?<!\d{4}.)(?=\d{3}\b)")
# Cells are converted this many at a time, to bound the memory.
BATCH = 2**16


def _cells_with(decimal: str, group: str) -> re.Pattern[str]:
    """Matches as many cells as are spelt with these marks."""
    grouped = rf"[1-9]\d{{0,2}}(?:[{group}]\d{{3}})++(?:[{decimal}]\d*+)?"
    plain = rf"\d++(?:[{decimal}]\d*+)?|[{decimal}]\d++"
    return re.compile(rf"(?:[+-]?(?:{plain}|{grouped}){EXPONENT}{END})*+")


GROUP_MARKS = {".": ",", ",": "."}
SPELLINGS = {decimal: _cells_with(decimal, group) for decimal, group in GROUP_MARKS.items()}


def is_number(cell: str) -> bool:
    """Tell whether a cell looks like a number, with any decimal mark."""
    return bool(NUMBER.fullmatch(_tidy(cell)))


def parse(cells: Array, lines: Array, delimiter: str, decimal: str | None) -> Array:
    """Convert cells, all of which one decimal mark must fit."""
    flat = cells.reshape(-1)
    present = np.empty(flat.size, bool)
    pieces = []
    for start in range(0, flat.size, BATCH):
        batch = flat[start : start + BATCH].tolist()
        gaps = np.fromiter(map(MISSING.__contains__, batch), bool, len(batch))
        present[start : start + BATCH] = ~gaps
        kept = flat[start : start + BATCH][~gaps].tolist() if gaps.any() else batch
        pieces.append(_tidy(END.join([*kept, ""])))
    text = "".join(pieces)

    def cell_at(position: int) -> tuple[int, str]:
        index = np.flatnonzero(present)[text.count(END, 0, position)]
        return int(lines[index * len(lines) // flat.size]), str(flat[index])

    fitting = {mark: _fitting_length(text, mark) for mark in decimal or ".,"}
    marks = [mark for mark, length in fitting.items() if length == len(text)]
    if not marks:
        line, cell = cell_at(max(fitting.values()))
        if is_number(cell):
            raise InputError(f"line {line}: {cell!r} does not use the decimal mark of the others.")
        raise InputError(
            f"line {line}: {cell[:40]!r} is not a number. Mend it, or leave the cell empty."
        )
    if len(marks) == 2 and _is_ambiguous(text, delimiter):
        line, cell = cell_at(max(text.find("."), text.find(",")))
        raise InputError(
            f"line {line}: {cell!r} could be a fraction or thousands. "
            "Give the decimal mark with --decimal."
        )
    values = np.full(flat.size, np.nan)
    plain = (piece.replace(GROUP_MARKS[marks[0]], "").replace(",", ".") for piece in pieces)
    values[present] = np.concatenate([np.array(piece.split(END)[:-1], float) for piece in plain])
    return values.reshape(cells.shape)


def _tidy(text: str) -> str:
    if text.isascii() and " " not in text and "'" not in text:
        return text
    return THOUSANDS_SPACE.sub("", text).replace("\N{MINUS SIGN}", "-")


def _fitting_length(text: str, decimal: str) -> int:
    match = SPELLINGS[decimal].match(text)
    return match.end() if match else 0


def _is_ambiguous(text: str, delimiter: str) -> bool:
    """Either mark fits. `1.120` is a fraction between commas, or if all have three places."""
    if "," in text:
        return True
    points = text.count(".")
    if not points or delimiter == ",":
        return False
    return delimiter == ";" or points < text.count(END)
