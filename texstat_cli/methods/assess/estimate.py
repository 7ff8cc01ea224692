"""The mean with an honest interval, the integral range (Blanc et al., equations 10-11), and the size needed."""

from __future__ import annotations

import math
from dataclasses import replace

from texstat_cli.engine.arrays import Shape
from texstat_cli.methods.assess.channels import Detrended, average
from texstat_cli.methods.assess.drift import degrees_of_freedom
from texstat_cli.methods.assess.modes import Modes
from texstat_cli.methods.assess.spectrum import Spectrum
from texstat_cli.methods.distributions import t_critical
from texstat_cli.results.measurement import Estimate, Phase, PhysicalRanges, Requirement

MISS = 0.05


def texture_variance(part: Detrended, spectrum: Spectrum, modes: Modes) -> float:
    """The variance about the trend, with the chance share that detrending took away put back."""
    return part.variance + float(spectrum.tested.mean()) * len(modes.basis) / modes.total


def estimate_mean(
    part: Detrended,
    spectrum: Spectrum,
    modes: Modes,
    lengths: tuple[float | None, ...],
    precision: float | None,
) -> Estimate:
    mean = part.cells.centre + average(part.means, modes)
    variance = texture_variance(part, spectrum, modes)
    error, freedom = (
        math.sqrt(spectrum.zero / modes.total),
        degrees_of_freedom(spectrum.zero_variance),
    )
    half = t_critical(MISS, freedom) * error
    integral_range = spectrum.zero / variance
    return Estimate(
        mean=mean,
        interval=(mean - half, mean + half),
        standard_error=error,
        degrees_of_freedom=freedom,
        standard_deviation=math.sqrt(variance),
        pixels=round(modes.total),
        integral_range=integral_range,
        ranges_in_view=modes.total / integral_range,
        correlation_length=lengths,
        required=requirement(mean, half, part.cells.shape, precision),
    )


def in_physical_units(estimate: Estimate, pixel_size: tuple[float, ...] | None) -> Estimate:
    if pixel_size is None:
        return estimate
    lengths = (
        length and length * size
        for length, size in zip(estimate.correlation_length, pixel_size, strict=True)
    )
    return replace(
        estimate,
        physical=PhysicalRanges(estimate.integral_range * math.prod(pixel_size), tuple(lengths)),
    )


def as_phase(
    label: float, fraction: float, of: Estimate, shape: Shape, precision: float | None
) -> Phase:
    half = (of.interval[1] - of.interval[0]) / 2
    required = requirement(fraction, half, shape, precision)
    return Phase(
        label,
        fraction,
        fraction_interval(fraction, half),
        of.standard_error,
        of.degrees_of_freedom,
        of.integral_range,
        required,
    )


def fraction_interval(fraction: float, half: float) -> tuple[float, float]:
    """Wilson's interval for the effective sample size: within 0 to 1, and lopsided for a rare phase."""
    if not 0 < fraction < 1:
        return max(0, fraction - half), min(1, fraction + half)
    spread = half**2 / (fraction * (1 - fraction))
    middle, reach = fraction + spread / 2, math.sqrt(half**2 + spread**2 / 4)
    return (middle - reach) / (1 + spread), (middle + reach) / (1 + spread)


def requirement(
    value: float, half: float, shape: Shape, precision: float | None
) -> Requirement | None:
    """By equation 11 the interval narrows as the root of the area. A mean of 0 has no relative precision."""
    if precision is None or value == 0:
        return None
    achieved = half / abs(value)
    times = (achieved / precision) ** 2
    sides = tuple(math.ceil(length * times ** (1 / len(shape))) for length in shape)
    return Requirement(precision, achieved, max(1, math.ceil(times)), sides)
