"""The calibrated test: have the slowest modes more power than the texture's spectrum predicts?"""

from __future__ import annotations

import functools
import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from texstat_cli.engine.arrays import Array
from texstat_cli.methods.assess.spectrum import Spectrum
from texstat_cli.methods.distributions import Variance, f_critical, f_tail

# The normal quantile for finding a drift nine times in ten.
POWER_QUANTILE = 1.28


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
