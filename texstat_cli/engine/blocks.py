"""How the means and variances of blocks scatter (Blanc et al. 2008, equations 19-21)."""

from __future__ import annotations

import functools
import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from texstat_cli.engine.arrays import Array
from texstat_cli.engine.block_tally import chains, tally
from texstat_cli.engine.cells import Cells, Sums, band_sums
from texstat_cli.engine.field import Field
from texstat_cli.engine.rows import band_height
from texstat_cli.engine.scatter import BlockScatter, scatter_from_sums

# More disjoint blocks than this are tallied band by band, rather than looked up in a table.
MOST_TABULATED = 2**15
# Entries in one summed-area table: three of them in float64 take 48 MiB.
LARGEST_TABLE = 2**21


@dataclass(frozen=True, eq=False)
class Blocks:
    """Cubes of one side, at every combination of the sorted starts along each axis."""

    side: int
    starts: tuple[Array, ...]
    disjoint: bool

    @property
    def count(self) -> int:
        """How many there are."""
        return math.prod(map(len, self.starts))


def block_scatter(
    field: Field, sizes: Sequence[Blocks], cells: Cells | None = None
) -> dict[int, BlockScatter]:
    """Measure how the mean and the variance scatter from block to block."""
    numerous = [
        blocks.side for blocks in sizes if blocks.disjoint and blocks.count > MOST_TABULATED
    ]
    found: dict[int, BlockScatter] = {}
    for chain in chains(numerous):
        scatter, largest_blocks = tally(field, chain, LARGEST_TABLE)
        found |= scatter
        cells = cells or largest_blocks
    for group in _groups([blocks for blocks in sizes if blocks.side not in found]):
        found |= _tabulate(field, group, cells)
    return found


def _tabulate(field: Field, group: list[Blocks], cells: Cells | None) -> dict[int, BlockScatter]:
    edges = _edges(tuple(group))
    if cells and _lie_on_cells(edges, cells):
        sums = cells.sums
        edges = [
            np.arange(count + 1) * side
            for count, side in zip(sums.pixels.shape, cells.side, strict=True)
        ]
    else:
        sums = _sums_between(field, edges)
    covered = (min(int(edge[-1]), length) for edge, length in zip(edges, field.shape, strict=True))
    all_valid = sums.pixels.sum() >= math.prod(covered)
    table = _summed_area((sums.total, sums.squares) if all_valid else sums)
    return {blocks.side: _look_up(table, edges, blocks) for blocks in group}


def _lie_on_cells(edges: list[Array], cells: Cells) -> bool:
    return not any((edge % side).any() for edge, side in zip(edges, cells.side, strict=True))


@functools.lru_cache(16)
def _edges(sizes: tuple[Blocks, ...]) -> list[Array]:
    """Along each axis, every place where a block starts or stops."""
    edges = []
    for axis in range(len(sizes[0].starts)):
        starts = [blocks.starts[axis] for blocks in sizes]
        stops = [blocks.starts[axis] + blocks.side for blocks in sizes]
        edges.append(np.unique(np.concatenate([[0], *starts, *stops])))
    return edges


def _groups(sizes: list[Blocks]) -> list[list[Blocks]]:
    """Split the sizes until each group shares a table of bounded size."""
    if not sizes:
        return []
    if len(sizes) == 1 or math.prod(map(len, _edges(tuple(sizes)))) <= LARGEST_TABLE:
        return [sizes]
    half = len(sizes) // 2
    return _groups(sizes[:half]) + _groups(sizes[half:])


def _sums_between(field: Field, edges: list[Array]) -> Sums:
    """Sum over the uneven cells between the edges, by way of even ones, which are quicker."""
    unit = [math.gcd(int(np.gcd.reduce(edge)), 64) for edge in edges]
    field = field.crop(tuple(slice(0, int(edge[-1])) for edge in edges))
    sums = np.zeros((3, *(len(edge) - 1 for edge in edges)))

    def measure(start: int, stop: int) -> tuple[int, Array]:
        first = int(np.searchsorted(edges[0], start, "right")) - 1
        last = np.searchsorted(edges[0], stop)
        row_cuts = np.maximum(edges[0][first:last] - start, 0)
        cuts = [row_cuts, *(edge[:-1] for edge in edges[1:])]

        def merge(part: Array) -> Array:
            for axis in reversed(range(field.ndim)):
                part = np.add.reduceat(part, cuts[axis] // unit[axis], axis, dtype=float)
            return part

        return first, np.array(band_sums(field.centred(start, stop), unit).apply(merge))

    for first, part in field.sweep(measure, band_height(field.shape, unit[0])):
        sums[:, first : first + part.shape[1]] += part
    return Sums(*sums)


def _summed_area(sums: Sequence[Array]) -> Array:
    """Stack each kind of sum, accumulated along every axis from a leading 0."""
    table = np.zeros((len(sums), *(length + 1 for length in sums[0].shape)))
    after_zeros = (slice(1, None),) * sums[0].ndim
    table[:, *after_zeros] = sums
    for axis in range(1, table.ndim):
        np.cumsum(table, axis, out=table)
    return table


def _look_up(table: Array, edges: list[Array], blocks: Blocks) -> BlockScatter:
    for axis, (edge, starts) in enumerate(zip(edges, blocks.starts, strict=True), 1):
        to_stops = table.take(edge.searchsorted(starts + blocks.side), axis)
        to_starts = table.take(edge.searchsorted(starts), axis)
        table = to_stops - to_starts
    pixels = table[0] if len(table) == len(Sums._fields) else None
    return scatter_from_sums(pixels, table[-2], table[-1], blocks.side ** len(edges))
