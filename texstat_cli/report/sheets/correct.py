"""What `correct` shows: the image before and after, and what was removed."""

import numpy as np

from texstat_cli.engine.arrays import Array
from texstat_cli.engine.field import Field
from texstat_cli.report.sheets.axes import round_ticks
from texstat_cli.report.sheets.maps import DARK_TO_LIGHT, smooth_map
from texstat_cli.report.sheets.panels import Key, Panel, Sheet
from texstat_cli.report.sheets.photos import grey_range, photo, picture, series_chart, smooth_line
from texstat_cli.report.sheets.sections import Section, through_extreme
from texstat_cli.results.correct import CorrectResult


def correct_sheet(result: CorrectResult, before: Field, after: Field) -> Sheet:
    """Show a correction."""
    if not result.changed:
        return Sheet("unchanged", [picture(before, "No shading was found")])
    removed = {"Brightness": (result.brightness, "grey levels"), "Gain": (result.gain, "a factor")}
    varying = {name: entry for name, entry in removed.items() if _varies(entry[0])}
    panels: list[Panel]
    if before.ndim == 1:
        panels = [series_chart(before, "Before"), series_chart(after, "After")]
        for name, (values, unit) in varying.items():
            panels.append(smooth_line(before, f"{name} removed", values, unit))
        return Sheet("corrected", panels)
    section = through_extreme(before, result.brightness)
    limits = grey_range(section)
    panels = [
        photo(section, "Before", limits),
        photo(Section(after, section.axis, section.index), "After", limits),
    ]
    for name, (values, unit) in varying.items():
        panels.append(_map(section, f"{name} removed, as {unit}", values))
    return Sheet("corrected", panels)


def _varies(values: Array) -> bool:
    """Whether by more than rounding."""
    return bool(np.nanmax(values) - np.nanmin(values) > 1e-5 * np.nanmax(np.abs(values)))


def _map(section: Section, title: str, values: Array) -> Panel:
    low = float(np.nanmin(values))
    span = float(np.nanmax(values)) - low
    ticks = {(value - low) / span: text for value, text in round_ticks(low, low + span).items()}
    return smooth_map(section, title, (values - low) / span, Key(DARK_TO_LIGHT, ticks))
