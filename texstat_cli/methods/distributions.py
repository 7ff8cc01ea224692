"""Tails of the F and t distributions. Importing SciPy for them would take longer than a whole verdict."""

from __future__ import annotations

import math
from statistics import NormalDist

NORMAL = NormalDist()


def f_tail(f: float, numerator: float, denominator: float) -> float:
    """The chance that an F variate with these degrees of freedom exceeds f."""
    if f <= 0:
        return 1.0
    x, a, b = denominator / (denominator + numerator * f), denominator / 2, numerator / 2
    return (
        _incomplete_beta(x, a, b)
        if x < (a + 1) / (a + b + 2)
        else 1 - _incomplete_beta(1 - x, b, a)
    )


def f_critical(tail: float, numerator: float, denominator: float) -> float:
    """The inverse of `f_tail`, by secants on the logarithms."""
    # Paulson's cube-root approximation starts close.
    z, top, bottom = -NORMAL.inv_cdf(tail), 2 / (9 * numerator), 2 / (9 * denominator)
    root = 1 - top + z * math.sqrt(top + bottom * (1 + z * math.sqrt(top)) ** 2)
    previous = 3 * math.log(max(root, 0.1) / (1 - bottom))
    x, previous_error = (
        previous + 0.02,
        math.log(max(f_tail(math.exp(previous), numerator, denominator), 1e-300) / tail),
    )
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
    """By Lentz's continued fraction, which converges quickly below the distribution's mean."""
    if x <= 0:
        return 0.0
    upper, lower = 1.0, 1 / (1 - (a + b) * x / (a + 1))
    total = lower
    for m in range(1, 1000):
        even = m * (b - m) * x / ((a + 2 * m - 1) * (a + 2 * m))
        for term in (even, -(a + m) * (a + b + m) * x / ((a + 2 * m) * (a + 2 * m + 1))):
            upper, lower = 1 + term / upper, 1 / (1 + term * lower)
            total *= upper * lower
        if abs(upper * lower - 1) < 1e-10:
            break
    log_beta = math.lgamma(a) + math.lgamma(b) - math.lgamma(a + b)
    return math.exp(a * math.log(x) + b * math.log1p(-x) - log_beta) * total / a
