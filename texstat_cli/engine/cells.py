"""One banded pass that reduces the pixels to a small grid of mergeable cells."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from texstat_cli.engine.arrays import Array, Shape, cell_overlaps, outer, pool, pool_products, ratio
from texstat_cli.engine.differences import Surround
from texstat_cli.engine.field import Band, Field
from texstat_cli.engine.rows import band_height
from texstat_cli.errors import InputError

# Cells along an axis, by dimension: some times the highest cosine that the stationarity test looks at.
MOST_CELLS = {1: 1024, 2: 128, 3: 40}
# An image's cells hold this many pixels each way, if that leaves it so many cells.
BINNED, FEWEST_BINNED_CELLS = 4, 48
# Larger cells are kept to this many. Work on the grid is most of the time for an image of 1024².
LARGE_IMAGE_CELLS = 112
# Softening costs a bin at each end, which a thinner axis cannot spare.
SHORTEST_SOFTENED = 16


class Sums(NamedTuple):
    """Each cell's count, and its sums of values and squares about the field's centre. Cells merge by adding."""

    pixels: Array
    total: Array
    squares: Array

    def apply(self, merge: Callable[[Array], Array]) -> Sums:
        return Sums(*map(merge, self))

    @property
    def means(self) -> Array:
        return ratio(self.total, self.pixels)

    @property
    def deviations(self) -> Array:
        """The sum of squared deviations from each cell's own mean."""
        return np.asarray(np.maximum(self.squares - self.total * self.means, 0))


@dataclass(frozen=True)
class Gradients:
    """Sums of products of central differences, on the field averaged over `bins` pixels.

    `products` has one entry for each of `axis_pairs`; `share` is the part of a cell that they cover.
    """

    bins: Shape
    products: Array
    count: Array
    share: Array


@dataclass(frozen=True)
class Cells:
    shape: Shape
    side: Shape
    centre: float
    sums: Sums
    gradients: tuple[Gradients, ...] = ()


def cell_side(shape: Shape) -> Shape:
    """Powers of two, so that binning nests. An image's cells hold at least the 4 pixels that it bins by."""
    sides = [2 ** max(0, math.ceil(math.log2(length / MOST_CELLS[len(shape)]))) for length in shape]
    if len(shape) != 2:
        return tuple(sides)
    return tuple(_image_side(side, length) for side, length in zip(sides, shape, strict=True))


def _image_side(side: int, length: int) -> int:
    if side > BINNED:
        return 2 * side if length > LARGE_IMAGE_CELLS * side else side
    return max(side, min(BINNED, _power_of_two(max(1, length // FEWEST_BINNED_CELLS))))


def band_sums(band: Band, side: Sequence[int]) -> Sums:
    values, valid = band
    if valid is None:
        pixels = outer(cell_overlaps(n, s, 0, n) for n, s in zip(values.shape, side, strict=True))
    else:
        pixels = pool(valid, side)
    return Sums(pixels, pool(values, side), pool_products(values, values, side))


def summarise(field: Field, side: Shape | None = None, *, gradients: bool = False) -> Cells:
    """Read the field once. With `gradients`, also measure its differences at up to three scales."""
    side = side or cell_side(field.shape)
    scales = _scales(side) if gradients else []
    # A tall cell is summed in slabs, so that a band stays small however large the field.
    slab = (
        math.gcd(
            side[0], max(_power_of_two(band_height(field.shape)), *(b[0] for b in scales[:2]), 1)
        ),
        *side[1:],
    )

    def measure(start: int, stop: int) -> list[Array]:
        if not scales:
            return list(band_sums(field.centred(start, stop), slab))
        window = Surround.read(field, start, stop, slab)
        return [
            *band_sums(window.band, slab),
            *window.products(slab),
            *(window.binned(b) for b in scales[1:2]),
        ]

    parts = [
        np.concatenate(part)
        for part in zip(*field.sweep(measure, band_height(field.shape, slab[0])), strict=True)
    ]
    binned = parts.pop() if len(scales) > 1 else None
    grids = [pool(part.astype(float, copy=False), _quotient(side, slab)) for part in parts]
    sums = Sums(*grids[:3])
    _require_texture(sums)
    measured = [grids[3:]] if scales else []
    for bins in scales[1:]:
        assert binned is not None
        step = _quotient(bins, scales[1])
        measured.append(
            _coarse_products(
                _rebinned(binned, step)
                if bins != scales[-1]
                else _softened(_rebinned(binned, step)),
                _quotient(side, bins),
            )
        )
    found = (
        Gradients(bins, np.array(products), count, ratio(count * math.prod(bins), sums.pixels))
        for bins, (count, *products) in zip(scales, measured, strict=True)
    )
    return Cells(field.shape, side, field.centre, sums, tuple(found))


def _rebinned(binned: Array, step: Shape) -> Array:
    margins = [(0, -length % side) for length, side in zip(binned.shape, step, strict=True)]
    return (
        pool(np.pad(binned, margins, constant_values=np.nan), step) / math.prod(step)
        if max(step) > 1
        else binned
    )


def _softened(binned: Array) -> Array:
    """Without this, a period of about two bins beats against the grid, and the beat passes for drift."""
    for axis in range(binned.ndim):
        if binned.shape[axis] >= SHORTEST_SOFTENED:
            rows = np.moveaxis(binned, axis, 0)
            soft = np.full_like(rows, np.nan)
            soft[1:-1] = (rows[:-2] + 2 * rows[1:-1] + rows[2:]) / 4
            binned = np.moveaxis(soft, 0, axis)
    return binned


def _coarse_products(binned: Array, side: Shape) -> list[Array]:
    """As the first pass, on a binned copy in which NaN marks what is missing."""
    missing = np.isnan(binned)
    band = Band(np.where(missing, 0, binned), ~missing) if missing.any() else Band(binned, None)
    return [part.astype(float) for part in Surround.of(band, 0, 0, side).products(side)]


def _scales(side: Shape) -> list[Shape]:
    """Bins of one pixel, of about one cell, and halfway between them."""
    top = int(sum(map(math.log2, side)) / len(side))
    return [
        tuple(min(2**level, length) for length in side)
        for level in sorted({0, (top + 1) // 2, top})
    ]


def _power_of_two(limit: int) -> int:
    return 1 << (limit.bit_length() - 1)


def _quotient(large: Shape, small: Shape) -> Shape:
    return tuple(a // b for a, b in zip(large, small, strict=True))


def _require_texture(sums: Sums) -> None:
    if not sums.squares.any():
        raise InputError("is constant: there is no texture to analyse.")
