"""The measurement in words: the value with its error bar, the sizes, the profile and the limit."""

from collections.abc import Sequence

from texstat_cli.engine.field import Field
from texstat_cli.report import text
from texstat_cli.report.outcome import Cell
from texstat_cli.report.views import objects, quantities, segmentation, texture
from texstat_cli.report.views.segmentation import colour_name
from texstat_cli.results.assess import AssessResult
from texstat_cli.results.measurement import Measurement, Phase, Profile, Requirement, rarest

COLUMNS = (
    *("mean", "low", "high", "integral_range", "ranges_in_view", "fields_required"),
    *("phase", "fraction", "fraction_low", "fraction_high", "phase_name"),
    *("sampling_low", "sampling_high", "intercept", "intercept_low", "intercept_high"),
    *("intercept_si", "anisotropy", "limit"),
)
CAVEATS = {
    "nonstationary": "The intervals hold for this field's average: another may differ by more.",
    "inconclusive": "The intervals are probably too narrow.",
}


def cell(result: Measurement) -> dict[str, str]:
    """Fill a batch's table: the mean, or one named phase, and the verdict on any limit."""
    estimate = result.estimate
    if not result.phases:
        cells = {"Mean (95%)": text.with_error(estimate.mean, estimate.interval)}
    elif len(result.phases) == 1:
        (phase,) = result.phases
        cells = {f"Phase {phase.name} (95%)": quantities.percent(phase.fraction, phase.interval)}
    else:
        phase = _main(result, result.phases)
        fraction = quantities.percent(phase.fraction, phase.interval)
        cells = {"Phase (95%)": f"{phase.name}: {fraction}"}
    if result.phases and (found := _main(result, result.phases).objects):
        cells |= objects.cells(found)
    if result.limit is not None:
        cells["Limit"] = quantities.LIMIT_WORDS[result.limit.verdict]
    return cells


def _main(result: Measurement, phases: Sequence[Phase]) -> Phase:
    limited = [phase for phase in phases if result.limit and phase.name == result.limit.phase]
    return rarest(limited or phases)


def _shown(result: Measurement) -> Sequence[Phase]:
    """Of two phases, one says it all."""
    phases = result.phases or ()
    return [_main(result, phases)] if len(phases) == 2 else phases


def entries(result: AssessResult, field: Field) -> dict[str, str]:
    """Fill the page of a lone field."""
    page = {}
    if result.segmentation is not None:
        page["Threshold" if result.segmentation.thresholds else "Segmented"] = (
            segmentation.describe(result.segmentation)
        )
    for phase in _shown(result):
        page[f"Phase {phase.name}"] = "\n".join(_phase_lines(phase))
    if not result.phases:
        value = text.with_error(result.estimate.mean, result.estimate.interval)
        page["Mean value"] = f"{value} at 95% confidence"
    if result.limit is not None:
        page["Limit"] = quantities.limit_sentence(result.limit)
    if result.profile is not None:
        page["Profile"] = _profile(result.profile, field)
    # The verdict may be inconclusive for its segmentation, and not for its size.
    caveats = [CAVEATS[result.mean.verdict]] if result.mean.verdict == "inconclusive" else []
    if result.verdict == "nonstationary":
        caveats.append(CAVEATS[result.verdict])
    page["Caution"] = "\n".join(caveats)
    ranges = f"{int(result.estimate.ranges_in_view):,} independent samples"
    page["Image"] = f"{text.dimensions(field.shape, field.pixel_size)}: {ranges}"
    page["Texture"] = texture.ranges(result.estimate, field)
    page["Precision"] = "\n".join(_requirements(result, field))
    page["Components"] = "\n".join(texture.components(result.diagnosis or (), field))
    return {label: words for label, words in page.items() if words}


