"""What every model returns, and the geometry that they share."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from texstat_cli.engine.arrays import Array


@dataclass(frozen=True)
class Sample:
    """A realisation, with the mean and standard deviation of its process."""

    values: Array
    mean: float = 0.0
    deviation: float = 1.0
    fraction: float | None = None
    anomalies: Array | None = None

    @classmethod
    def of_phase(cls, present: Array, fraction: float) -> Sample:
        """-1 and 1, so that the two grey levels do not depend on the fraction."""
        values = np.where(present, np.float32(1), np.float32(-1))
        return cls(values, 2 * fraction - 1, 2 * math.sqrt(fraction * (1 - fraction)), fraction)

    def standardised(self) -> Array:
        return (self.values - self.mean) / self.deviation


def turned(axes: Sequence[Array], angle: float) -> list[Array]:
    """Coordinates along the angle, then across it. Rows run downwards, so anticlockwise is towards row 0."""
    if len(axes) == 1:
        return list(axes)
    cos, sin = math.cos(math.radians(angle)), math.sin(math.radians(angle))
    *depth, y, x = axes
    return [x * cos - y * sin, x * sin + y * cos, *depth]
