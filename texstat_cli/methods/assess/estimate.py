"""The mean or the phases with honest intervals, and the size needed (Blanc, equations 10-11)."""

import math
from dataclasses import replace

import numpy as np

from texstat_cli.engine.arrays import NEGLIGIBLE, Array, Shape, along
from texstat_cli.engine.boxes import central_box
from texstat_cli.engine.cells import Cells
from texstat_cli.engine.field import Field
from texstat_cli.engine.rows import LARGE_FIELD
from texstat_cli.engine.sampling import SAMPLED
from texstat_cli.methods.assess.drift import degrees_of_freedom
from texstat_cli.methods.assess.modes import modes_of
from texstat_cli.methods.assess.spectrum import fit_spectra
from texstat_cli.methods.assess.texture import Texture
from texstat_cli.methods.distributions import Variance
from texstat_cli.results.measurement import Estimate, Interval, Phase, PhysicalRanges, Requirement

# The allowance for unequal features. Whittle's variance of log S(0) is that of a Gaussian field.
# In real materials a few large features hold much of it. That adds this much over the number of
# integral ranges in view, up to so many times Whittle's.
UNEQUAL_FEATURES = 80.0
MOST_ALLOWANCE = 6.0
# A field with none of a phase counts as this many independent places without it.
EMPTY_PLACES = 1000
LEVEL = 1 / math.e
LAG_GROWTH = 1.4


def estimate_mean(texture: Texture, precision: float | None) -> Estimate:
    """Give a channel's mean, with the interval mean ± t sqrt(S(0) / N)."""
    field = texture.channel.field
    variance = _variance(texture)
    half = variance.half_width()
    estimate = Estimate(
        mean=texture.mean,
        interval=(texture.mean - half, texture.mean + half),
        standard_error=variance.error,
        degrees_of_freedom=variance.freedom,
        standard_deviation=math.sqrt(texture.variance),
        pixels=round(texture.modes.total),
        integral_range=texture.spectrum.zero / texture.variance,
        ranges_in_view=texture.ranges_in_view,
        correlation_length=correlation_lengths(field, texture.variance),
        required=requirement(texture.mean, half, field.shape, precision),
    )
    return _in_metres(estimate, field.pixel_size)


def estimate_phases(
    labels: tuple[float, ...], textures: list[Texture], precision: float | None
) -> tuple[Phase, ...]:
    """Give each phase's fraction, with its interval."""
    fractions = [texture.mean for texture in textures]
    if len(labels) > len(textures):
        fractions = [1 - fractions[0], fractions[0]]
        textures = textures * 2
    phases = []
    for label, fraction, texture in zip(labels, fractions, textures, strict=True):
        variance = _variance(texture)
        half = variance.half_width()
        phase = Phase(
            label=label,
            fraction=fraction,
            interval=fraction_interval(fraction, half),
            standard_error=variance.error,
            degrees_of_freedom=variance.freedom,
            integral_range=texture.spectrum.zero / texture.variance,
            required=requirement(fraction, half, texture.channel.field.shape, precision),
        )
        phases.append(phase)
    return tuple(phases)


def fraction_interval(fraction: float, half: float, fields: int = 1) -> tuple[float, float]:
    """Make an interval lopsided, as a field with little of a rare phase also has a small error.

    With s = half |1 - 2f| / (f (1 - f)), it reaches half (1 + s) towards 1/2, and half / (1 + s)
    away from it. To second order that is the score interval, if the error is proportional to
    f (1 - f), as it is when fields differ by the size of their features.

    A phase that is absent from all the `fields` gets the rule of three.
    """
    if not NEGLIGIBLE < fraction < 1 - NEGLIGIBLE:
        unseen = 3 / (EMPTY_PLACES * fields)
        return (0.0, unseen) if fraction < 0.5 else (1 - unseen, 1.0)
    stretch = 1 + half * abs(1 - 2 * fraction) / (fraction * (1 - fraction))
    if fraction > 0.5:
        stretch = 1 / stretch
    return max(0.0, fraction - half / stretch), min(1.0, fraction + half * stretch)


