"""Run a detector over a field's tiles, and over an overview for what is too large for one."""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from texstat_cli.engine.arrays import Array, Shape
from texstat_cli.engine.boxes import out_of, shape_of, within
from texstat_cli.engine.colour import channels_in
from texstat_cli.engine.field import Field
from texstat_cli.engine.preview import block_averages
from texstat_cli.engine.rows import IN_MEMORY, Pixels, Rows, from_chunks
from texstat_cli.engine.threads import in_threads
from texstat_cli.errors import InputError
from texstat_cli.methods.scan import tiles
from texstat_cli.methods.scan.findings import Detector, Findings, Outline, Question
from texstat_cli.methods.scan.grids import at_pixels
from texstat_cli.methods.scan.tiles import NARROWEST, Picture, Tile
from texstat_cli.results.scan import Phase

# A region over this share of a tile would spoil the tile's norm, and is left to the overview.
# So is one a quarter of that size that it outlines sharply, as a seam might cut it.
LARGE = 0.1


def search(
    field: Field, detector: Detector, limit: float, coarse: Detector | None
) -> tuple[Findings, Pixels]:
    """Scan an image or a volume."""
    strips = tiles.strips(field.shape, detector.reach, detector.step)
    factor = shrinkage(field.shape) if coarse else None
    question = Question(limit, sum(map(len, strips)) + bool(factor))
    wide = Findings()
    if coarse and factor:
        small = overview(field, factor)
        wide = coarse.examine(small, question)[0] if small.has_texture() else wide
        wide = replace(wide, outlines=[enlarged(o, factor, field.shape) for o in wide.outlines])
    least_large = LARGE * math.prod(shape_of(strips[0][0].core))
    large = [
        outline
        for outline in wide.outlines
        if outline.area * (4 if outline.is_sharp else 1) >= least_large
    ]
    tiling = Tiling(field, detector, question, large if factor else None)
    kept = np.empty(field.shape, np.float32) if 2 * field.size <= IN_MEMORY else None

    def examine(strip: list[Tile]) -> list[Findings]:
        found = []
        for tile, findings, score in tiling.examine(strip):
            if kept is not None:
                (kept if tile.plane is None else kept[tile.plane])[tile.core] = score
            found += [findings] if findings else []
        return found

    # Narrow strips are shared among the cores, and wide ones tile by tile.
    is_narrow = len(strips[0]) == 1
    by_strip = in_threads(examine, strips, fewest=2) if is_narrow else map(examine, strips)
    parts = [findings for found in by_strip for findings in found]
    if not parts:
        field.sample(1)  # says so if no pixel is valid
        raise InputError(
            "is constant, or has too few valid pixels together: there is no texture to scan."
        )
    findings = _gathered(parts, wide, large, detector.step * (factor or 1))
    return findings, tiling.score_rows(strips) if kept is None else kept


def _gathered(parts: list[Findings], wide: Findings, large: list[Outline], blur: int) -> Findings:
    """`blur` is how many pixels the overview may add all round an outline."""
    fine = [outline for part in parts for outline in part.outlines]
    fine = [one for one in fine if all(2 * one.shared_area(other) <= one.area for other in large)]
    # The tiles outline more finely than the overview, unless they caught only scraps.
    near = [_box_round(outline, blur) for outline in fine] if wide.outlines else []
    small = [outline for outline in wide.outlines if not any(outline is o for o in large)]
    coarse = [one for one in small if 2 * np.count_nonzero(one.without(near)) >= one.area]
    statistics = [part.statistic for part in parts if part.statistic]
    phases = [part.phase for part in parts if part.phase]
    phase = None
    if phases:
        phase = Phase(sum(p.count for p in phases), sum(p.share for p in phases) / len(parts))
    return Findings(
        large + coarse + fine,
        min(part.count for part in [*parts, wide]),
        max(statistics, key=lambda statistic: statistic.value, default=None),
        phase,
    )


