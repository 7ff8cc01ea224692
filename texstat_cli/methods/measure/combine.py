"""One quantity over several fields, by a model with random effects."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from texstat_cli.engine.arrays import Array
from texstat_cli.methods.distributions import Variance, f_tail
from texstat_cli.methods.measure.digest import Digest, PhaseDigest, Reading
from texstat_cli.results.measurement import Interval

# The fraction of a phase that a field lacks. Its error is unknown, and not 0.
ABSENT = (0.0, 0.0, 1.0)


@dataclass(frozen=True)
class Combined:
    """A weighted mean of fields' values.

    `within` is the variance of the mean that their own errors predict, and `scatter` the one that
    their differences show. `between` is the variance from field to field beyond their errors.
    """

    values: Array
    weights: Array
    mean: float
    within: Variance
    scatter: Variance
    between: float

    @property
    def p_value(self) -> float:
        """That of the fields' agreeing within their own errors: F = scatter / within."""
        if not self.within.value or not self.scatter.freedom:
            return 1.0
        ratio = self.scatter.value / self.within.value
        return f_tail(ratio, self.scatter.freedom, self.within.freedom)

    @property
    def variances(self) -> list[Variance]:
        """The mean's variance by the fields' own errors, and by their scatter. The worse holds."""
        return [self.within, self.scatter.with_fewest_freedom()]


def combine(readings: Sequence[Reading], sizes: Sequence[float]) -> Combined:
    """Average fields, and find how much more they scatter than their errors allow."""
    values, errors, freedom = np.array(readings, float).T
    weights = np.array(sizes) / sum(sizes)
    mean = float(weights @ values)
    known = errors > 0
    within = Variance(0.0, 1.0)
    if known.any():
        # Fields of one material share one spectrum, which all of them together measure best.
        within = Variance(
            float(np.mean((errors**2 * weights)[known])),
            float(known.sum() ** 2 / (1 / freedom[known]).sum()),
        )
    others = len(values) - 1
    if not others:
        return Combined(values, weights, mean, within, Variance(0.0, 0), 0.0)
    scatter = float(weights @ (values - mean) ** 2) / others
    between = max(0.0, scatter - within.value) * others / (1 - float(weights @ weights))
    return Combined(values, weights, mean, within, Variance(scatter, others), between)


def combined_mean(fields: Sequence[Digest]) -> Combined:
    """Average the grey level over fields."""
    return combine([field.mean for field in fields], [field.area for field in fields])


def combined_fraction(fields: Sequence[Digest], name: str) -> Combined:
    """Average a phase's fraction over fields."""
    readings = [f.phases[name].fraction if name in f.phases else ABSENT for f in fields]
    return combine(readings, [field.area for field in fields])


def combined_doubt(fields: Sequence[Digest], name: str) -> Interval | None:
    """Average the doubt about a phase. Fields err alike, so it does not shrink."""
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
    """Find a phase's mean intercept over fields, weighted by their numbers of intercepts."""
    readings = []
    numbers = []
    for field in fields:
        phase: PhaseDigest | None = field.phases.get(name, field.grain)
        reading = phase and (phase.physical_intercept if physical else phase.intercept)
        if phase and reading:
            readings.append(reading)
            numbers.append(field.area * phase.fraction[0] / reading[0])
    return combine(readings, numbers) if readings else None


def combined_clustering(fields: Sequence[Digest], name: str) -> Combined | None:
    """Average a phase's clustering over the fields that have one."""
    phases = [(field.area, field.phases[name]) for field in fields if name in field.phases]
    known = [(phase.clustering, area) for area, phase in phases if phase.clustering]
    return combine([index for index, _ in known], [area for _, area in known]) if known else None
