"""From a field to its regions."""

import math
from dataclasses import replace

import numpy as np

from texstat_cli.engine.arrays import Array
from texstat_cli.engine.boxes import whole_box
from texstat_cli.engine.field import Field
from texstat_cli.engine.rows import Pixels
from texstat_cli.errors import InputError
from texstat_cli.methods.distributions import Variance, any_of
from texstat_cli.methods.scan import tiles
from texstat_cli.methods.scan.detectors import (
    feature_field,
    texture_detector,
    window_detector,
)
from texstat_cli.methods.scan.findings import Detector, Outline
from texstat_cli.methods.scan.priebe import regional
from texstat_cli.methods.scan.priebe.detector import WindowDetector
from texstat_cli.methods.scan.reference.detector import MemoryDetector
from texstat_cli.methods.scan.reference.make import require_match
from texstat_cli.methods.scan.reference.pixels import refitted, shows_parts
from texstat_cli.methods.scan.reference.whole import judge_whole, share_of
from texstat_cli.methods.scan.regions import Maps, joined, result_of
from texstat_cli.methods.scan.search import search
from texstat_cli.methods.scan.series.verdict import scan_series
from texstat_cli.methods.scan.texture.detector import PartDetector
from texstat_cli.results.scan import Reference, ScanResult
from texstat_cli.settings.scan import ScanSettings

# A slice is blank if it has under this share of the median slice's contrast.
BLANK = 0.2


def scan_field(
    field: Field,
    settings: ScanSettings,
    reference: Reference | None = None,
    labels: Pixels | None = None,
) -> tuple[ScanResult, Maps]:
    """Find the regions of a field that differ from the rest, or from known-good images."""
    if reference:
        require_match(field, reference)
    scanned = feature_field(field, settings)
    if field.ndim == 1:
        if labels is not None:
            raise InputError("is a series, which is scanned in windows: drop --regions.")
        return scan_series(scanned, settings)
    tests = 1 + share_of(reference) + (labels is not None)
    limit = -math.log1p(-settings.alpha) / tests
    detector, coarse = _detectors(scanned, settings, reference)
    findings, score = search(scanned, detector, limit, coarse)
    outlines = joined(findings.outlines)
    if field.ndim == 3:
        outlines += joined(blank_slices(scanned, limit))
    counts = [findings.count, *(outline.count for outline in outlines)]
    if reference:
        outlines, count = judge_whole(scanned, outlines, reference, limit)
        counts.append(count)
    outlines = [_reported(outline, tests, settings) for outline in outlines]
    p_value = -math.expm1(-min(counts) * tests)
    result, maps = result_of(outlines, p_value, score, field, settings.min_area)
    result = replace(result, statistic=findings.statistic, phase=findings.phase)
    if not isinstance(detector, WindowDetector):
        return result, maps
    result = replace(result, mixture=detector.model.mixture)
    if labels is None:
        return _with_windows_compared(result, scanned, detector, settings.seed), maps
    table, statistic = regional.compare_labelled(scanned, labels, detector.model, settings.seed)
    p_value = any_of(statistic.p_value, math.ceil(tests))
    return replace(
        result,
        verdict="nonhomogeneous" if p_value < settings.alpha else result.verdict,
        p_value=min(result.p_value, p_value),
        regional=table,
        statistic=statistic,
    ), maps


def _detectors(
    field: Field, settings: ScanSettings, reference: Reference | None
) -> tuple[Detector, Detector | None]:
    """The detector for tiles, and any for the overview."""
    if settings.is_priebe:
        windows = window_detector(field, settings, reference.mixture if reference else None)
        windows = replace(windows, good=reference.peaks if reference else None)
        # An overview knows no reference, so it would report the parts that good images have too.
        has_parts = reference and reference.pixels and shows_parts(reference.pixels, settings)
        return windows, None if has_parts else PartDetector()
    detector = texture_detector(settings)
    if reference and reference.pixels:
        memory = reference.memory or refitted(reference.pixels, reference.traits[0], settings)
        if memory:
            return MemoryDetector(memory, detector), None
    return detector, detector if max(field.shape) > tiles.TILE else None


def _reported(outline: Outline, tests: float, settings: ScanSettings) -> Outline:
    words = outline.differs
    if settings.feature == "cv":
        # The words describe the scanned map, where dark means smooth.
        renamed = (w.replace("darker", "smoother").replace("brighter", "rougher") for w in words)
        words = tuple(word for word in renamed if word.startswith(("smoother", "rougher")))
    return replace(outline, count=outline.count * tests, differs=words or ("other roughness",))


def _with_windows_compared(
    result: ScanResult, field: Field, detector: WindowDetector, seed: int
) -> ScanResult:
    table = detector.table(field)
    if table is None:
        return result
    areas = np.full(len(table.names), detector.window**2)
    statistic = regional.tile_test(field, table, areas, detector.model, seed)
    return replace(result, regional=table, statistic=statistic)


def blank_slices(field: Field, limit: float) -> list[Outline]:
    """Find the slices whose contrast is nearly none, and far below that of the others."""

    def contrast(start: int, stop: int) -> float:
        kept = field.band(start, stop).kept()
        return float(kept.std(dtype=float)) if kept.size > 1 else np.nan

    contrasts: Array = np.array(list(field.sweep(contrast, 1)))
    known = contrasts[~np.isnan(contrasts)]
    if len(known) < 3:
        return []
    least = BLANK * np.median(known)
    others = known[known >= least]
    variance = Variance(others.var(ddof=1) * (1 + 1 / len(others)), len(others) - 1)
    outlines = []
    for plane in np.flatnonzero(contrasts < least).tolist():
        count = len(known) * variance.p_value(contrasts[plane] - others.mean()) / 2
        if count < limit:
            mask = field.band(plane, plane + 1).known
            box = (slice(plane, plane + 1), *whole_box(field.shape[1:]))
            outlines.append(Outline(box, mask, count, differs=("blank slice",)))
    return outlines
