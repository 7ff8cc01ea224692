"""The fraction or the mean along an axis, with a band that allows for correlation."""

import math

from texstat_cli.engine.arrays import cell_overlaps
from texstat_cli.engine.cells import Cells, Sums, cell_side, summarise
from texstat_cli.engine.field import Field
from texstat_cli.errors import InputError
from texstat_cli.methods.assess.estimate import fraction_interval, variances_of_means, with_doubt
from texstat_cli.methods.assess.modes import modes_of
from texstat_cli.methods.distributions import MISS, t_critical
from texstat_cli.methods.labels import phase_field
from texstat_cli.results.measurement import Estimate, Interval, Phase, Profile

MOST_STRIPS = 32
# Strips thinner than this many correlation lengths repeat each other, but there must be some.
THINNEST = 2.5
FEWEST_STRIPS = 8
# A strip with fewer features of a phase than this cannot show how much they scatter.
FEWEST_FEATURES = 10


def profile_of(field: Field, axis_name: str, estimate: Estimate, phase: Phase | None) -> Profile:
    """Average a field in strips across an axis.

    A strip's error comes from its own spectrum at zero, along its length, so that each layer of a
    coating gets its own. Where it has too little to show that, the whole field's integral range A
    stands in: the variance of a mean over n pixels is σ² A / n.
    """
    axis = field.ndim - 1 - "xyz".index(axis_name)
    if axis < 0:
        raise InputError(
            f"has no {axis_name} axis. Use --profile {'y' if field.ndim > 1 else 'x'}."
        )
    if phase is not None:
        field = phase_field(field, phase.label)
    thickness = _thickness(field.shape[axis], estimate.correlation_length[axis])
    across = field.shape[:axis] + field.shape[axis + 1 :]
    side = cell_side(across) if across else ()
    sums = summarise(field, (*side[:axis], thickness, *side[axis:]), constant=True).sums
    widths = cell_overlaps(field.shape[axis], thickness, 0, field.shape[axis])
    rows = []
    for index, width in enumerate(widths):
        strip = Cells(across, side, field.centre, Sums(*(part.take(index, axis) for part in sums)))
        if strip.sums.pixels.any():
            value, interval = _strip(strip, estimate, phase)
            rows.append((field.origin[axis] + index * thickness + width / 2, value, *interval))
    position, values, low, high = (tuple(map(float, part)) for part in zip(*rows, strict=True))
    return Profile(axis_name, phase.name if phase else None, position, values, low, high)


def _thickness(length: int, correlation_length: float | None) -> int:
    wanted = min(THINNEST * (correlation_length or length), length / FEWEST_STRIPS)
    least = math.ceil(max(wanted, length / MOST_STRIPS))
    # Of those nearby, the one that leaves the last strip fullest.
    return min(range(least, least + least // 4 + 1), key=lambda side: -length % side / side)


def _strip(strip: Cells, whole: Estimate, phase: Phase | None) -> tuple[float, Interval]:
    pixels = float(strip.sums.pixels.sum())
    value = strip.centre + float(strip.sums.total.sum()) / pixels
    half = _own_half_width(strip)
    if phase is None:
        if half is None:
            error = whole.standard_error * math.sqrt(whole.pixels / pixels)
            half = t_critical(MISS, whole.degrees_of_freedom) * error
        return value, (value - half, value + half)
    # Rounding must not leave an empty strip a hair from 0.
    value = round(value * pixels) / pixels
    ranges = pixels / max(phase.integral_range, 1)
    if half is None or min(value, 1 - value) * ranges < FEWEST_FEATURES:
        spread = t_critical(MISS, phase.degrees_of_freedom) ** 2 / ranges
        if value in (0, 1):
            # Wilson's interval at its end.
            reach = spread / (1 + spread)
            return value, (max(0.0, value - reach), min(1.0, value + reach))
        half = math.sqrt(spread * value * (1 - value))
    sampling = fraction_interval(value, half)
    if phase.doubt is None:
        return value, sampling
    # Doubt lies along boundaries, which are about as plentiful as the rarer side.
    scale = value * (1 - value) / (phase.fraction * (1 - phase.fraction))
    return value, with_doubt(value, sampling, (scale * phase.doubt[0], scale * phase.doubt[1]))


def _own_half_width(strip: Cells) -> float | None:
    if not strip.shape or not modes_of(strip).suffice:
        return None
    return variances_of_means(strip.sums.means[None], strip)[0].half_width()