def _box_round(outline: Outline, margin: int) -> Outline:
    box = tuple(slice(side.start - margin, side.stop + margin) for side in outline.box)
    return replace(outline, box=box, mask=np.broadcast_to(True, shape_of(box)))


class Tiling(NamedTuple):
    """One search's work on tiles. `large` are the overview's large regions, if it has one."""

    field: Field
    detector: Detector
    question: Question
    large: list[Outline] | None

    def examine(self, strip: list[Tile]) -> Iterator[tuple[Tile, Findings | None, Array]]:
        """Give each tile of a `strip`, its findings if it has a texture, and its core's score."""
        pictures = tiles.read_strip(self.field, strip)
        return in_threads(self._examine, list(zip(strip, pictures, strict=True)), fewest=2)

    def _examine(self, pair: tuple[Tile, Picture]) -> tuple[Tile, Findings | None, Array]:
        tile, picture = pair
        if not picture.has_texture():
            return tile, None, np.full(shape_of(tile.core), np.nan, np.float32)
        question = self.question
        if self.large is not None:
            settled = np.zeros(shape_of(tile.box), bool)
            for outline in self.large:
                settled |= outline.over(tile.box)
            question = replace(question, settled=settled)
        findings, score = self.detector.examine(picture, question)
        if picture.valid is not None:
            score[~picture.valid] = np.nan
        outlines = [_placed(outline, tile) for outline in findings.outlines]
        return tile, replace(findings, outlines=outlines), score[within(tile.core, tile.box)]

    def score_rows(self, strips: list[list[Tile]]) -> Rows:
        """Give the score of all the `strips`, made again as it is read."""
        shape = self.field.shape

        def strip_score(index: int) -> Array:
            strip = strips[index]
            band = (slice(strip[0].core[0].start, strip[-1].core[0].stop), slice(0, shape[-1]))
            scores = np.empty(shape_of(band), np.float32)
            for tile, _, score in self.examine(strip):
                scores[within(tile.core, band)] = score
            return scores if len(shape) == 2 else scores[None]

        starts = [first.plane or first.core[0].start for first, *_ in strips]
        return from_chunks(strip_score, starts, shape, np.dtype(np.float32), kept=2)


def _placed(outline: Outline, tile: Tile) -> Outline:
    box = out_of(outline.box, tile.box)
    if tile.plane is None:
        return replace(outline, box=box)
    return replace(outline, box=(slice(tile.plane, tile.plane + 1), *box), mask=outline.mask[None])


def shrinkage(shape: Shape) -> int | None:
    """Choose how many pixels lie along each of an overview's."""
    if len(shape) != 2:
        return None
    wanted = 1 if max(shape) <= tiles.TILE else math.ceil(2 * max(shape) / tiles.TILE)
    factor = min(wanted, min(shape) // NARROWEST)
    return factor if math.prod(shape) <= (factor * tiles.TILE) ** 2 else None


def overview(field: Field, factor: int) -> Picture:
    """Average an image in blocks."""

    def shrunk(values: Pixels) -> Array:
        return block_averages(Field(values, field.mask), (factor, factor), 0.5)

    values = shrunk(field.values)
    valid = ~np.isnan(values)
    colour = None
    if field.colour is not None:
        colour = np.nan_to_num(np.dstack([shrunk(one) for one in channels_in(field.colour)]))
    return Picture(np.nan_to_num(values), None if valid.all() else valid, colour)


def enlarged(outline: Outline, factor: int, shape: Shape) -> Outline:
    """Bring an `outline` from an overview, shrunk by `factor`, to an image of this `shape`."""
    box = tuple(
        slice(side.start * factor, min(side.stop * factor, length))
        for side, length in zip(outline.box, shape, strict=True)
    )
    rows, columns = within(box, box)
    mask = np.empty(shape_of(box), bool)
    for start in range(0, rows.stop, tiles.TILE):
        band = slice(start, min(start + tiles.TILE, rows.stop))
        mask[band] = at_pixels(outline.mask, factor, (band, columns), (factor - 1) / 2) >= 0.5
    return replace(outline, box=box, mask=mask)
