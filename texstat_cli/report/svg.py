"""A chart as SVG."""

from __future__ import annotations

import html
from collections.abc import Iterator

import numpy as np

from texstat_cli.engine.arrays import Array
from texstat_cli.report.sheets.axes import Scale, scales_of
from texstat_cli.report.sheets.panels import GREY, INK, Chart, Line
from texstat_cli.report.text import visible

WIDTH = 320
HEIGHT = 240
# The edges of the plotting area.
LEFT = 62
RIGHT = WIDTH - 14
TOP = 4
BOTTOM = HEIGHT - 38
STROKES = {
    "line": 'stroke-width="1.5"',
    "faint": 'opacity=".5"',
    "dashed": 'stroke-width="1.5" stroke-dasharray="5 3"',
    "area": 'stroke-width="0"',
    "points": 'stroke-width="5" stroke-linecap="round"',
}


def chart_svg(chart: Chart) -> str:
    """Draw a chart's axes and lines."""
    x, y = scales_of(chart)
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {HEIGHT}" '
        f'font-family="sans-serif" font-size="11" fill="{INK}" text-anchor="middle">',
        *_axes(chart, x, y),
        *(part for line in chart.lines for part in _line(line, x, y)),
        "</svg>",
    ]
    return "".join(parts)


def _axes(chart: Chart, x: Scale, y: Scale) -> Iterator[str]:
    across = _across(x.place(list(x.ticks)))
    down = _down(y.place(list(y.ticks)))
    rules = [
        f"M{LEFT},{TOP}H{RIGHT}V{BOTTOM}H{LEFT}Z",
        *(f"M{at:.1f},{BOTTOM}v4" for at in across),
        *(f"M{LEFT},{at:.1f}h-4" for at in down),
    ]
    yield _path("".join(rules), GREY)
    for at, label in zip(across, x.ticks.values(), strict=True):
        yield _text(label, f'x="{min(at, WIDTH - 3.2 * len(label)):.1f}" y="{BOTTOM + 16}"')
    for at, label in zip(down, y.ticks.values(), strict=True):
        yield _text(label, f'x="{LEFT - 6}" y="{at + 4:.1f}" text-anchor="end"')
    yield _text(chart.x_label, f'x="{(LEFT + RIGHT) / 2}" y="{HEIGHT - 5}"')
    yield _text(chart.y_label, f'transform="translate(10,{(TOP + BOTTOM) / 2})rotate(-90)"')


def _line(line: Line, x: Scale, y: Scale) -> Iterator[str]:
    across = _across(x.place(line.x))
    if line.low is not None and line.high is not None:
        low = _points(across, _down(y.place(line.low)))
        high = _points(across, _down(y.place(line.high)))
        ends = [(start, stop) for start, stop in zip(low, high, strict=True) if start and stop]
        if line.style == "points":
            yield _path("".join(f"M{start} {stop}" for start, stop in ends), line.colour)
        else:
            edge = " ".join([*(start for start, _ in ends), *(stop for _, stop in ends[::-1])])
            yield f'<polygon points="{edge}" fill="{line.colour}" opacity="{line.opacity}"/>'
    points = _points(across, _down(y.place(line.y)))
    if line.style == "points":
        steps = [f"M{point}h0" for point in points if point]
    else:
        pairs = zip(["", *points], points, strict=False)
        steps = [f"{'L' if before else 'M'}{point}" for before, point in pairs if point]
    yield _path("".join(steps), line.colour, STROKES[line.style])


def _points(across: Array, down: Array) -> list[str]:
    """Spell each point, or give "" for one that cannot be drawn."""
    pairs = zip(across.tolist(), down.tolist(), np.isfinite(across + down), strict=True)
    return [f"{x:.1f},{y:.1f}" if known else "" for x, y, known in pairs]


def _across(places: Array) -> Array:
    return np.asarray(LEFT + (RIGHT - LEFT) * places)


def _down(places: Array) -> Array:
    return np.asarray(BOTTOM - (BOTTOM - TOP) * places)


def _path(steps: str, colour: str, style: str = "") -> str:
    return f'<path d="{steps}" fill="none" stroke="{colour}" {style}/>'


def _text(words: str, place: str) -> str:
    return f"<text {place}>{html.escape(visible(words))}</text>"
