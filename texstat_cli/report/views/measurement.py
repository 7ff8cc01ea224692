"""The measurement in words: the value with its error bar, and the size that it takes."""

from __future__ import annotations

from texstat_cli.engine.field import Field
from texstat_cli.report import text
from texstat_cli.results.assess import AssessResult, Component
from texstat_cli.results.measurement import Requirement

CAVEATS = {
    "nonstationary": "The intervals hold for this field's average only: another field may differ by more.",
    "inconclusive": "With so few features in view, the intervals are probably too narrow.",
}
SLOPES = {
    "harmonic": "A harmonic makes the curves fall faster than -1, in notches.",
    "evanescent": "An evanescent part lets the variance's curve fall as slowly as -0.5.",
}


def cell(result: AssessResult) -> dict[str, str]:
    """Of several phases the table has room for the last. The notes name them all."""
    if not result.phases:
        return {"Value (95%)": text.with_error(result.estimate.mean, result.estimate.interval)}
    phase = result.phases[-1]
    return {
        "Value (95%)": text.with_error(100 * phase.fraction, [100 * end for end in phase.interval])
        + "%"
    }


def entries(result: AssessResult, field: Field) -> dict[str, str]:
    page = (
        {}
        if result.threshold is None
        else {"Threshold": f"{result.threshold:g}: higher values are phase 1"}
    )
    if result.phases:
        page |= {
            f"Phase {p.label:g}": f"{text.percent_range(p.fraction, p.interval)} at 95% confidence"
            for p in result.phases
        }
    else:
        page["Mean value"] = (
            f"{text.with_error(result.estimate.mean, result.estimate.interval)} at 95% confidence"
        )
    ranges = f"{int(result.estimate.ranges_in_view):,}"
    if result.verdict in CAVEATS:
        page["Caution"] = CAVEATS[result.verdict]
    page["Image"] = f"{text.dimensions(field.shape, field.pixel_size)}: {ranges} integral ranges"
    page["Texture"] = _texture(result, field)
    if needs := _requirements(result, field):
        page["Precision"] = "\n".join(needs)
    if result.diagnosis:
        page["Components"] = "\n".join(_components(result.diagnosis, field))
    return page


def notes(result: AssessResult, field: Field) -> list[str]:
    fractions = [
        f"phase {p.label:g}: {text.percent_range(p.fraction, p.interval)}"
        for p in result.phases or ()
    ]
    listed = ["; ".join(fractions).capitalize() + "."] if fractions else []
    return [*listed, *_requirements(result, field), *_components(result.diagnosis or (), field)]


def _unit(field: Field) -> str:
    return "px" if field.ndim > 1 else "values"


def _length(pixels: float, field: Field, axis: int = -1) -> str:
    return (
        text.metric(pixels * field.pixel_size[axis])
        if field.pixel_size
        else f"{text.number(pixels, 3)} {_unit(field)}"
    )


def _texture(result: AssessResult, field: Field) -> str:
    estimate = result.estimate
    size = f"{text.number(estimate.integral_range)} {_unit(field)}{text.POWERS[field.ndim]}"
    if estimate.physical:
        size = text.metric(estimate.physical.integral_range, field.ndim)
    lengths = [
        f"{'over half the field' if length is None else _length(length, field, axis)} along {'zyx'[axis - field.ndim]}"
        for axis, length in enumerate(estimate.correlation_length)
    ]
    return f"integral range {size}; correlation length {', '.join(reversed(lengths))}".removesuffix(
        " along x"
    )


def _requirements(result: AssessResult, field: Field) -> list[str]:
    def sentence(name: str, need: Requirement) -> str:
        has = f"{name} is known to ±{text.number(100 * need.achieved, 2)}% of itself"
        if need.achieved <= need.precision:
            return f"{has}: enough for ±{100 * need.precision:g}%."
        more = f"{text.count_of(need.fields - 1, 'more field')} like this"
        size = text.dimensions(need.shape, field.pixel_size)
        return f"{has}. ±{100 * need.precision:g}% takes {more}, or one of {size}."

    needs = [(f"Phase {phase.label:g}", phase.required) for phase in result.phases or ()] or [
        ("The mean", result.estimate.required)
    ]
    return [sentence(name, need) for name, need in needs if need]


def _components(components: tuple[Component, ...], field: Field) -> list[str]:
    lines = []
    for part in components:
        period = f", period {_length(part.period, field)}" if part.period else ""
        direction = "" if part.direction is None else f", direction {part.direction:.0f}°"
        lines.append(f"{part.share:.0%} of the variance is {part.kind}{period}{direction}.")
    return lines + [
        remark for kind, remark in SLOPES.items() if any(part.kind == kind for part in components)
    ]
