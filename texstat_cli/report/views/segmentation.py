"""A segmentation in words: how it was made, and how far to trust it."""

from __future__ import annotations

from texstat_cli.report import text
from texstat_cli.results.measurement import Interval, Measurement, Segmentation, rarest
from texstat_cli.settings.measure import MOST_PHASES

REMEDY = (
    "More fields will not help. More contrast or magnification would, as would a threshold of "
    "your own: check one with --plot."
)


def describe(how: Segmentation) -> str:
    """Give the thresholds, and how they were found."""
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
        lines.append(f"The histogram does not show {count} separate phases.")
    elif how.peaks is not None and how.method == "auto" and count < how.peaks <= MOST_PHASES:
        lines.append(
            f"It has {how.peaks} phases, and phase {count - 1} is the brightest "
            f"{how.peaks - count + 1} together. --threshold auto:{how.peaks} parts them."
        )
    if how.shared is False:
        lines.append("It was not exposed as the other fields were, so it has its own thresholds.")
    phase = rarest(result.phases)
    # A field among others is not the result, and the pooled value has its own caution.
    if how.shared is None and doubt_is_larger(phase.doubt, phase.sampling_interval):
        lines.append(f"Most of the interval is doubt about the threshold. {REMEDY}")
    return lines
