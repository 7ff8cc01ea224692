"""Marks on a Matplotlib figure, placed in inches from the left and from the top."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.image import BboxImage
from matplotlib.lines import Line2D
from matplotlib.patches import Polygon
from matplotlib.transforms import Affine2D, Bbox, TransformedBbox
from numpy.typing import ArrayLike
from PIL import Image

from texstat_cli.engine.arrays import Array
from texstat_cli.report.plots.layout import Slot
from texstat_cli.report.sheets.panels import INK
from texstat_cli.report.text import visible

TICK = 0.045
STYLES: dict[str, dict[str, Any]] = {
    "line": {"linewidth": 1.2},
    "faint": {"linewidth": 0.7, "alpha": 0.5},
    "dashed": {"linewidth": 1.2, "linestyle": "--"},
    "points": {"linestyle": "none", "marker": "o", "markersize": 3.5},
    "outline": {"linewidth": 0.9},
    "rule": {"linewidth": 0.7},
}
# The point of a text that is placed: Matplotlib's horizontal and vertical alignments.
ANCHORS = {
    "top left": ("left", "top"),
    "bottom left": ("left", "bottom"),
    "left": ("left", "center_baseline"),
    "right": ("right", "center_baseline"),
    "top": ("center", "top"),
    "bottom": ("center", "bottom"),
    "centre": ("center", "center"),
}


class Canvas:
    """A figure of `width` by `height` inches. Its y is 0 at `heading` inches below the top."""

    def __init__(self, width: float, height: float, dots_per_inch: int, heading: float) -> None:
        self.dots_per_inch = dots_per_inch
        self.figure = Figure((width, height), dpi=dots_per_inch, facecolor="white")
        downwards = Affine2D().scale(1, -1).translate(0, height - heading)
        self.inches = downwards + self.figure.dpi_scale_trans

    def text(self, x: float, y: float, words: str, anchor: str, **style: Any) -> None:
        """Write one line, as it stands: a file's name is not mathematics."""
        across, down = ANCHORS[anchor]
        style = {"size": 10, "color": INK, "ha": across, "va": down, **style}
        self.figure.text(x, y, visible(words), transform=self.inches, parse_math=False, **style)

    def line(self, x: ArrayLike, y: ArrayLike, style: str, colour: str) -> None:
        """Draw a line in one of `STYLES`. NaN makes a gap."""
        self.figure.add_artist(Line2D(x, y, color=colour, transform=self.inches, **STYLES[style]))

    def bars(self, x: Array, low: Array, high: Array, colour: str) -> None:
        """Draw upright strokes."""
        gaps = np.full(len(x), np.nan)
        self.line(np.repeat(x, 3), np.column_stack([low, high, gaps]).ravel(), "rule", colour)

    def band(self, x: Array, low: Array, high: Array, colour: str, opacity: float) -> None:
        """Shade between two lines."""
        edge = np.column_stack([np.r_[x, x[::-1]], np.r_[low, high[::-1]]])
        edge = edge[np.isfinite(edge).all(1)]
        style: dict[str, Any] = {"color": colour, "alpha": opacity, "linewidth": 0}
        self.figure.add_artist(Polygon(edge, transform=self.inches, **style))

    def image(self, pixels: Array, left: float, top: float, width: float, height: float) -> None:
        """Stretch 8-bit colour over a box."""
        dots = [max(1, round(inches * self.dots_per_inch)) for inches in (width, height)]
        # Pillow resamples several times as fast as Matplotlib.
        fitted = Image.fromarray(pixels).resize((dots[0], dots[1]), Image.Resampling.HAMMING)
        box = TransformedBbox(Bbox.from_bounds(left, top, width, height), self.inches)
        image = BboxImage(box, interpolation="nearest")
        image.set_data(np.asarray(fitted.convert("RGBA")))
        self.figure.add_artist(image)

    def frame(self, slot: Slot) -> None:
        """Draw a slot's edges."""
        x = slot.left + slot.width * np.array([0, 1, 1, 0, 0])
        y = slot.top + slot.height * np.array([0, 0, 1, 1, 0])
        self.line(x, y, "rule", INK)

    def x_axis(self, slot: Slot, ticks: Mapping[float, str], label: str) -> None:
        """Put ticks under a slot, at places from 0 on its left to 1 on its right."""
        bottom = slot.top + slot.height
        x = slot.left + slot.width * np.array(list(ticks))
        self.bars(x, np.full(len(x), bottom), np.full(len(x), bottom + TICK), INK)
        for at, words in zip(x, ticks.values(), strict=True):
            self.text(at, bottom + 2 * TICK, words, "top", size=9)
        if label:
            self.text(slot.left + slot.width / 2, bottom + 0.29, label, "top", size=9)

    def y_axis(self, slot: Slot, ticks: Mapping[float, str], label: str) -> None:
        """Put ticks beside a slot, at places from 0 at its top to 1 at its bottom."""
        y = slot.top + slot.height * np.array(list(ticks))
        strokes = np.tile([slot.left, slot.left - TICK, np.nan], len(y))
        self.line(strokes, np.repeat(y, 3), "rule", INK)
        for at, words in zip(y, ticks.values(), strict=True):
            self.text(slot.left - 1.5 * TICK, at, words, "right", size=9)
        clear = 0.2 + 0.075 * max(map(len, ticks.values()), default=0)
        x = slot.left - min(clear, 0.72)
        self.text(x, slot.top + slot.height / 2, label, "centre", size=9, rotation=90)
