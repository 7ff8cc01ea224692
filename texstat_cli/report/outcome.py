"""What the renderers are given: plain data, which can cross processes and be kept for resuming."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, NotRequired, Protocol, TypedDict

Status = Literal["passed", "inconclusive", "undecided", "failed", "error"]
Cell = str | float | None
RANKS = {"failed": 0, "undecided": 1, "inconclusive": 2, "error": 3, "passed": 4}


@dataclass(frozen=True)
class View:
    """One result in words. `status` decides the exit status, and `verdict` is the word for it.

    A batch shows its `row` and `notes`, ranked by `severity`. A lone input shows its `table` and
    `page`. `data` are its rows in the CSV.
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
    """One picture of the HTML report, `width` wide in the page, and `pixels` wide in full.

    `outline` is an SVG path in thousandths of each side. The other places are CSS lengths.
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
    """All that is known of one picture. `record` is its JSON, and `digest` is for pooling."""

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
    """What one command's results look like, in the page, the CSV and the JSON.

    `suffixes` end all the files that it may write for an input, but for its plot and JSON.
    """

    command: str
    title: str
    columns: tuple[str, ...]
    suffixes: tuple[str, ...]
    result: type
    conclusions: Mapping[str, type] = field(default_factory=dict)


@dataclass(frozen=True, kw_only=True)
class Run:
    """What is known of a run before its first result."""

    layout: Layout
    settings: dict[str, Any]
    inputs: int
    allow_inconclusive: bool = False
    if_most_fail: str = ""
    command_line: tuple[str, ...] = ()

    @property
    def command(self) -> str:
        """The command's name."""
        return self.layout.command


@dataclass(frozen=True)
class Conclusion:
    """What follows from all the inputs together. The JSON document has its `record` at `key`."""

    key: str
    record: Any
    view: View
    pictures: list[Thumbnail] = field(default_factory=list)
    error: str | None = None


@dataclass(frozen=True)
class Closing:
    """What is known of a run only after its last result."""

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
