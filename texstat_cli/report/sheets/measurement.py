"""What a measurement shows: the phases over the image with their histogram, and a profile."""

import os
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from texstat_cli.engine.arrays import Array
from texstat_cli.engine.boxes import central_box
from texstat_cli.engine.field import Field
from texstat_cli.engine.morphology import grown
from texstat_cli.engine.preview import preview
from texstat_cli.engine.rows import mapped
from texstat_cli.methods.prepare.phases.stages import Segmented
from texstat_cli.report.sheets.axes import in_units
from texstat_cli.report.sheets.panels import GREY, INK, RED, Chart, Entry, Line, Raster, Sheet
from texstat_cli.report.sheets.photos import PHOTO_SIDE, photo, picture, rgb
from texstat_cli.report.sheets.sections import Section
from texstat_cli.results.measurement import Measurement, Profile, rarest
from texstat_cli.results.pool import Lot, headlines

# After Okabe and Ito, so that colour-blind readers can tell them apart.
COLOURS = ("#d55e00", "#0072b2", "#f0e442", "#009e73", "#cc79a7", "#56b4e9")
UNTINTED = "#b3b3b3"
OPACITY = 0.6
# The side of the part that is shown close up, and how many times larger it is drawn.
DETAIL = 160
ZOOM = 3
MOST_NAMED = 7


def segmentation_sheet(result: Measurement, field: Field, segmented: Segmented) -> Sheet:
    """Show how a field was cut into phases."""
    if field.ndim == 1:
        return Sheet("phases", [picture(field), _histogram(segmented, None)])
    grey = replace(field, colour=None)
    shares = {number: _share(segmented.field, number) for number in segmented.labels}
    asked = result.phases[0].label if result.phases and len(result.phases) == 1 else None
    untinted = max(shares, key=lambda number: (number != asked, shares[number].sum()))
    more: list[Raster | Chart] = [_detail(grey, segmented.field, untinted)]
    if segmented.classifier is not None:
        more.append(_histogram(segmented, untinted))
    return Sheet("phases", [picture(field), _overlay(grey, shares, untinted)], more=more)