def notes(result: AssessResult, field: Field) -> list[str]:
    """List what a batch says of a field below its table."""
    lines = []
    if result.phases and len(result.phases) > 2:
        fractions = (
            f"phase {phase.name}: {quantities.percent(phase.fraction, phase.interval)}"
            for phase in result.phases
        )
        lines.append("; ".join(fractions).capitalize() + ".")
    if result.profile is not None:
        lines.append(_profile(result.profile, field))
    return [
        *lines,
        *_requirements(result, field),
        *texture.components(result.diagnosis or (), field),
    ]


def data(result: Measurement) -> list[dict[str, Cell]]:
    """Fill `COLUMNS` of the CSV."""
    estimate = result.estimate
    row: dict[str, Cell] = {
        "mean": estimate.mean,
        "low": estimate.interval[0],
        "high": estimate.interval[1],
        "integral_range": estimate.integral_range,
        "ranges_in_view": estimate.ranges_in_view,
        "fields_required": estimate.required.fields if estimate.required else None,
        "limit": result.limit.verdict if result.limit else None,
    }
    return [row | _phase_data(phase) for phase in result.phases or ()] or [row]


def _phase_data(phase: Phase) -> dict[str, Cell]:
    sampling = phase.sampling_interval or phase.interval
    row: dict[str, Cell] = {
        "phase": phase.label,
        "phase_name": phase.name,
        "fraction": phase.fraction,
        "fraction_low": phase.interval[0],
        "fraction_high": phase.interval[1],
        "sampling_low": sampling[0],
        "sampling_high": sampling[1],
        "fields_required": phase.required.fields if phase.required else None,
    }
    if phase.objects:
        row |= objects.data(phase.objects)
    size = phase.intercept
    if size is not None:
        row["intercept"] = size.length
        row["intercept_low"], row["intercept_high"] = size.interval
        row["intercept_si"] = size.physical.length if size.physical else None
        row["anisotropy"] = size.anisotropy
    return row


def _phase_lines(phase: Phase) -> list[str]:
    lines = [f"{quantities.percent(phase.fraction, phase.interval)} at 95% confidence"]
    if phase.colour:
        lines[0] += f". It is {colour_name(phase.colour)} ({phase.colour})"
    size = phase.intercept
    if size is not None:
        length = quantities.length(size.length, size.interval, size.physical)
        lines.append(f"mean intercept {length}, {quantities.elongation(size)}")
    return lines + (objects.lines(phase.objects) if phase.objects else [])


def _profile(profile: Profile, field: Field) -> str:
    axis = field.ndim - 1 - "xyz".index(profile.axis)

    def point(index: int) -> str:
        value = profile.value[index]
        interval = (profile.low[index], profile.high[index])
        shown = text.with_error if profile.phase is None else quantities.percent
        place = texture.length(profile.position[index], field, axis)
        return f"{shown(value, interval)} at {profile.axis} = {place}"

    subject = "The mean" if profile.phase is None else f"Phase {profile.phase}"
    lowest = point(profile.value.index(min(profile.value)))
    highest = point(profile.value.index(max(profile.value)))
    return f"{subject} lies between {lowest} and {highest}, in {len(profile.value)} strips."


def _requirements(result: Measurement, field: Field) -> list[str]:
    def sentence(name: str, need: Requirement, doubt: float) -> str:
        wanted = f"±{100 * need.precision:g}%"
        if doubt > need.precision:
            return (
                f"{name} cannot be known to {wanted} of itself from any number of fields: the "
                f"threshold alone leaves ±{text.number(100 * doubt, 2)}%."
            )
        has = f"{name} is known to ±{text.number(100 * need.achieved, 2)}% of itself"
        if need.achieved <= need.precision:
            return f"{has}: enough for {wanted}."
        more = f"{text.count_of(need.fields - 1, 'more field')} like this"
        size = text.dimensions(need.shape, field.pixel_size)
        return f"{has}. {wanted} takes {more}, or one of {size}."

    if not result.phases:
        need = result.estimate.required
        return [sentence("The mean", need, 0)] if need else []
    return [
        sentence(f"Phase {p.name}", p.required, sum(p.doubt or ()) / 2 / p.fraction)
        for p in _shown(result)
        if p.required
    ]
