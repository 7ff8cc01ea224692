"""JSON, JSON Lines and CSV. Each is written as the results arrive."""

from __future__ import annotations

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
SHARED_COLUMNS = ("input", "slice"), ("warnings", "error")


def to_json(value: Any, indent: int | None = None) -> str:
    """ASCII only. Bytes of a file name that are not UTF-8 are spelt out, as strict parsers refuse them."""
    text = json.dumps(value, indent=indent, allow_nan=False, ensure_ascii=False)
    text = re.sub("[\ud800-\udfff]", lambda match: "\\" + spelt_out(match[0]), text)
    return re.sub(
        "[^\x00-\x7e]", lambda match: json.dumps(match[0])[1:-1].replace("\x7f", "\\u007f"), text
    )


def document(settings: Mapping[str, Any], results: Sequence[Any]) -> dict[str, Any]:
    return {"schema": SCHEMA, "version": __version__, "settings": settings, "results": results}


def to_csv(rows: Iterable[Iterable[Cell]]) -> str:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(map(_harmless, row) for row in rows)
    return text.getvalue()


def table_csv(columns: Sequence[str], rows: Iterable[Mapping[str, Cell]]) -> str:
    return to_csv([columns, *([row.get(column) for column in columns] for row in rows)])


def _harmless(cell: Cell) -> Cell:
    """A spreadsheet would run text that starts like a formula, even after a semicolon that it splits at."""
    if not isinstance(cell, str):
        return cell
    return re.sub(r"(^|;)(?=\s*[=+\-@])", r"\1'", visible(cell))


class Json:
    def __init__(self, run: Run, stream: IO[str]) -> None:
        self.stream, self.separator = stream, "\n"
        stream.write(to_json(document(run.settings, []), 2).removesuffix("]\n}"))

    def add(self, outcome: Outcome) -> None:
        self.stream.write(self.separator + "    " + to_json(outcome.record))
        self.separator = ",\n"

    def close(self, closing: Closing) -> None:
        extra = (
            f',\n  "{key}": {textwrap.indent(to_json(value, 2), "  ").lstrip()}'
            for key, value in closing.extra.items()
        )
        self.stream.write("\n  ]" + "".join(extra) + "\n}\n")


class JsonLines:
    def __init__(self, run: Run, stream: IO[str]) -> None:
        self.stream = stream

    def add(self, outcome: Outcome) -> None:
        print(to_json(outcome.record), file=self.stream, flush=True)

    def close(self, closing: Closing) -> None:
        if closing.extra:
            print(to_json(closing.extra), file=self.stream)


class Csv:
    def __init__(self, run: Run, stream: IO[str]) -> None:
        self.stream, self.columns = stream, (*SHARED_COLUMNS[0], *run.columns, *SHARED_COLUMNS[1])
        stream.write(to_csv([self.columns]))

    def add(self, outcome: Outcome) -> None:
        record = outcome.record
        shared = {
            "input": record["input"],
            "slice": record.get("slice"),
            "warnings": " ".join(record["warnings"]),
            "error": record["error"],
        }
        rows = ({**shared, **row} for row in outcome.view.data or [{}])
        self.stream.write(to_csv([row.get(column) for column in self.columns] for row in rows))
        self.stream.flush()

    def close(self, closing: Closing) -> None:
        self.stream.flush()
