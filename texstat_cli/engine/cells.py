"""One banded pass that reduces the pixels to a small grid of mergeable cells."""

import itertools
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from texstat_cli.engine.arrays import (
    Array,
    Shape,
    along,
    cell_overlaps,
    outer,
    pool,
    pool_products,
    ratio,
)
from texstat_cli.engine.field import Band, Field
from texstat_cli.engine.rows import band_height
from texstat_cli.errors import InputError

# Cells along an axis, by dimension: some times the highest cosine that the test looks at.
MOST_CELLS = {1: 1024, 2: 128, 3: 40}
# An image's cells hold this many pixels each way, if that leaves it so many cells.
BINNED = 4
FEWEST_BINNED_CELLS = 48
# Larger cells are kept to this many. Work on the grid is most of the time for an image of 1024².
LARGE_IMAGE_CELLS = 112


class Sums(NamedTuple):
    """Each cell's count, and its sums of values and of squares about the field's centre."""

    pixels: Array
    total: Array
    squares: Array

    def apply(self, merge: Callable[[Array], Array]) -> Sums:
        """Merge all three in the same way."""
        return Sums(*map(merge, self))

    @property
    def means(self) -> Array:
        """Each cell's mean about the centre, and 0 if it is empty."""
        return ratio(self.total, self.pixels)

    @property
    def deviations(self) -> Array:
        """The sum of squared deviations from each cell's own mean."""
        return np.asarray(np.maximum(self.squares - self.total * self.means, 0))


@dataclass(frozen=True)
class Gradients:
    """Sums of products of central differences, on the field averaged over `bins` pixels.

    `products` has an entry for each of `axis_pairs`. `share` is the part of a cell that they cover.
    """

    bins: Shape
    products: Array
    count: Array
    share: Array


@dataclass(frozen=True)
class Cells:
    """A field of this `shape`, in cells of this `side`.

    `extremes` are its lowest and highest valid values, and `centre` is what the sums are about.
    """

    shape: Shape
    side: Shape
    centre: float
    sums: Sums
    gradients: tuple[Gradients, ...] = ()
    extremes: tuple[float, float] = (-math.inf, math.inf)


def cell_side(shape: Shape) -> Shape:
    """Choose the cells of a field: powers of two, so that binning nests."""
    most = MOST_CELLS[len(shape)]
    sides = [2 ** max(0, math.ceil(math.log2(length / most))) for length in shape]
    return tuple(map(_image_side, sides, shape, strict=True) if len(shape) == 2 else sides)


