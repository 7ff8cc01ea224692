"""What `scan` shows: the regions, the score on one scale, and a close-up of each region."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from texstat_cli.engine.arrays import Array
from texstat_cli.engine.boxes import Box, within
from texstat_cli.engine.field import Field
from texstat_cli.engine.morphology import contours_of, depth_in
from texstat_cli.engine.opencv import cv2
from texstat_cli.engine.preview import block_maxima, block_shape
from texstat_cli.engine.rows import Pixels, cropped
from texstat_cli.report import text
from texstat_cli.report.sheets.axes import round_ticks
from texstat_cli.report.sheets.maps import DARK_TO_LIGHT, Stops, coloured
from texstat_cli.report.sheets.panels import (
    BLUE,
    GREEN,
    GREY,
    INK,
    ORANGE,
    RED,
    Chart,
    Key,
    Line,
    Panel,
    Raster,
    Sheet,
)
from texstat_cli.report.sheets.photos import (
    PHOTO_SIDE,
    SERIES_POINTS,
    photo,
    series_chart,
    smooth_line,
)
from texstat_cli.report.sheets.sections import Section
from texstat_cli.report.views.specimen import left_out_sentence
from texstat_cli.results.scan import SIGNIFICANT_SCORE, Mixture, Region, Regional, ScanResult

# Cool below the significant score and hot above it, with a step between.
COOL_THEN_HOT: Stops = ((0, "#ffffff"), (0.5, "#8499b5"), (0.501, "#ffb340"), (1, "#a50026"))
SCORE_KEY = Key(COOL_THEN_HOT, {0: "0", 0.5: "significant", 1: f"{2 * SIGNIFICANT_SCORE:g}+"})
SCORE_SIDE = 400
MOST_CLOSE_UPS = 15
MOST_NAMED_CHANGES = 5
DENSITY_COLOURS = (BLUE, ORANGE, GREEN, RED, "#7b3fa0", "#8a6d00", "#00838f", "#c2185b", GREY)
# A close-up has at least this side, and this margin of sound material round its region.
LEAST_CLOSE_UP = 96
CONTEXT = 32
# An outline stands off its region, to hide none of it: by this many pixels, or by this share of
# the raster's longer side if that is more.
CLEARANCE = 4
CLEARANCE_SHARE = 0.008


def scan_sheet(result: ScanResult, field: Field, score: Pixels, labels: Pixels) -> Sheet:
    """Show where a field differs from itself, or from good parts."""
    score = cropped(score, field.box)
    labels = cropped(labels, field.box)
    panels: list[Panel]
    if field.ndim == 1:
        peaks = block_maxima(score, SERIES_POINTS)
        line = smooth_line(field, "Difference between the two sides", peaks, "score")
        panels = [_series(result, field), line]
    else:
        shown = result.regions[:MOST_CLOSE_UPS]
        section = Section(field, 0, _telling_slice(result, field, score, labels))
        panels = [
            overview(section, shown, labels),
            _score_map(section, score, has_scale=result.mixture is None),
            *(close_up(field, region, labels) for region in shown),
        ]
    if result.mixture:
        panels.append(_densities(result.mixture, result.regional))
    left_out = left_out_sentence(field.left_out)
    return Sheet(result.verdict, panels, [left_out] if left_out else [])


def _telling_slice(result: ScanResult, field: Field, score: Pixels, labels: Pixels) -> int:
    if result.regions:
        return widest_slice(field, result.regions[0], labels)
    if field.ndim < 3:
        return 0
    peaks = [np.fmax.reduce(score[z : z + 1], None, initial=0) for z in range(field.shape[0])]
    return int(np.argmax(peaks))


def _score_map(section: Section, score: Pixels, *, has_scale: bool) -> Raster:
    peaks = block_maxima(section.cut(score), SCORE_SIDE)
    title = "Score"
    key = SCORE_KEY
    top = 2.0 * SIGNIFICANT_SCORE
    if not has_scale:
        title = "Integrated squared error, on this image's own scale"
        top = float(np.fmax.reduce(peaks, None, initial=0)) or 1
        ticks = {value / top: label for value, label in round_ticks(0, top).items()}
        key = Key(DARK_TO_LIGHT, ticks)
    down, across = section.sides
    pixels = coloured(peaks / top, key.stops)
    return Raster(title=title, pixels=pixels, down=down, across=across, key=key)


def _series(result: ScanResult, field: Field) -> Chart:
    """Mark each changepoint and the means between them, as in Figure 1 of Priebe 1996."""
    chart = series_chart(field, "Series")
    if result.changepoint is None:
        return chart
    changes = result.changepoints or (result.changepoint,)
    found = "change" if result.changepoints else "no change; the likeliest is"
    colour = RED if result.changepoints else GREY
    (values,) = chart.lines
    lowest = np.nanmin(np.asarray(values.y if values.low is None else values.low))
    highest = np.nanmax(np.asarray(values.y if values.high is None else values.high))
    cuts = [change.index + 0.5 for change in changes]
    marks = []
    for count, (change, cut) in enumerate(zip(changes, cuts, strict=True)):
        label = f"{found} after {change.label} ({text.p_value(change.p_value)})"
        named = label if count < MOST_NAMED_CHANGES else ""
        marks.append(Line([cut, cut], [lowest, highest], "dashed", colour, named))
    ends = np.repeat([field.box[0].start, *cuts, field.box[0].stop - 1], 2)[1:-1]
    means = np.repeat([changes[0].mean_before, *(change.mean_after for change in changes)], 2)
    return replace(chart, lines=[values, Line(ends, means, "line", INK, "mean"), *marks])


def _densities(mixture: Mixture, regional: Regional | None) -> Chart:
    values, terms = mixture.curves()
    lines = [Line(values, term, "faint", GREY) for term in (terms * mixture.weights).T]
    if regional:
        parts = zip(regional.names, regional.weights, DENSITY_COLOURS, strict=False)
        for name, weights, colour in parts:
            lines.append(Line(values, terms @ weights, "line", colour, name))
    lines.append(Line(values, terms @ mixture.weights, "line", INK, "whole field"))
    title = "Fitted densities, and their terms"
    return Chart(title=title, x_label="value", y_label="density", lines=lines)


def overview(section: Section, regions: Sequence[Region], labels: Pixels) -> Raster:
    """Outline all regions on a photo, and number some."""
    image = photo(section, "Regions" if regions else "Image")
    if not regions:
        return image
    small = block_maxima(section.cut(labels), PHOTO_SIDE)
    numbers = {}
    for region in regions:
        rows, columns = np.nonzero(small == region.label)
        if rows.size:  # the first is the region's topmost pixel
            numbers[str(region.label)] = (columns[0] / small.shape[1], rows[0] / small.shape[0])
    outlines = outlines_of(small > 0)
    return replace(image, outlines=outlines, numbers=numbers, role="finding")


def close_up(field: Field, region: Region, labels: Pixels) -> Raster:
    """Show one region, pixel for pixel unless it is larger than a photo."""
    spans = zip(_box(region, field), field.shape, strict=True)
    box = tuple(_with_context(span, length) for span, length in spans)
    if field.ndim == 3:
        box = (slice(0, field.shape[0]), *box[1:])
    section = Section(field.crop(box), 0, widest_slice(field, region, labels))
    own = block_maxima(section.cut(cropped(labels, box)), PHOTO_SIDE) == region.label
    title = f"{region.label}: {', '.join(region.differs)} ({text.p_value(region.p_value)})"
    reduction = max(block_shape(section.in_plane(section.field.shape), PHOTO_SIDE))
    if reduction > 1:
        title += f", at 1/{reduction} size"
    outlines = outlines_of(own)
    return replace(photo(section, title), outlines=outlines, role="close-up")


def widest_slice(field: Field, region: Region, labels: Pixels) -> int:
    """Find the slice of a volume that has most of a region."""
    if field.ndim < 3:
        return 0
    box = _box(region, field)
    inside = cropped(labels, box)
    areas = [np.count_nonzero(inside[z : z + 1] == region.label) for z in range(inside.shape[0])]
    widest = np.flatnonzero(np.equal(areas, max(areas)))
    return int(box[0].start + widest[len(widest) // 2])


def _box(region: Region, field: Field) -> Box:
    return within(tuple(slice(*ends) for ends in region.box), field.box)


def _with_context(span: slice, length: int) -> slice:
    side = min(length, max(LEAST_CLOSE_UP, span.stop - span.start + 2 * CONTEXT))
    start = min(max(0, (span.start + span.stop - side) // 2), length - side)
    return slice(start, start + side)


def outlines_of(inside: Array) -> list[Array]:
    """Trace paths round the parts of a mask, a little clear of them."""
    clearance = max(CLEARANCE, CLEARANCE_SHARE * max(inside.shape))
    contours = contours_of((depth_in(~inside) <= clearance) & inside.any())
    corners = (cv2.approxPolyDP(contour, 0.8, closed=True)[:, 0] for contour in contours)
    return [(path + 0.5) / inside.shape[::-1] for path in corners]
