"""Cut at thresholds, and keep the edge from a dark phase to a bright one out of those between."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence

import numpy as np

from texstat_cli.engine.arrays import Array
from texstat_cli.engine.field import Band
from texstat_cli.engine.morphology import grown


def classes_of(values: Array, thresholds: Iterable[float]) -> Array:
    """Count the thresholds that each value exceeds."""
    # Whole numbers compare several times faster with a whole number.
    first, *others = (float(t) if values.dtype.kind == "f" else math.floor(t) for t in thresholds)
    classes = (values > first).view(np.uint8)
    for threshold in others:
        classes += (values > threshold).view(np.uint8)
    return np.asarray(classes)


def reassign_edges(phases: Array, band: Band, levels: Sequence[float], edge: int) -> None:
    """Give the edge between a dark and a bright phase to them, and not to those between."""
    own = phase_bits(phases, band.valid)
    beside = grown(own, edge)
    inner_phases = (1 << (len(levels) - 1)) - 2
    thick = grown(own * (beside == own).view(np.uint8), edge)
    thin = np.flatnonzero((own & inner_phases & ~thick) > 0)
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


def phase_bits(phases: Array, valid: Array | None) -> Array:
    """Give each phase a bit, so that one dilation finds all that are nearby."""
    bits = np.uint8(1) << phases
    return np.asarray(bits if valid is None else bits * valid)
