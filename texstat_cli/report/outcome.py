"""One result, ready for any renderer: plain data that can cross processes and be kept for `--resume`."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any, Literal, Protocol

Status = Literal["passed", "inconclusive", "failed", "error"]
Cell = str | float | None


@dataclass(frozen=True)
class View:
    """`row` goes in a batch's table and `notes` below it; `page` and `table` are shown for a lone input.

    `data` are the rows of the CSV output. `severity` ranks the worst offenders.
    """

    status: Status
    verdict: str
    row: dict[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    page: dict[str, str] = field(default_factory=dict)
    table: list[dict[str, str]] = field(default_factory=list)
    data: list[dict[str, Cell]] = field(default_factory=list)
    severity: float = 0.0


@dataclass(frozen=True)
class Outcome:
    """`record` is the JSON result. `pictures` are data URIs by caption, and `digest` is for pooling."""

    name: str
    record: dict[str, Any]
    view: View
    pictures: dict[str, str] = field(default_factory=dict)
    digest: dict[str, Any] | None = None


@dataclass(frozen=True)
class Run:
    """What is known of a run before its first result."""

    command: str
    settings: dict[str, Any]
    columns: tuple[str, ...]
    inputs: int
    allow_inconclusive: bool = False


@dataclass(frozen=True)
class Closing:
    """What is known only after its last: `extra` keys for the JSON, and the same in words, with a status."""

    counts: dict[str, int]
    summary: str
    extra: dict[str, Any] = field(default_factory=dict)
    page: dict[str, str] = field(default_factory=dict)
    status: Status | None = None


class Renderer(Protocol):
    def add(self, outcome: Outcome) -> None: ...

    def close(self, closing: Closing) -> None: ...
