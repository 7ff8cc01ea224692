"""What the renderers are given: plain data, which can cross processes and be kept for resuming."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, NotRequired, Protocol, TypedDict

Status = Literal["passed", "inconclusive", "undecided", "failed", "error"]
Cell = str | float | None
RANKS = {"failed": 0, "undecided": 1, "inconclusive": 2, "error": 3, "passed": 4}


@dataclass(frozen=True)
class View:
    """One result in words.

    Attributes
    ----------
    status
        What decides the exit status. `verdict` is only the word that is shown for it.
    row, notes
        Its cells in a batch's table, and the sentences below that table.
    page, table
        What is shown for a lone input: labelled entries, and a table above them.
    data
        Its rows in the CSV output.
    severity
        Ranks the worst of a long batch.
    """

    status: Status
    verdict: str
    row: dict[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    page: dict[str, str] = field(default_factory=dict)
    table: list[dict[str, str]] = field(default_factory=list)
    data: list[dict[str, Cell]] = field(default_factory=list)
    severity: float = 0.0


class Thumbnail(TypedDict):
    """One picture of the HTML report.

    Attributes
    ----------
    role
        Its place in the page: among the first, among the close-ups, or folded away.
    source
        A data URI.
    width, pixels, aspect
        Its width in the page, the width at which all its detail shows, and width over height.
    legend
        Each entry's label, colour and symbol.
    outline, numbers
        An SVG path in thousandths of each side, and the x and y of tags as CSS lengths.
    gradient, ticks
        The CSS colour stops of its key, and the words at CSS lengths along it.
    """

    title: str
    role: Literal["main", "close-up", "more"]
    source: str
    width: int
    pixels: int
    aspect: float
    legend: list[list[str]]
    outline: NotRequired[str]
    numbers: NotRequired[dict[str, list[str]]]
    gradient: NotRequired[str]
    ticks: NotRequired[dict[str, str]]


@dataclass(frozen=True)
class Outcome:
    """All that is known of one picture.

    Attributes
    ----------
    record
        Its JSON result.
    pictures
        For the HTML report.
    digest
        What work across the inputs needs of it, such as pooling.
    """

    name: str
    record: dict[str, Any]
    view: View
    pictures: list[Thumbnail] = field(default_factory=list)
    digest: dict[str, Any] | None = None
    checksum: str = ""

    @property
    def source(self) -> str:
        """The input's path as it was given, with the slice's number if it is one."""
        if "slice" in self.record:
            return f"{self.record['input']} [{self.record['slice']}]"
        return str(self.record["input"])


@dataclass(frozen=True, kw_only=True)
class Layout:
    """What one command's results look like.

    Attributes
    ----------
    title
        The heading of its HTML report.
    columns
        Its own CSV columns.
    suffixes
        The endings of all the files that it may write for an input, but for its plot and JSON.
    result
        The dataclass whose fields are the keys of each JSON result.
    conclusions
        The dataclass of each key that it may add to the top of the JSON document.
    """

    command: str
    title: str
    columns: tuple[str, ...]
    suffixes: tuple[str, ...]
    result: type
    conclusions: Mapping[str, type] = field(default_factory=dict)


@dataclass(frozen=True, kw_only=True)
class Run:
    """What is known of a run before its first result.

    Attributes
    ----------
    notes
        About the inputs as a whole. They go to standard error.
    command_line
        The words after "texstat" that repeat the run.
    """

    layout: Layout
    settings: dict[str, Any]
    inputs: int
    allow_inconclusive: bool = False
    if_most_fail: str = ""
    notes: tuple[str, ...] = ()
    command_line: tuple[str, ...] = ()

    @property
    def command(self) -> str:
        """The command's name."""
        return self.layout.command


@dataclass(frozen=True)
class Conclusion:
    """What follows from all the inputs together.

    Attributes
    ----------
    key, record
        Its key at the top of the JSON document, and its value there.
    view
        Its `status` counts in the exit status, its `page` is shown after the inputs' results, and
        its `data` are the last rows of the CSV.
    error
        Why there is no record.
    """

    key: str
    record: Any
    view: View
    pictures: list[Thumbnail] = field(default_factory=list)
    error: str | None = None


@dataclass(frozen=True)
class Closing:
    """What is known of a run only after its last result. `counts` are by verdict."""

    counts: dict[str, int]
    summary: str
    conclusion: Conclusion | None = None

    @property
    def page(self) -> dict[str, str]:
        """The conclusion in words, if there is one."""
        return self.conclusion.view.page if self.conclusion else {}


class Renderer(Protocol):
    """One form of output."""

    def add(self, outcome: Outcome) -> None:
        """Take the next result."""

    def close(self, closing: Closing) -> None:
        """Finish the output."""
