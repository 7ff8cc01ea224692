"""Several fields of one specimen, pooled."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from texstat_cli.results.measurement import Interval, Length, Limit
from texstat_cli.results.shown import Shown
from texstat_cli.results.specimen import Place


@dataclass(frozen=True)
class PooledIntercept:
    """The mean intercept over all fields: in pixels if they are of one size, and in metres."""

    length: float | None
    interval: Interval | None
    physical: Length | None


@dataclass(frozen=True)
class PooledEstimate:
    """One quantity over all fields: the grey level, or the fraction of the phase `label`.

    `p_value` is that of the fields' agreeing within their own error bars, and `between_fields`
    their scatter beyond that. `standard_deviation` is their whole scatter, s, and
    `relative_accuracy` is t s / sqrt(n) over their mean. The rest are as for a `Phase`.
    """

    label: float | None
    mean: float
    interval: Interval
    p_value: float
    between_fields: float
    outliers: tuple[str, ...]
    fields_required: int | None
    name: str | None = None
    sampling_interval: Interval | None = None
    doubt: Interval | None = None
    standard_deviation: float | None = None
    relative_accuracy: float | None = None
    intercept: PooledIntercept | None = None


@dataclass(frozen=True)
class PoolResult(Shown):
    """What so many fields give together, and whether they agree."""

    fields: int
    verdict: Literal["consistent", "inconsistent"]
    p_value: float
    estimate: PooledEstimate
    phases: tuple[PooledEstimate, ...] | None
    shared_drift: Place | None
    limit: Limit | None = None
    other_scales: tuple[str, str] | None = None

    @property
    def headline(self) -> PooledEstimate:
        """The estimate that a limit is for, or else the rarest phase's, or the mean's."""
        estimates = self.phases or (self.estimate,)
        limited = [each for each in estimates if self.limit and each.name == self.limit.phase]
        return min(limited or estimates, key=lambda estimate: estimate.mean)


@dataclass(frozen=True, kw_only=True)
class Lot(PoolResult):
    """The pooled fields of one folder."""

    name: str


def headlines(lots: Sequence[Lot]) -> list[PooledEstimate]:
    """Give each lot's estimate of one quantity: the first lot's headline, where it has that."""
    name = lots[0].headline.name
    return [
        next((one for one in lot.phases or () if one.name == name), lot.headline) for lot in lots
    ]
