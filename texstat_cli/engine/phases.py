"""Label images whose values are not yet their phases: colours, and numbered objects."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from texstat_cli.engine.arrays import Array
from texstat_cli.engine.colour import luminance
from texstat_cli.engine.field import Field
from texstat_cli.engine.labels import MOST_LABELS, labels_of, neighbours_in, strips_of
from texstat_cli.engine.rows import mapped

# With fewer numbers than this, each could be a phase that happens to lie in one place.
FEWEST_OBJECTS = 9
# The largest number that float32, in which ImageJ saves many objects, holds exactly.
MOST_OBJECTS = 2**24
# The median object spans under this share of the rows. Even a rare phase is scattered wider.
WIDEST_OBJECT = 0.25
# Along a row, an object's pixels run on for at least this many on average,
SHORTEST_RUNS = 1.5
# and at most this share of the runs are one pixel on the edge of another object, as a blur is.
MOST_FRINGES = 0.25
# In a label image of regions, this is added to a colour's code, to tell it from a grey level.
COLOURED_REGION = 2**24


def colour_codes(colour: Array) -> Array:
    """Pack each colour into one whole number, as in #rrggbb."""
    bits = 8 * colour.dtype.itemsize
    wide: Array = colour.astype(np.int32 if bits == 8 else np.int64)
    return np.asarray(wide[..., 0] << 2 * bits | wide[..., 1] << bits | wide[..., 2])


def colours_as_phases(field: Field) -> Field | None:
    """Number the colours of a label image from 0, darkest first."""
    colour = field.colour
    if colour is None or colour.dtype not in (np.uint8, np.uint16):
        return None
    if len(np.unique(field.glimpse)) > MOST_LABELS:
        return None
    coded = replace(field, values=mapped(colour, colour_codes), colour=None)
    codes = labels_of(coded)
    if codes is None:
        return None
    bits = 8 * colour.dtype.itemsize
    colours = (codes[:, None] >> np.array([2 * bits, bits, 0])).astype(colour.dtype)
    darkest_first = np.argsort(luminance(colours), kind="stable")
    numbers = np.argsort(darkest_first).astype(np.uint8)

    def number(band: Array) -> Array:
        # A masked pixel may have any colour.
        return numbers.take(codes.searchsorted(band), mode="clip")

    return replace(
        coded,
        values=mapped(coded.values, number),
        stored_type=None,
        segmented=True,
        phase_names=tuple(f"#{code:0{3 * bits // 4}x}" for code in codes[darkest_first]),
    )


def objects_as_phase(field: Field) -> Field | None:
    """Merge objects that each have a number of their own, on a background of 0."""
    if field.ndim == 1 or field.colour is not None or not _may_be_objects(field):
        return None
    heights = _heights(field)
    if heights is None or len(heights) < FEWEST_OBJECTS:
        return None
    if np.median(heights) > WIDEST_OBJECT * field.shape[0]:
        return None
    merged = mapped(field.values, lambda band: (band > 0).view(np.uint8))
    return replace(field, values=merged, mask=field.validity(), stored_type=None, segmented=True)


def _may_be_objects(field: Field) -> bool:
    """Whether some strips show flat patches that border on 0, with numbers that seldom recur."""
    if field.glimpse.min() != 0:
        return False
    strips = strips_of(field)
    first, second = neighbours_in(strips)
    inside = np.count_nonzero((first == second) & (first != 0))
    borders = np.count_nonzero((first == 0) != (second == 0))
    contacts = np.count_nonzero(first != second) - borders
    if contacts > min(inside, borders):
        return False
    sightings = np.concatenate([np.unique(strip.kept()) for strip in strips])
    sightings = sightings[sightings != 0]
    return len(sightings) <= 2 * len(np.unique(sightings))


def _heights(field: Field) -> Array | None:
    """How many rows each number spans; None unless all values could number objects."""

    def extents_in(start: int, stop: int) -> tuple[Array, Array, Array] | None:
        values, valid = field.band(start, stop)
        values = values if valid is None else np.where(valid, values, 0)
        values = values.reshape(len(values), -1)
        starts_run = values != 0
        starts_run[:, 1:] &= values[:, 1:] != values[:, :-1]
        rows = start + np.nonzero(starts_run)[0]
        if len(rows) > FEWEST_OBJECTS and _are_grey_features(values, starts_run):
            return None
        return _extents(values[starts_run], rows, rows)

    bands = []
    for band in field.sweep(extents_in):
        if band is None:
            return None
        numbers = band[0].astype(float)
        if np.any((numbers < 0) | (numbers > MOST_OBJECTS) | (numbers % 1 != 0)):
            return None
        bands.append(band)
    _, first, last = _extents(*map(np.concatenate, zip(*bands, strict=True)))
    return np.asarray(last - first + 1)


def _are_grey_features(values: Array, starts_run: Array) -> bool:
    """Whether rows hold specks of one pixel, or features whose edges are blurred."""
    runs = np.count_nonzero(starts_run)
    before = values[:, :-2]
    after = values[:, 2:]
    lone = starts_run[:, 1:-1] & (values[:, 1:-1] != after)
    fringes = np.count_nonzero(lone & ((before != 0) | (after != 0)))
    return bool(np.count_nonzero(values) < SHORTEST_RUNS * runs or fringes > MOST_FRINGES * runs)


def _extents(numbers: Array, first: Array, last: Array) -> tuple[Array, Array, Array]:
    """Each number once, with its first row and its last. The rows come in rising order."""
    order = np.argsort(numbers, kind="stable")
    found = np.unique(numbers)
    starts = numbers[order].searchsorted(found, "left")
    stops = numbers[order].searchsorted(found, "right")
    return found, first[order[starts]], last[order[stops - 1]]
