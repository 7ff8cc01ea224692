"""Run a detector over all the pieces of a field, and gather what is significant."""

from __future__ import annotations

import functools
import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from texstat_cli.engine.arrays import Array, Shape
from texstat_cli.engine.field import Band, Field
from texstat_cli.engine.rows import Pixels, Rows, from_chunks
from texstat_cli.engine.threads import in_threads
from texstat_cli.methods.scan import pieces
from texstat_cli.methods.scan.evidence import Detector, Survey
from texstat_cli.methods.scan.outlines import Outline, lines_through, one_each, trace
from texstat_cli.methods.scan.peaks import expected_counts, find_summits
from texstat_cli.methods.scan.pieces import Piece
from texstat_cli.methods.scan.texture import TextureDetector
from texstat_cli.methods.scan.traits import Describer
from texstat_cli.results.scan import Peaks, Statistic

# One image's maps share their peaks, so n of them count as n to this power. Measured on clean textures.
SHARED_PEAKS = 0.9
# A piece with fewer valid pixels than this has no texture of its own to go by.
FEWEST_PIXELS = 256
# The heat map of a larger field is not kept, but made again when its rows are asked for.
MOST_KEPT = 2**26
OVERVIEW = "overview "


@dataclass(frozen=True)
class Findings:
    """`count` is how many peaks as surprising as the highest a clean field would have."""

    outlines: list[Outline] = field(default_factory=list)
    count: float = math.inf
    statistic: Statistic | None = None
    searched: bool = False


def surveys(
    field: Field, detector: Detector, strip: list[Piece]
) -> Iterator[tuple[Piece, Band, Survey | None]]:
    bands = pieces.read_strip(field, strip)
    return zip(strip, bands, in_threads(functools.partial(survey, detector), bands), strict=True)


def survey(detector: Detector, band: Band) -> Survey | None:
    kept = band.kept()
    if kept.size < FEWEST_PIXELS or kept.min() == kept.max():
        return None
    found = detector(
        band.values if band.valid is None else np.where(band.valid, band.values, kept[0]),
        band.valid,
    )
    if band.valid is not None:
        found.score[~band.valid] = np.nan
    return found


def needs_overview(field: Field, detector: Detector) -> bool:
    return (
        isinstance(detector, TextureDetector)
        and field.ndim == 2
        and max(field.shape) > pieces.TILE
        and min(field.shape) * pieces.OVERVIEW >= 64 * max(field.shape)
    )


def search(
    field: Field, detector: Detector, alpha: float, good: Mapping[str, Peaks] | None
) -> tuple[Findings, Pixels]:
    """The findings in the field's own coordinates, and its heat map."""
    strips, wide = pieces.strips(field.shape, detector), needs_overview(field, detector)
    judge = functools.partial(
        _judge, trials=sum(map(len, strips)) + wide, limit=-math.log1p(-alpha), good=good
    )
    kept = np.empty(field.shape, np.float32) if field.size <= MOST_KEPT else None

    def examine(strip: list[Piece]) -> list[Findings]:
        def one(pair: tuple[Piece, Band]) -> Findings:
            piece, band = pair
            found = survey(detector, band)
            if kept is not None:
                (kept if piece.plane is None else kept[piece.plane])[piece.core] = (
                    found.score[piece.own] if found else np.nan
                )
            return _placed(judge(found, band, "", piece.own), piece) if found else Findings()

        return list(
            in_threads(
                one, list(zip(strip, pieces.read_strip(field, strip), strict=True)), fewest=2
            )
        )

    # Narrow strips are shared among the cores, and wide ones piece by piece.
    parts = [
        part
        for some in (
            in_threads(examine, strips, fewest=2) if len(strips[0]) == 1 else map(examine, strips)
        )
        for part in some
    ]
    outlines = [outline for part in parts for outline in part.outlines]
    if wide and (found := survey(detector, (small := pieces.overview(field))[0])):
        parts.append(judge(found, small[0], OVERVIEW, None))
        coarse = (_enlarged(outline, small[1], field.shape) for outline in parts[-1].outlines)
        outlines += [outline for outline in coarse if _adds_to(outline, outlines)]
    statistic = max(
        (part.statistic for part in parts if part.statistic), key=lambda t: t.value, default=None
    )
    return Findings(
        outlines, min(part.count for part in parts), statistic, any(part.searched for part in parts)
    ), _score_rows(field, detector, strips) if kept is None else kept


