"""A chart as SVG, for the page."""

import html
import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from texstat_cli.engine.arrays import Array
from texstat_cli.report.plots.canvas import Canvas
from texstat_cli.report.plots.layout import Slot
from texstat_cli.report.sheets.panels import INK, Chart, Style
from texstat_cli.report.text import visible

WIDTH = 320
HEIGHT = 240
PIXELS_PER_INCH = 88
AXES = Slot(0.8, 0.06, 2.55, 2.18)
ANCHORS = {"center": "middle", "right": "end"}
STROKES: dict[Style, str] = {
    "line": 'stroke-width="1.5"',
    "faint": 'opacity=".5"',
    "dashed": 'stroke-width="1.5" stroke-dasharray="5 3"',
    "points": 'stroke-width="5" stroke-linecap="round"',
    "rule": "",
}


class _Svg(Canvas):
    def __init__(self) -> None:
        self.parts: list[str] = []

    def text(self, x: float, y: float, words: str, align: str = "center", **style: Any) -> None:
        place = f"translate({_point(x, y)})rotate({-style.get('rotation', 0)})"
        attributes = f'transform="{place}" y="4" text-anchor="{ANCHORS[align]}"'
        self.parts.append(f"<text {attributes}>{html.escape(visible(words))}</text>")

    def line(self, x: ArrayLike, y: ArrayLike, style: Style, colour: str) -> None:
        points = [_point(*point) for point in np.column_stack([x, y])]
        step = "M{}h0" if style == "points" else "L{}"
        pairs = zip(["", *points], points, strict=False)
        path = "".join(f"M{at}h0" * (not before) + step.format(at) for before, at in pairs if at)
        self.parts.append(f'<path d="{path}" fill="none" stroke="{colour}" {STROKES[style]}/>')

    def area(self, corners: Array, colour: str, opacity: float) -> None:
        edge = " ".join(_point(*corner) for corner in corners)
        self.parts.append(f'<polygon points="{edge}" fill="{colour}" opacity="{opacity}"/>')


def chart_svg(chart: Chart) -> str:
    """Draw a chart's axes and lines."""
    canvas = _Svg()
    canvas.chart(AXES, chart)
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {HEIGHT}" '
        f'font-family="sans-serif" font-size="11" fill="{INK}">{"".join(canvas.parts)}</svg>'
    )


def _point(x: float, y: float) -> str:
    """Spell a point, or give "" for one that cannot be drawn."""
    return f"{PIXELS_PER_INCH * x:.1f},{PIXELS_PER_INCH * y:.1f}" if math.isfinite(x + y) else ""
