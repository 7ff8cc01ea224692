"""Otsu's threshold on the raw grey levels, as other programs give it."""

from __future__ import annotations

import math

import numpy as np

from texstat_cli.engine.arrays import Array
from texstat_cli.engine.field import Field
from texstat_cli.methods.segment.classify import Classifier

SAMPLED = 2**20


def otsu(field: Field) -> Classifier:
    """Part the grey levels in two so as to maximise w0 w1 (m1 - m0)² (Otsu 1979)."""
    # A step with no factor in common with a row, or a JPEG's blocks, visits every column.
    step = max(1, field.size // SAMPLED)
    while math.gcd(step, 2 * math.prod(field.shape[1:])) > 1:
        step += 1
    bands = field.sweep(lambda start, stop: field.band(start, stop).kept()[::step].copy())
    drawn = np.concatenate(list(bands))
    ordered = np.sort(drawn.astype(np.result_type(drawn, np.float32)))
    # The best cut lies between two distinct values, of which an 8-bit image has few.
    below = np.flatnonzero(ordered[1:] > ordered[:-1]) + 1
    if not below.size:
        return Classifier((float(ordered[0]),), (float(ordered[0]),) * 2)
    mean = ordered.mean(dtype=float)
    runs: Array = (ordered[below - 1] - mean) * np.diff(below, prepend=0)
    sums = np.cumsum(runs, dtype=float)
    above = ordered.size - below
    best = int(np.argmax(sums**2 / (below * above)))
    levels = (float(mean + sums[best] / below[best]), float(mean - sums[best] / above[best]))
    return Classifier((float(ordered[below[best] - 1]),), levels)
