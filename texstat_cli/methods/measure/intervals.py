"""Join the error of sampling with the doubt about a threshold."""

from __future__ import annotations

import math

from texstat_cli.results.measurement import Interval


def with_doubt(fraction: float, sampling: Interval, doubt: Interval | None) -> Interval:
    """Widen a fraction's interval on each side to sqrt(sampling² + doubt²)."""
    if doubt is None:
        return sampling
    low = fraction - math.hypot(fraction - sampling[0], doubt[0])
    high = fraction + math.hypot(sampling[1] - fraction, doubt[1])
    return max(0.0, low), min(1.0, high)


def length_with_doubt(
    length: float, sampling: Interval, fraction: float, doubt: Interval | None
) -> Interval:
    """Widen an intercept's interval. It changes as the fraction does, while the boundary stays."""
    if doubt is None or not fraction:
        return sampling
    low = length - math.hypot(length - sampling[0], length * doubt[0] / fraction)
    high = length + math.hypot(sampling[1] - length, length * doubt[1] / fraction)
    return max(0.0, low), high
