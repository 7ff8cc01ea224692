"""The figures of a segmentation, and of a profile."""

from __future__ import annotations

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from texstat_cli.engine.arrays import Array
from texstat_cli.engine.field import Field
from texstat_cli.methods.segment.stages import Segmented
from texstat_cli.report.overlay import colour_of, detail, overlay
from texstat_cli.report.plots.panels import PREVIEW, extent, new_figure, show_field
from texstat_cli.report.thumbnails import MEAN_COLOUR
from texstat_cli.results.measurement import Profile
from texstat_cli.units import unit_for

DETAIL = 160
UNTINTED = "0.7"


def segmentation_figure(field: Field, segmented: Segmented, name: str) -> Figure:
    """Draw the image, the phases over it, their outlines close up, and the histogram."""
    if field.ndim == 1:
        figure, (series, histogram) = new_figure(name, 1, 2)
        show_field(series, field, "Series")
        _draw_histogram(histogram, segmented, None)
        return figure
    figure, (image, tinted, close, histogram) = new_figure(name, 2, 2)
    show_field(image, field, "Image")
    colours, untinted = overlay(field, segmented.field, segmented.classifier.phases, PREVIEW)
    _draw_colours(tinted, colours, field, "Phases")
    _draw_colours(close, *detail(field, segmented.field, untinted, DETAIL), "Outlines, close up")
    _draw_histogram(histogram, segmented, untinted)
    return figure


def profile_figure(profile: Profile, field: Field, name: str) -> Figure:
    """Draw the image, and the profile with its band."""
    figure, (image, axes) = new_figure(name, 1, 2)
    show_field(image, field, "Image")
    positions = np.array(profile.position)
    unit = "px"
    if field.pixel_size:
        positions *= field.pixel_size[field.ndim - 1 - "xyz".index(profile.axis)]
        unit, metres = unit_for(positions[-1])
        positions /= metres
    factor = 1 if profile.phase is None else 100
    value, low, high = factor * np.array([profile.value, profile.low, profile.high])
    axes.fill_between(positions, low, high, color=MEAN_COLOUR, alpha=0.2, lw=0)
    axes.plot(positions, value, "o-", color=MEAN_COLOUR, ms=3, lw=1.2)
    axes.set_title("Profile, with each strip's 95% interval", fontsize="medium")
    axes.set_xlabel(f"{profile.axis} ({unit})")
    axes.set_ylabel("mean" if profile.phase is None else f"phase {profile.phase} (%)")
    return figure


def _draw_colours(axes: Axes, colours: Array, field: Field, title: str) -> None:
    unit, edges = extent(field)
    axes.imshow(colours, extent=edges)
    axes.set_title(title, fontsize="medium")
    axes.set(xlabel=f"x ({unit})", ylabel=f"y ({unit})")


def _draw_histogram(axes: Axes, segmented: Segmented, untinted: int | None) -> None:
    histogram = segmented.histogram()
    classifier = segmented.classifier
    classes = np.searchsorted(classifier.thresholds, histogram.centres)
    for place, number in enumerate(classifier.numbers or range(classifier.phases)):
        axes.bar(
            histogram.centres[classes == place],
            histogram.counts[classes == place],
            histogram.width,
            color=UNTINTED if number == untinted else colour_of(number),
            label=f"phase {number}",
        )
    for threshold in classifier.thresholds:
        axes.axvline(threshold, color="k", lw=1)
    for level in classifier.levels or ():
        axes.axvline(level, color="k", lw=0.8, ls=":")
    lines = "thresholds, and levels (dotted)" if classifier.levels else "thresholds"
    axes.set_title(f"Histogram, with {lines}", fontsize="medium")
    axes.set_xlabel("mix of the colours" if classifier.colour_weights else "grey level")
    axes.set(yscale="log", ylabel="pixels sampled")
    axes.legend(fontsize="small", framealpha=0.9)
