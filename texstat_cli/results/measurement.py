"""What `assess` measures: the mean or the phases, with their intervals."""

from __future__ import annotations

from dataclasses import dataclass


@dataclass(frozen=True)
class Requirement:
    """What a relative precision takes: this many fields like this one, or one image of this shape."""

    precision: float
    achieved: float
    fields: int
    shape: tuple[int, ...]


@dataclass(frozen=True)
class PhysicalRanges:
    """The integral range in metres to the power of the dimension, and the correlation lengths in metres."""

    integral_range: float
    correlation_length: tuple[float | None, ...]


@dataclass(frozen=True)
class Estimate:
    """The mean with its 95% interval. Ranges and lengths are in pixels."""

    mean: float
    interval: tuple[float, float]
    standard_error: float
    degrees_of_freedom: float
    standard_deviation: float
    pixels: int
    integral_range: float
    ranges_in_view: float
    correlation_length: tuple[float | None, ...]
    required: Requirement | None = None
    physical: PhysicalRanges | None = None


@dataclass(frozen=True)
class Phase:
    label: float
    fraction: float
    interval: tuple[float, float]
    standard_error: float
    degrees_of_freedom: float
    integral_range: float
    required: Requirement | None = None


@dataclass(frozen=True, kw_only=True)
class Measurement:
    """The part of a result that is a number, and not a verdict."""

    estimate: Estimate
    phases: tuple[Phase, ...] | None
    threshold: float | None = None
