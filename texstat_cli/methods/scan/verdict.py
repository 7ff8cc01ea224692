"""From a field to its regions."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace

import numpy as np

from texstat_cli.engine.arrays import Array
from texstat_cli.engine.field import Field
from texstat_cli.engine.rows import Pixels, Rows
from texstat_cli.errors import InputError
from texstat_cli.methods.distributions import any_of
from texstat_cli.methods.scan import regional
from texstat_cli.methods.scan.detectors import detector_for, feature_field, model_of
from texstat_cli.methods.scan.outlines import Outline
from texstat_cli.methods.scan.parts import large_part, lifted
from texstat_cli.methods.scan.reference import compare_whole, require_match
from texstat_cli.methods.scan.regions import framed, joined, label_image, region_of
from texstat_cli.methods.scan.search import Findings, search
from texstat_cli.methods.scan.series import scan_series
from texstat_cli.methods.scan.windows import WindowDetector
from texstat_cli.results.scan import Reference, ScanResult
from texstat_cli.settings import ScanSettings


@dataclass(frozen=True)
class Maps:
    """The score and the labels, in the shape of the whole picture."""

    score: Pixels
    labels: Pixels


def scan_field(
    field: Field,
    settings: ScanSettings,
    reference: Reference | None = None,
    labels: Pixels | None = None,
) -> tuple[ScanResult, Maps]:
    """`labels` are the user's own regions, to be compared with each other."""
    if reference:
        require_match(field, reference)
    scanned = feature_field(field, settings)
    if field.ndim == 1:
        return _series(scanned, settings, labels)
    # A reference adds a test of the whole, and the user's regions another. They share alpha.
    tests = 1 + (reference is not None) + (labels is not None)
    alpha = 1 - (1 - settings.alpha) ** (1 / tests)
    detector = detector_for(scanned, settings, reference.mixture if reference else None)
    findings, score = search(scanned, detector, alpha, reference.peaks if reference else None)
    if not findings.searched:
        field.sample(1)  # says so if no pixel is valid
        raise InputError(
            "is constant, or has too few valid pixels together: there is no texture to scan."
        )
    outlines = [
        replace(outline, count=outline.count * tests) for outline in joined(findings.outlines)
    ]
    p_values = [-math.expm1(-findings.count * tests)]
    if field.ndim == 2 and (part := large_part(scanned, alpha)):
        score, part = lifted(score, part) if settings.method == "texture" else (score, part)
        outlines = [part, *(outline for outline in outlines if not outline.overlaps(part))]
        p_values.append(any_of(-math.expm1(-part.count), tests))
    if reference:
        p_value, differs = compare_whole(_outside(scanned, outlines), reference)
        p_values.append(any_of(p_value, tests))
        if p_value < alpha:
            outlines.append(_everywhere(field, p_values[-1], differs))
    result, maps = _result(outlines, min(p_values), score, field, settings)
    if isinstance(detector, WindowDetector):
        result = _with_priebe(result, scanned, detector, findings, labels, settings, tests)
    return result, maps


def _outside(field: Field, outlines: list[Outline]) -> Field:
    """Without the regions, so that one defect is not also a difference all over."""
    labels = label_image(outlines, field)

    def read(start: int, stop: int) -> Array:
        clear = labels[start:stop] == 0
        return np.asarray(clear if field.mask is None else clear & field.mask[start:stop])

    return replace(field, mask=Rows(field.shape, np.dtype(bool), read)) if outlines else field


def _result(
    outlines: list[Outline], p_value: float, score: Pixels, field: Field, settings: ScanSettings
) -> tuple[ScanResult, Maps]:
    found, outlines = (
        len(outlines),
        [o for o in outlines if np.count_nonzero(o.mask) >= settings.min_area],
    )
    if settings.feature == "cv":
        outlines = [
            replace(outline, differs=_as_roughness(outline.differs)) for outline in outlines
        ]
    regions = tuple(region_of(outline, label, field) for label, outline in enumerate(outlines, 1))
    maps = Maps(framed(score, field, math.nan), framed(label_image(outlines, field), field, 0))
    return ScanResult(
        "nonhomogeneous" if regions else "homogeneous", p_value, regions, found - len(regions)
    ), maps


def _as_roughness(words: tuple[str, ...]) -> tuple[str, ...]:
    """The words describe the scanned map, where dark means smooth."""
    renamed = (word.replace("darker", "smoother").replace("brighter", "rougher") for word in words)
    return tuple(word for word in renamed if word.startswith(("smoother", "rougher"))) or (
        "other roughness",
    )


def _everywhere(field: Field, p_value: float, differs: tuple[str, ...]) -> Outline:
    box, mask = (
        tuple(slice(0, length) for length in field.shape),
        np.broadcast_to(True, field.shape),
    )
    return Outline(
        box,
        mask,
        -math.log1p(-p_value),
        peak=math.nan,
        differs=tuple(f"{word} all over" for word in differs),
    )


def _with_priebe(
    result: ScanResult,
    field: Field,
    detector: WindowDetector,
    findings: Findings,
    labels: Pixels | None,
    settings: ScanSettings,
    tests: int,
) -> ScanResult:
    result = replace(result, mixture=detector.model.mixture, statistic=findings.statistic)
    if labels is None:
        table = detector.table(field)
        if table is None:
            return result
        areas = np.full(len(table.names), detector.window**2)
        return replace(
            result,
            regional=table,
            statistic=regional.tile_test(field, table, areas, detector.model, settings.seed),
        )
    table, statistic = regional.compare_labelled(field, labels, detector.model, settings.seed)
    p_value = any_of(statistic.p_value, tests)
    verdict = "nonhomogeneous" if p_value < settings.alpha else result.verdict
    return replace(
        result,
        verdict=verdict,
        p_value=min(result.p_value, p_value),
        regional=table,
        statistic=statistic,
    )


def _series(field: Field, settings: ScanSettings, labels: Pixels | None) -> tuple[ScanResult, Maps]:
    if labels is not None or settings.method == "local":
        raise InputError(
            "is a series, which is scanned by borrowed strength in windows: drop --regions and --method local."
        )
    model = model_of(field, settings)
    found = scan_series(field, model, settings)
    change, outlines = found.changepoint, []
    if change.p_value < settings.alpha:
        # The shorter side is the one that differs.
        split = change.index - field.origin[0] + 1
        side, rise = (
            (slice(0, split), -1) if 2 * split <= field.size else (slice(split, field.size), 1)
        )
        shift = (
            rise
            * (change.mean_after - change.mean_before)
            / math.sqrt(field.glimpse.var(dtype=float) or 1)
        )
        word = "other spread or shape" if abs(shift) < 0.25 else "higher" if shift > 0 else "lower"
        mask = np.ones(side.stop - side.start, bool)
        outlines = [
            Outline(
                (side,),
                mask,
                -math.log1p(-change.p_value),
                peak=float(np.nanmax(found.score)),
                differs=(word,),
            )
        ]
    result, maps = _result(outlines, change.p_value, found.score, field, settings)
    return replace(
        result,
        mixture=model.mixture,
        statistic=found.statistic,
        regional=found.regional,
        changepoint=change,
    ), maps