def requirement(
    value: float, half: float, shape: Shape, precision: float | None
) -> Requirement | None:
    """Find the size for a precision: the interval narrows as the root of the area (equation 11)."""
    if precision is None or value == 0:
        return None
    achieved = half / abs(value)
    times = (achieved / precision) ** 2
    sides = tuple(math.ceil(length * times ** (1 / len(shape))) for length in shape)
    return Requirement(precision, achieved, max(1, math.ceil(times)), sides)


def _in_metres(estimate: Estimate, pixel_size: tuple[float, ...] | None) -> Estimate:
    if pixel_size is None:
        return estimate
    pairs = zip(estimate.correlation_length, pixel_size, strict=True)
    lengths = tuple(None if length is None else length * size for length, size in pairs)
    volume = estimate.integral_range * math.prod(pixel_size)
    return replace(estimate, physical=PhysicalRanges(volume, lengths))


def variances_of_means(channels: Array, cells: Cells) -> list[Variance]:
    """Find the variance of each channel's mean from its spectrum at zero: S(0) / N."""
    modes = modes_of(cells)
    spectra = fit_spectra(modes.split(channels).comparison, modes)
    return [
        Variance(one.zero / modes.total, degrees_of_freedom(one.zero_variance)) for one in spectra
    ]


def _variance(texture: Texture) -> Variance:
    spectrum = texture.spectrum
    allowance = UNEQUAL_FEATURES / texture.ranges_in_view
    allowance = min(allowance, MOST_ALLOWANCE * spectrum.zero_variance)
    value = 0.0 if texture.channel.is_constant else spectrum.zero / texture.modes.total
    return Variance(value, degrees_of_freedom(spectrum.zero_variance + allowance))


def with_doubt(
    value: float, sampling: Interval, doubt: Interval | None, fraction: float | None = None
) -> Interval:
    """Widen a fraction's interval on each side to sqrt(sampling² + doubt²).

    If the value is a length, it changes as its phase's `fraction` does, while the boundary stays.
    """
    if doubt is None or fraction == 0:
        return sampling
    scale = value / fraction if fraction else 1
    low = value - math.hypot(value - sampling[0], scale * doubt[0])
    high = value + math.hypot(sampling[1] - value, scale * doubt[1])
    return max(0.0, low), high if fraction else min(1.0, high)


def correlation_lengths(field: Field, variance: float) -> tuple[float | None, ...]:
    """Find the lag h at which the correlation, 1 - variogram(h) / variance, first falls to 1/e.

    A slow trend hardly touches the variogram.
    """
    if field.is_streamed and field.size > LARGE_FIELD:
        rows = max(2, LARGE_FIELD * field.shape[0] // field.size)
        field = field.crop(central_box(field.shape, (rows, *field.shape[1:])))
    values, valid = field.everything()
    return tuple(_length(values, valid, axis, variance) for axis in range(field.ndim))


def _length(values: Array, valid: Array | None, axis: int, variance: float) -> float | None:
    # The step is odd, so as not to lock on to a JPEG's blocks.
    step = int((4 * values.size / SAMPLED) ** (1 / values.ndim)) | 1
    steps = (np.s_[::step],) * values.ndim
    previous_lag = 0
    previous = 1.0
    lag = 1
    while lag <= values.shape[axis] // 2:
        ahead = along(axis, np.s_[lag:])
        behind = along(axis, np.s_[:-lag])
        differences = np.subtract(values[ahead][steps], values[behind][steps], dtype=float)
        if valid is not None:
            differences = differences[valid[ahead][steps] & valid[behind][steps]]
        if not differences.size:
            return None
        variogram = float(np.vdot(differences, differences)) / (2 * differences.size)
        correlation = 1 - variogram / variance
        if correlation <= LEVEL:
            return lag - (lag - previous_lag) * (LEVEL - correlation) / (previous - correlation)
        previous_lag = lag
        previous = correlation
        lag = max(lag + 1, round(lag * LAG_GROWTH))
    return None
