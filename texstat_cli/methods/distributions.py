"""Tails of the F and t distributions. Importing SciPy would take longer than a whole verdict."""

from __future__ import annotations

import math
from statistics import NormalDist

NORMAL = NormalDist()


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
    """Invert `f_tail`, by secants on the logarithms."""

    def error_at(log_f: float) -> float:
        return math.log(max(f_tail(math.exp(log_f), numerator, denominator), 1e-300) / tail)

    # Paulson's cube-root approximation starts close.
    z = -NORMAL.inv_cdf(tail)
    top = 2 / (9 * numerator)
    bottom = 2 / (9 * denominator)
    root = 1 - top + z * math.sqrt(top + bottom * (1 + z * math.sqrt(top)) ** 2)
    previous = 3 * math.log(max(root, 0.1) / (1 - bottom))
    previous_error = error_at(previous)
    log_f = previous + 0.02
    for _ in range(50):
        error = error_at(log_f)
        if abs(error) < 1e-7 or error == previous_error:
            break
        step = error * (log_f - previous) / (error - previous_error)
        previous = log_f
        previous_error = error
        log_f -= max(-2, min(step, 2))
    return math.exp(log_f)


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
    for m in range(1, 1000):
        even = m * (b - m) * x / ((a + 2 * m - 1) * (a + 2 * m))
        odd = -(a + m) * (a + b + m) * x / ((a + 2 * m) * (a + 2 * m + 1))
        for term in (even, odd):
            upper = 1 + term / upper
            lower = 1 / (1 + term * lower)
            total *= upper * lower
        if abs(upper * lower - 1) < 1e-10:
            break
    log_beta = math.lgamma(a) + math.lgamma(b) - math.lgamma(a + b)
    return math.exp(a * math.log(x) + b * math.log1p(-x) - log_beta) * total / a
