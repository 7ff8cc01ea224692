"""Two specimens, compared."""

from dataclasses import dataclass
from typing import Literal

from texstat_cli.results.measurement import Interval
from texstat_cli.results.shown import Shown

Verdict = Literal["alike", "different", "equivalent", "undecided"]


@dataclass(frozen=True)
class Quantity:
    """One quantity on both sides. `difference` is b - a, and `interval` is the difference's.

    `p_value` is that of no difference, and already allows for the other quantities.
    `a_fields` and `b_fields` are the values of the single fields.
    """

    name: str
    unit: Literal["fraction", "level", "px", "m", "ratio"]
    verdict: Verdict
    a: float
    b: float
    difference: float
    interval: Interval
    p_value: float
    a_fields: tuple[float, ...]
    b_fields: tuple[float, ...]


@dataclass(frozen=True)
class CompareResult(Shown):
    """Whether specimen B differs from A, or lies within `margin` of it.

    `confidence` is that of each interval, and `fields` counts those of A and of B.
    """

    verdict: Verdict
    quantities: tuple[Quantity, ...]
    confidence: float
    margin: float | None
    fields: tuple[int, int]