def _judge(
    found: Survey,
    band: Band,
    prefix: str,
    core: tuple[slice, ...] | None,
    *,
    trials: int,
    limit: float,
    good: Mapping[str, Peaks] | None,
) -> Findings:
    outlines, least = [], math.inf
    for departure in found.departures:
        summits = find_summits(departure)
        counts = expected_counts(
            summits, departure, good.get(prefix + departure.name) if good else None
        )
        counts = counts * trials * len(found.departures) ** SHARED_PEAKS
        for side, positions in zip(
            core or (), (summits.places * departure.step + departure.offset).T, strict=False
        ):
            counts[(positions < side.start) | (positions >= side.stop)] = np.inf
        least = min(least, float(counts.min(initial=np.inf)))
        outlines += [
            trace(departure, summits, int(i), float(counts[i]), band.values.shape)
            for i in np.flatnonzero(counts < limit)
        ]
    outlines += lines_through(outlines, found.departures, band.values.shape)
    statistic, searched = None, any(departure.searched.any() for departure in found.departures)
    if found.diameter:
        value, departure = found.diameter
        statistic = Statistic(
            value,
            -math.expm1(
                -trials
                * float(expected_counts(find_summits(departure), departure).min(initial=np.inf))
            ),
        )
    return Findings(_described(one_each(outlines), band, found.score), least, statistic, searched)


def _described(outlines: list[Outline], band: Band, score: Array) -> list[Outline]:
    outlines = [replace(o, mask=o.mask & ~np.isnan(score[o.box])) for o in outlines]
    if not (outlines := [outline for outline in outlines if outline.mask.any()]):
        return []
    describer = Describer(*band)
    return [
        replace(
            o,
            peak=float(score[o.box][o.mask].max()),
            differs=(describer.line if o.is_line else describer.region)(o.box, o.mask),
        )
        for o in outlines
    ]


def _placed(findings: Findings, piece: Piece) -> Findings:
    def moved(outline: Outline) -> Outline:
        box = tuple(
            slice(side.start + by.start, side.stop + by.start)
            for side, by in zip(outline.box, piece.box, strict=True)
        )
        if piece.plane is None:
            return replace(outline, box=box)
        return replace(
            outline, box=(slice(piece.plane, piece.plane + 1), *box), mask=outline.mask[None]
        )

    return replace(findings, outlines=list(map(moved, findings.outlines)))


def _enlarged(outline: Outline, factor: int, shape: Shape) -> Outline:
    box = tuple(
        slice(side.start * factor, min(side.stop * factor, length))
        for side, length in zip(outline.box, shape, strict=True)
    )
    return replace(
        outline,
        box=box,
        mask=outline.mask[np.ix_(*(np.arange(side.stop - side.start) // factor for side in box))],
    )


def _adds_to(coarse: Outline, fine: list[Outline]) -> bool:
    """The tiles outline more finely, unless they caught only scraps of it."""
    return sum(outline.length for outline in fine if outline.overlaps(coarse)) < coarse.length / 2


def _score_rows(field: Field, detector: Detector, strips: list[list[Piece]]) -> Rows:
    def strip_score(index: int) -> Array:
        strip = strips[index]
        top = strip[0].core[0].start
        score = np.full((strip[-1].core[0].stop - top, field.shape[-1]), np.nan, np.float32)
        for piece, _, found in surveys(field, detector, strip):
            if found:
                score[piece.core[0].start - top : piece.core[0].stop - top, piece.core[1]] = (
                    found.score[piece.own]
                )
        return score if field.ndim == 2 else score[None]

    starts = [
        strip[0].core[0].start if strip[0].plane is None else strip[0].plane for strip in strips
    ]
    return from_chunks(strip_score, starts, field.shape, np.dtype(np.float32), kept=2)
