"""The result of `synth`."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from texstat_cli.results import PIXELS
from texstat_cli.settings.synth import SynthSettings


@dataclass(frozen=True)
class Truth:
    """The process behind an image.

    The moments are the first texture's, before any trend, blur or noise.
    """

    settings: SynthSettings
    index: int
    mean: float
    standard_deviation: float
    fraction: float | None
    clipped: float


@dataclass(frozen=True)
class SynthResult:
    """An image with its truth.

    `trend` is what was added to the mean, the factor on the contrast, or the second texture's
    share. `anomalies` is true inside them.
    """

    truth: Truth
    image: NDArray[Any] = field(repr=False, metadata=PIXELS)
    trend: NDArray[np.float32] | None = field(repr=False, metadata=PIXELS)
    anomalies: NDArray[np.bool_] | None = field(repr=False, metadata=PIXELS)
