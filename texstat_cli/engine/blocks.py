"""How the means and variances of blocks scatter (Blanc et al. 2008, equations 19-21)."""

from __future__ import annotations

import functools
import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from texstat_cli.engine.arrays import Array, corner, pool, pool_products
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


@dataclass(frozen=True, eq=False)
class Layout:
    """Cubes of one side, at every combination of the sorted starts along each axis."""

    side: int
    starts: tuple[Array, ...]
    disjoint: bool

    @property
    def count(self) -> int:
        return math.prod(map(len, self.starts))


class Scatter(NamedTuple):
    """A mergeable variance: the count, the mean and the sum of squared deviations."""

    size: int = 0
    mean: float = 0.0
    deviations: float = 0.0

    @classmethod
    def of(cls, values: Array) -> Scatter:
        if not values.size:
            return cls()
        mean = values.sum() / values.size
        centred = (values - mean).ravel()
        return cls(values.size, float(mean), float(centred @ centred))

    def merge(self, other: Scatter) -> Scatter:
        size, gap = self.size + other.size, other.mean - self.mean
        share = other.size / max(size, 1)
        return Scatter(
            size,
            self.mean + gap * share,
            self.deviations + other.deviations + gap**2 * self.size * share,
        )

    @property
    def variance(self) -> float:
        return self.deviations / (self.size - 1) if self.size > 1 else math.nan


Scatters = tuple[Scatter, Scatter]


def block_scatter(
    field: Field, layouts: Sequence[Layout], cells: Cells | None = None
) -> dict[int, Scatters]:
    """For each side, the scatter of the blocks' means and of their variances.

    Where the blocks are made of whole `cells`, the pixels are not read again.
    """
    numerous = [
        layout.side for layout in layouts if layout.disjoint and layout.count > MOST_TABULATED
    ]
    found: dict[int, Scatters] = {}
    for chain in _chains(numerous):
        scatters, coarsest = _tally(field, chain)
        found, cells = found | scatters, cells or coarsest
    for group in _groups([layout for layout in layouts if layout.side not in found]):
        edges = _edges(tuple(group))
        if cells and not any(
            (edge % side).any() for edge, side in zip(edges, cells.side, strict=True)
        ):
            sums = cells.sums
            edges = [
                np.arange(n + 1) * side
                for n, side in zip(sums.pixels.shape, cells.side, strict=True)
            ]
        else:
            sums = _sums_between(field, edges)
        complete = sums.pixels.sum() >= math.prod(
            min(int(edge[-1]), n) for edge, n in zip(edges, field.shape, strict=True)
        )
        table = _summed_area(sums[1:] if complete else sums)
        found |= {layout.side: _look_up(table, edges, layout) for layout in group}
    return found


def _scatters(pixels: Array | int, total: Array, squares: Array, full: int) -> Scatters:
    if not isinstance(pixels, int) and pixels.min() < full:
        kept = pixels >= max(2, LEAST_VALID * full)
        pixels, total, squares = pixels[kept], total[kept], squares[kept]
    means = total * (1 / pixels)
    variances = squares - total * means
    variances *= 1 / (pixels - 1)
    return Scatter.of(means), Scatter.of(variances)


def _chains(sides: Iterable[int]) -> list[list[int]]:
    """Sides in runs where each divides the next, so that one pass serves a run."""
    chains: list[list[int]] = []
    for side in sorted(sides):
        chain = next((chain for chain in chains if side % chain[-1] == 0), None)
        if chain is None:
            chains.append([side])
        else:
            chain.append(side)
    return chains


