"""One quantity's drift: how sure, how large, and in what pattern."""

from __future__ import annotations

import functools
import math
from dataclasses import dataclass

import numpy as np

from texstat_cli.engine.arrays import Array
from texstat_cli.methods.assess.drift import FTest, excess_power, f_test
from texstat_cli.methods.assess.modes import Modes
from texstat_cli.methods.assess.spectrum import Spectrum
from texstat_cli.results.assess import Quantity

# A pattern counts towards a trend's range if it has this many times the power of chance.
CLEAR_POWER = 9.0


@dataclass(frozen=True)
class Finding:
    """The slow trend of one quantity.

    Attributes
    ----------
    quantity, phase
        What drifts; and, if that is a fraction, the name of its phase.
    test
        The evidence.
    drift
        The trend's root mean square, less chance's share, in units of `unit`.
    chance
        The mean square that one mode has by chance, in the same units.
    trend, modes
        The trend's coefficients, in the same units, and their modes.
    level, unit
        The quantity's mean, and the size of a drift of 1, as the user measures it.
    """

    quantity: Quantity
    test: FTest
    drift: float
    chance: float
    trend: Array
    modes: Modes
    level: float = 0.0
    unit: float = 1.0
    phase: str | None = None

    @property
    def is_fraction(self) -> bool:
        """Whether it is of a segmented phase, or of a peak in a histogram."""
        return self.quantity in ("phase", "peak")

    def trend_map(self) -> Array:
        """Expand the trend about its mean, with NaN in cells where no pixel counts."""
        return self._expanded(self.trend)

    @functools.cached_property
    def clear_map(self) -> Array:
        """Only the patterns that stand clear of chance, which would inflate the extremes."""
        rotation = self.modes.polynomials_first
        coefficients = rotation @ self.trend
        coefficients[0] = 0
        power = coefficients**2
        least = min(CLEAR_POWER * self.chance * self.modes.total, power.max())
        return self._expanded(rotation.T @ np.where(power >= least, coefficients, 0))

    def _expanded(self, coefficients: Array) -> Array:
        grid = self.modes.expand(np.concatenate([[0], coefficients[1:]]))
        return np.where(self.modes.pixels > 0, grid, np.nan)


def find_drift(
    quantity: Quantity,
    trend: Array,
    spectrum: Spectrum,
    modes: Modes,
    *,
    level: float = 0.0,
    unit: float = 1.0,
) -> Finding:
    """Test one channel, and size its drift as sqrt(sum(c² - S) / N) / unit."""
    return Finding(
        quantity=quantity,
        test=f_test(trend[None], [spectrum]),
        drift=math.sqrt(excess_power(trend, spectrum) / modes.total) / unit,
        chance=float(spectrum.tested.mean()) / modes.total / unit**2,
        trend=trend / unit,
        modes=modes,
        level=level,
        unit=unit,
    )
