"""Tails of the F and t distributions. Importing SciPy would take longer than a whole verdict."""

import itertools
import math
from dataclasses import dataclass
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from texstat_cli.engine.arrays import NEGLIGIBLE, TINY, Array

NORMAL = NormalDist()
# With fewer, Student's t is so wide that two fields would say far less than one.
FEWEST_FREEDOM = 3
# Intervals miss with this chance. They span so many standard errors, if the variance is known.
MISS = 0.05
NORMAL_95 = NORMAL.inv_cdf(1 - MISS / 2)


def f_tail(f: float, numerator: float, denominator: float) -> float:
    """Find the chance that an F variate exceeds f: the incomplete beta function I_x(d/2, n/2)."""
    if f <= 0:
        return 1.0
    x = denominator / (denominator + numerator * f)
    a = denominator / 2
    b = numerator / 2
    if x < (a + 1) / (a + b + 2):
        return _incomplete_beta(x, a, b)
    return 1 - _incomplete_beta(1 - x, b, a)


def f_critical(tail: float, numerator: float, denominator: float) -> float:
    """Invert `f_tail`, by Newton's method on the logarithms, where it is concave."""
    f = 2.0
    for _ in range(100):
        chance = f_tail(f, numerator, denominator) + TINY
        x = denominator / (denominator + numerator * f)
        slope = _density(x, denominator / 2, numerator / 2) / chance
        step = math.log(chance / tail) / (slope + TINY)
        f *= math.exp(max(-1, min(step, 1)))
        if abs(step) < NEGLIGIBLE:
            break
    return f


def t_critical(tail: float, degrees_of_freedom: float) -> float:
    """Find the value that a t variate exceeds in size, as the root of F's."""
    return math.sqrt(f_critical(tail, 1, degrees_of_freedom))


def any_of(p_value: float, trials: float) -> float:
    """Find the chance of so small a p-value in any of n trials: 1 - (1 - p)^n (Šidák)."""
    return 1.0 if p_value >= 1 else -math.expm1(trials * math.log1p(-p_value))


def _incomplete_beta(x: float, a: float, b: float) -> float:
    """Sum Lentz's continued fraction, which converges quickly below the distribution's mean."""
    if x <= 0:
        return 0.0
    upper = 1.0
    lower = 1 / (1 - (a + b) * x / (a + 1))
    total = lower
    for m in itertools.count(1):
        even = m * (b - m) * x / ((a + 2 * m - 1) * (a + 2 * m))
        odd = -(a + m) * (a + b + m) * x / ((a + 2 * m) * (a + 2 * m + 1))
        for term in (even, odd):
            upper = 1 + term / upper
            lower = 1 / (1 + term * lower)
            total *= upper * lower
        if not abs(upper * lower - 1) > NEGLIGIBLE:
            break
    return _density(x, a, b) * total / a


@dataclass(frozen=True)
class Variance:
    """An estimated variance, with its degrees of freedom."""

    value: float
    freedom: float

    def __add__(self, other: Variance) -> Variance:
        """The sum v has v² / sum (v_i² / f_i) degrees of freedom (Satterthwaite)."""
        total = self.value + other.value
        if not total:
            return self
        shares = ((part.value / total) ** 2 / part.freedom for part in (self, other) if part.value)
        return Variance(total, 1 / sum(shares))

    def with_fewest_freedom(self) -> Variance:
        """The same, with at least `FEWEST_FREEDOM`."""
        return Variance(self.value, max(self.freedom, FEWEST_FREEDOM))

    def half_width(self, miss: float = MISS) -> float:
        """That of Student's interval, which misses with this chance."""
        return t_critical(miss, self.freedom) * self.error

    def p_value(self, difference: float) -> float:
        """The chance of a difference at least this large, if there is truly none."""
        if not self.value:
            return float(not difference)
        return f_tail(difference**2 / self.value, 1, self.freedom)

    @property
    def error(self) -> float:
        """The standard error."""
        return math.sqrt(self.value)


def _density(x: float, a: float, b: float) -> float:
    """Give x^a (1 - x)^b / B(a, b): the beta density on the scale of the log odds."""
    log_beta = math.lgamma(a) + math.lgamma(b) - math.lgamma(a + b)
    return math.exp(a * math.log(x) + b * math.log1p(-x) - log_beta)


class Clipped(NamedTuple):
    """A squared normal variate under a `limit`. Its mean moves by `response` with its scale."""

    limit: float
    mean: float
    variance: float
    response: float

    @classmethod
    def at(cls, limit: float) -> Clipped:
        """Integrate by parts: E[z² ; z² < c²] = P(z² < c²) - 2 c φ(c), and likewise for z⁴."""
        root = math.sqrt(limit)
        beyond = 2 * NORMAL.cdf(-root)
        edge = 2 * root * NORMAL.pdf(root)
        second = 1 - beyond - edge
        mean = second + limit * beyond
        return cls(limit, mean, 3 * second - limit * edge + limit**2 * beyond - mean**2, second)

    def excess(self, ratios: Array) -> Array:
        """Measure how far powers, over their expectations, lie above what chance gives."""
        return np.asarray(np.minimum(ratios, self.limit) - self.mean)
