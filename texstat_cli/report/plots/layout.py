"""Where a sheet's panels go, in inches. Matplotlib's own layout takes longer than its drawing."""

import math
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from texstat_cli.report.sheets.panels import Chart, Panel
from texstat_cli.report.text import visible

CHART = (3.7, 2.7)
# The area of a raster, then its greatest width and height.
PICTURE = (11.5, 8.0, 5.5)
CLOSE_UP = (4.5, 6.0, 3.5)
WIDEST_ROW = 17.0
# Room for a panel's ticks and labels, and for a line of text.
LEFT = 0.8
RIGHT = 0.3
BELOW = 0.62
LINE = 0.2
LETTERS_PER_INCH = 12.5
NARROWEST_TITLE = 2.2


@dataclass(frozen=True)
class Slot:
    """The top left corner and the size of a panel's axes."""

    left: float
    top: float
    width: float
    height: float

    def x(self, share: Any) -> Any:
        """Give the place that lies this share of the way across."""
        return self.left + self.width * share

    def y(self, share: Any) -> Any:
        """Give the place that lies this share of the way down."""
        return self.top + self.height * share


def arrange(panels: Sequence[Panel]) -> tuple[list[tuple[Panel, Slot, list[str]]], float, float]:
    """Set panels in rows, with the close-ups last. Give each its slot and its title in lines."""
    close_ups = [panel for panel in panels if _is_close_up(panel)]
    others = [panel for panel in panels if not _is_close_up(panel)]
    column = max(map(_room, others))
    most = 2 if len(others) == 4 else int(WIDEST_ROW // column)
    rows = [others[start : start + most] for start in range(0, len(others), most)]
    rows += _wrapped(close_ups, max(column * len(rows[0]), WIDEST_ROW * 0.7))
    slots = []
    width = 0.0
    top = 0.0
    for row in rows:
        rooms = [_room(panel) if _is_close_up(panel) else column for panel in row]
        titles = [wrap(panel.title, room - LEFT) for panel, room in zip(row, rooms, strict=True)]
        top += LINE * max(map(len, titles)) + 0.1
        for index, panel in enumerate(row):
            slots.append(
                (panel, Slot(sum(rooms[:index]) + LEFT, top, *_size(panel)), titles[index])
            )
        top += max(_size(panel)[1] + BELOW + LINE * len(panel.legend) for panel in row) + 0.08
        width = max(width, sum(rooms))
    return slots, width, top


def wrap(text: str, inches: float) -> list[str]:
    """Break text into lines of about this width."""
    return textwrap.wrap(visible(text), int(inches * LETTERS_PER_INCH))


def _is_close_up(panel: Panel) -> bool:
    return not isinstance(panel, Chart) and panel.role == "close-up"


def _size(panel: Panel) -> tuple[float, float]:
    if isinstance(panel, Chart):
        return CHART
    area, widest, tallest = CLOSE_UP if _is_close_up(panel) else PICTURE
    width = min(math.sqrt(area * panel.aspect), widest, tallest * panel.aspect)
    return width, width / panel.aspect


def _room(panel: Panel) -> float:
    return LEFT + max(_size(panel)[0], NARROWEST_TITLE) + RIGHT


def _wrapped(panels: list[Panel], width: float) -> list[list[Panel]]:
    rows: list[list[Panel]] = []
    for panel in panels:
        if not rows or sum(map(_room, [*rows[-1], panel])) > width:
            rows.append([])
        rows[-1].append(panel)
    return rows
