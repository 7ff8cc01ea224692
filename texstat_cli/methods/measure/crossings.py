"""Count, cell by cell, how often lines in several directions cross each phase's boundary."""

from __future__ import annotations

import itertools
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from texstat_cli.engine.arrays import Array, Shape, pool
from texstat_cli.engine.cells import cell_side
from texstat_cli.engine.field import Field
from texstat_cli.engine.rows import band_height

# Pixels are packed as bits, this many to a byte along the last axis.
BITS = 8


@dataclass(frozen=True)
class Crossings:
    """Counts in each cell of a grid whose cells have this `side`.

    `pixels` counts the valid ones, and `areas` those of each phase. For each of `steps`, `pairs`
    counts the valid pairs that step apart, and `crossings` (phase first) those with just one
    pixel in the phase.
    """

    side: Shape
    steps: Array
    pixels: Array
    areas: Array
    pairs: Array
    crossings: Array


def count_crossings(field: Field, labels: Sequence[float]) -> Crossings:
    """Compare each pixel with its neighbours along 4 directions, or 13 in a volume."""
    usual = cell_side(field.shape)
    side = (*usual[:-1], max(usual[-1], BITS))
    steps = [s for s in itertools.product((-1, 0, 1), repeat=field.ndim) if s > (0,) * field.ndim]
    # A tall cell is counted in slabs, so that a band stays small.
    slab = min(side[0], 1 << (band_height(field.shape).bit_length() - 1))
    in_bytes = (slab, *side[1:-1], side[-1] // BITS)
    exact = np.array(labels).astype(field.values.dtype)

    def count(start: int, stop: int) -> Array:
        values, valid = field.band(start, min(stop + 1, field.shape[0]))
        rows = stop - start
        inside = _neighbours(np.ones(values.shape, bool) if valid is None else valid, rows, steps)
        inside[1:] &= inside[0]
        counts = [_tally(inside, in_bytes)]
        for label in exact:
            phase = _neighbours(values == label, rows, steps)
            phase[1:] ^= phase[0]
            phase &= inside
            counts.append(_tally(phase, in_bytes))
        return np.array(counts)

    slabs = np.concatenate(list(field.sweep(count, band_height(field.shape, slab))), 2)
    counts = pool(slabs, (1, 1, side[0] // slab, *(1,) * (field.ndim - 1))).astype(float)
    return Crossings(
        side=side,
        steps=np.array(steps),
        pixels=counts[0, 0],
        areas=counts[1:, 0],
        pairs=counts[0, 1:],
        crossings=counts[1:, 1:],
    )


def _neighbours(chosen: Array, rows: int, steps: Sequence[Shape]) -> Array:
    """As bits: the first rows, and then their neighbours at each step; 0 beyond the border."""
    packed = np.packbits(chosen, -1)
    inner = (rows, *packed.shape[1:])
    framed = np.zeros([length + 2 for length in inner], np.uint8)
    framed[tuple(slice(1, length + 1) for length in packed.shape)] = packed
    middle = framed[..., 1:-1]
    # NumPy multiplies bytes faster than it shifts them.
    sideways = {
        -1: (middle >> 1) | (framed[..., :-2] * np.uint8(128)),
        0: middle,
        1: (middle * np.uint8(2)) | (framed[..., 2:] >> 7),
    }
    planes = np.empty((len(steps) + 1, *inner), np.uint8)
    for plane, (*across, along) in zip(planes, [(0,) * chosen.ndim, *steps], strict=True):
        box = (slice(1 + move, 1 + move + n) for move, n in zip(across, inner, strict=False))
        plane[...] = sideways[along][tuple(box)]
    return planes


def _tally(planes: Array, cell: Shape) -> Array:
    down = pool(np.bitwise_count(planes).astype(np.float32), (1, cell[0], *(1,) * len(cell[1:])))
    return pool(down, (1, 1, *cell[1:]))