def _tally(field: Field, chain: list[int]) -> tuple[dict[int, Scatters], Cells | None]:
    """Also the sums in the largest blocks, if they are few enough to make larger ones from."""
    keep = field.size / chain[-1] ** field.ndim <= LARGEST_TABLE

    def measure(start: int, stop: int) -> tuple[list[Scatters], Array | None]:
        total, pixels = field.centred(
            start, stop, np.float32 if field.values.dtype.itemsize == 1 else np.float64
        )
        found, squares = [(Scatter(), Scatter())] * len(chain), None
        for index, (previous, side) in enumerate(zip([1, *chain], chain, strict=False)):
            step, full = (side // previous,) * field.ndim, side**field.ndim
            inside = corner(length - length % step[0] for length in total.shape)
            if not (total := total[inside]).size:
                return found, None
            squares = (
                pool_products(total, total, step)
                if squares is None
                else pool(squares[inside], step)
            )
            total, pixels = (
                pool(total, step),
                None if pixels is None else pool(pixels[inside], step),
            )
            if full > EXACT_IN_FLOAT32:
                total, squares = total.astype(float, copy=False), squares.astype(float, copy=False)
            found[index] = _scatters(full if pixels is None else pixels, total, squares, full)
        return found, np.array(
            [np.full(total.shape, full) if pixels is None else pixels, total, squares]
        ) if keep else None

    bands, sums = zip(*field.sweep(measure, band_height(field.shape, chain[-1])), strict=True)
    merged = {}
    for index, side in enumerate(chain):
        means, variances = zip(*(band[index] for band in bands), strict=True)
        merged[side] = (
            functools.reduce(Scatter.merge, means),
            functools.reduce(Scatter.merge, variances),
        )
    if not keep:
        return merged, None
    whole = Sums(*np.concatenate([part for part in sums if part is not None], 1))
    return merged, Cells(field.shape, (chain[-1],) * field.ndim, field.centre, whole)


@functools.lru_cache(16)
def _edges(layouts: tuple[Layout, ...]) -> list[Array]:
    edges = []
    for axis in range(len(layouts[0].starts)):
        ends = np.sort(
            np.concatenate([[0], *(lay.starts[axis] + s for lay in layouts for s in (0, lay.side))])
        )
        edges.append(ends[np.diff(ends, prepend=-1) > 0])
    return edges


def _groups(layouts: list[Layout]) -> list[list[Layout]]:
    """Layouts that share a table of bounded size."""
    if len(layouts) < 2 or math.prod(map(len, _edges(tuple(layouts)))) <= LARGEST_TABLE:
        return [layouts] if layouts else []
    return _groups(layouts[: len(layouts) // 2]) + _groups(layouts[len(layouts) // 2 :])


def _sums_between(field: Field, edges: list[Array]) -> Sums:
    """Sums over the uneven cells between the edges."""
    unit = [math.gcd(int(np.gcd.reduce(edge)), 64) for edge in edges]
    field = field.crop(tuple(slice(0, int(edge[-1])) for edge in edges))
    sums = np.zeros((3, *(len(edge) - 1 for edge in edges)))

    def measure(start: int, stop: int) -> tuple[int, Array]:
        first, last = (
            int(np.searchsorted(edges[0], start, "right")) - 1,
            np.searchsorted(edges[0], stop),
        )
        cuts = [np.maximum(edges[0][first:last] - start, 0), *(edge[:-1] for edge in edges[1:])]

        def merge(part: Array) -> Array:
            for axis in reversed(range(field.ndim)):
                part = np.add.reduceat(part, cuts[axis] // unit[axis], axis, dtype=float)
            return part

        return first, np.array(band_sums(field.centred(start, stop), unit).apply(merge))

    for first, part in field.sweep(measure, band_height(field.shape, unit[0])):
        sums[:, first : first + part.shape[1]] += part
    return Sums(*sums)


def _summed_area(sums: Sequence[Array]) -> Array:
    table = np.zeros((len(sums), *(length + 1 for length in sums[0].shape)))
    table[(slice(None), *(np.s_[1:],) * sums[0].ndim)] = sums
    for axis in range(1, table.ndim):
        np.cumsum(table, axis, out=table)
    return table


def _look_up(table: Array, edges: list[Array], layout: Layout) -> Scatters:
    for axis, (edge, starts) in enumerate(zip(edges, layout.starts, strict=True), 1):
        table = table.take(edge.searchsorted(starts + layout.side), axis) - table.take(
            edge.searchsorted(starts), axis
        )
    full = layout.side ** len(edges)
    return _scatters(
        table[0] if len(table) == len(Sums._fields) else full, table[-2], table[-1], full
    )
