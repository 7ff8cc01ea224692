"""How the means and variances of blocks scatter (Blanc et al. 2008, equations 19-21)."""

import functools
import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from texstat_cli.engine.arrays import Array, pool, pool_products
from texstat_cli.engine.boxes import whole_box
from texstat_cli.engine.cells import Cells, Sums, band_sums
from texstat_cli.engine.field import Field
from texstat_cli.engine.rows import band_height

# A block with fewer valid pixels than this share scatters too much to stand for its size.
LEAST_VALID = 0.75
# More disjoint blocks than this are tallied band by band, rather than looked up in a table.
MOST_TABULATED = 2**15
# Entries in one summed-area table: three of them in float64 take 48 MiB.
LARGEST_TABLE = 2**21
# Up to this many 8-bit pixels, even the square of their sum is exact in float32.
EXACT_IN_FLOAT32 = 16


class Scatter(NamedTuple):
    """A mergeable variance: the count, the mean and the sum of squared deviations."""

    size: int = 0
    mean: float = 0.0
    deviations: float = 0.0

    @classmethod
    def of(cls, values: Array) -> Scatter:
        """Summarise an array."""
        if not values.size:
            return cls()
        mean = values.sum() / values.size
        centred = (values - mean).ravel()
        return cls(values.size, float(mean), float(centred @ centred))

    def merge(self, other: Scatter) -> Scatter:
        """Summarise both sets: the deviations add, with gap² n₁ n₂ / n for the gap in means."""
        size = self.size + other.size
        gap = other.mean - self.mean
        share = other.size / max(size, 1)
        deviations = self.deviations + other.deviations + gap**2 * self.size * share
        return Scatter(size, self.mean + gap * share, deviations)

    @property
    def variance(self) -> float:
        """The unbiased variance, or NaN for fewer than two values."""
        return self.deviations / (self.size - 1) if self.size > 1 else math.nan


class BlockScatter(NamedTuple):
    """The scatter of the blocks' means, and that of their variances."""

    means: Scatter = Scatter()
    variances: Scatter = Scatter()

    def merge(self, other: BlockScatter) -> BlockScatter:
        """Summarise both sets of blocks."""
        return BlockScatter(self.means.merge(other.means), self.variances.merge(other.variances))


def scatter_from_sums(
    pixels: Array | None, total: Array, squares: Array, full: int
) -> BlockScatter:
    """Summarise blocks by their means, m = Σx / n, and variances, (Σx² - m Σx) / (n - 1)."""
    if pixels is not None and pixels.min() < full:
        kept = pixels >= max(2, LEAST_VALID * full)
        pixels = pixels[kept]
        total = total[kept]
        squares = squares[kept]
    count = full if pixels is None else pixels
    means = total * (1 / count)
    variances = squares - total * means
    variances *= 1 / (count - 1)
    return BlockScatter(Scatter.of(means), Scatter.of(variances))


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
