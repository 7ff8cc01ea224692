"""The result of `scan`, and the reference that it can keep."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from texstat_cli.results import PIXELS
from texstat_cli.results.shown import Shown
from texstat_cli.results.specimen import LeftOut

# The default method's score is scaled so that a peak above this is significant.
SIGNIFICANT_SCORE = 1.0


@dataclass(frozen=True)
class PhysicalRegion:
    """The same measures in metres, or for the area in their power."""

    centroid: tuple[float, ...]
    area: float
    width: float


@dataclass(frozen=True)
class Region:
    """`box` is a start and a stop along each axis. `p_value` allows for the whole search.

    `width` is the greatest, in pixels.
    """

    label: int
    box: tuple[tuple[int, int], ...]
    centroid: tuple[float, ...]
    area: int
    peak: float
    p_value: float
    differs: tuple[str, ...]
    physical: PhysicalRegion | None
    width: float


@dataclass(frozen=True)
class Mixture:
    """Normal terms, in the input's units."""

    weights: NDArray[np.float64]
    means: NDArray[np.float64]
    variances: NDArray[np.float64]

    def curves(self, points: int = 200) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """Values across the mixture's range, and each term's density at them."""
        reach = 3.5 * np.sqrt(self.variances)
        values = np.linspace((self.means - reach).min(), (self.means + reach).max(), points)
        return values, normal_density(values[:, None] - self.means, self.variances)


def normal_density(offsets: NDArray[Any], variances: NDArray[Any]) -> NDArray[np.float64]:
    """Give the density at `offsets` from the mean of normal terms with these `variances`."""
    return np.asarray(np.exp(-0.5 * offsets**2 / variances) / np.sqrt(2 * np.pi * variances))


@dataclass(frozen=True)
class Statistic:
    """Priebe's T: the largest integrated squared error between two regions."""

    value: float
    p_value: float


@dataclass(frozen=True)
class Regional:
    """Priebe's Tables 1 and 2: each region's weights, its ISE to every other, and its nearest."""

    names: tuple[str, ...]
    weights: NDArray[np.float64]
    similarity: NDArray[np.float64]
    nearest: tuple[str, ...]
    most_isolated: str


@dataclass(frozen=True)
class Changepoint:
    """`label` and `index` are those of the last value before the change."""

    label: str
    index: int
    p_value: float
    mean_before: float
    mean_after: float


@dataclass(frozen=True)
class Phase:
    """Like features that are too many to be flaws: about `count`, over a `share` of the image."""

    count: int
    share: float


@dataclass(frozen=True)
class ScanResult(Shown):
    """`dropped` counts the regions under `min_area`.

    Of a series, `changepoint` is the likeliest change, significant or not, and `changepoints`
    are all the significant ones, in order.
    """

    verdict: Literal["homogeneous", "nonhomogeneous"]
    p_value: float
    regions: tuple[Region, ...]
    dropped: int
    mixture: Mixture | None = None
    statistic: Statistic | None = None
    regional: Regional | None = None
    changepoint: Changepoint | None = None
    changepoints: tuple[Changepoint, ...] = ()
    phase: Phase | None = None
    score: NDArray[np.float32] | None = field(default=None, repr=False, metadata=PIXELS)
    labels: NDArray[Any] | None = field(default=None, repr=False, metadata=PIXELS)
    left_out: tuple[LeftOut, ...] = ()


@dataclass(frozen=True)
class Peaks:
    """The highest peaks of one map over the good images, and the area that they were sought in."""

    heights: tuple[float, ...]
    area: float


@dataclass(frozen=True)
class Memory:
    """Points of the good images, their scales, and each image's peaks against the others."""

    points: NDArray[np.float16] = field(repr=False, metadata=PIXELS)
    units: tuple[float, ...]
    stretch: float
    is_plain: bool
    held_out: tuple[Peaks, ...] = ()


@dataclass(frozen=True)
class Reference:
    """What known-good images look like.

    Attributes
    ----------
    images, dtype, pixel_size
        How many there were, and how they were taken.
    detector
        The settings that a scan must share with the reference.
    traits, between, within
        The mean of each trait of a whole image, its standard deviation between images, and that
        of one pixel's worth of area within an image.
    area
        The mean number of valid pixels in an image.
    peaks, mixture
        For Priebe's methods: each map's highest peaks, and the images' common density.
    pixels
        Some of the images themselves, as a NumPy .npz archive, from which a `memory` can be made
        again. Empty if the reference was saved without them.
    """

    images: int
    dtype: str
    pixel_size: tuple[float, ...] | None
    detector: Mapping[str, Any]
    traits: tuple[float, ...]
    between: tuple[float, ...]
    within: tuple[float, ...]
    area: float
    peaks: Mapping[str, Peaks]
    mixture: Mixture | None
    pixels: bytes = field(default=b"", repr=False, metadata=PIXELS)
    memory: Memory | None = None
