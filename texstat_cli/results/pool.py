"""Several fields of one specimen, pooled."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

from texstat_cli.results.place import Place


@dataclass(frozen=True)
class PooledEstimate:
    """One quantity over all fields: the grey level, or the fraction of the phase `label`.

    `p_value` is that of the fields' agreeing within their own error bars.
    """

    label: float | None
    mean: float
    interval: tuple[float, float]
    p_value: float
    between_fields: float
    outliers: tuple[str, ...]
    fields_required: int | None


@dataclass(frozen=True)
class PoolResult:
    fields: int
    verdict: Literal["consistent", "inconsistent"]
    p_value: float
    estimate: PooledEstimate
    phases: tuple[PooledEstimate, ...] | None
    shared_drift: Place | None
