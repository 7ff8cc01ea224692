"""The verdict of `assess`."""

from dataclasses import dataclass, field
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from texstat_cli.results import PIXELS
from texstat_cli.results.curve import CurveResult
from texstat_cli.results.measurement import Measurement
from texstat_cli.results.specimen import LeftOut, Place

Verdict = Literal["stationary", "nonstationary", "inconclusive"]
Strength = Literal["slight", "moderate", "strong"]
Cause = Literal["lighting", "material"]
Quantity = Literal[
    "brightness", "colour", "phase", "peak", "contrast", "coarseness", "elongation", "direction"
]

# Drift under the first is hard to see, and over the second is plain at a glance.
# Noise and sharp edges hide part of a change in structure, so its numbers are smaller.
SLIGHT = {"mean": 0.15, "variance": 0.15, "structure": 0.05}
STRONG = {"mean": 0.4, "variance": 0.4, "structure": 0.2}


@dataclass(frozen=True)
class Check:
    """One check.

    Attributes
    ----------
    p_value
        Allows for the other checks, so it compares directly with alpha.
    drift
        The root mean square of the slow trend, lighting included.
    slope
        Of the curve of Blanc et al.
    detectable
        The drift that would have been found nine times in ten.
    tolerated
        The drift is significant, but too small to fail.
    quantity, place
        What drifts most, and where it is highest and lowest.
    cause
        Of a significant drift in the mean.
    range
        The lowest and highest mean of a block: a fraction on phases, and otherwise a grey level.
        For the variance it is a standard deviation.
    phase, phase_range
        The phase whose fraction drifts, and that fraction's range. In a grey image it is a peak
        of the histogram, such as "dark".
    trend, values
        Maps on the `grid`: the trend in the units of `drift`; and the means of blocks a fifth
        as wide as the field, if it is a fraction, a grey level or a standard deviation.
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
    cause: Cause | None = None
    range: tuple[float, float] | None = None
    phase: str | None = None
    phase_range: tuple[float, float] | None = None
    trend: NDArray[np.float64] | None = field(
        default=None, repr=False, compare=False, metadata=PIXELS
    )
    values: NDArray[np.float64] | None = field(
        default=None, repr=False, compare=False, metadata=PIXELS
    )


@dataclass(frozen=True)
class Light:
    """The light on a grey image.

    Attributes
    ----------
    strength
        Strong lighting would change a measurement.
    drift
        The root mean square of its effect, in standard deviations of the texture.
    separable
        The histogram's peaks told it from the material. If not, a smooth drift is taken for light.
    """

    strength: Literal["even", "slight", "strong"]
    drift: float
    separable: bool


@dataclass(frozen=True)
class Grid:
    """Where the trend maps lie in the picture: their first pixel, and the pixels in each cell."""

    origin: tuple[int, ...]
    cell: tuple[int, ...]
    shape: tuple[int, ...]


@dataclass(frozen=True)
class Component:
    """A part of the Wold decomposition. `direction` is in degrees anticlockwise from x."""

    kind: Literal["stochastic", "harmonic", "evanescent"]
    share: float
    period: float | None = None
    direction: float | None = None


@dataclass(frozen=True, kw_only=True)
class AssessResult(Measurement):
    """The verdict, its three checks, and the measurement.

    Attributes
    ----------
    reason
        Why the verdict is inconclusive.
    lighting
        None for a segmented image or a series.
    tiles
        The periods in pixels, along each axis, of a shading that repeats as in a mosaic.
    """

    verdict: Verdict
    p_value: float | None
    reason: str | None
    mean: Check
    variance: Check
    structure: Check
    lighting: Light | None
    tiles: tuple[float | None, ...] | None = None
    diagnosis: tuple[Component, ...] | None
    grid: Grid
    curve: CurveResult = field(repr=False, metadata=PIXELS)
    left_out: tuple[LeftOut, ...] = ()

    @property
    def checks(self) -> dict[str, Check]:
        """The three checks by name."""
        return {"mean": self.mean, "variance": self.variance, "structure": self.structure}

    @property
    def failures(self) -> dict[str, Check]:
        """The checks that fail, by name."""
        return {name: one for name, one in self.checks.items() if one.verdict == "nonstationary"}
