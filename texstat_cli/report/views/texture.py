"""A texture's ranges and components in words."""

from collections.abc import Sequence

from texstat_cli.engine.field import Field
from texstat_cli.report import text
from texstat_cli.results.assess import Component
from texstat_cli.results.measurement import Estimate

GLOSSES = {
    "stochastic": "random texture",
    "harmonic": "a regular wave",
    "evanescent": "stripes of varying strength",
}
SLOPES = {
    "harmonic": "A harmonic makes the curves fall faster than -1, in notches.",
    "evanescent": "An evanescent part lets the variance's curve fall as slowly as -0.5.",
}


def length(pixels: float, field: Field, axis: int = -1) -> str:
    """Spell a length along an axis, in physical units if the field has them."""
    if field.pixel_size:
        return text.metric(pixels * field.pixel_size[axis])
    return f"{text.number(pixels, 3)} {_unit(field)}"


def ranges(estimate: Estimate, field: Field) -> str:
    """Give the integral range, and the correlation length along each axis."""
    size = f"{text.number(estimate.integral_range)} {_unit(field)}{text.POWERS[field.ndim]}"
    if estimate.physical:
        size = text.metric(estimate.physical.integral_range, field.ndim)
    lengths = []
    for axis, pixels in enumerate(estimate.correlation_length):
        reach = "over half the field" if pixels is None else length(pixels, field, axis)
        lengths.append(f"{reach} along {'zyx'[axis - field.ndim]}" if field.ndim > 1 else reach)
    return (
        f"integral range {size} (as much as one independent sample); "
        f"correlation length {', '.join(reversed(lengths))}"
    )


def components(parts: Sequence[Component], field: Field) -> list[str]:
    """Give a sentence for each part of the Wold decomposition, and what it does to the curves."""
    lines = []
    for part in parts:
        kind = f"{part.kind} ({GLOSSES[part.kind]})"
        period = f", period {length(part.period, field)}" if part.period else ""
        direction = "" if part.direction is None else f", direction {part.direction:.0f}°"
        lines.append(f"{part.share:.0%} of the variance is {kind}{period}{direction}.")
    kinds = {part.kind for part in parts}
    return lines + [remark for kind, remark in SLOPES.items() if kind in kinds]


def _unit(field: Field) -> str:
    return "px" if field.ndim > 1 else "values"
