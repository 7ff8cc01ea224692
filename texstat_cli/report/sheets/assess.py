"""What `assess` shows: the image, each check's trend with the worst first, and the curves."""

from dataclasses import dataclass, replace

import numpy as np

from texstat_cli.engine.arrays import Array
from texstat_cli.engine.boxes import Box, box_at, within
from texstat_cli.engine.field import Field
from texstat_cli.report.sheets.curve import curve_charts
from texstat_cli.report.sheets.maps import DIVERGING, smooth_map
from texstat_cli.report.sheets.measurement import largest_object
from texstat_cli.report.sheets.panels import Key, Panel, Sheet
from texstat_cli.report.sheets.photos import photo, series_chart, smooth_line
from texstat_cli.report.sheets.sections import Section, through_extreme
from texstat_cli.report.text import places_for
from texstat_cli.report.views import checks
from texstat_cli.report.views.assess import VERDICTS
from texstat_cli.report.views.specimen import left_out_sentence
from texstat_cli.results.assess import STRONG, AssessResult, Check, Grid

NAMES = {"brightness": "grey level", "contrast": "contrast (standard deviation)"}
# The two ends of what has no unit that a user measures in.
ENDS = {
    "coarseness": ("finer", "typical", "coarser"),
    "elongation": ("rounder", "typical", "longer"),
}
OTHER_ENDS = ("one way", "typical", "the other")
# The colours of a check that passes end this many times beyond its trend, so that it looks pale.
PALER_IF_TOLERATED = 2.5
PALER_IF_STEADY = 8


@dataclass(frozen=True)
class _Trend:
    """A check, and its map in the user's units where there are some."""

    name: str
    check: Check
    values: Array

    @property
    def fails(self) -> bool:
        return self.check.verdict == "nonstationary"

    @property
    def rank(self) -> tuple[bool, bool, float]:
        return self.fails, self.check.tolerated, (self.check.drift or 0) / STRONG[self.name]

    @property
    def limits(self) -> tuple[float, float]:
        """The ends of its colour scale, which is white at its mean."""
        mean = float(np.nanmean(self.values))
        reach = float(np.nanmax(np.abs(self.values - mean))) or 1
        if not self.fails:
            reach *= PALER_IF_TOLERATED if self.check.tolerated else PALER_IF_STEADY
        return mean - reach, mean + reach

    @property
    def quantity(self) -> str:
        if self.check.phase and self.check.phase.isalpha():
            return f"the {self.check.phase} phase"
        quantity = self.check.quantity or self.name
        return NAMES.get(quantity, quantity)

    @property
    def title(self) -> str:
        check = self.check
        if check.verdict == "inconclusive":
            return f"{self.name.capitalize()}: too few features to judge"
        if not self.fails:
            state = "drifts, but passes" if check.tolerated else "passes"
            return f"{self.name.capitalize()} {state}: {self.quantity}"
        cause = f", from the {check.cause}" if check.cause else ""
        return f"{self.name.capitalize()} FAILS: {self.quantity}{cause}"


def assess_sheet(result: AssessResult, field: Field) -> Sheet:
    """Show whether a field is uniform, and where it is not."""
    trends = sorted(_trends(result), key=lambda trend: trend.rank, reverse=True)
    panels: list[Panel]
    if field.ndim == 1:
        panels = [series_chart(field, "Series"), *(_line(trend, field) for trend in trends)]
    else:
        panels = _rasters(trends, field, result.grid)
    remarks = [*checks.notes(result, field), left_out_sentence(result.left_out)]
    if result.reason:
        remarks.insert(0, f"It is {result.reason}.")
    telling = 1 + sum(trend.fails or trend.check.tolerated for trend in trends)
    more = [*panels[telling:], *curve_charts(result.curve)]
    first = [*panels[:telling], *largest_object(result, field)]
    return Sheet(VERDICTS[result.verdict].lower(), first, list(filter(None, remarks)), more)


def _trends(result: AssessResult) -> list[_Trend]:
    trends = []
    for name, check in result.checks.items():
        if check.values is not None:
            percent = 1 if check.phase_range is None else 100
            trends.append(_Trend(name, check, percent * check.values))
        elif check.trend is not None:
            trends.append(_Trend(name, check, check.trend))
    return trends


def _rasters(trends: list[_Trend], field: Field, grid: Grid) -> list[Panel]:
    box = box_at(grid.origin, grid.shape)
    drifting = [trend for trend in trends if trend.check.place is not None]
    first = _section(drifting[0], field, box) if drifting else Section.middle(field)
    image = photo(first, "Image")
    panels: list[Panel] = [replace(image, role="finding") if trends and trends[0].fails else image]
    for trend in trends:
        section = _section(trend, field, box) if trend.fails else first
        low, high = trend.limits
        places = (trend.values - low) / (high - low)
        key = Key(DIVERGING, _ticks(trend))
        panels.append(smooth_map(section, section.titled(trend.title), places, key, box))
    return panels


def _section(trend: _Trend, field: Field, box: Box) -> Section:
    judged = within(box, field.box)
    found = through_extreme(field.crop(judged), trend.values)
    return Section(field, found.axis, judged[found.axis].start + found.index)


def _ticks(trend: _Trend) -> dict[float, str]:
    """Mark a drift's own extremes, which are the numbers in its sentence."""
    if trend.check.values is None:
        return dict(zip((0, 0.5, 1), ENDS.get(trend.quantity, OTHER_ENDS), strict=True))
    low, high = trend.limits
    values = [np.nanmean(trend.values)]
    if trend.check.place is not None:
        values = [np.nanmin(trend.values), np.nanmax(trend.values)]
    sign = "" if trend.check.phase_range is None else "%"
    decimals = places_for(np.ptp(values) or high - low)
    return {(value - low) / (high - low): f"{value:.{decimals}f}{sign}" for value in values}


def _line(trend: _Trend, field: Field) -> Panel:
    label = "level" if trend.name == "mean" else "scatter"
    if trend.check.values is None:
        label = f"{trend.quantity}, relative change"
    elif trend.check.phase_range is not None:
        label = f"{trend.quantity} (%)"
    return smooth_line(field, trend.title.partition(":")[0], trend.values, label)
