"""One quantity's drift: how sure it is by the calibrated test, how large, and how harmful."""

import functools
import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from texstat_cli.engine.arrays import Array
from texstat_cli.methods.assess.modes import Modes
from texstat_cli.methods.assess.spectrum import Spectrum
from texstat_cli.methods.distributions import Variance, f_critical, f_tail
from texstat_cli.results.assess import Quantity

# The normal quantile for finding a drift nine times in ten.
POWER_QUANTILE = 1.28
# Of the light, in standard deviations of the texture. Nearly every microscope has 0.15 to 0.5.
LIGHTING_LIMIT = 0.8
# Of its gain. That is a vignette whose corners get about a third of the light.
GAIN_LIMIT = 0.18
# Of the material. A phase's is relative to its fraction, so 0.125 is a ramp from 16% to 24%. A
# histogram's peak gets more, as nobody has checked its threshold. The rest are in units of drift.
# Direction changes no fraction.
MATERIAL_LIMITS: dict[Quantity, float] = {
    "brightness": 0.37,
    "colour": 0.37,
    "phase": 0.125,
    "peak": 0.16,
    "contrast": 0.15,
    "coarseness": 0.12,
    "elongation": 0.12,
    "direction": math.inf,
}


@dataclass(frozen=True)
class FTest:
    """An F statistic over so many modes, and its degrees of freedom."""

    statistic: float
    numerator: float
    denominator: float
    modes: int

    @functools.cached_property
    def p_value(self) -> float:
        """The chance of so large a statistic in a stationary field."""
        return f_tail(self.statistic, self.numerator, self.denominator)

    def detectable_power(self, alpha: float) -> float:
        """Find the trend's power, in units of S, that would be found nine times in ten."""
        critical = f_critical(alpha, self.numerator, self.denominator) * self.numerator
        spread = math.sqrt(1 + critical / (2 * self.denominator))
        reach = math.sqrt(critical) + POWER_QUANTILE * spread
        return (reach**2 - self.numerator) * self.modes / self.numerator


def f_test(trend: Array, spectra: Sequence[Spectrum]) -> FTest:
    """Test uncorrelated channels together: F is the mean of c² / S over their tested modes."""
    count = len(spectra[0].tested)
    expected = np.array([spectrum.tested for spectrum in spectra])
    numerators = (Variance(1, each.independent) for each in spectra)
    denominators = (Variance(1, degrees_of_freedom(each.tested_variance)) for each in spectra)
    return FTest(
        statistic=float((trend[:, 1 : 1 + count] ** 2 / expected).mean()),
        numerator=functools.reduce(Variance.__add__, numerators).freedom,
        denominator=functools.reduce(Variance.__add__, denominators).freedom,
        modes=expected.size,
    )


def degrees_of_freedom(log_variance: float) -> float:
    """Find the chi-square variate whose logarithm varies as much: about 2 / variance + 1/2."""
    return max(3.0, 2 / max(log_variance, 1e-5) + 0.5)


def excess_power(trend: Array, spectrum: Spectrum) -> float:
    """Sum a trend's squared coefficients, less what chance gives them."""
    squares = trend[1:] ** 2
    plain = squares.sum() - spectrum.tested.mean() * len(squares)
    weights = 1 / spectrum.tested
    weighted = (squares[: len(weights)] * weights - 1).sum() / weights.mean()
    return float(max(plain, weighted, 0))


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


def severity(finding: Finding) -> float:
    """Weigh a drift in the material against its limit.

    One standard error comes off first: a drift that is only just significant owes much to chance.
    """
    size = max(0, finding.drift - math.sqrt(finding.chance))
    if finding.is_fraction:
        size *= finding.unit / min(finding.level, 1 - finding.level)
    return size / MATERIAL_LIMITS[finding.quantity]
