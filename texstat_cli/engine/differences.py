"""Central differences of a band, summed over cells: the structure tensor."""

from __future__ import annotations

import itertools
import math
from dataclasses import dataclass

import numpy as np

from texstat_cli.engine.arrays import (
    Array,
    Shape,
    along,
    cell_overlaps,
    outer,
    pool,
    pool_products,
    with_zeros,
)
from texstat_cli.engine.field import Band, Field


def axis_pairs(ndim: int) -> list[tuple[int, int]]:
    """List the entries of a symmetric tensor."""
    return list(itertools.combinations_with_replacement(range(ndim), 2))


@dataclass(frozen=True)
class Halo:
    """A centred band, and the same with a row above and below and padded to whole cells.

    `interior` gives, along each axis, the band's positions that have both neighbours.
    """

    band: Band
    values: Array
    valid: Array | None
    interior: tuple[tuple[int, int], ...]

    @classmethod
    def read(cls, field: Field, start: int, stop: int, side: Shape) -> Halo:
        """Read these rows of a field, with their neighbours."""
        above = int(start > 0)
        below = int(stop < field.shape[0])
        return cls.of(field.centred(start - above, stop + below), above, below, side)

    @classmethod
    def of(cls, rows: Band, above: int, below: int, side: Shape) -> Halo:
        """Frame rows, of which `above` and `below` are neighbours and not the band's own."""
        own = slice(above, len(rows.values) - below)
        band = Band(rows.values[own], None if rows.valid is None else rows.valid[own])
        shape = band.values.shape
        margins = [(0, -length % cell) for length, cell in zip(shape, side, strict=True)]
        margins[0] = (1 - above, margins[0][1] + 1 - below)

        def framed(array: Array) -> Array:
            return (
                with_zeros(array, margins)
                if any(map(any, margins))
                else np.ascontiguousarray(array)
            )

        interior = ((1 - above, shape[0] - 1 + below), *((1, length - 1) for length in shape[1:]))
        return cls(
            band, framed(rows.values), None if rows.valid is None else framed(rows.valid), interior
        )

    def products(self, side: Shape) -> list[Array]:
        """Count the pixels that have all their neighbours, then sum each of `axis_pairs`."""
        ndim = len(side)
        slopes = [np.subtract(*_neighbours(self.values, axis)) for axis in range(ndim)]
        if self.valid is None:
            lengths = zip(slopes[0].shape, side, self.interior, strict=True)
            count = outer(cell_overlaps(length, cell, *inside) for length, cell, inside in lengths)
            for slope in slopes:
                self._clear_border(slope)
        else:
            complete = self.valid[1:-1].copy()
            for axis in range(ndim):
                complete &= np.logical_and(*_neighbours(self.valid, axis))
            self._clear_border(complete)
            count = pool(complete, side)
            for slope in slopes:
                slope *= complete
        return [count, *(pool_products(slopes[a], slopes[b], side) for a, b in axis_pairs(ndim))]

    def binned(self, bins: Shape) -> Array:
        """Average each whole bin, with NaN for one that lacks any pixel."""
        values, valid = self.band
        means = pool(values, bins) / math.prod(bins)
        if valid is not None:
            means[pool(valid, bins) < math.prod(bins)] = np.nan
        for axis, (length, side) in enumerate(zip(values.shape, bins, strict=True)):
            means[along(axis, slice(length // side, None))] = np.nan
        return means

    def _clear_border(self, array: Array) -> None:
        for axis, (low, high) in enumerate(self.interior):
            array[along(axis, slice(low))] = 0
            array[along(axis, slice(high, None))] = 0


def _neighbours(framed: Array, axis: int) -> tuple[Array, Array]:
    """View the next and previous pixels. They wrap at the ends of rows, which are cleared."""
    flat = framed.ravel()
    row = math.prod(framed.shape[1:])
    step = math.prod(framed.shape[axis + 1 :])
    shape = (len(framed) - 2, *framed.shape[1:])
    after, before = (
        flat[row + shift : flat.size - row + shift].reshape(shape) for shift in (step, -step)
    )
    return after, before
