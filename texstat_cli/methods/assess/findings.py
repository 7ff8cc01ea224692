"""One quantity's drift: how sure, how large, and in what pattern."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from texstat_cli.engine.arrays import Array
from texstat_cli.methods.assess.drift import FTest, excess_power, f_test
from texstat_cli.methods.assess.modes import Modes
from texstat_cli.methods.assess.spectrum import Spectrum
from texstat_cli.results.assess import Quantity


@dataclass(frozen=True)
class Finding:
    """The slow trend of one quantity, or of the fraction of a `phase`.

    `drift` is the trend's root mean square, less chance's share, and `chance` the mean square that
    one mode has by chance. Both are in units of `unit`, as are the coefficients in `trend`. `level`
    is the quantity's mean, and `cells` its value in each cell, as the user measures it.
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
    cells: Array | None = None

    @property
    def is_fraction(self) -> bool:
        """Whether it is of a segmented phase, or of a peak in a histogram."""
        return self.quantity in ("phase", "peak")

    def trend_map(self) -> Array:
        """Expand the trend about its mean, with NaN in cells where no pixel counts."""
        grid = self.modes.expand(np.concatenate([[0], self.trend[1:]]))
        return np.where(self.modes.pixels > 0, grid, np.nan)


def find_drift(
    quantity: Quantity,
    trend: Array,
    spectrum: Spectrum,
    modes: Modes,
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
