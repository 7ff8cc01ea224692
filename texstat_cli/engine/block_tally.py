"""Small disjoint blocks, which are too many for a table, tallied band by band."""

from __future__ import annotations

import functools
from collections.abc import Iterable

import numpy as np

from texstat_cli.engine.arrays import Array, pool, pool_products
from texstat_cli.engine.boxes import whole_box
from texstat_cli.engine.cells import Cells, Sums
from texstat_cli.engine.field import Field
from texstat_cli.engine.rows import band_height
from texstat_cli.engine.scatter import BlockScatter, scatter_from_sums

# Up to this many 8-bit pixels, even the square of their sum is exact in float32.
EXACT_IN_FLOAT32 = 16


def chains(sides: Iterable[int]) -> list[list[int]]:
    """Sort sides into runs in which each divides the next, so that one pass serves a run."""
    found: list[list[int]] = []
    for side in sorted(sides):
        for chain in found:
            if side % chain[-1] == 0:
                chain.append(side)
                break
        else:
            found.append([side])
    return found


def tally(
    field: Field, chain: list[int], most_cells: int
) -> tuple[dict[int, BlockScatter], Cells | None]:
    """Measure the disjoint blocks of several sides, in one pass over the pixels."""
    largest = chain[-1]
    keep = field.size / largest**field.ndim <= most_cells
    measure = functools.partial(_tally_band, field, chain, keep)
    bands, sums = zip(*field.sweep(measure, band_height(field.shape, largest)), strict=True)
    scatter = {
        side: functools.reduce(BlockScatter.merge, (band[side] for band in bands)) for side in chain
    }
    if not keep:
        return scatter, None
    joined = Sums(*np.concatenate([part for part in sums if part is not None], axis=1))
    return scatter, Cells(field.shape, (largest,) * field.ndim, field.centre, joined)


def _tally_band(
    field: Field, chain: list[int], keep: bool, start: int, stop: int
) -> tuple[dict[int, BlockScatter], Array | None]:
    """Make each side's blocks by adding up those of the side before."""
    dtype = np.float32 if field.values.dtype.itemsize == 1 else np.float64
    total, pixels = field.centred(start, stop, dtype)
    squares = None
    scatter = dict.fromkeys(chain, BlockScatter())
    for previous, side in zip([1, *chain], chain, strict=False):
        step = (side // previous,) * field.ndim
        full = side**field.ndim
        whole_blocks = whole_box(length - length % step[0] for length in total.shape)
        total = total[whole_blocks]
        if not total.size:
            return scatter, None
        if squares is None:
            squares = pool_products(total, total, step)
        else:
            squares = pool(squares[whole_blocks], step)
        total = pool(total, step)
        if pixels is not None:
            pixels = pool(pixels[whole_blocks], step)
        if full > EXACT_IN_FLOAT32:
            total = total.astype(float, copy=False)
            squares = squares.astype(float, copy=False)
        scatter[side] = scatter_from_sums(pixels, total, squares, full)
    if not keep:
        return scatter, None
    counts = np.full(total.shape, full) if pixels is None else pixels
    return scatter, np.array([counts, total, squares])
