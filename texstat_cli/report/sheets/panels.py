"""A sheet, and the two kinds of panel on it: rasters and charts."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from numpy.typing import ArrayLike

from texstat_cli.engine.arrays import Array

BLUE = "#17559c"
ORANGE = "#b8500f"
GREEN = "#1e7d57"
RED = "#d92b1b"
INK = "#1c2430"
GREY = "#6b7585"

# A strip that is longer than this many times its width is drawn stretched.
MOST_OBLONG = 8

Style = Literal["line", "faint", "dashed", "points", "area", "rule"]
SYMBOLS: dict[Style, str] = {"line": "—", "faint": "—", "dashed": "- -", "points": "●", "area": "■"}


class Entry(NamedTuple):
    """One line of a legend."""

    label: str
    colour: str
    symbol: str = "■"


class Key(NamedTuple):
    """What a map's colours mean: colours and words, by their places from 0 to 1."""

    stops: Sequence[tuple[float, str]]
    ticks: Mapping[float, str]


class Side(NamedTuple):
    """One side of a raster: the picture's axis, the pixels that it spans, and their metres."""

    name: str
    start: int
    stop: int
    pixel_size: float | None = None

    @property
    def length(self) -> float:
        """In metres if the pixel size is known, and otherwise in pixels."""
        return (self.stop - self.start) * (self.pixel_size or 1)


@dataclass(frozen=True, kw_only=True)
class Raster:
    """A picture or a map, in 8-bit colour. Outlines and tags are placed by x and y, from 0 to 1.

    A "finding" keeps its detail in a page, and a "close-up" is set apart from the rest.
    """

    title: str
    pixels: Array
    down: Side
    across: Side
    key: Key | None = None
    legend: Sequence[Entry] = ()
    outlines: Sequence[Array] = ()
    numbers: Mapping[str, tuple[float, float]] = field(default_factory=dict)
    role: Literal["plain", "finding", "close-up"] = "plain"

    @property
    def aspect(self) -> float:
        """Width over height, as it is drawn."""
        return min(max(self.across.length / self.down.length, 1 / MOST_OBLONG), MOST_OBLONG)


class Line(NamedTuple):
    """Values on a chart. `low` and `high` bound a line's band, a point's bar, or an area."""

    x: ArrayLike
    y: ArrayLike
    style: Style = "line"
    colour: str = BLUE
    label: str = ""
    low: ArrayLike | None = None
    high: ArrayLike | None = None

    @property
    def opacity(self) -> float:
        """Of what lies between `low` and `high`."""
        return 1 if self.style == "area" else 0.2


@dataclass(frozen=True, kw_only=True)
class Chart:
    """Lines on a pair of axes. `x_names` stand in place of numbers."""

    title: str
    x_label: str
    y_label: str
    lines: Sequence[Line]
    log_x: bool = False
    log_y: bool = False
    x_names: Mapping[float, str] | None = None

    @property
    def legend(self) -> list[Entry]:
        """The lines that have labels."""
        labelled = (line for line in self.lines if line.label)
        return [Entry(line.label, line.colour, SYMBOLS[line.style]) for line in labelled]


Panel = Raster | Chart


@dataclass(frozen=True)
class Sheet:
    """All the panels of one result, the most telling first. A page folds `more` away."""

    title: str
    panels: Sequence[Panel]
    remarks: Sequence[str] = ()
    more: Sequence[Panel] = ()
