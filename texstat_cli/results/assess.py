"""The result of `assess`, for one field and for several pooled."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from texstat_cli.results import PIXELS
from texstat_cli.results.curve import CurveResult
from texstat_cli.results.measurement import Measurement
from texstat_cli.results.place import Place
from texstat_cli.results.pool import PoolResult as PoolResult
from texstat_cli.results.specimen import LeftOut

Verdict = Literal["stationary", "nonstationary", "inconclusive"]
Strength = Literal["slight", "moderate", "strong"]

# Equation 11 needs about 100 integral ranges (Lantuéjoul 1991); the test holds its level down to half that.
FEWEST_RANGES = 50
# Drift under the first is hard to see, and over the second is plain at a glance.
# Noise and sharp edges hide part of a change in structure, so its numbers are smaller.
SLIGHT, STRONG = (
    {"mean": 0.15, "variance": 0.15, "structure": 0.05},
    {"mean": 0.4, "variance": 0.4, "structure": 0.2},
)


@dataclass(frozen=True)
class Check:
    """One check. `p_value` already allows for the other checks, so it compares directly with alpha.

    `detectable` is the drift that would have been found nine times in ten. `tolerated` says that the
    drift is significant, and passed only for the tolerance. `quantity` names what drifts most.
    """

    verdict: Verdict | Literal["skipped"]
    p_value: float | None = None
    drift: float | None = None
    slope: float | None = None
    detectable: float | None = None
    tolerated: bool = False
    strength: Strength | None = None
    quantity: str | None = None
    place: Place | None = None
    reason: str | None = None
    trend: NDArray[np.float64] | None = field(
        default=None, repr=False, compare=False, metadata=PIXELS
    )


@dataclass(frozen=True)
class Grid:
    """Where the trend maps lie in the picture: their first pixel, and the pixels in each of their cells."""

    origin: tuple[int, ...]
    cell: tuple[int, ...]
    shape: tuple[int, ...]


@dataclass(frozen=True)
class Component:
    """A part of the Wold decomposition. `direction` is that of its wave, in degrees anticlockwise from x."""

    kind: Literal["stochastic", "harmonic", "evanescent"]
    share: float
    period: float | None = None
    direction: float | None = None


@dataclass(frozen=True, kw_only=True)
class AssessResult(Measurement):
    verdict: Verdict
    p_value: float | None
    reason: str | None
    mean: Check
    variance: Check
    structure: Check
    diagnosis: tuple[Component, ...] | None
    grid: Grid
    curve: CurveResult = field(repr=False, metadata=PIXELS)
    left_out: tuple[LeftOut, ...] = ()

    @property
    def checks(self) -> dict[str, Check]:
        return {"mean": self.mean, "variance": self.variance, "structure": self.structure}
