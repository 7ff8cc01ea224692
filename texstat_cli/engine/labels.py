"""The one rule for whether a field is segmented: its values are few, and lie in patches."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from texstat_cli.engine.arrays import Array, along
from texstat_cli.engine.field import Band, Field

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
