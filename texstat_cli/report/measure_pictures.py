"""The HTML report's pictures of a segmentation, a profile and a comparison, by caption."""

from __future__ import annotations

import base64
from collections.abc import Iterable

import imagecodecs
import numpy as np

from texstat_cli.engine.arrays import Array
from texstat_cli.engine.field import Field
from texstat_cli.methods.segment.stages import Segmented
from texstat_cli.report import text
from texstat_cli.report.overlay import colour_of, overlay
from texstat_cli.report.thumbnails import MEAN_COLOUR, SIDE, VARIANCE_COLOUR
from texstat_cli.report.views.compare import scale_of
from texstat_cli.results.compare import CompareResult, Quantity
from texstat_cli.results.measurement import Profile

# Where a chart's data lie in its 240 by 200 frame, which leaves room for the axes' numbers.
ACROSS = (44, 228)
UP = (176, 12)


def segmentation_pictures(field: Field, segmented: Segmented) -> dict[str, str]:
    """Draw the phases over the image, and the histogram with its thresholds."""
    pictures = {}
    untinted = None
    if field.ndim > 1:
        colours, untinted = overlay(field, segmented.field, segmented.classifier.phases, 2 * SIDE)
        encoded = bytes(imagecodecs.jpeg8_encode(colours, level=80))
        pictures[f"Phases, with phase {untinted} left grey"] = _uri("image/jpeg", encoded)
    pictures["Histogram (log scale), with the thresholds"] = _histogram(segmented, untinted)
    return pictures


def profile_pictures(profile: Profile) -> dict[str, str]:
    """Draw a profile with its band."""
    factor = 1 if profile.phase is None else 100
    value, low, high = factor * np.array([profile.value, profile.low, profile.high])
    ends = (profile.position[0], profile.position[-1])
    reach = (low.min(), high.max())
    x = np.interp(profile.position, ends, ACROSS)
    band = _points(np.append(x, x[::-1]), np.interp(np.append(low, high[::-1]), reach, UP))
    shapes = [
        f'<polygon points="{band}" fill="{MEAN_COLOUR}" opacity=".2"/>',
        _line(x, np.interp(value, reach, UP), MEAN_COLOUR),
        *_x_labels(ends),
        *_y_labels(reach),
    ]
    subject = "Mean" if profile.phase is None else f"Phase {profile.phase} (%)"
    return {f"{subject} along {profile.axis} (px), with its 95% band": _chart(shapes)}


def comparison_pictures(result: CompareResult) -> dict[str, str]:
    """Draw each quantity's fields, and the interval of B about A."""
    return {
        f"{quantity.name.capitalize()} ({scale_of(quantity)[1] or 'grey level'})": _quantity(
            quantity, result.margin
        )
        for quantity in result.quantities
    }


def _histogram(segmented: Segmented, untinted: int | None) -> str:
    histogram = segmented.histogram()
    classifier = segmented.classifier
    ends = (histogram.centres[0], histogram.centres[-1])
    heights = np.log1p(histogram.counts)
    x = np.interp(histogram.centres, ends, ACROSS)
    y = np.interp(heights, (0, heights.max()), UP)
    classes = np.searchsorted(classifier.thresholds, histogram.centres)
    shapes = _x_labels(ends)
    for place, number in enumerate(classifier.numbers or range(classifier.phases)):
        own = np.flatnonzero(classes == place)
        if own.size:
            outline = _points([x[own[0]], *x[own], x[own[-1]]], [UP[0], *y[own], UP[0]])
            colour = "#b3b3b3" if number == untinted else colour_of(number)
            shapes.append(f'<polygon points="{outline}" fill="{colour}"/>')
    for threshold in np.interp(classifier.thresholds, ends, ACROSS):
        shapes.append(_line([threshold] * 2, UP, "#000"))
    return _chart(shapes)


def _quantity(quantity: Quantity, margin: float | None) -> str:
    interval = np.add(quantity.a, quantity.interval)
    allowed = quantity.a + abs(quantity.a) * (margin or 0) * np.array([-1, 1])
    values = np.concatenate([quantity.a_fields, quantity.b_fields, interval, allowed])
    reach = (values.min(), values.max())
    bottom, top = np.interp(allowed, reach, UP)
    shapes = [
        f'<rect x="176" y="{top:.1f}" width="48" height="{bottom - top:.1f}" fill="#e6e6e6"/>',
        _line(ACROSS, np.interp([quantity.a] * 2, reach, UP), "#bbb"),
        _line((200, 200), np.interp(interval, reach, UP), "#000"),
        _dot(200, np.interp(quantity.b, reach, UP), "#000"),
        _label(200, 192, "interval", "middle"),
        *_y_labels(np.multiply(reach, scale_of(quantity)[0])),
    ]
    for x, name, fields, colour in (
        (76, "A", quantity.a_fields, MEAN_COLOUR),
        (136, "B", quantity.b_fields, VARIANCE_COLOUR),
    ):
        places = np.linspace(x - 18, x + 18, len(fields) + 2)[1:-1]
        heights = np.interp(fields, reach, UP)
        shapes += [_dot(*point, colour) for point in zip(places, heights, strict=True)]
        shapes.append(_label(x, 192, name, "middle"))
    return _chart(shapes)


def _points(x: Iterable[float], y: Iterable[float]) -> str:
    return " ".join(f"{across:.1f},{down:.1f}" for across, down in zip(x, y, strict=True))


def _line(x: Iterable[float], y: Iterable[float], colour: str) -> str:
    return f'<polyline points="{_points(x, y)}" fill="none" stroke="{colour}" stroke-width="1.5"/>'


def _dot(x: float, y: float | Array, colour: str) -> str:
    return f'<circle cx="{x:.1f}" cy="{y:.1f}" r="3" fill="{colour}"/>'


def _label(x: float, y: float, words: str, anchor: str) -> str:
    return f'<text x="{x}" y="{y}" text-anchor="{anchor}">{words}</text>'


def _x_labels(ends: Iterable[float]) -> list[str]:
    labels = zip(ACROSS, ends, ("start", "end"), strict=True)
    return [_label(x, 192, text.number(value), anchor) for x, value, anchor in labels]


def _y_labels(ends: Iterable[float]) -> list[str]:
    labels = zip(UP, ends, strict=True)
    return [_label(ACROSS[0] - 4, y + 4, text.number(value), "end") for y, value in labels]


def _chart(shapes: Iterable[str]) -> str:
    start = (
        '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 240 200" font-family="sans-serif" '
        'font-size="11"><rect x=".5" y=".5" width="239" height="199" fill="#fff" stroke="#d9dee5"/>'
    )
    return _uri("image/svg+xml", f"{start}{''.join(shapes)}</svg>".encode())


def _uri(kind: str, content: bytes) -> str:
    return f"data:{kind};base64,{base64.b64encode(content).decode()}"
