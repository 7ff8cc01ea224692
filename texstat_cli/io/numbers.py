"""Numbers as spreadsheets spell them."""

from __future__ import annotations

import math
import re

from texstat_cli.errors import InputError

MISSING = {"", "na", "n/a", "#n/a", "nan", "null", "none", "-", "--"}
SHAPE = re.compile(r"[+-]?(\d[\d.,]*|[.,]\d+)([eE][+-]?\d+)?")
SPACES = re.compile(r"(?<=\d)(?<!\d{4})[\s'’](?=\d{3}\b)")


def tidy(cell: str) -> str:
    return SPACES.sub("", cell).replace("\N{MINUS SIGN}", "-")


def is_number(cell: str) -> bool:
    return bool(SHAPE.fullmatch(tidy(cell)))


def _pattern(decimal: str) -> re.Pattern[str]:
    mark, group = (r"\.", ",") if decimal == "." else (",", r"\.")
    return re.compile(rf"[+-]?([1-9]\d{{0,2}}({group}\d{{3}})+|\d*)({mark}\d*)?([eE][+-]?\d+)?")


PATTERNS = {decimal: _pattern(decimal) for decimal in ".,"}


def parse_column(cells: list[tuple[int, str]], delimiter: str, decimal: str | None) -> list[float]:
    """`cells` pairs each line number with its text. One decimal mark must fit the whole column."""
    present = [(line, tidy(cell)) for line, cell in cells if cell.lower() not in MISSING]
    for line, cell in present:
        if not SHAPE.fullmatch(cell):
            raise InputError(
                f"line {line}: {cell[:40]!r} is not a number. Mend it, or leave the cell empty."
            )
    misfits = {
        mark: [item for item in present if not PATTERNS[mark].fullmatch(item[1])]
        for mark in decimal or ".,"
    }
    marks = [mark for mark, wrong in misfits.items() if not wrong]
    if not marks:
        line, cell = min(misfits.values(), key=len)[0]
        raise InputError(
            f"line {line}: {cell!r} does not use the decimal mark of the other values."
        )
    marked = [(line, cell) for line, cell in present if "," in cell or "." in cell]
    if len(marks) == 2 and marked:
        line, cell = marked[0]
        if "," in cell or (delimiter != "," and (delimiter == ";" or len(marked) < len(present))):
            raise InputError(
                f"line {line}: {cell!r} could be a fraction or thousands. Give the decimal mark with --decimal."
            )
    group = "," if marks[0] == "." else "."
    values = {line: float(cell.replace(group, "").replace(",", ".")) for line, cell in present}
    return [values.get(line, math.nan) for line, _ in cells]
