"""A segmentation in words: how it was made, and how far to trust it."""

import colorsys

from texstat_cli.report import text
from texstat_cli.results.measurement import Interval, Measurement, Segmentation, rarest
from texstat_cli.settings.measure import MOST_PHASES

# Each colour's word, and the hue in degrees at which it ends.
HUES = (
    ("red", 15),
    ("orange", 45),
    ("yellow", 70),
    ("green", 165),
    ("blue", 255),
    ("purple", 335),
    ("red", 360),
)
REMEDY = (
    "More fields will not help. More contrast or magnification would, as would a threshold of "
    "your own: check one with --plot."
)


def describe(how: Segmentation) -> str:
    """Give the thresholds, and how they were found."""
    if how.agreement is not None:
        return (
            f"learnt from the examples. Held out, {how.agreement:.1%} of their pixels were right."
        )
    if how.method == "auto":
        levels = text.listed([text.number(level) for level in how.thresholds])
    else:
        levels = text.listed([f"{level:g}" for level in how.thresholds])
    found = {"given": [], "otsu": ["by Otsu's rule"], "auto": ["found from the histogram"]}
    steps = {
        "of a mix of the colours": how.colour_weights,
        "in evened light": how.lighting_removed,
        f"with noise filtered over {how.smoothing:g} px": how.smoothing,
        "for all fields alike": how.shared,
    }
    words = " ".join([*found[how.method], *(step for step, taken in steps.items() if taken)])
    return f"{', '.join(filter(None, (levels, words)))}. Phase 0 is the darkest."


def colour_name(code: str) -> str:
    """Give the plain word for a colour #rrggbb."""
    hue, saturation, value = colorsys.rgb_to_hsv(*(part / 255 for part in bytes.fromhex(code[1:])))
    if saturation < 0.15 or value < 0.15:
        return "black" if value < 0.2 else "white" if value > 0.85 else "grey"
    name = next(name for name, end in HUES if 360 * hue <= end)
    return "brown" if name in ("orange", "yellow") and value < 0.7 else name


def doubt_is_larger(doubt: Interval | None, sampling: Interval | None) -> bool:
    """Say whether the threshold leaves more open than the sampling does."""
    return doubt is not None and sampling is not None and sum(doubt) > sampling[1] - sampling[0]


def cautions(result: Measurement) -> list[str]:
    """List the reasons to look at a segmentation before its numbers are used."""
    how = result.segmentation
    if how is None or how.method == "given" or not result.phases:
        return []
    lines = []
    count = len(how.thresholds) + 1
    if not how.separate:
        unlike = "It is unlike every example."
        lines.append(
            f"The histogram does not show {count} separate phases." if how.thresholds else unlike
        )
    if how.ambiguous:
        phases = min(how.peaks or 0, MOST_PHASES)
        lines.append(
            f"It shows {how.peaks} levels, and it is unclear which are phase 0. The interval "
            "spans the "
            f"choices: --threshold auto:{phases}, or a level of your own, settles it."
        )
    if how.clipped:
        lines.append(
            "A phase is saturated, which moves its edges. The interval allows for that: expose "
            "again to narrow it."
        )
    if how.shared is False:
        lines.append("It was not exposed as the other fields were, so it has its own thresholds.")
    phase = rarest(result.phases)
    # A field among others is not the result, and the pooled value has its own caution.
    if (
        how.shared is None
        and how.thresholds
        and not how.ambiguous
        and doubt_is_larger(phase.doubt, phase.sampling_interval)
    ):
        lines.append(f"Most of the interval is doubt about the threshold. {REMEDY}")
    return lines
