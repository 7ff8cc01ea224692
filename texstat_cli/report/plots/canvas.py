"""Charts and axes, from three kinds of mark. Places are in inches from the left and the top."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from texstat_cli.engine.arrays import Array
from texstat_cli.report.plots.layout import Slot
from texstat_cli.report.sheets.axes import scales_of
from texstat_cli.report.sheets.panels import INK, Chart, Style

TICK = 0.045


class Canvas(ABC):
    """A surface to draw on."""

    @abstractmethod
    def text(self, x: float, y: float, words: str, align: str = "center", **style: Any) -> None:
        """Write one line, whose middle is at this height."""

    @abstractmethod
    def line(self, x: ArrayLike, y: ArrayLike, style: Style, colour: str) -> None:
        """Draw a line or points. NaN makes a gap."""

    @abstractmethod
    def area(self, corners: Array, colour: str, opacity: float) -> None:
        """Fill a polygon."""

    def chart(self, slot: Slot, chart: Chart) -> None:
        """Draw a chart's lines and axes."""
        x, y = scales_of(chart)
        for line in chart.lines:
            across = slot.x(x.place(line.x))
            if line.style != "area":
                self.line(across, slot.y(1 - y.place(line.y)), line.style, line.colour)
            if line.low is None or line.high is None:
                continue
            low, high = (slot.y(1 - y.place(ends)) for ends in (line.low, line.high))
            if line.style == "points":
                self._strokes(across, low, across, high, line.colour)
            else:
                edge = np.column_stack([np.r_[across, across[::-1]], np.r_[low, high[::-1]]])
                self.area(edge[np.isfinite(edge).all(1)], line.colour, line.opacity)
        self.x_axis(slot, {x.place(at)[0]: words for at, words in x.ticks.items()}, chart.x_label)
        self.y_axis(slot, {1 - y.place(at)[0]: word for at, word in y.ticks.items()}, chart.y_label)

    def x_axis(self, slot: Slot, ticks: Mapping[float, str], label: str) -> None:
        """Frame a slot, and put ticks under it, at places from 0 on its left to 1."""
        self.line(slot.x(np.array([0, 1, 1, 0, 0])), slot.y(np.array([0, 0, 1, 1, 0])), "rule", INK)
        x = slot.x(np.array(list(ticks)))
        self._strokes(x, slot.y(1), x, slot.y(1) + TICK, INK)
        for at, words in zip(x, ticks.values(), strict=True):
            self.text(at, slot.y(1) + 0.15, words)
        self.text(slot.x(0.5), slot.y(1) + 0.35, label)

    def y_axis(self, slot: Slot, ticks: Mapping[float, str], label: str) -> None:
        """Put ticks beside a slot, at places from 0 at its top to 1."""
        y = slot.y(np.array(list(ticks)))
        self._strokes(slot.left, y, slot.left - TICK, y, INK)
        for at, words in zip(y, ticks.values(), strict=True):
            self.text(slot.left - 1.5 * TICK, at, words, "right")
        clear = 0.2 + 0.075 * max(map(len, ticks.values()), default=0)
        self.text(slot.left - min(clear, 0.72), slot.y(0.5), label, rotation=90)

    def _strokes(self, x: Any, y: Any, to_x: Any, to_y: Any, colour: str) -> None:
        points = np.column_stack(np.broadcast_arrays(x, y, to_x, to_y, np.nan, np.nan))
        self.line(points[:, ::2].ravel(), points[:, 1::2].ravel(), "rule", colour)
