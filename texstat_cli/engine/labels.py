"""Whether a field is segmented: its values, colours or numbered objects lie in patches."""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from texstat_cli.engine.arrays import Array, along
from texstat_cli.engine.colour import luminance
from texstat_cli.engine.field import Band, Field
from texstat_cli.engine.rows import mapped

# Mineral maps have a few dozen labels. A texture with a level for each grain has hundreds.
MOST_LABELS = 64
# Thresholds make labels that only touch their neighbours in rank. More such are a grey scale.
MOST_ORDERED_LABELS = 8
# Cohen's kappa between neighbours: 0 for noise, and 1/2 for lines one pixel wide.
LEAST_AGREEMENT = 1 / 3
# How far a step goes beyond the next rank, as a share of how far it would by chance.
LEAST_DISORDER = 1 / 3
# The size of each strip from which neighbours are counted.
STRIP_PIXELS = 2**13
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


class Neighbours(NamedTuple):
    """The values of pixels that lie side by side: `first[i]` touches `second[i]`."""

    first: Array
    second: Array


def labels_of(field: Field) -> Array | None:
    """Find the labels of a segmented field.

    One or two values are always labels. Three to `MOST_LABELS` are labels if they lie in patches,
    unlike counts, and do not climb rank by rank, unlike a coarse grey scale. A series is segmented
    only if it is binary. A field marked as `segmented` is not questioned.
    """
    most = 2 if field.ndim == 1 else MOST_LABELS
    seen = len(np.unique(field.glimpse))
    if not field.segmented and (seen > most or (seen > 2 and not _lie_as_labels(strips_of(field)))):
        return None
    census = _census(field, math.inf if field.segmented else most)
    if census is None:
        return None
    labels, busiest = census
    if field.segmented or len(labels) <= 2 or 2 * seen > max(len(labels), 4):
        return labels
    # The first rows missed most of the values, which may be the blur of a few small features.
    few = len(labels) <= MOST_ORDERED_LABELS
    return labels if _lie_as_labels(strips_of(field) if few else [field.band(*busiest)]) else None


def neighbours_in(strips: list[Band]) -> Neighbours:
    """Pair each valid pixel with the valid ones after it along each axis."""
    firsts = []
    seconds = []
    for values, valid in strips:
        for axis in range(values.ndim):
            before = along(axis, np.s_[:-1])
            after = along(axis, np.s_[1:])
            both = ... if valid is None else valid[before] & valid[after]
            firsts.append(values[before][both].ravel())
            seconds.append(values[after][both].ravel())
    return Neighbours(np.concatenate(firsts), np.concatenate(seconds))


def strips_of(field: Field) -> list[Band]:
    """Read a few strips, spread over an image or a volume."""
    height = max(2, STRIP_PIXELS // field.shape[-1])
    if field.ndim == 2:
        height = min(height, max(2, field.shape[0] // 10))  # so that the strips lie apart
        return [field.band(start, start + height) for start in field.scattered_rows]
    top = max(0, (field.shape[1] - height) // 2)
    middle = np.s_[0, top : top + height]
    slices = [field.band(start, start + 1) for start in field.scattered_rows]
    return [
        Band(values[middle], None if valid is None else valid[middle]) for values, valid in slices
    ]


def _census(field: Field, most: float) -> tuple[Array, tuple[int, int]] | None:
    """Every valid value, and the band that has most; None once there are more than `most`."""
    known = np.unique(field.glimpse)

    def values_in(start: int, stop: int) -> Array:
        values = field.band(start, stop).kept()
        if len(known) <= MOST_ORDERED_LABELS:  # counting a few is quicker than sorting
            counted = sum(np.count_nonzero(values == label) for label in known)
            if counted == values.size:
                return known
        return np.unique(values)

    labels = known
    counts = []
    for found in field.sweep(values_in):
        counts.append(len(found))
        labels = np.unique(np.concatenate([labels, found]))
        if len(labels) > most:
            return None
    return labels, field.spans()[int(np.argmax(counts))]


def _lie_as_labels(strips: list[Band]) -> bool:
    pairs = neighbours_in(strips)
    levels = np.unique(np.concatenate(pairs))
    if len(levels) < 2:
        return True
    if len(levels) > MOST_LABELS:
        return False
    table = _cooccurrence(pairs, levels)
    if not _in_patches(table):
        return False
    return len(levels) <= MOST_ORDERED_LABELS or _unordered(table)


def _cooccurrence(pairs: Neighbours, levels: Array) -> Array:
    """The share of pairs with each two ranks, made symmetric (Haralick et al. 1973)."""
    count = len(levels)
    cells = levels.searchsorted(pairs.first) * count + levels.searchsorted(pairs.second)
    table = np.bincount(cells, minlength=count**2).reshape(count, count)
    return np.asarray((table + table.T) / (2 * cells.size))


def _in_patches(table: Array) -> bool:
    """Whether half of the levels have kappa = (P(same | level) - p) / (1 - p) over the limit."""
    shares = table.sum(0)
    kappa = (np.diag(table) / shares - shares) / (1 - shares)
    return bool(np.mean(kappa >= LEAST_AGREEMENT) >= 0.5)


def _unordered(table: Array) -> bool:
    """Whether the steps between patches skip ranks, about as those between any two pixels do."""
    ranks = np.arange(len(table))
    steps = np.abs(ranks[:, None] - ranks)
    changes = steps > 0
    if not table[changes].any():
        return True
    chance = np.outer(table.sum(0), table.sum(0))
    skipped = np.average(steps[changes] - 1, weights=table[changes])
    skipped_by_chance = np.average(steps[changes] - 1, weights=chance[changes])
    return bool(skipped >= LEAST_DISORDER * skipped_by_chance)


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
