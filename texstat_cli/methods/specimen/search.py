"""The search for surrounds on an overview of an image or a volume."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from texstat_cli.engine.arrays import Array, Shape
from texstat_cli.engine.field import Field
from texstat_cli.methods.specimen.border import Candidate, candidates, darkest_corner
from texstat_cli.methods.specimen.boxes import Box
from texstat_cli.methods.specimen.evidence import SMALLEST_SURROUND
from texstat_cli.methods.specimen.outline import outline, with_margin
from texstat_cli.methods.specimen.samples import Samples, gather, samples_at
from texstat_cli.methods.specimen.surround import Surround, find_surround
from texstat_cli.results.specimen import Kind

# The overview of an image has about this many samples; a volume's, this many along each axis.
IMAGE_SAMPLES = 640**2
VOLUME_SIDE = 192
# Padding may hold air, as the circle of a CT reconstruction does.
MOST_NESTED = 2
# A narrower section has too few samples to show a texture.
NARROWEST_SECTION = 24
# A surround is named after the sides of which it has this much, relative to its fullest.
ALONG = 0.7
NAMES = {
    2: (("top", "bottom"), ("left", "right")),
    3: (("front", "back"), ("top", "bottom"), ("left", "right")),
}


@dataclass(frozen=True)
class Region:
    """A surround, on a grid whose points are `strides` pixels apart."""

    kind: Kind
    sides: tuple[str, ...]
    outside: Array
    strides: Shape


def find_surrounds(field: Field, suggested: list[Candidate], drawn: list[Box]) -> list[Region]:
    """Search an overview of the field for what surrounds its specimen."""
    strides = _strides(field.shape)
    indices = [
        np.append(np.arange(0, length - 1, stride), length - 1)
        for length, stride in zip(field.shape, strides, strict=True)
    ]
    overview = samples_at(field, indices)
    known = overview.known.copy()
    for box in drawn:
        known[np.ix_(*map(_within, indices, box))] = False
    brightest = overview.values
    if field.colour is not None:
        red, green, blue = np.moveaxis(gather(field.colour, indices), -1, 0)
        brightest = np.where(known, np.maximum(np.maximum(red, green), blue), 0).astype(np.float32)
    regions: list[Region] = []
    while suggested and known.any() and len(regions) < MOST_NESTED:
        trials = _trials(Samples(overview.values, known), Samples(brightest, known), suggested)
        searches = (_search(samples, candidate, strides) for samples, candidate in trials)
        region = next(filter(None, searches), None)
        if region is None:
            break
        regions.append(replace(region, outside=region.outside & known))
        known = known & ~region.outside
        suggested = candidates(Samples(overview.values, known)) if region.kind == "padding" else []
    return regions


def _within(positions: Array, side: slice) -> Array:
    return np.asarray((positions >= side.start) & (positions < side.stop))


def _strides(shape: Shape) -> Shape:
    if len(shape) == 2:
        return (math.ceil(math.sqrt(math.prod(shape) / IMAGE_SAMPLES)),) * 2
    return tuple(math.ceil(length / VOLUME_SIDE) for length in shape)


def _trials(
    grey: Samples, brightest: Samples, suggested: list[Candidate]
) -> Iterator[tuple[Samples, Candidate]]:
    """Resin is dark in every channel, so it is sought in each pixel's brightest one."""
    for candidate in suggested:
        if candidate.tone == "dark" and brightest.values is not grey.values:
            yield brightest, Candidate(darkest_corner(brightest), "dark")
        else:
            yield grey, candidate


def _search(overview: Samples, candidate: Candidate, strides: Shape) -> Region | None:
    if overview.values.ndim == 3:
        return _search_volume(overview, candidate, strides)
    found = find_surround(overview, candidate)
    if found is None:
        return None
    outside = with_margin(found.outline.outside, overview.known, found.dent, found.margin)
    return Region(found.kind, _sides(found, NAMES[2]), outside, strides)


def _search_volume(overview: Samples, candidate: Candidate, strides: Shape) -> Region | None:
    """Judge the three middle sections, and outline every section parallel to the best."""
    found: dict[int, Surround] = {}
    for axis, length in enumerate(overview.values.shape):
        section = overview.section(axis, length // 2)
        if min(section.values.shape) < NARROWEST_SECTION or not section.known.any():
            continue
        surround = find_surround(section, candidate)
        # Seen from the side, a blank slice at either end would pass for padding.
        if surround and (axis == 0 or surround.outline.outside.mean() >= 2 * SMALLEST_SURROUND):
            found[axis] = surround
    if not found:
        return None
    axis = max(found, key=lambda axis: sum(found[axis].outline.contacts))
    surround = found[axis]
    names = NAMES[3][:axis] + NAMES[3][axis + 1 :]
    kind = "air" if surround.kind == "resin" else surround.kind
    return Region(kind, _sides(surround, names), _by_sections(overview, axis, surround), strides)


def _by_sections(overview: Samples, axis: int, surround: Surround) -> Array:
    sections = []
    for index in range(overview.values.shape[axis]):
        section = overview.section(axis, index)
        outside = ~section.known
        if section.known.any():
            blank = surround.blank.where(section.values)
            padding = surround.kind == "padding" and not surround.outline.corners
            outside = outline(blank, section.known, surround.pore, padding=padding).outside
        sections.append(with_margin(outside, section.known, surround.dent, surround.margin))
    outside = np.stack(sections)
    # An empty section between two full ones is a fault of the scan, and must stay in sight.
    full = np.flatnonzero(~outside.all((1, 2)))
    if full.size:
        between = np.arange(full[0], full[-1] + 1)
        outside[between] = outside[full[np.searchsorted(full, between)]]
    # The specimen's end faces are blurred too.
    widened = outside.copy()
    widened[1:] |= outside[:-1]
    widened[:-1] |= outside[1:]
    return np.moveaxis(widened, 0, axis)


def _sides(surround: Surround, names: tuple[tuple[str, str], ...]) -> tuple[str, ...]:
    every = [name for pair in names for name in pair]
    contacts = surround.outline.contacts
    if surround.outline.is_round:
        return tuple(every)
    least = ALONG * max(contacts)
    return tuple(name for name, contact in zip(every, contacts, strict=True) if contact >= least)
