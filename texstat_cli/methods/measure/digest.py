"""What pooling and comparing need of one field, in plain numbers that can wait on disk."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from texstat_cli.errors import InputError
from texstat_cli.methods.measure.independence import fingerprint
from texstat_cli.results.assess import AssessResult
from texstat_cli.results.measurement import Intercept, Phase

# Trends are compared on this many points along each axis.
TREND_POINTS = 8
# Pixel sizes this close are the same: files round them.
SAME_SIZE = 1e-3

# A value, its standard error, and that error's degrees of freedom.
Reading = Sequence[float]


@dataclass(frozen=True)
class PhaseDigest:
    """One phase in one field. `intercept` is in pixels, and `physical_intercept` in metres."""

    label: float
    fraction: Reading
    doubt: Sequence[float] | None
    intercept: Reading | None
    physical_intercept: Reading | None
    clustering: Reading | None = None


@dataclass(frozen=True)
class Digest:
    """One field.

    `scale` says what its values mean, and `area` is in metres to the power `ndim` if it has a
    `pixel_size`. `phases` go by name. `own_thresholds` says that texstat chose thresholds for it
    alone. `grain` stands for the size of a grey texture, where that was measured, and
    `reach` for that of any, in pixels.
    """

    name: str
    ndim: int
    scale: str
    pixel_size: Sequence[float] | None
    area: float
    mean: Reading
    phases: Mapping[str, PhaseDigest]
    trend: Sequence[float]
    fingerprint: str
    own_thresholds: bool
    is_label_image: bool = True
    grain: PhaseDigest | None = None
    reach: float = 0.0
    is_unfounded: bool = False

    @classmethod
    def of(cls, name: str, result: AssessResult) -> Digest:
        """Digest the result of the field that has this name."""
        estimate = result.estimate
        how = result.segmentation
        return cls(
            name=name,
            ndim=len(result.grid.shape),
            scale=_scale(result),
            pixel_size=result.spacing,
            area=estimate.pixels * math.prod(result.spacing or ()),
            mean=(estimate.mean, estimate.standard_error, estimate.degrees_of_freedom),
            phases={phase.name: _phase_digest(phase) for phase in result.phases or ()},
            trend=_trend_points(result),
            fingerprint=fingerprint(result.cell_means),
            own_thresholds=how is not None and how.method in ("auto", "otsu") and not how.shared,
            is_label_image=how is None,
            is_unfounded=how is not None and how.is_unfounded,
            reach=estimate.integral_range ** (1 / len(result.grid.shape)),
        )

    @classmethod
    def from_plain(cls, plain: Mapping[str, Any]) -> Digest:
        """Undo `dataclasses.asdict`."""
        phases = {name: PhaseDigest(**phase) for name, phase in plain["phases"].items()}
        grain = plain["grain"] and PhaseDigest(**plain["grain"])
        return cls(**{**plain, "phases": phases, "grain": grain})


def intercept_readings(intercept: Intercept | None) -> tuple[Reading | None, Reading | None]:
    """Reduce an intercept to its readings."""
    if intercept is None:
        return None, None
    in_pixels = (intercept.length, intercept.standard_error, intercept.degrees_of_freedom)
    if intercept.physical is None:
        return in_pixels, None
    length = intercept.physical.length
    error = intercept.standard_error * length / intercept.length
    return in_pixels, (length, error, intercept.degrees_of_freedom)


def phase_names(fields: Sequence[Digest]) -> list[str]:
    """List the names of the phases."""
    return list(max(fields, key=lambda field: len(field.phases)).phases)


def one_pixel_size(fields: Sequence[Digest]) -> bool:
    """Say whether a pixel is as large in all these fields."""
    sizes = [field.pixel_size for field in fields if field.pixel_size]
    return all(np.allclose(size, sizes[0], SAME_SIZE, 0) for size in sizes)


def require_one_kind(fields: Sequence[Digest], verb: str) -> None:
    """Refuse fields whose numbers do not mean the same."""
    fullest = max(fields, key=lambda field: len(field.phases))
    for field in fields:
        if _kind(field) != _kind(fullest) or not field.phases.keys() <= fullest.phases.keys():
            raise InputError(f"{_described(fullest)} and {_described(field)} cannot be {verb}.")


def require_phases_meet(fields: Sequence[Digest]) -> None:
    """Refuse label images none of which has the phase: its label is probably wrong."""
    labelled = [field for field in fields if field.is_label_image]
    fractions = [phase.fraction[0] for field in labelled for phase in field.phases.values()]
    if fractions and not any(0 < fraction < 1 for fraction in fractions):
        raise InputError("every field is all or none of the phase. Check --phase.")


def _kind(field: Digest) -> str:
    return f"{field.ndim}-D, {field.scale}, with {'a' if field.pixel_size else 'no'} pixel size"


def _described(field: Digest) -> str:
    labels = f", labels {' '.join(field.phases)}" if field.phases else ""
    return f"{field.name} ({_kind(field)}{labels})"


def _scale(result: AssessResult) -> str:
    depth = "float" if result.depth.startswith("float") else result.depth
    if not result.phases:
        return f"grey {depth}"
    if result.segmentation is not None and result.segmentation.method == "given":
        return f"thresholded {depth}"
    return "segmented"


def _phase_digest(phase: Phase) -> PhaseDigest:
    fraction = (phase.fraction, phase.standard_error, phase.degrees_of_freedom)
    index = phase.objects.clustering if phase.objects else None
    freedom = phase.degrees_of_freedom
    clustering = None if index is None else (index, index * math.sqrt(2 / freedom), freedom)
    sizes = intercept_readings(phase.intercept)
    return PhaseDigest(phase.label, fraction, phase.doubt, *sizes, clustering)


def _trend_points(result: AssessResult) -> list[float]:
    trend = result.mean.trend
    if trend is None:
        return []
    middles = (np.arange(TREND_POINTS) + 0.5) / TREND_POINTS
    picks = [(middles * length).astype(int) for length in trend.shape]
    return list(map(float, np.nan_to_num(trend[np.ix_(*picks)]).ravel()))
