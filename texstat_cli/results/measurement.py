"""What `assess` measures: the mean or the phases, with their intervals."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from texstat_cli.results import PIXELS
from texstat_cli.results.shown import Shown

Interval = tuple[float, float]


@dataclass(frozen=True)
class Requirement:
    """What a relative precision takes: this many fields like this one, or one of this shape."""

    precision: float
    achieved: float
    fields: int
    shape: tuple[int, ...]


@dataclass(frozen=True)
class PhysicalRanges:
    """The integral range and the correlation lengths, in metres to the power that suits each."""

    integral_range: float
    correlation_length: tuple[float | None, ...]


@dataclass(frozen=True)
class Estimate:
    """The mean with its 95% interval. Ranges and lengths are in pixels."""

    mean: float
    interval: Interval
    standard_error: float
    degrees_of_freedom: float
    standard_deviation: float
    pixels: int
    integral_range: float
    ranges_in_view: float
    correlation_length: tuple[float | None, ...]
    required: Requirement | None = None
    physical: PhysicalRanges | None = None


@dataclass(frozen=True)
class Length:
    """A length with its 95% interval."""

    length: float
    interval: Interval


@dataclass(frozen=True)
class Intercept:
    """The mean length of a line's passages through a phase, over all directions, in pixels.

    `anisotropy` is the longest direction's mean intercept over the shortest's, and None where
    one direction meets no boundary. `direction` is the longest, as a unit vector in the order of
    the array's axes. `physical` is the length in metres.
    """

    length: float
    interval: Interval
    standard_error: float
    degrees_of_freedom: float
    anisotropy: float | None
    direction: tuple[float, ...]
    physical: Length | None = None


@dataclass(frozen=True)
class Largest:
    """The widest object: its greatest width in pixels, its centroid, and that width in metres."""

    diameter: float
    position: tuple[float, ...]
    physical_diameter: float | None


@dataclass(frozen=True)
class Objects:
    """A phase's connected pieces. It is a `network` if one holds most of it, from side to side.

    `clustering` is 1 at random, more in clusters, and less if they are evenly spaced. It is None
    for objects that are few, or so dense that they merge. `too_large` answers `max_size`.
    """

    count: int
    largest: Largest | None = None
    network: bool = False
    clustering: float | None = None
    clustering_interval: Interval | None = None
    too_large: bool | None = None


@dataclass(frozen=True)
class Phase:
    """One phase's share of the specimen.

    `name` is the label as the file shows it: a number, or a colour. `colour` is the mean
    colour of a phase that was segmented from a picture in colour, as #rrggbb.
    `interval` includes `doubt`: how far another fair threshold could lower and raise the
    fraction. `sampling_interval` is the part that more fields would narrow.
    """

    label: float
    fraction: float
    interval: Interval
    standard_error: float
    degrees_of_freedom: float
    integral_range: float
    required: Requirement | None = None
    name: str = ""
    sampling_interval: Interval | None = None
    doubt: Interval | None = None
    intercept: Intercept | None = None
    colour: str | None = None
    objects: Objects | None = None


def rarest(phases: Sequence[Phase]) -> Phase:
    """The phase that stands for a result: pores are what people measure, and not their matrix."""
    present = [phase for phase in phases if phase.fraction]
    return min(present if len(present) > 1 else phases, key=lambda phase: phase.fraction)


@dataclass(frozen=True)
class Segmentation:
    """How grey levels became phases.

    `levels` are the phases' own, where texstat chose the thresholds. `smoothing` is the width of
    the filter against noise, in pixels. With `colour_weights`, the levels and thresholds refer to
    that sum of red, green and blue. `separate` says that the histogram tells the phases apart,
    and `peaks` is how many it shows. `shared` says that other fields have the same thresholds.
    It is `ambiguous` if phase 0 could be other levels, and `clipped` if a phase is saturated.

    With examples there are no thresholds. `separate` then says that the picture is like them, and
    `agreement` is the share of their pixels that were classified rightly when held out.
    """

    method: Literal["given", "otsu", "auto", "examples"]
    thresholds: tuple[float, ...]
    levels: tuple[float, ...] | None = None
    smoothing: float = 0.0
    colour_weights: tuple[float, ...] | None = None
    lighting_removed: bool = False
    separate: bool | None = None
    peaks: int | None = None
    shared: bool | None = None
    ambiguous: bool = False
    clipped: bool = False
    agreement: float | None = None

    @property
    def is_unfounded(self) -> bool:
        """Whether texstat chose phases that the picture does not bear out."""
        return self.separate is False and self.method != "otsu"


@dataclass(frozen=True)
class Profile:
    """The fraction of `phase`, or the mean, in strips across an axis, each with its 95% interval.

    Positions are the strips' centres, in pixels from the picture's edge.
    """

    axis: str
    phase: str | None
    position: tuple[float, ...]
    value: tuple[float, ...]
    low: tuple[float, ...]
    high: tuple[float, ...]


@dataclass(frozen=True)
class Limit:
    """Whether the 95% interval of the fraction of `phase`, or of the mean, lies between limits."""

    verdict: Literal["within", "outside", "undecided"]
    low: float | None
    high: float | None
    phase: str | None
    value: float
    interval: Interval


@dataclass(frozen=True, kw_only=True)
class Measurement(Shown):
    """The part of a result that is a number, and not a verdict.

    `labels` is the segmentation, if one was made, with 255 where nothing was measured.
    The last three are for pooling: the type that sets the grey scale, the pixel size in metres,
    and the mean in each cell of a coarse grid, which is NaN where no pixel counts.
    """

    estimate: Estimate
    phases: tuple[Phase, ...] | None
    threshold: float | None = None
    segmentation: Segmentation | None = None
    profile: Profile | None = None
    limit: Limit | None = None
    labels: NDArray[np.uint8] | None = field(
        default=None, repr=False, compare=False, metadata=PIXELS
    )
    depth: str = field(default="", repr=False, compare=False, metadata=PIXELS)
    spacing: tuple[float, ...] | None = field(default=None, repr=False, metadata=PIXELS)
    cell_means: NDArray[np.float64] | None = field(
        default=None, repr=False, compare=False, metadata=PIXELS
    )
