"""The result of `correct`, and the shading field that it can keep."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from texstat_cli.results import PIXELS
from texstat_cli.results.assess import Verdict


@dataclass(frozen=True)
class Shading:
    """observed = gain * true + offset, on nodes that span a field of this shape and sample type."""

    offset: NDArray[np.float64]
    gain: NDArray[np.float64]
    shape: tuple[int, ...]
    dtype: str

    @property
    def is_flat(self) -> bool:
        return not self.offset.any() and bool((self.gain == 1).all())


@dataclass(frozen=True)
class Drift:
    """What `assess` says: its verdict, the checks that fail, and each check's drift."""

    verdict: Verdict
    failed: tuple[str, ...]
    mean: float | None
    variance: float | None
    structure: float | None


@dataclass(frozen=True)
class CorrectResult:
    """`clipped` is the share of pixels that the input's type could not have held.

    `brightness` and `gain` are coarse maps of what was removed.
    """

    changed: bool
    dtype: str
    clipped: float
    before: Drift
    after: Drift
    shading: Shading | None = field(repr=False, metadata=PIXELS)
    brightness: NDArray[Any] = field(repr=False, metadata=PIXELS)
    gain: NDArray[Any] = field(repr=False, metadata=PIXELS)
    image: NDArray[Any] | None = field(default=None, repr=False, metadata=PIXELS)
