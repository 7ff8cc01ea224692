"""Tails of the F and t distributions. Importing SciPy for them would take longer than a whole verdict."""

from __future__ import annotations

import math
from statistics import NormalDist

NORMAL = NormalDist()


def normal_tail(z: float) -> float:
    return 0.5 * math.erfc(z / math.sqrt(2))


def f_tail(f: float, numerator: float, denominator: float) -> float:
    """The chance that an F variate with these degrees of freedom exceeds f."""
    if f <= 0:
        return 1.0
    x, a, b = denominator / (denominator + numerator * f), denominator / 2, numerator / 2
    return _incomplete_beta(x, a, b) if x < (a + 1) / (a + b + 2) else 1 - _incomplete_beta(1 - x, b, a)


def f_critical(tail: float, numerator: float, denominator: float) -> float:
    """The inverse of `f_tail`, by secants on the logarithms."""
    x, previous, previous_error = 1.0, 0.0, math.log(f_tail(1, numerator, denominator) / tail)
    for _ in range(50):
        error = math.log(max(f_tail(math.exp(x), numerator, denominator), 1e-300) / tail)
        if abs(error) < 1e-7 or error == previous_error:
            break
        step = error * (x - previous) / (error - previous_error)
        x, previous, previous_error = x - max(-2, min(step, 2)), x, error
    return math.exp(x)


def t_critical(tail: float, degrees_of_freedom: float) -> float:
    """The value that a t variate exceeds in size with this chance."""
    return math.sqrt(f_critical(tail, 1, degrees_of_freedom))


def any_of(p_value: float, trials: float) -> float:
    """The chance of a p-value this small in any of several independent trials (Šidák)."""
    return 1.0 if p_value >= 1 else -math.expm1(trials * math.log1p(-p_value))


def _incomplete_beta(x: float, a: float, b: float) -> float:
    """By its hypergeometric series, which converges quickly below the distribution's mean."""
    if x <= 0:
        return 0.0
    term, total, index = 1.0, 1.0, 0
    while term > 1e-13 * total:
        term *= (a + b + index) * x / (a + 1 + index)
        total, index = total + term, index + 1
    log_beta = math.lgamma(a) + math.lgamma(b) - math.lgamma(a + b)
    return math.exp(a * math.log(x) + b * math.log1p(-x) - log_beta) * total / a
