"""Small pictures for the HTML report, as data URIs. Matplotlib would take a hundred times longer."""

from __future__ import annotations

import base64
import math

import imagecodecs
import numpy as np

from texstat_cli.engine.arrays import Array, Shape
from texstat_cli.results.assess import Check
from texstat_cli.results.curve import CurveResult

SIDE = 300
CURVES = "Variance against block size, log-log. Dashed: slowest if stationary"
MISSING, OUTLINE = (215, 222, 232), (255, 60, 40)
DIVERGING = np.array(
    [(33, 102, 172), (146, 197, 222), (247, 247, 247), (244, 165, 130), (178, 24, 43)]
)
HEAT = np.array([(0, 0, 4), (87, 16, 110), (188, 55, 84), (249, 142, 9), (252, 255, 164)])
GREY = np.array([(0, 0, 0), (255, 255, 255)])
MEAN_COLOUR, VARIANCE_COLOUR = "#17559c", "#c2571a"


def grey_range(values: Array) -> tuple[float, float]:
    known = values[~np.isnan(values)]
    low, high = np.percentile(known, (0.2, 99.8)) if known.size else (0, 1)
    return float(low), float(high if high > low else low + 1)


def trend_reach(check: Check) -> float:
    """The end of a trend map's colour scale: wide enough that mere chance looks pale."""
    assert check.trend is not None
    return max(
        float(np.nanmax(np.abs(check.trend))),
        0 if check.place else 4 * (check.detectable or 0),
        1e-6,
    )


def picture(
    values: Array,
    palette: Array = GREY,
    limits: tuple[float, float] | None = None,
    *,
    outline: Array | None = None,
    like: Shape | None = None,
) -> str:
    """A series is drawn as a line, and a volume by its middle slice. A coarse map takes the proportions of `like`."""
    if values.ndim == 1:
        known = ~np.isnan(values)
        return _svg(
            [_polyline(np.flatnonzero(known) / len(values), _unit(values[known]), MEAN_COLOUR)]
        )
    values = values[len(values) // 2] if values.ndim == 3 else values
    if like is not None:
        sizes = (max(1, SIDE // 2 * length // max(like[-2:])) for length in like[-2:])
        values = values[
            np.ix_(
                *(
                    np.arange(size) * length // size
                    for size, length in zip(sizes, values.shape, strict=True)
                )
            )
        ]
    stops = np.linspace(*(limits or grey_range(values)), len(palette))
    colours = np.dstack([np.interp(values, stops, channel) for channel in palette.T])
    colours[np.isnan(values)] = MISSING
    if outline is not None:
        around = np.lib.stride_tricks.sliding_window_view(np.pad(outline, 1), (3, 3)).any((2, 3))
        colours[around & ~outline] = OUTLINE
    return _uri("image/jpeg", bytes(imagecodecs.jpeg8_encode(colours.astype(np.uint8), level=80)))


def curves(result: CurveResult) -> str:
    """Both curves from a common start, with the slowest stationary slopes dashed."""
    lines, logs = [], []
    for values, fitted in ((result.var_mean, result.mean), (result.var_variance, result.variance)):
        x, y = np.log(result.n[values > 0]), np.log(values[values > 0])
        logs.append((x - x[:1], y - y[:1], fitted.limit))
    width = max(float(x.max(initial=1e-9)) for x, _, _ in logs)
    low, high = (
        min(-width, *(y.min(initial=0) for _, y, _ in logs)),
        max(y.max(initial=0) for _, y, _ in logs),
    )
    for (x, y, limit), colour, name, row in zip(
        logs, (MEAN_COLOUR, VARIANCE_COLOUR), ("mean", "variance"), (172, 187), strict=True
    ):
        lines.append(
            _polyline(
                np.array([0, 1]),
                (np.array([0, limit * width]) - low) / (high - low),
                colour,
                dashed=True,
            )
        )
        lines.append(_polyline(x / width, (y - low) / (high - low), colour))
        lines.append(
            f'<text x="12" y="{row}" fill="{colour}" font-family="sans-serif" font-size="13">{name}</text>'
        )
    return _svg(lines)


def _unit(values: Array) -> Array:
    return (
        np.asarray((values - values.min(initial=math.inf)) / (np.ptp(values) or 1))
        if values.size
        else values
    )


def _polyline(x: Array, y: Array, colour: str, *, dashed: bool = False) -> str:
    points = " ".join(f"{10 + 220 * a:.1f},{190 - 180 * b:.1f}" for a, b in zip(x, y, strict=True))
    style = 'stroke-dasharray="4 4" opacity=".6"' if dashed else 'stroke-width="1.8"'
    return f'<polyline points="{points}" fill="none" stroke="{colour}" {style}/>'


def _svg(parts: list[str]) -> str:
    frame = '<rect x=".5" y=".5" width="239" height="199" fill="#fff" stroke="#d9dee5"/>'
    return _uri(
        "image/svg+xml",
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 240 200">{frame}{"".join(parts)}</svg>'.encode(),
    )


def _uri(kind: str, content: bytes) -> str:
    return f"data:{kind};base64,{base64.b64encode(content).decode()}"
