"""Fractions, lengths and limits as people read them."""

import math

from texstat_cli.report import text
from texstat_cli.report.outcome import Status
from texstat_cli.results.measurement import Intercept, Interval, Length, Limit
from texstat_cli.units import unit_for

LIMIT_WORDS = {"within": "within", "outside": "OUTSIDE", "undecided": "UNDECIDED"}
# Chance gives a round texture about this much anisotropy, whose direction then means nothing.
LEAST_ELONGATED = 1.1


def span(value: float, interval: Interval, unit: str = "", sign: str = "") -> str:
    """Spell `3.3 µm (2.9 to 3.8)`, to the second figure of the error. `sign` may be `+`."""
    form = f"{sign}.{text.places_for((interval[1] - interval[0]) / 2)}f"
    return f"{value:{form}}{unit} ({interval[0]:{form}} to {interval[1]:{form}})"


def percent(fraction: float, interval: Interval) -> str:
    """Spell `3.3% (2.9 to 3.8)`."""
    if interval[0] == interval[1]:
        return f"{fraction:.0%}"
    return span(100 * fraction, (100 * interval[0], 100 * interval[1]), "%")


def length(pixels: float | None, interval: Interval | None, physical: Length | None) -> str:
    """Spell a length with its interval, in physical units if it has them."""
    if physical is None:
        return span(pixels or 0, interval or (0, 0), " px")
    name, metres = unit_for(physical.length)
    low, high = physical.interval
    return span(physical.length / metres, (low / metres, high / metres), f" {name}")


def elongation(size: Intercept) -> str:
    """Give the anisotropy and, if it is marked, the longest direction."""
    if size.anisotropy is not None and size.anisotropy < LEAST_ELONGATED:
        return f"anisotropy {size.anisotropy:.2f}"
    amount = "in layers" if size.anisotropy is None else f"anisotropy {size.anisotropy:.2f}"
    if len(size.direction) == 2:
        down, right = size.direction
        return f"{amount}, longest at {round(math.degrees(math.atan2(-down, right))) % 180}°"
    nearest = max(zip(map(abs, size.direction), "zyx", strict=True))[1]
    return f"{amount}, longest near {nearest}"


def limit_sentence(limit: Limit) -> str:
    """Say how a value stands against its limit, and what to do if that is open."""

    def end(value: float) -> str:
        return f"{value:g}" if limit.phase is None else f"{100 * value:g}%"

    if limit.low is not None and limit.high is not None:
        bounds = f"{end(limit.low)} to {end(limit.high)}"
    elif limit.high is not None:
        bounds = f"at most {end(limit.high)}"
    else:
        bounds = f"at least {end(limit.low or 0)}"
    value = f"The mean, {text.with_error(limit.value, limit.interval)},"
    if limit.phase is not None:
        value = f"Phase {limit.phase}, at {percent(limit.value, limit.interval)},"
    if limit.verdict == "undecided":
        straddles = any(
            limit.interval[0] < end < limit.interval[1]
            for end in (limit.low, limit.high)
            if end is not None
        )
        why = "its interval straddles" if straddles else "its phases are too unsure to hold against"
        return f"{value} is UNDECIDED: {why} the limit of {bounds}."
    return f"{value} is {LIMIT_WORDS[limit.verdict]} the limit of {bounds}."


def against_limit(limit: Limit, status: Status, verdict: str) -> tuple[Status, str]:
    """Join a verdict and a limit. A value that is outside comes first, and then a failure."""
    if limit.verdict == "outside":
        return "failed", "OUT OF LIMIT"
    if limit.verdict == "undecided" and status != "failed":
        return "undecided", "NEAR LIMIT"
    return status, "within limit" if status == "passed" else verdict
