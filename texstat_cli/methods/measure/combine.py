"""One quantity over several fields, by a model with random effects."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from texstat_cli.engine.arrays import Array
from texstat_cli.methods.distributions import f_tail
from texstat_cli.methods.measure.digest import Digest, PhaseDigest, Reading
from texstat_cli.results.measurement import Interval

# The fraction of a phase that a field lacks. Its error is unknown, and not 0.
ABSENT = (0.0, 0.0, 1.0)


@dataclass(frozen=True)
class Combined:
    """A weighted mean of fields' values.

    `within` is the variance of the mean that their own errors predict, with `within_freedom`
    degrees of freedom. `between` is the variance from field to field beyond that.
    """

    values: Array
    weights: Array
    mean: float
    within: float
    within_freedom: float
    scatter: float
    between: float

    @property
    def p_value(self) -> float:
        """That of the fields' agreeing within their own errors: F = scatter / within."""
        if not self.within or len(self.values) < 2:
            return 1.0
        return f_tail(self.scatter / self.within, len(self.values) - 1, self.within_freedom)

    @property
    def terms(self) -> list[tuple[float, float]]:
        """The parts of the mean's variance, each with its degrees of freedom."""
        extra = self.between * float(self.weights @ self.weights)
        return [(self.within, self.within_freedom), (extra, max(1, len(self.values) - 1))]


def combine(readings: Sequence[Reading], sizes: Sequence[float]) -> Combined:
    """Average fields, and find how much more they scatter than their errors allow.

    Parameters
    ----------
    readings
        One for each field. An error of 0 is taken as unknown.
    sizes
        How much each field holds. Weights from the estimated errors would favour fields that are
        poor in a rare phase.

    Returns
    -------
    Combined
        With between = max(0, scatter - within) (n - 1) / (1 - sum w²), by the method of moments.
    """
    values, errors, freedom = np.array(readings, float).T
    weights = np.array(sizes) / sum(sizes)
    mean = float(weights @ values)
    known = errors > 0
    within = 0.0
    within_freedom = 1.0
    if known.any():
        # Fields of one material share one spectrum, which all of them together measure best.
        within = float(np.mean((errors**2 * weights)[known]))
        within_freedom = float(known.sum() ** 2 / (1 / freedom[known]).sum())
    if len(values) == 1:
        return Combined(values, weights, mean, within, within_freedom, 0.0, 0.0)
    scatter = float(weights @ (values - mean) ** 2) / (len(values) - 1)
    between = max(0.0, scatter - within) * (len(values) - 1) / (1 - float(weights @ weights))
    return Combined(values, weights, mean, within, within_freedom, scatter, between)


def total_variance(terms: Sequence[tuple[float, float]]) -> tuple[float, float]:
    """Add variances v with degrees of freedom f, after Satterthwaite.

    Parameters
    ----------
    terms
        Pairs (v, f).

    Returns
    -------
    variance, freedom : float
        sum v, and (sum v)² / sum (v² / f).
    """
    variance = sum(part for part, _ in terms)
    if not variance:
        return 0.0, 1.0
    return variance, 1 / sum((part / variance) ** 2 / freedom for part, freedom in terms)


def combined_mean(fields: Sequence[Digest]) -> Combined:
    """The grey level of these fields, weighted by area."""
    return combine([field.mean for field in fields], [field.area for field in fields])


def combined_fraction(fields: Sequence[Digest], name: str) -> Combined:
    """The fraction of the named phase in these fields, weighted by area."""
    readings = [f.phases[name].fraction if name in f.phases else ABSENT for f in fields]
    return combine(readings, [field.area for field in fields])


def combined_doubt(fields: Sequence[Digest], name: str) -> Interval | None:
    """The doubt about the named phase. Fields err alike, so it averages and does not shrink."""
    doubting = [
        (field.area, doubt)
        for field in fields
        if name in field.phases
        for doubt in [field.phases[name].doubt]
        if doubt is not None
    ]
    if not doubting:
        return None
    areas, doubts = zip(*doubting, strict=True)
    loss, gain = np.average(doubts, 0, areas)
    return float(loss), float(gain)


def combined_intercept(fields: Sequence[Digest], name: str, *, physical: bool) -> Combined | None:
    """Find a phase's mean intercept over fields, weighted by their numbers of intercepts.

    Parameters
    ----------
    fields
        Of one kind.
    name
        The phase's. Grey fields give their `grain`, whatever the name.
    physical
        In metres, and not in pixels.

    Returns
    -------
    Combined or None
        None if no field has that intercept.
    """
    readings = []
    numbers = []
    for field in fields:
        phase: PhaseDigest | None = field.phases.get(name, field.grain)
        reading = phase and (phase.physical_intercept if physical else phase.intercept)
        if phase and reading:
            readings.append(reading)
            numbers.append(field.area * phase.fraction[0] / reading[0])
    return combine(readings, numbers) if readings else None
