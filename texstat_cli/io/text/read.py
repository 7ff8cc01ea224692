"""A text file, as a series or as an image.

A long series of plain numbers is read by `numpy.loadtxt`, which is ten times quicker than going
cell by cell. Its first lines are read both ways, and the two must agree.
"""

from __future__ import annotations

import io
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import overload

import numpy as np

from texstat_cli.engine.arrays import Array
from texstat_cli.errors import InputError
from texstat_cli.io.stored import Source, Stored
from texstat_cli.io.text.cells import split
from texstat_cli.io.text.matrix import is_matrix, read_matrix
from texstat_cli.io.text.series import choose_columns, read_series
from texstat_cli.io.text.table import find_table
from texstat_cli.settings.reading import ReadSettings

LARGEST = 2**28
HEAD_BYTES = 2**16


def read_text(source: Source, settings: ReadSettings) -> Stored:
    """Read a table of numbers."""
    if source.size > LARGEST:
        raise InputError(f"is over the limit of {LARGEST >> 20} MiB for text. Save it as .npy.")
    content = source.file.read()
    plain = read_plain(content, settings)
    if plain is not None:
        return plain
    table = find_table(split(content))
    if settings.column is None and is_matrix(table):
        return read_matrix(table, content, settings.decimal)
    return read_series(table, settings)


@dataclass(frozen=True, eq=False)
class Column(Sequence[str]):
    """One cell of each line, from the bytes at which they start, cut out when it is asked for."""

    content: bytes
    starts: Array
    delimiter: str | None
    number: int

    def __len__(self) -> int:
        return len(self.starts)

    @overload
    def __getitem__(self, rows: int) -> str: ...

    @overload
    def __getitem__(self, rows: slice) -> Column: ...

    def __getitem__(self, rows: int | slice) -> str | Column:
        if isinstance(rows, slice):
            return replace(self, starts=self.starts[rows])
        start = self.starts[rows]
        line = self.content[start : self.content.index(b"\n", start)].decode("utf-8-sig")
        return line.split(self.delimiter)[self.number].strip()


def read_plain(content: bytes, settings: ReadSettings) -> Stored | None:
    """Try the quick way."""
    head = content[: content.find(b"\n", HEAD_BYTES) + 1]
    if not head or settings.decimal == ",":
        return None
    try:
        table = find_table(split(head))
        if settings.column is None and is_matrix(table):
            return None
        sample = read_series(table, settings)
        label, column = choose_columns(table, settings)
        delimiter = None if table.body.delimiter == " " else table.body.delimiter
        skipped = int(table.body.lines[0]) - 1
        text = io.TextIOWrapper(io.BytesIO(content), "utf-8-sig", "replace")
        values = np.loadtxt(text, delimiter=delimiter, skiprows=skipped, comments=None, ndmin=2)
        values = np.ascontiguousarray(values[:, column : column + 1])
    except ValueError:  # going cell by cell will read it, or name the cause
        return None
    content = content.rstrip() + b"\n"
    ends = np.flatnonzero(np.frombuffer(content, np.uint8) == ord("\n"))
    starts = np.append(0, ends[:-1] + 1)[skipped:]
    first = sample.load(0)[:]
    agrees = len(values) == len(starts) and np.array_equal(values[: len(first)], first)
    # Further down, 1.200 could be thousands unless commas part the cells or the head has fractions.
    mark_is_known = delimiter == "," or np.any(first % 1) or b"." not in content[len(head) :]
    if not (agrees and np.isfinite(values).all() and mark_is_known):
        return None
    labels = None if label is None else Column(content, starts, delimiter, label)
    return replace(sample, load=lambda _: values, labels=labels)