def profile_sheet(profile: Profile, field: Field) -> Sheet:
    """Show a profile beside its image."""
    axis = field.ndim - 1 - "xyz".index(profile.axis)
    positions, unit = in_units(profile.position, field.pixel_size, axis)
    factor = 1 if profile.phase is None else 100
    value, low, high = factor * np.array([profile.value, profile.low, profile.high])
    chart = Chart(
        title="Profile, with each strip's 95% interval",
        x_label=f"{profile.axis} ({unit})",
        y_label="mean" if profile.phase is None else f"phase {profile.phase} (%)",
        lines=[Line(positions, value, low=low, high=high), Line(positions, value, "points")],
    )
    if field.ndim == 3 and axis == 0:
        return Sheet("profile", [photo(Section(field, 1, field.shape[1] // 2), "Image"), chart])
    return Sheet("profile", [picture(field), chart])


def lots_sheet(lots: Sequence[Lot]) -> Sheet:
    """Chart the lots in order, with their intervals and any limit."""
    estimates = headlines(lots)
    phase = estimates[0].name
    factor = 1 if phase is None else 100
    mean, low, high = factor * np.array([(each.mean, *each.interval) for each in estimates]).T
    places = np.arange(len(lots))
    lines = [Line(places, mean, "points", low=low, high=high)]
    limit = lots[0].limit
    for end in (limit.low, limit.high) if limit else ():
        if end is not None:
            lines.append(Line([-0.5, len(lots) - 0.5], [factor * end] * 2, "dashed", RED, "limit"))
    named = places[:: 1 + len(lots) // MOST_NAMED].tolist()
    chart = Chart(
        title="Each lot, with its 95% interval",
        x_label="lot",
        y_label="mean" if phase is None else f"phase {phase} (%)",
        lines=lines,
        x_names={place: os.path.basename(lots[place].name) for place in named},
    )
    return Sheet("lots", [chart])


def largest_object(result: Measurement, field: Field) -> list[Raster]:
    """Tag the largest object of the rarest phase, if objects were sought."""
    objects = rarest(result.phases).objects if result.phases else None
    if objects is None or objects.largest is None:
        return []
    *depth, y, x = np.subtract(objects.largest.position, field.origin).tolist()
    section = Section(field, 0, round(depth[0])) if depth else Section.middle(field)
    place = ((x + 0.5) / field.shape[-1], (y + 0.5) / field.shape[-2])
    image = photo(section, "The largest object")
    return [replace(image, numbers={"▼": place}, role="finding")]


def _colour(number: int, untinted: int | None) -> str:
    return UNTINTED if number == untinted else COLOURS[number % len(COLOURS)]


def _share(phases: Field, number: int) -> Array:
    """Find one phase's share of each pixel of a photo."""
    section = Section.middle(phases)
    members = mapped(section.cut(phases.values), lambda rows: rows == number)
    mask = None if phases.mask is None else section.cut(phases.mask)
    return np.nan_to_num(preview(Field(members, mask), PHOTO_SIDE)).astype(np.float32)


def _overlay(grey: Field, shares: dict[int, Array], untinted: int) -> Raster:
    image = photo(Section.middle(grey), "Phases")
    pixels = image.pixels.astype(np.float32)
    legend = []
    for number, share in shares.items():
        colour = _colour(number, untinted)
        legend.append(Entry(f"phase {number}" + " (not tinted)" * (number == untinted), colour))
        if number != untinted:
            pixels += OPACITY * share[..., None] * (rgb(colour).astype(np.float32) - image.pixels)
    legend += image.legend
    return replace(image, pixels=pixels.astype(np.uint8), legend=legend, role="finding")


def _detail(grey: Field, phases: Field, untinted: int) -> Raster:
    """Outline the phases in the middle of the image, pixel for pixel."""
    box = central_box(grey.shape, [DETAIL] * grey.ndim)
    image = photo(Section.middle(grey.crop(box)), "Outlines, close up")
    section = Section.middle(phases.crop(box))
    numbers = section.cut(section.field.values)[:].astype(int)
    if section.field.mask is not None:
        numbers[~section.cut(section.field.mask)[:]] = untinted
    numbers = numbers.repeat(ZOOM, 0).repeat(ZOOM, 1)
    pixels = image.pixels.repeat(ZOOM, 0).repeat(ZOOM, 1)
    for number in set(np.unique(numbers).tolist()) - {untinted}:
        pixels[(numbers == number) & grown(numbers != number, 1)] = rgb(_colour(number, untinted))
    return replace(image, pixels=pixels)


def _histogram(segmented: Segmented, untinted: int | None) -> Chart:
    histogram = segmented.histogram()
    classifier = segmented.classifier
    assert classifier is not None
    classes = np.searchsorted(classifier.thresholds, histogram.centres)
    counts = np.maximum(histogram.counts, 1)
    lines = []
    for place, number in enumerate(classifier.numbers or range(classifier.phases)):
        own = classes == place
        edges = (histogram.centres[own, None] + histogram.width * np.array([-0.5, 0.5])).ravel()
        heights = counts[own].repeat(2)
        colour = _colour(number, untinted)
        lines.append(Line(edges, heights, "area", colour, low=np.ones(len(edges)), high=heights))
    upright = (1, counts.max())
    for index, threshold in enumerate(classifier.thresholds):
        lines.append(Line([threshold] * 2, upright, "line", INK, "threshold" * (index == 0)))
    for index, level in enumerate(classifier.levels or ()):
        lines.append(Line([level] * 2, upright, "dashed", GREY, "a phase's level" * (index == 0)))
    x_label = "mix of the colours" if classifier.colour_weights else "grey level"
    return Chart(
        title="Histogram", x_label=x_label, y_label="pixels sampled", lines=lines, log_y=True
    )
