"""From a series to its changepoints, its regions and Priebe's regional analysis."""

import math
from dataclasses import replace

import numpy as np

from texstat_cli.engine.arrays import Array
from texstat_cli.engine.field import Field
from texstat_cli.errors import InputError
from texstat_cli.methods.scan.findings import Outline
from texstat_cli.methods.scan.priebe.series import analyse_series
from texstat_cli.methods.scan.regions import Maps, result_of
from texstat_cli.methods.scan.series.changes import FEWEST_VALUES, Changes, find_changes
from texstat_cli.results.scan import Changepoint, ScanResult
from texstat_cli.settings.scan import ScanSettings

MOST_VALUES = 2**22


def scan_series(field: Field, settings: ScanSettings) -> tuple[ScanResult, Maps]:
    """Find where a series changes."""
    if settings.method == "local" or settings.polarity != "both":
        raise InputError("is a series: drop --method local and --polarity, which are for images.")
    if field.size > MOST_VALUES:
        raise InputError(
            f"has over {MOST_VALUES:,} values: too many to scan. Average them in blocks, "
            "or use --crop."
        )
    values, valid = field.everything()
    places = np.arange(field.size) if valid is None else np.flatnonzero(valid)
    if len(places) < FEWEST_VALUES:
        raise InputError(f"has only {len(places)} values, and a changepoint needs {FEWEST_VALUES}.")
    values = values[places]

    def name(index: int) -> str:
        place = int(places[index])
        return field.labels[place] if field.labels else str(field.origin[0] + place)

    changes = find_changes(values.astype(float), settings.alpha)
    segments = changes.segments()
    means = [float(values[segment].mean(dtype=float)) for segment in segments]
    is_significant = changes.p_value < settings.alpha
    steady = values.astype(float)
    if is_significant:
        lengths = [segment.stop - segment.start for segment in segments]
        steady -= np.repeat(means, lengths) - steady.mean()
    analysis = analyse_series(values, steady, name, settings)
    points = [
        Changepoint(
            name(start - 1),
            field.origin[0] + int(places[start - 1]),
            changes.p_value,
            *means[index : index + 2],
        )
        for index, start in enumerate(changes.breaks)
    ]
    score = np.interp(
        np.arange(field.size), places[analysis.splits - 1], analysis.contrasts, np.nan, np.nan
    ).astype(np.float32)
    outlines = _stretches(changes, places, float(np.nanmax(score))) if is_significant else []
    result, maps = result_of(outlines, changes.p_value, score, field, settings.min_area)
    return replace(
        result,
        mixture=analysis.mixture,
        statistic=analysis.statistic,
        regional=analysis.regional,
        changepoint=points[_clearest(changes)],
        changepoints=tuple(points) if is_significant else (),
    ), maps


def _clearest(changes: Changes) -> int:
    """The break whose jump is largest for the lengths on its two sides."""
    lengths = np.array([segment.stop - segment.start for segment in changes.segments()])
    return int(np.argmax(np.diff(changes.levels()) ** 2 / (1 / lengths[1:] + 1 / lengths[:-1])))


def _stretches(changes: Changes, places: Array, peak: float) -> list[Outline]:
    """The segments that lie at least half the smallest jump from the longest."""
    segments = changes.segments()
    levels = changes.levels()
    usual = max(range(len(segments)), key=lambda at: (segments[at].stop - segments[at].start, at))
    least = np.abs(np.diff(levels)).min() / 2
    words = ("less spread", "more spread") if changes.in_spread else ("lower", "higher")
    outlines = []
    for index, segment in enumerate(segments):
        shift = levels[index] - levels[usual]
        if index != usual and abs(shift) >= least:
            side = slice(int(places[segment.start]), int(places[segment.stop - 1]) + 1)
            mask = np.ones(side.stop - side.start, bool)
            count = -math.log1p(-changes.p_value)
            outlines.append(Outline((side,), mask, count, peak, (words[int(shift > 0)],)))
    return outlines
