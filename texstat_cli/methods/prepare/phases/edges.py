"""The blurred edges between phases: how wide they are, and where to cut them."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence

import numpy as np

from texstat_cli.engine.arrays import Array
from texstat_cli.engine.field import Band
from texstat_cli.engine.morphology import grown

WIDEST_EDGE = 6
# A phase is thicker than an edge if this share of its pixels lies in parts that are.
LEAST_THICK = 0.1
# Every so many pixels give a level.
THINNING = 7
# The shifts from half way that a threshold may take, as shares of its gap, smallest first.
SHIFTS = np.array(sorted(np.linspace(-0.08, 0.08, 33), key=abs))


def classes_of(values: Array, thresholds: Iterable[float]) -> Array:
    """Count the thresholds that each value exceeds."""
    # Whole numbers compare several times faster with a whole number.
    first, *others = (float(t) if values.dtype.kind == "f" else math.floor(t) for t in thresholds)
    classes = (values > first).view(np.uint8)
    for threshold in others:
        classes += (values > threshold).view(np.uint8)
    return np.asarray(classes)


def edge_half_width(band: Band, levels: Array) -> int:
    """Measure how blurred the edges are, from their slope half way across the widest gap."""
    widest = int(np.diff(levels).argmax())
    gap = levels[widest + 1] - levels[widest]
    values = band.values.ravel()
    half_way = np.abs(values - (levels[widest] + gap / 2)) < gap / 8
    places = np.flatnonzero(half_way if band.valid is None else half_way & band.valid.ravel())
    places = places[:: 1 + places.size // 1024]
    if not places.size:
        return 1
    offsets = np.arange(-WIDEST_EDGE, WIDEST_EDGE + 1)[:, None]
    strides = [math.prod(band.values.shape[axis + 1 :]) for axis in range(band.values.ndim)]
    lines = np.array([values.take(places + offsets * step, mode="clip") for step in strides], float)
    rises = lines[:, WIDEST_EDGE + 1] - lines[:, WIDEST_EDGE - 1]
    slopes = np.sqrt((rises**2).sum(0)) / 2
    # An edge may span several gaps, and is then the steeper for it.
    half_ways = (levels[1:] + levels[:-1]) / 2
    lowest = np.minimum(half_ways.searchsorted(lines.min((0, 1))), widest)
    highest = np.maximum(half_ways.searchsorted(lines.max((0, 1))), widest + 1)
    steepness = np.sort(slopes / (levels[highest] - levels[lowest]))[places.size * 3 // 4]
    return max(1, round(1 / max(2 * float(steepness), 1 / WIDEST_EDGE)))


def conserving_thresholds(band: Band, levels: Array, edge: int) -> Array:
    """Move each threshold so that the pixels along its edges keep their total grey level.

    Blur draws the half-way contour into a small pore, but loses none of the pore's darkness.
    So along the edges, count(v <= threshold) should equal sum (high - v) / (high - low).
    """
    values, valid = band
    thresholds = (levels[1:] + levels[:-1]) / 2
    phases = classes_of(values, thresholds)
    own = _bits(phases, valid)
    beside = grown(own, edge + 1)
    plateaus = _plateaus(values, own, beside, levels)
    # The foot of an edge to a third phase would pass for an edge to the second.
    further = grown(beside, edge) if len(levels) > 2 else beside
    for k, gap in enumerate(np.diff(levels)):
        on_rim = (beside == 3 << k) & (further == 3 << k)
        rim = np.sort(values[on_rim if valid is None else on_rim & valid])
        low, high = plateaus[k : k + 2]
        darkness = (high * rim.size - rim.sum(dtype=float)) / (high - low)
        candidates = thresholds[k] + SHIFTS * gap
        counts = rim.searchsorted(candidates.astype(rim.dtype), "right")
        thresholds[k] = candidates[np.abs(counts - darkness).argmin()]
    return np.asarray(thresholds)


def reassign_edges(phases: Array, band: Band, levels: Sequence[float], edge: int) -> None:
    """Give the edge between a dark and a bright phase to them, and not to those between."""
    own = _bits(phases, band.valid)
    beside = grown(own, edge)
    inner_phases = (1 << (len(levels) - 1)) - 2
    thin = np.flatnonzero((own & inner_phases & ~_opened(own, beside, edge)) > 0)
    around = grown(beside, math.ceil(edge / 2)).take(thin)
    # For every set of phases, its darkest and its brightest.
    numbers = np.arange(len(levels), dtype=np.uint8)
    members = (np.arange(1 << len(levels), dtype=np.uint8)[:, None] >> numbers) & 1
    darkest = members.argmax(1).astype(np.uint8)
    brightest = (members * numbers).max(1)
    half_ways = (np.take(levels, darkest) + np.take(levels, brightest)) / 2
    dark = darkest.take(around)
    bright = brightest.take(around)
    present = phases.take(thin)
    side = np.where(band.values.take(thin) > half_ways.take(around), bright, dark)
    phases.put(thin, np.where((dark < present) & (present < bright), side, present))


def is_only_edges(band: Band, levels: Array, edge: int) -> bool:
    """Say whether a supposed middle phase is nearly all too thin to be more than an edge."""
    if len(levels) == 2:
        return False
    own = _bits(classes_of(band.values, (levels[1:] + levels[:-1]) / 2), band.valid)
    thick = _opened(own, grown(own, edge), edge)
    return any(
        np.count_nonzero(thick & (1 << k)) <= LEAST_THICK * np.count_nonzero(own & (1 << k))
        for k in range(1, len(levels) - 1)
    )


def _plateaus(values: Array, own: Array, beside: Array, levels: Array) -> list[float]:
    """Each phase's mean away from edges, which draw a fitted level in. A fine phase has none."""
    values, own, beside = (pixels.ravel()[::THINNING] for pixels in (values, own, beside))
    plateaus = []
    for k, level in enumerate(levels):
        members = own == 1 << k
        inside = values[members & (beside == own)]
        enough = inside.size > LEAST_THICK * np.count_nonzero(members)
        plateaus.append(float(inside.mean(dtype=float) if enough else level))
    return plateaus


def _bits(phases: Array, valid: Array | None) -> Array:
    """A bit for each phase, so that one dilation finds all that are nearby."""
    bits = np.uint8(1) << phases
    return np.asarray(bits if valid is None else bits * valid)


def _opened(own: Array, beside: Array, edge: int) -> Array:
    return grown(own * (beside == own).view(np.uint8), edge)
