"""A sheet as a Matplotlib figure.

It is all drawn on the figure itself, in inches, as Matplotlib's axes and ticks are slow to make.
"""

import gc
import io
import warnings
from dataclasses import astuple
from typing import Any

import numpy as np
from matplotlib import rc_context
from matplotlib.figure import Figure
from matplotlib.image import BboxImage
from matplotlib.lines import Line2D
from matplotlib.patches import Polygon
from matplotlib.transforms import Affine2D, Bbox, TransformedBbox
from numpy.typing import ArrayLike
from PIL import Image

from texstat_cli.engine.arrays import Array
from texstat_cli.engine.opencv import cv2
from texstat_cli.io.write import png_of
from texstat_cli.report.plots.canvas import Canvas
from texstat_cli.report.plots.layout import BELOW, LEFT, LINE, Slot, arrange, wrap
from texstat_cli.report.sheets.axes import round_ticks
from texstat_cli.report.sheets.maps import LEVELS, coloured
from texstat_cli.report.sheets.panels import INK, RED, Chart, Raster, Sheet, Side, Style
from texstat_cli.report.text import visible
from texstat_cli.units import unit_for

DOTS_PER_INCH = 110
KEY_HEIGHT = 0.13
LEAST_WIDTH = 6.0
# Ticks of a raster are at least this far apart, in inches.
TICK_SPACING = 0.5
STYLES: dict[Style, dict[str, Any]] = {
    "line": {"linewidth": 1.2},
    "faint": {"linewidth": 0.7, "alpha": 0.5},
    "dashed": {"linewidth": 1.2, "linestyle": "--"},
    "points": {"linestyle": "none", "marker": "o", "markersize": 3.5},
    "rule": {"linewidth": 0.8},
}


class _Stretched(BboxImage):
    """Pillow resamples many times as fast as Matplotlib."""

    def make_image(self, renderer: Any, magnification: float = 1.0, unsampled: bool = False) -> Any:
        box = self.get_window_extent(renderer)
        width, height = (max(1, round(abs(side) * magnification)) for side in box.size)
        picture = Image.fromarray(np.asarray(self.get_array()))
        fitted = picture.resize((width, height), Image.Resampling.HAMMING).convert("RGBA")
        return np.array(fitted)[::-1], box.xmin, box.ymin, Affine2D()


class _Figure(Canvas):
    """A figure of `width` by `height` inches. Its y is 0 at `heading` inches below the top."""

    def __init__(self, width: float, height: float, heading: float) -> None:
        self.figure = Figure((width, height), dpi=DOTS_PER_INCH, facecolor="white")
        downwards = Affine2D().scale(1, -1).translate(0, height - heading)
        self.inches = downwards + self.figure.dpi_scale_trans

    def text(self, x: float, y: float, words: str, align: str = "center", **style: Any) -> None:
        style = {"size": 9, "color": INK, "ha": align, "va": "center_baseline", **style}
        style["rotation_mode"] = "anchor"
        self.figure.text(x, y, visible(words), transform=self.inches, parse_math=False, **style)

    def line(self, x: ArrayLike, y: ArrayLike, style: Style, colour: str) -> None:
        self.figure.add_artist(Line2D(x, y, color=colour, transform=self.inches, **STYLES[style]))

    def area(self, corners: Array, colour: str, opacity: float) -> None:
        style: dict[str, Any] = {"color": colour, "alpha": opacity, "linewidth": 0}
        self.figure.add_artist(Polygon(corners, transform=self.inches, **style))

    def image(self, slot: Slot, pixels: Array) -> None:
        image = _Stretched(TransformedBbox(Bbox.from_bounds(*astuple(slot)), self.inches))
        image.set_data(pixels)
        self.figure.add_artist(image)

    def raster(self, slot: Slot, raster: Raster) -> None:
        self.image(slot, raster.pixels)
        for path in raster.outlines:
            x, y = np.vstack([path, path[0]]).T
            self.line(slot.x(x), slot.y(y), "rule", RED)
        for number, (across, down) in raster.numbers.items():
            tag = {"facecolor": RED, "pad": 1.5, "linewidth": 0}
            self.text(slot.x(across), slot.y(down) - 0.14, number, size=8, color="white", bbox=tag)
        if raster.key is None:
            self.x_axis(slot, *_ruler(raster.across, raster, slot.width))
            self.y_axis(slot, *_ruler(raster.down, raster, slot.height))
            return
        bar = Slot(slot.left, slot.y(1) + 0.08, max(slot.width, 2.0), KEY_HEIGHT)
        self.image(bar, coloured(np.linspace(0, 1, LEVELS)[None], raster.key.stops))
        self.x_axis(bar, raster.key.ticks, "")
        self.x_axis(slot, {}, "")


def encoded(sheet: Sheet, name: str, kind: str) -> bytes:
    """Draw a sheet, as the bytes of this kind of file."""
    gc.collect(1)  # an earlier figure is a cycle of few objects, which holds ten megabytes
    figure = draw(sheet, name)
    content = io.BytesIO()
    # The font lacks some scripts of file names. Hinting is most of the time that text takes.
    with warnings.catch_warnings(action="ignore"), rc_context({"text.hinting": "no_hinting"}):
        figure.savefig(content, format="rgba" if kind == "png" else kind, dpi=DOTS_PER_INCH)
    if kind != "png":
        return content.getvalue()
    width, height = figure.canvas.get_width_height()
    samples = np.frombuffer(content.getbuffer(), np.uint8).reshape(height, width, 4)
    return png_of(cv2.cvtColor(samples, cv2.COLOR_RGBA2RGB))


def draw(sheet: Sheet, name: str) -> Figure:
    """Lay out and draw a sheet's panels, under its heading."""
    slots, width, height = arrange([*sheet.panels, *sheet.more])
    width = max(width, LEAST_WIDTH)
    heading = wrap(": ".join(filter(None, (name, sheet.title))), 0.68 * (width - LEFT))
    remarks = [line for remark in sheet.remarks for line in wrap(remark, width - LEFT)]
    above = 0.3 + LINE * (len(heading) + len(remarks))
    canvas = _Figure(width, height + above, above)
    for index, line in enumerate([*heading, *remarks]):
        style = {"size": 12, "weight": "bold"} if index < len(heading) else {"size": 10}
        canvas.text(LEFT, LINE * (index + 1) - above, line, "left", **style)
    for panel, slot, title in slots:
        for index, line in enumerate(reversed(title)):
            canvas.text(slot.left, slot.top - 0.13 - LINE * index, line, "left", size=10)
        if isinstance(panel, Chart):
            canvas.chart(slot, panel)
        else:
            canvas.raster(slot, panel)
        for index, entry in enumerate(panel.legend):
            y = slot.y(1) + BELOW + LINE * (index - 0.1)
            canvas.text(slot.left, y, entry.symbol, "left", color=entry.colour)
            canvas.text(slot.left + 0.25, y, entry.label, "left")
    return canvas.figure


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