def _image_side(side: int, length: int) -> int:
    if side > BINNED:
        return 2 * side if length > LARGE_IMAGE_CELLS * side else side
    return max(side, min(BINNED, _power_of_two(max(1, length // FEWEST_BINNED_CELLS))))


def band_sums(band: Band, side: Sequence[int]) -> Sums:
    """Sum a band in cells."""
    values, valid = band
    if valid is None:
        axes = zip(values.shape, side, strict=True)
        pixels = outer(cell_overlaps(length, cell, 0, length) for length, cell in axes)
    else:
        pixels = pool(valid, side)
    return Sums(pixels, pool(values, side), pool_products(values, values, side))


def summarise(
    field: Field, side: Shape | None = None, *, gradients: bool = False, constant: bool = False
) -> Cells:
    """Read a field once, and reduce it to cells."""
    side = side or cell_side(field.shape)
    scales = _scales(side) if gradients else []
    # A tall cell is summed in slabs, so that a band stays small however large the field.
    tallest = max(_power_of_two(band_height(field.shape)), *(bins[0] for bins in scales[:2]), 1)
    slab = (side[0] if side[0] <= tallest else math.gcd(side[0], tallest), *side[1:])

    def measure(start: int, stop: int) -> list[Array]:
        above = int(start > 0 and gradients)
        around = field.centred(start - above, min(stop + gradients, field.shape[0]))
        own = slice(above, above + stop - start)
        band = Band(around.values[own], None if around.valid is None else around.valid[own])
        found = [np.array([band.values.min(), band.values.max()]), *band_sums(band, slab)]
        found += tensor_sums(around, own, slab) if gradients else []
        return found + [whole_bins(band, bins) for bins in scales[1:2]]

    bands = field.sweep(measure, band_height(field.shape, slab[0]))
    extremes, *parts = map(np.concatenate, zip(*bands, strict=True))
    binned = parts.pop() if len(scales) > 1 else np.empty(0)
    grids = [pool(part.astype(float, copy=False), _quotient(side, slab)) for part in parts]
    sums = Sums(*grids[:3])
    if not constant and not sums.squares.any():
        raise InputError("is constant: there is no texture to analyse.")

    measured = [grids[3:]] if scales else []
    for bins in scales[1:]:
        coarse = whole_bins(Band(binned, None), _quotient(bins, scales[1]))
        known = ~np.isnan(coarse)
        band = Band(np.where(known, coarse, 0), known)
        measured.append(tensor_sums(band, slice(None), _quotient(side, bins)))
    found = tuple(
        Gradients(
            bins,
            np.array(products, float),
            count.astype(float),
            ratio(count * math.prod(bins), sums.pixels),
        )
        for bins, (count, *products) in zip(scales, measured, strict=True)
    )
    lowest = field.centre + float(extremes.min())
    highest = field.centre + float(extremes.max())
    return Cells(field.shape, side, field.centre, sums, found, (lowest, highest))


def _scales(side: Shape) -> list[Shape]:
    """List bins of one pixel, of about one cell, and halfway between them."""
    top = int(sum(map(math.log2, side)) / len(side))
    return [
        tuple(min(2**level, length) for length in side)
        for level in sorted({0, (top + 1) // 2, top})
    ]


def _power_of_two(limit: int) -> int:
    return 1 << (limit.bit_length() - 1)


def _quotient(large: Shape, small: Shape) -> Shape:
    return tuple(a // b for a, b in zip(large, small, strict=True))


def axis_pairs(ndim: int) -> list[tuple[int, int]]:
    """List the entries of a symmetric tensor."""
    return list(itertools.combinations_with_replacement(range(ndim), 2))


def tensor_sums(band: Band, own: slice, side: Shape) -> list[Array]:
    """Count the pixels of its `own` rows that have all their neighbours, then sum `axis_pairs`."""
    values, valid = band
    flat = values.ravel()
    slopes = np.empty((values.ndim, flat.size), values.dtype)
    # Differences along the flat array are quickest. Those that wrap lie on the border.
    for axis, slope in enumerate(slopes):
        step = math.prod(values.shape[axis + 1 :])
        np.subtract(flat[2 * step :], flat[: -2 * step], out=slope[step:-step])
    slopes = slopes.reshape(-1, *values.shape)
    lines = [np.ones(length) for length in values.shape]
    for axis, line in enumerate(lines):
        line[[0, -1]] = slopes[:, *along(axis, slice(1))] = slopes[
            :, *along(axis, slice(-1, None))
        ] = 0
    lines[0] = lines[0][own]
    if valid is None:
        count = outer(pool(line, [cell]) for line, cell in zip(lines, side, strict=True))
    else:
        complete = valid.copy()
        for axis, shift in itertools.product(range(values.ndim), (-1, 1)):
            complete &= np.roll(valid, shift, axis)
        slopes *= complete
        count = pool(complete[own] & outer(line > 0 for line in lines), side)
    pairs = axis_pairs(values.ndim)
    return [count, *(pool_products(slopes[a, own], slopes[b, own], side) for a, b in pairs)]


def whole_bins(band: Band, bins: Shape) -> Array:
    """Average each bin, with NaN for one that lacks any pixel."""
    values, valid = band
    means = pool(values, bins) / math.prod(bins)
    if valid is not None:
        means[pool(valid, bins) < math.prod(bins)] = np.nan
    for axis, (length, side) in enumerate(zip(values.shape, bins, strict=True)):
        means[along(axis, slice(length // side, None))] = np.nan
    return means
