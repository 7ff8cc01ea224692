"""What every model returns, and the geometry that they share.

A model is a function of a random generator `rng`, the array's `shape`, and the parameters that
`settings.textures` declares for it. Lengths are in pixels, and angles in degrees.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from texstat_cli.engine.arrays import Array


@dataclass(frozen=True)
class Sample:
    """A realisation, with the mean and the standard deviation of its process."""

    values: Array
    mean: float = 0.0
    deviation: float = 1.0
    fraction: float | None = None
    anomalies: Array | None = None

    @classmethod
    def of_phase(cls, present: Array, fraction: float) -> Sample:
        """Code a phase of fraction p as 1, and the rest as -1.

        The mean is then 2p - 1 and the variance 4p(1 - p), and the levels do not depend on p.
        """
        values = np.where(present, np.float32(1), np.float32(-1))
        return cls(values, 2 * fraction - 1, 2 * math.sqrt(fraction * (1 - fraction)), fraction)

    def standardised(self) -> Array:
        """Bring the process to mean 0 and variance 1."""
        return np.asarray((self.values - self.mean) / self.deviation)


def turned(axes: Sequence[Array], angle: float) -> list[Array]:
    """Turn coordinates in the plane of x and y."""
    if len(axes) == 1:
        return list(axes)
    cos = math.cos(math.radians(angle))
    sin = math.sin(math.radians(angle))
    *depth, y, x = axes
    return [x * cos - y * sin, x * sin + y * cos, *depth]
