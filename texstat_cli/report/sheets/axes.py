"""The scales of a chart: their limits and their ticks."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from texstat_cli.engine.arrays import Array
from texstat_cli.report.sheets.panels import Chart
from texstat_cli.report.text import visible
from texstat_cli.units import unit_for

MOST_STEPS = 6
# The room that is left beyond the data, as a share of their range.
MARGIN = 0.05
# Names along an axis may take this many letters in all.
MOST_LETTERS = 40
SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


@dataclass(frozen=True)
class Scale:
    """One axis. `low` and `high` are logarithms if it is logarithmic. `ticks` are by value."""

    low: float
    high: float
    logarithmic: bool
    ticks: Mapping[float, str]

    def place(self, values: ArrayLike) -> Array:
        """Say where values lie along it, from 0 to 1. What cannot be drawn is NaN."""
        return np.asarray((_measured(values, self.logarithmic) - self.low) / (self.high - self.low))


def scales_of(chart: Chart) -> tuple[Scale, Scale]:
    """Fit the axes to a chart's lines."""
    heights = (values for line in chart.lines for values in (line.y, line.low, line.high))
    x = _scale((line.x for line in chart.lines), chart.log_x, chart.x_names)
    y = _scale((values for values in heights if values is not None), chart.log_y, None)
    return x, y


def round_ticks(low: float, high: float) -> dict[float, str]:
    """Choose round numbers between two limits."""
    least_step = (high - low) / MOST_STEPS
    power = math.floor(math.log10(least_step))
    step = next(size * 10.0**power for size in (1, 2, 5, 10) if size * 10.0**power >= least_step)
    values = [count * step for count in range(math.ceil(low / step), math.floor(high / step) + 1)]
    if not 1e-6 < step < 1e7:
        return {value: f"{value:.9g}" for value in values}
    places = max(0, -math.floor(math.log10(step * 1.001)))
    return {value: f"{value:,.{places}f}" for value in values}


def _scale(
    series: Iterable[ArrayLike], logarithmic: bool, names: Mapping[float, str] | None
) -> Scale:
    values = np.concatenate([[], *(_measured(each, logarithmic) for each in series)])
    values = values[np.isfinite(values)]
    if not values.size:
        return Scale(0, 1, logarithmic, {})
    margin = MARGIN * (np.ptp(values) or abs(values[0]) or 1)
    low = float(values.min() - margin)
    high = float(values.max() + margin)
    if names:
        return Scale(low, high, logarithmic, _shortened(names))
    ticks = _log_ticks(low, high) if logarithmic else round_ticks(low, high)
    return Scale(low, high, logarithmic, ticks)


def _measured(values: ArrayLike, logarithmic: bool) -> Array:
    array = np.atleast_1d(np.asarray(values, float))
    return np.log10(np.where(array > 0, array, np.nan)) if logarithmic else array


def _log_ticks(low: float, high: float) -> dict[float, str]:
    powers = range(math.ceil(low), math.floor(high) + 1)
    if len(powers) >= 3:
        kept = powers[:: math.ceil(len(powers) / MOST_STEPS)]
        return {10.0**power: "10" + str(power).translate(SUPERSCRIPTS) for power in kept}
    decades = range(powers.start - 1, powers.stop)
    values = [size * 10.0**power for power in decades for size in (1, 2, 5)]
    inside = [value for value in values if low <= math.log10(value) <= high]
    if len(inside) < 2:
        return round_ticks(10**low, 10**high)
    return {value: f"{value:,g}" for value in inside[:: math.ceil(len(inside) / MOST_STEPS)]}


def _shortened(names: Mapping[float, str]) -> dict[float, str]:
    """Keep the ends of long names, where those of a series differ."""
    room = max(2, MOST_LETTERS // len(names))
    shown = {position: visible(name) for position, name in names.items()}
    return {
        position: name if len(name) <= room else "…" + name[1 - room :]
        for position, name in shown.items()
    }


def in_units(
    pixels: Sequence[float], sizes: Sequence[float] | None, axis: int = -1
) -> tuple[Array, str]:
    """Give rising lengths along an axis in a physical unit that suits them, or else in pixels."""
    if not sizes:
        return np.array(pixels), "px"
    unit, metres = unit_for(pixels[-1] * sizes[axis])
    return np.multiply(pixels, sizes[axis] / metres), unit
