"""The panels that the figures are made of."""

from __future__ import annotations

import io
import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from texstat_cli.engine.arrays import Array
from texstat_cli.engine.field import Field
from texstat_cli.engine.preview import preview
from texstat_cli.report.text import visible
from texstat_cli.report.thumbnails import MEAN_COLOUR, grey_range
from texstat_cli.units import unit_for

PANEL_INCHES, DOTS_PER_INCH, PREVIEW = 3.7, 160, 900


def new_figure(
    title: str, rows: int, columns: int, like: Field | None = None
) -> tuple[Figure, list[Axes]]:
    """`like` is a field whose proportions all the panels have."""
    height = (
        0.88
        if like is None or like.ndim == 1
        else 0.2 + 0.68 * min(like.shape[-2] / like.shape[-1], 1.6)
    )
    figure = Figure(
        (PANEL_INCHES * columns + 0.5, height * PANEL_INCHES * rows + 0.35), layout="constrained"
    )
    figure.suptitle(visible(title), parse_math=False)
    return figure, list(figure.subplots(rows, columns, squeeze=False).ravel())


def encoded(figure: Figure, kind: str) -> bytes:
    content = io.BytesIO()
    with warnings.catch_warnings(action="ignore"):  # the font lacks some scripts of file names
        figure.savefig(content, format=kind, dpi=DOTS_PER_INCH)
    return content.getvalue()


def show_field(
    axes: Axes, field: Field, title: str, limits: tuple[float, float] | None = None
) -> tuple[float, float]:
    """Returns the grey range shown, for another panel to share."""
    values = preview(field, PREVIEW)
    low, high = limits or grey_range(values)
    show_map(
        axes,
        values,
        field,
        title + (" (middle slice)" if field.ndim == 3 else ""),
        cmap="gray",
        vmin=low,
        vmax=high,
    )
    return low, high


def show_map(
    axes: Axes, values: Array, field: Field, title: str, label: str | None = None, **style: Any
) -> None:
    """Stretched over the field, in the picture's own coordinates. A `label` adds a colour bar."""
    axes.set_title(title, fontsize="medium")
    if values.ndim == 1:
        axes.plot(
            np.linspace(field.box[0].start, field.box[0].stop - 1, len(values)),
            values,
            color=MEAN_COLOUR,
            lw=1,
        )
        axes.set(xlabel="position", ylabel=label or "value")
        return
    unit, edges = extent(field)
    shown = axes.imshow(
        values[len(values) // 2] if values.ndim == 3 else values, extent=edges, **style
    )
    axes.set(xlabel=f"x ({unit})", ylabel=f"y ({unit})", facecolor="#d7dee8")
    if label is not None:
        axes.figure.colorbar(shown, cax=axes.inset_axes((1.03, 0, 0.04, 1)), label=label)


def extent(field: Field) -> tuple[str, tuple[float, float, float, float]]:
    unit, scales = "px", (1.0, 1.0)
    sizes: Sequence[float] | None = field.pixel_size
    if sizes:
        unit, metres = unit_for(field.shape[-1] * sizes[-1])
        scales = sizes[-2] / metres, sizes[-1] / metres
    rows, columns = field.box[-2:]
    return unit, (
        columns.start * scales[1],
        columns.stop * scales[1],
        rows.stop * scales[0],
        rows.start * scales[0],
    )
