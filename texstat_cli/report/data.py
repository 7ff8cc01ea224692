"""JSON, JSON Lines and CSV. Each is written as the results arrive."""

import csv
import io
import json
import re
import textwrap
from collections.abc import Iterable, Mapping, Sequence
from typing import IO, Any

from texstat_cli import __version__
from texstat_cli.report.outcome import Cell, Closing, Outcome, Run
from texstat_cli.report.text import spelt_out, visible

SCHEMA = 1


def to_json(value: Any, indent: int | None = None) -> str:
    """Write plain data as strict JSON, in printable ASCII.

    Bytes of a file name that are not UTF-8 are spelt out, as strict parsers refuse them.
    """
    text = json.dumps(value, indent=indent, allow_nan=False, ensure_ascii=False)
    text = re.sub("[\ud800-\udfff]", lambda match: "\\" + spelt_out(match[0]), text)
    text = re.sub("[^\x00-\x7f]", lambda match: json.dumps(match[0])[1:-1], text)
    return text.replace("\x7f", "\\u007f")


def document(settings: Mapping[str, Any], results: Sequence[Any]) -> dict[str, Any]:
    """Put JSON results under the keys that every document has."""
    return {"schema": SCHEMA, "version": __version__, "settings": settings, "results": results}


def to_csv(rows: Iterable[Iterable[Cell]]) -> str:
    """Write rows as CSV, in which text stays text."""
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(map(_harmless, row) for row in rows)
    return text.getvalue()


def table_csv(columns: Sequence[str], rows: Iterable[Mapping[str, Cell]]) -> str:
    """Write a heading, then each row's cells in those columns."""
    return to_csv([columns, *([row.get(column) for column in columns] for row in rows)])


def _harmless(cell: Cell) -> Cell:
    """A spreadsheet runs text that starts like a formula, even after a semicolon."""
    if not isinstance(cell, str):
        return cell
    return re.sub(r"(^|;)(?=\s*[=+\-@])", r"\1'", visible(cell))


class Json:
    """One document, with a result on each line."""

    def __init__(self, run: Run, stream: IO[str]) -> None:
        self.stream = stream
        self.separator = "\n"
        stream.write(to_json(document(run.settings, []), 2).removesuffix("]\n}"))

    def add(self, outcome: Outcome) -> None:
        """Write the next result."""
        self.stream.write(self.separator + "    " + to_json(outcome.record))
        self.separator = ",\n"

    def close(self, closing: Closing) -> None:
        """Write the conclusion, and end the document."""
        self.stream.write("\n  ]")
        if closing.conclusion:
            value = textwrap.indent(to_json(closing.conclusion.record, 2), "  ").lstrip()
            self.stream.write(f',\n  "{closing.conclusion.key}": {value}')
        self.stream.write("\n}\n")


class JsonLines:
    """A line for each result, and one for the conclusion."""

    def __init__(self, run: Run, stream: IO[str]) -> None:
        self.stream = stream

    def add(self, outcome: Outcome) -> None:
        """Write the next result."""
        print(to_json(outcome.record), file=self.stream, flush=True)

    def close(self, closing: Closing) -> None:
        """Write the conclusion."""
        if closing.conclusion:
            print(to_json({closing.conclusion.key: closing.conclusion.record}), file=self.stream)


class Csv:
    """One or more rows for each result."""

    def __init__(self, run: Run, stream: IO[str]) -> None:
        self.stream = stream
        self.columns = ("input", "slice", *run.layout.columns, "warnings", "error")
        stream.write(to_csv([self.columns]))

    def add(self, outcome: Outcome) -> None:
        """Write the next result's rows."""
        record = outcome.record
        shared = {
            "input": record["input"],
            "slice": record.get("slice"),
            "warnings": " ".join(record["warnings"]),
            "error": record["error"],
        }
        self._write({**shared, **row} for row in outcome.view.data or [{}])

    def close(self, closing: Closing) -> None:
        """Write the conclusion's rows, if it has any."""
        if closing.conclusion:
            key = closing.conclusion.key
            self._write({"input": key, **row} for row in closing.conclusion.view.data)

    def _write(self, rows: Iterable[Mapping[str, Cell]]) -> None:
        self.stream.write(to_csv([row.get(column) for column in self.columns] for row in rows))
        self.stream.flush()
