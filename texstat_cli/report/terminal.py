"""The default output: a page for one input, a table for several, and the worst of many."""

import textwrap
from collections.abc import Mapping, Sequence
from typing import IO

from rich.console import Console
from rich.table import Table
from rich.text import Text

from texstat_cli.report.outcome import RANKS, Closing, Outcome
from texstat_cli.report.text import visible

WIDTH = 80
NARROWEST_NAME = 12
NARROWEST_LABEL = 7
GAP = 2
# A longer table than this does not fit a screen or two, so only the worst are shown.
MOST_ROWS = 40
WORST = 10
STYLES = {
    "passed": "green",
    "inconclusive": "yellow",
    "undecided": "bold yellow",
    "failed": "bold red",
    "error": "bold magenta",
}


def urgency(outcome: Outcome) -> tuple[int, float]:
    """Make a key that sorts failures first, and the most severe of them first."""
    return RANKS[outcome.view.status], -outcome.view.severity


class Terminal:
    """Words and tables within 80 columns, printed when the run ends."""

    def __init__(self, stream: IO[str]) -> None:
        # The lines are wrapped here, so that a long name or a command is never cut.
        self.console = Console(
            file=stream, width=10_000, highlight=False, markup=False, emoji=False
        )
        self.seen = 0
        self.kept: list[Outcome] = []

    def add(self, outcome: Outcome) -> None:
        """Take the next result. Of a long batch, only the worst are kept."""
        self.seen += 1
        self.kept.append(outcome)
        if self.seen > MOST_ROWS:
            self.kept = sorted(self.kept, key=urgency)[:WORST]

    def close(self, closing: Closing) -> None:
        """Print the results, and then the conclusion."""
        if self.seen == 1:
            self.page(self.kept[0])
        else:
            self._batch()
            self._wrapped(closing.summary)
        if closing.conclusion and closing.page:
            self.console.print()
            self._table([_cells(row) for row in closing.conclusion.view.table])
            self._entries(list(closing.page.items()))

    def page(self, outcome: Outcome) -> None:
        """Print a lone result."""
        view = outcome.view
        if view.status == "error":
            return
        name = (visible(outcome.name), "bold")
        self.console.print(Text.assemble(name, ": ", (view.verdict, STYLES[view.status])))
        self.console.print()
        self._table([_cells(row) for row in view.table], right=True)
        notes = [("Note", warning) for warning in _warnings(outcome)]
        written = ("Written", "\n".join(outcome.record["outputs"].values()))
        self._entries([*view.page.items(), *notes, written])

    def _batch(self) -> None:
        shown = self.kept
        if self.seen > MOST_ROWS:
            shown = [outcome for outcome in shown if outcome.view.status != "passed"]
            self._wrapped(
                f"The worst of {self.seen:,}. --format csv, --out or --report gives them all."
            )
            self.console.print()
        self._table([_row(outcome) for outcome in shown])
        for names, notes in _grouped_notes(shown):
            is_everyone = len(names) == self.seen
            self._heading([f"All {self.seen} images"] if is_everyone else names)
            for note in notes:
                self._wrapped(note, "  ")
            self.console.print()

    def _heading(self, names: Sequence[str]) -> None:
        """List names, and break lines only between them."""
        lines: list[str] = []
        for name in map(visible, names):
            if lines and len(f"{lines[-1]}, {name},") <= WIDTH:
                lines[-1] += f", {name}"
            else:
                lines.append(name)
        self.console.print(Text(",\n".join(lines), "bold"))

    def _table(self, rows: Sequence[Mapping[str, Text]], *, right: bool = False) -> None:
        """Names in a series differ anywhere, so a long one is not cut but has its own line."""
        if not rows:
            return
        titles = list(dict.fromkeys(title for row in rows for title in row))
        room = self._room_for_names(titles, rows)
        table = Table(box=None, pad_edge=False, header_style="bold")
        for title in titles:
            table.add_column(title, justify="right" if right else "left")
        names_above = [Text()]
        for row in rows:
            first, *others = (row.get(title, Text()) for title in titles)
            fits = right or len(first) <= room
            table.add_row(first if fits else Text(), *others)
            names_above.append(Text() if fits else first)
        lines = self.console.render_lines(table, pad=False)
        for name, segments in zip(names_above, lines, strict=True):
            if name:
                self.console.print(name)
            line = Text.assemble(*((segment.text, segment.style or "") for segment in segments))
            line.rstrip()
            self.console.print(line)
        self.console.print()

    def _room_for_names(self, titles: Sequence[str], rows: Sequence[Mapping[str, Text]]) -> int:
        room = max(WIDTH, Console(file=self.console.file).width)
        for title in titles[1:]:
            room -= GAP + max(len(title), *(len(row.get(title, "")) for row in rows))
        return max(room, NARROWEST_NAME)

    def _entries(self, entries: Sequence[tuple[str, str]]) -> None:
        width = max(NARROWEST_LABEL, *(len(label) for label, _ in entries)) + GAP
        for label, text in entries:
            for index, line in enumerate(text.split("\n")):
                self._wrapped(line, (label if index == 0 else "").ljust(width))

    def _wrapped(self, text: str, margin: str = "") -> None:
        """Print text after a margin, which may hold a label. A command stays on one line."""
        shown = visible(text)
        is_command = shown.startswith("$ ")
        lines = [shown]
        if not is_command:
            room = WIDTH - len(margin)
            lines = textwrap.wrap(shown, room, break_long_words=False, break_on_hyphens=False)
        style = "cyan" if is_command else ""
        for line in lines:
            self.console.print(Text.assemble((margin, "bold"), (line, style)))
            margin = " " * len(margin)


def _cells(row: Mapping[str, str]) -> dict[str, Text]:
    return {title: Text(visible(cell)) for title, cell in row.items()}


def _row(outcome: Outcome) -> dict[str, Text]:
    view = outcome.view
    return {
        "File": Text(visible(outcome.name)),
        "Result": Text(view.verdict, STYLES[view.status]),
        **_cells(view.row),
    }


def _grouped_notes(outcomes: Sequence[Outcome]) -> list[tuple[list[str], list[str]]]:
    """Gather notes under the names that they apply to, with those that are shared last.

    A command, and the line that leads into it, stay with their own input.
    """
    holders: dict[tuple[str, int | None], dict[int, None]] = {}
    for index, outcome in enumerate(outcomes):
        for note in (*outcome.view.notes, *_warnings(outcome)):
            stands_alone = not (note.startswith("$ ") or note.endswith(":"))
            holders.setdefault((note, None if stands_alone else index), {})[index] = None
    groups: dict[tuple[int, ...], list[str]] = {}
    for (note, _), indices in holders.items():
        groups.setdefault(tuple(indices), []).append(note)
    return [
        ([outcomes[index].name for index in group], groups[group])
        for group in sorted(groups, key=lambda group: (len(group), group))
    ]


def _warnings(outcome: Outcome) -> list[str]:
    return [warning[0].upper() + warning[1:] for warning in outcome.record["warnings"]]
