"""A sheet as a figure.

It is all drawn on the figure itself, in inches, as Matplotlib's axes and ticks are slow to make.
"""

from __future__ import annotations

import gc
import io
import warnings

import numpy as np
from matplotlib.figure import Figure
from PIL import Image

from texstat_cli.report.plots.canvas import Canvas
from texstat_cli.report.plots.layout import BELOW, LEFT, LINE, Slot, arrange, wrap
from texstat_cli.report.sheets.axes import round_ticks, scales_of
from texstat_cli.report.sheets.maps import LEVELS, coloured
from texstat_cli.report.sheets.panels import RED, Chart, Key, Raster, Sheet, Side
from texstat_cli.units import unit_for

DOTS_PER_INCH = 130
KEY_HEIGHT = 0.13
LEAST_WIDTH = 6.0
# Ticks of a raster are at least this far apart, in inches.
TICK_SPACING = 0.5


def encoded(sheet: Sheet, name: str, kind: str) -> bytes:
    """Draw a sheet."""
    gc.collect(1)  # an earlier figure is a cycle of few objects, which holds ten megabytes
    figure = draw(sheet, name)
    content = io.BytesIO()
    with warnings.catch_warnings(action="ignore"):  # the font lacks some scripts of file names
        figure.savefig(content, format="rgba" if kind == "png" else kind, dpi=DOTS_PER_INCH)
    if kind != "png":
        return content.getvalue()
    size = figure.canvas.get_width_height()
    opaque = Image.frombuffer("RGBA", size, content.getvalue()).convert("RGB")
    file = io.BytesIO()
    opaque.save(file, "png", compress_level=1, dpi=(DOTS_PER_INCH, DOTS_PER_INCH))
    return file.getvalue()


def draw(sheet: Sheet, name: str) -> Figure:
    """Lay out and draw a sheet's panels, under its heading. See `encoded`."""
    slots, width, height = arrange([*sheet.panels, *sheet.more])
    width = max(width, LEAST_WIDTH)
    heading = wrap(": ".join(filter(None, (name, sheet.title))), 0.68 * (width - LEFT))
    remarks = [line for remark in sheet.remarks for line in wrap(remark, width - LEFT)]
    above = 0.2 + 1.35 * LINE * len(heading) + LINE * len(remarks)
    canvas = Canvas(width, height + above, DOTS_PER_INCH, above)
    y = 0.1 - above
    for line in heading:
        canvas.text(LEFT, y, line, "top left", size=13, weight="bold")
        y += 1.35 * LINE
    for line in remarks:
        canvas.text(LEFT, y, line, "top left")
        y += LINE
    for slot in slots:
        _draw_panel(canvas, slot)
    return canvas.figure


def _draw_panel(canvas: Canvas, slot: Slot) -> None:
    for index, line in enumerate(reversed(slot.title)):
        canvas.text(slot.left, slot.top - 0.06 - LINE * index, line, "bottom left")
    if isinstance(slot.panel, Chart):
        _draw_chart(canvas, slot, slot.panel)
    else:
        _draw_raster(canvas, slot, slot.panel)
    for index, entry in enumerate(slot.panel.legend):
        y = slot.top + slot.height + BELOW + LINE * (index - 0.1)
        canvas.text(slot.left, y, entry.symbol, "left", size=9, color=entry.colour)
        canvas.text(slot.left + 0.25, y, entry.label, "left", size=9)


def _draw_chart(canvas: Canvas, slot: Slot, chart: Chart) -> None:
    x, y = scales_of(chart)
    for line in chart.lines:
        across = slot.left + slot.width * x.place(line.x)
        down, low, high = (
            None if values is None else slot.top + slot.height * (1 - y.place(values))
            for values in (line.y, line.low, line.high)
        )
        if low is not None and high is not None:
            if line.style == "points":
                canvas.bars(across, low, high, line.colour)
            else:
                canvas.band(across, low, high, line.colour, line.opacity)
        if down is not None and line.style != "area":
            canvas.line(across, down, line.style, line.colour)
    x_ticks = dict(zip(x.place(list(x.ticks)), x.ticks.values(), strict=True))
    y_ticks = dict(zip(1 - y.place(list(y.ticks)), y.ticks.values(), strict=True))
    canvas.frame(slot)
    canvas.x_axis(slot, x_ticks, chart.x_label)
    canvas.y_axis(slot, y_ticks, chart.y_label)


def _draw_raster(canvas: Canvas, slot: Slot, raster: Raster) -> None:
    canvas.image(raster.pixels, slot.left, slot.top, slot.width, slot.height)
    canvas.frame(slot)
    for path in raster.outlines:
        x, y = np.vstack([path, path[0]]).T
        canvas.line(slot.left + slot.width * x, slot.top + slot.height * y, "outline", RED)
    for number, (across, down) in raster.numbers.items():
        place = (slot.left + slot.width * across, slot.top + slot.height * down - 0.08)
        tag = {"facecolor": RED, "pad": 1.5, "linewidth": 0}
        canvas.text(*place, number, "bottom", size=8, color="white", bbox=tag)
    if raster.key:
        _draw_key(canvas, slot, raster.key)
    else:
        canvas.x_axis(slot, *_ruler(raster.across, raster, slot.width))
        canvas.y_axis(slot, *_ruler(raster.down, raster, slot.height))


def _draw_key(canvas: Canvas, slot: Slot, key: Key) -> None:
    top = slot.top + slot.height + 0.08
    bar = Slot(slot.panel, slot.left, top, max(slot.width, 2.0), KEY_HEIGHT, [])
    colours = coloured(np.linspace(0, 1, LEVELS)[None], key.stops)
    canvas.image(colours, bar.left, bar.top, bar.width, bar.height)
    canvas.frame(bar)
    canvas.x_axis(bar, key.ticks, "")


def _ruler(side: Side, raster: Raster, inches: float) -> tuple[dict[float, str], str]:
    """Give the ticks and the label of one side, in the picture's own coordinates."""
    unit = "px"
    scale = 1.0
    if side.pixel_size:
        unit, metres = unit_for(raster.across.length)
        scale = side.pixel_size / metres
    start = side.start * scale
    stop = side.stop * scale
    ticks = list(round_ticks(start, stop).items())
    kept = ticks[:: 1 + int(len(ticks) * TICK_SPACING / (inches + TICK_SPACING))]
    places = {(value - start) / (stop - start): label for value, label in kept}
    return places, f"{side.name} ({unit})"
