"""A sheet's panels as plain data for the HTML page. Matplotlib would take ten times as long."""

import base64
import io
import math
from collections.abc import Collection

from PIL import Image

from texstat_cli.report.outcome import Thumbnail
from texstat_cli.report.plots.svg import HEIGHT, WIDTH, chart_svg
from texstat_cli.report.sheets.panels import Chart, Key, Panel, Raster, Sheet

# The most pixels that are kept of a raster, by its role.
MOST_PIXELS = {"plain": 480 * 360, "finding": 1000 * 800, "close-up": 1280 * 1280}
QUALITY = {"plain": 70, "finding": 75, "close-up": 90}
# In CSS pixels: a third of the page, with the gap that follows it; and the tallest raster.
COLUMN = 320
GAP = 16
TALLEST = 640
LEAST_CLOSE_UP = 185
STAMP_SIDE = 200
JPEG = "data:image/jpeg;base64,"


def thumbnails(sheet: Sheet, known: Collection[str] = ()) -> list[Thumbnail]:
    """Encode each panel of a sheet."""
    shown = [_encoded(panel) for panel in sheet.panels if panel.title not in known]
    folded: list[Thumbnail] = [{**_encoded(panel), "role": "more"} for panel in sheet.more]
    return shown + folded


def stamp(thumbnail: Thumbnail) -> Thumbnail:
    """Shrink a thumbnail to a few kilobytes, for a page that has no room for more."""
    if not thumbnail["source"].startswith(JPEG):
        return thumbnail
    with Image.open(io.BytesIO(base64.b64decode(thumbnail["source"].removeprefix(JPEG)))) as image:
        image.thumbnail((STAMP_SIDE, STAMP_SIDE))
        return {**thumbnail, "source": _jpeg(image, 50), "width": image.width}


def _encoded(panel: Panel) -> Thumbnail:
    return _chart(panel) if isinstance(panel, Chart) else _raster(panel)


def _chart(chart: Chart) -> Thumbnail:
    return Thumbnail(
        title=chart.title,
        role="main",
        source="data:image/svg+xml;base64," + base64.b64encode(chart_svg(chart).encode()).decode(),
        width=WIDTH,
        pixels=WIDTH,
        aspect=WIDTH / HEIGHT,
        legend=[list(entry) for entry in chart.legend],
    )


def _raster(raster: Raster) -> Thumbnail:
    image = Image.fromarray(raster.pixels)
    shrink = math.sqrt(MOST_PIXELS[raster.role] / (image.width * image.height))
    image.thumbnail((shrink * image.width + 1, shrink * image.height + 1), Image.Resampling.HAMMING)
    paths = (
        " ".join(f"{1000 * x:.0f},{1000 * y:.0f}" for x, y in path) for path in raster.outlines
    )
    thumbnail = Thumbnail(
        title=raster.title,
        role="close-up" if raster.role == "close-up" else "main",
        source=_jpeg(image, QUALITY[raster.role]),
        width=round(_width(raster)),
        pixels=image.width,
        aspect=round(raster.aspect, 4),
        legend=[list(entry) for entry in raster.legend],
        outline="".join(f"M{path}Z" for path in paths),
        numbers={number: [_percent(x), _percent(y)] for number, (x, y) in raster.numbers.items()},
    )
    return _with_key(thumbnail, raster.key) if raster.key else thumbnail


def _width(raster: Raster) -> float:
    """Show a close-up at its own size or more, and give a wide strip several columns."""
    if raster.role == "close-up":
        return max(raster.pixels.shape[1], LEAST_CLOSE_UP * min(1, raster.aspect))
    columns = min(3, math.ceil(raster.aspect / 2.5))
    return min(columns * (COLUMN + GAP) - GAP, TALLEST * raster.aspect)


def _with_key(thumbnail: Thumbnail, key: Key) -> Thumbnail:
    gradient = ", ".join(f"{colour} {_percent(place)}" for place, colour in key.stops)
    ticks = {_percent(place): label for place, label in key.ticks.items()}
    return {**thumbnail, "gradient": gradient, "ticks": ticks}


def _percent(share: float) -> str:
    return f"{share:.1%}"


def _jpeg(image: Image.Image, quality: int) -> str:
    content = io.BytesIO()
    image.save(content, "jpeg", quality=quality, optimize=True)
    return JPEG + base64.b64encode(content.getvalue()).decode()
