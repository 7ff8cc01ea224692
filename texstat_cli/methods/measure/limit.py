"""Hold a measurement against its specification."""

import math
from collections.abc import Sequence
from typing import Literal

from texstat_cli.errors import InputError
from texstat_cli.results.measurement import Interval, Limit
from texstat_cli.settings.measure import Bounds

# A bare number from this up may be a percentage without its sign, which would open the gate.
AMBIGUOUS = 0.1


def judge_limit(
    bounds: Bounds, phase: str | None, value: float, interval: Interval, *, unfounded: bool
) -> Limit:
    """Hold an interval against limits. That of `unfounded` phases is never within them."""
    if phase is None and bounds.percent:
        raise InputError(
            "is not segmented, so a limit in % means nothing. Add --threshold auto and --phase."
        )
    largest = max(bounds.low or 0, bounds.high or 0)
    ambiguous = bounds.typed and not bounds.percent and largest >= AMBIGUOUS
    if phase is not None and (largest > 1 or ambiguous):
        raise InputError("has fractions, from 0% to 100%. Write the limit with %, such as :0.5%.")
    low = -math.inf if bounds.low is None else bounds.low
    high = math.inf if bounds.high is None else bounds.high
    verdict: Literal["within", "outside", "undecided"] = "undecided"
    if low <= interval[0] and interval[1] <= high and not unfounded:
        verdict = "within"
    elif interval[1] < low or high < interval[0]:
        verdict = "outside"
    return Limit(verdict, bounds.low, bounds.high, phase, value, interval)


def limited_phase(names: Sequence[str]) -> str | None:
    """Choose what a limit is held against."""
    if len(names) < 2 or list(names) == ["0", "1"]:
        return names[-1] if names else None
    raise InputError(f"has phases {', '.join(names)}. Say with --phase which the limit is for.")
