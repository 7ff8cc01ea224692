"""The default output: a page for one input, a table for several, and the worst offenders of many."""

from __future__ import annotations

import textwrap
from collections.abc import Mapping, Sequence
from typing import IO

from rich.console import Console
from rich.table import Table
from rich.text import Text

from texstat_cli.report.outcome import Closing, Outcome, Run
from texstat_cli.report.text import visible

WIDTH, NARROWEST_NAME = 80, 12
# A longer table than this does not fit a screen or two, so only the worst are shown.
MOST_ROWS, WORST = 40, 10
STYLES = {
    "passed": "green",
    "inconclusive": "yellow",
    "failed": "bold red",
    "error": "bold magenta",
}
RANKS = {"failed": 0, "inconclusive": 1, "error": 2, "passed": 3}


def urgency(outcome: Outcome) -> tuple[int, float]:
    return RANKS[outcome.view.status], -outcome.view.severity


class Terminal:
    def __init__(self, run: Run, stream: IO[str]) -> None:
        # The lines are wrapped here, so that a long name or a command is never cut.
        self.console = Console(
            file=stream, width=10_000, highlight=False, markup=False, emoji=False
        )
        self.run, self.seen = run, 0
        self.kept: list[Outcome] = []

    def add(self, outcome: Outcome) -> None:
        self.seen += 1
        self.kept.append(outcome)
        if self.seen > MOST_ROWS:
            self.kept = sorted(self.kept, key=urgency)[:WORST]

    def close(self, closing: Closing) -> None:
        if self.seen == 1:
            self._page(self.kept[0])
        else:
            if self.seen > MOST_ROWS:
                self.kept = [outcome for outcome in self.kept if outcome.view.status != "passed"]
                self._wrapped(
                    f"The worst of {self.seen:,}. --format csv, --out or --report gives them all.\n"
                )
            self._batch()
            self._wrapped(closing.summary)
        if closing.page:
            self.console.print()
            self._entries(closing.page)

    def _page(self, outcome: Outcome) -> None:
        view = outcome.view
        if view.status == "error":
            return
        self.console.print(
            Text.assemble(
                (visible(outcome.name), "bold"), ": ", (view.verdict, STYLES[view.status])
            )
        )
        self.console.print()
        if view.table:
            self._table(
                [{title: Text(visible(cell)) for title, cell in row.items()} for row in view.table],
                right=True,
            )
        self._entries(view.page)
        for warning in outcome.record["warnings"]:
            self._entries(
                {"Note": warning[0].upper() + warning[1:]}, max(map(len, view.page), default=0)
            )
        self._entries(
            {"Written": "\n".join(outcome.record["outputs"].values())},
            max(map(len, view.page), default=0),
        )

    def _batch(self) -> None:
        rows = [
            {
                "File": Text(visible(outcome.name)),
                "Result": Text(outcome.view.verdict, STYLES[outcome.view.status]),
            }
            | {title: Text(visible(cell)) for title, cell in outcome.view.row.items()}
            for outcome in self.kept
        ]
        self._table(rows)
        for outcome in self.kept:
            if notes := [
                *outcome.view.notes,
                *(w[0].upper() + w[1:] for w in outcome.record["warnings"]),
            ]:
                self.console.print(Text(visible(outcome.name), "bold"))
                for note in notes:
                    self._wrapped(note, "  ", "  ")
                self.console.print()

    def _table(self, rows: Sequence[Mapping[str, Text]], *, right: bool = False) -> None:
        if not rows:
            return
        titles = list(dict.fromkeys(title for row in rows for title in row))
        widths = [max(len(title), *(len(row.get(title, "")) for row in rows)) for title in titles]
        room = (
            max(WIDTH, Console(file=self.console.file).width)
            - sum(widths[1:])
            - 2 * len(widths[1:])
        )
        table, overlong = Table(box=None, pad_edge=False, header_style="bold"), [Text()]
        for title in titles:
            table.add_column(title, justify="right" if right else "left")
        for row in rows:
            first, *others = (row.get(title, Text()) for title in titles)
            fits = right or len(first) <= max(room, NARROWEST_NAME)
            table.add_row(first if fits else Text(), *others)
            overlong.append(Text() if fits else first)
        # Names in a series differ anywhere, so a long one is not cut but has a line of its own.
        for name, line in zip(overlong, self.console.render_lines(table, pad=False), strict=True):
            shown = Text.assemble(*((segment.text, segment.style or "") for segment in line))
            shown.rstrip()
            self.console.print(Text("\n").join([name, shown]) if name else shown)
        self.console.print()

    def _entries(self, entries: Mapping[str, str], width: int = 0) -> None:
        width = max(width, *map(len, entries), 7) + 2
        for label, text in entries.items():
            for index, line in enumerate(text.split("\n") if text else ()):
                self._wrapped(line, (label if index == 0 else "").ljust(width), " " * width)

    def _wrapped(self, text: str, first: str = "", later: str = "") -> None:
        shown = visible(text.rstrip("\n"))
        lines = (
            [shown]
            if shown.startswith("$ ")
            else textwrap.wrap(
                shown, WIDTH - len(first), break_long_words=False, break_on_hyphens=False
            )
        )
        for index, line in enumerate(lines):
            self.console.print(
                Text.assemble(
                    (later if index else first, "bold"),
                    (line, "cyan" if line.startswith("$ ") else ""),
                )
            )
        if text.endswith("\n"):
            self.console.print()
