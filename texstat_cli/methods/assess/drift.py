"""The calibrated test: is there more power in the slowest modes than the texture's spectrum predicts?"""

from __future__ import annotations

import functools
import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from texstat_cli.engine.arrays import Array
from texstat_cli.methods.assess.modes import Modes
from texstat_cli.methods.assess.spectrum import Spectrum
from texstat_cli.methods.distributions import f_critical, f_tail

# The normal quantile for finding a drift nine times in ten.
POWER_QUANTILE = 1.28


@dataclass(frozen=True)
class Split:
    """Channels, one a row, as coefficients of the trend's basis and of the reference modes."""

    trend: Array
    reference: Array

    @classmethod
    def of(cls, channels: Array, modes: Modes) -> Split:
        trend = modes.project(channels)
        return cls(trend.astype(float), modes.reference_coefficients(channels, trend))

    @classmethod
    def joined(cls, splits: Sequence[Split]) -> Split:
        return cls(
            np.vstack([split.trend for split in splits]),
            np.vstack([split.reference for split in splits]),
        )


@dataclass(frozen=True)
class Evidence:
    """An F statistic and its degrees of freedom."""

    statistic: float
    numerator: float
    denominator: float
    modes: int

    @classmethod
    def of(cls, trend: Array, spectra: Sequence[Spectrum], model_error: float) -> Evidence:
        """For uncorrelated channels together. The spectra's own uncertainty sets the denominator."""
        count = len(spectra[0].tested)
        ratios = [
            (row[1 : 1 + count] ** 2 / s.tested).mean()
            for row, s in zip(trend, spectra, strict=True)
        ]
        freedom = np.array(
            [degrees_of_freedom(spectrum.tested_variance + model_error) for spectrum in spectra]
        )
        numerator = len(spectra) ** 2 / sum(1 / spectrum.independent for spectrum in spectra)
        denominator = len(spectra) ** 2 / (1 / freedom).sum()
        # Averaging over channels thins an F's tail, but must not lower its mean.
        inflation = np.mean(freedom / (freedom - 2)) * (denominator - 2) / denominator
        return cls(
            float(np.mean(ratios) / inflation), numerator, float(denominator), count * len(spectra)
        )

    @functools.cached_property
    def p_value(self) -> float:
        return f_tail(self.statistic, self.numerator, self.denominator)

    def detectable_power(self, alpha: float) -> float:
        """The trend's power, in units of the spectrum, that would be found nine times in ten."""
        critical = f_critical(alpha, self.numerator, self.denominator) * self.numerator
        reach = math.sqrt(critical) + POWER_QUANTILE * math.sqrt(
            1 + critical / (2 * self.denominator)
        )
        return (reach**2 - self.numerator) * self.modes / self.numerator


def degrees_of_freedom(log_variance: float) -> float:
    """Those of the chi-square variate whose logarithm varies as much."""
    return max(3.0, 2 / max(log_variance, 1e-5) + 0.5)


def excess_variance(trend: Array, chance: float, modes: Modes) -> float:
    """The mean square of a channel's trend, less the share that chance gives it."""
    return float((trend[1:] ** 2).sum() - chance * (len(trend) - 1)) / modes.total
