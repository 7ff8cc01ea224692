"""The textures that `synth` makes, and their parameters. Plain data, so that `--help` needs no NumPy."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, get_args

from texstat_cli.settings import SampleType, require, require_choice

Trend = Literal["ramp", "vignette", "step", "patch"]
TrendIn = Literal["mean", "contrast", "texture"]

# A texture is made whole, in float32, with its transforms: about 8 GiB at this size.
MOST_PIXELS = 2**28


@dataclass(frozen=True)
class Parameter:
    default: float | str
    help: str
    low: float = -math.inf
    high: float = math.inf
    choices: tuple[str, ...] = ()


@dataclass(frozen=True)
class Model:
    summary: str
    parameters: Mapping[str, Parameter]
    dimensions: tuple[int, ...] = (1, 2, 3)


def _length(default: float, help: str) -> Parameter:
    return Parameter(default, f"{help}, in pixels.", 0.5, 2000)


ANGLE = Parameter(0.0, "Direction, in degrees anticlockwise from x.", -360, 360)
RHO = Parameter(0.6, "Correlation of neighbouring pixels.", -0.99, 0.999)
PERIOD = Parameter(13.7, "Wavelength, in pixels.", 2.01, 1e9)
FRACTION = Parameter(0.3, "Share of the bright phase.", 1e-4, 0.9999)
GAUSSIAN = {
    "length": _length(4.0, "Lag at which the correlation is 1/e"),
    "covariance": Parameter(
        "gaussian", "Shape of the covariance.", choices=("gaussian", "exponential", "matern")
    ),
    "anisotropy": Parameter(1.0, "How many times longer features are along the angle.", 1, 100),
    "angle": ANGLE,
}

MODELS = {
    "white": Model("Independent normal pixels.", {}),
    "autoregressive": Model("A separable AR(1) field: the stochastic part.", {"rho": RHO}),
    "harmonic": Model(
        "A plane wave with a random phase.",
        {"period": PERIOD, "angle": Parameter(30.0, ANGLE.help, -360, 360)},
    ),
    "evanescent": Model(
        "A wave whose amplitude is random along its crests.",
        {"period": PERIOD, "angle": ANGLE, "rho": RHO},
        (2,),
    ),
    "wold": Model(
        "Equal stochastic, harmonic and evanescent parts.",
        {"period": PERIOD, "angle": ANGLE, "rho": RHO},
        (2,),
    ),
    "gaussian": Model("A Gaussian field with a chosen covariance.", GAUSSIAN),
    "two-phase": Model("A Gaussian field cut at a threshold.", {"fraction": FRACTION, **GAUSSIAN}),
    "discs": Model(
        "Overlapping discs or spheres: a Boolean model.",
        {"fraction": FRACTION, "radius": _length(6.0, "Radius")},
    ),
    "fibres": Model(
        "Overlapping straight fibres.",
        {
            "fraction": FRACTION,
            "length": _length(40.0, "Length"),
            "width": _length(3.0, "Width"),
            "angle": ANGLE,
            "scatter": Parameter(15.0, "Standard deviation of the direction, in degrees.", 0, 360),
        },
        (2, 3),
    ),
    "grains": Model(
        "Voronoi cells, each with its own grey level.",
        {"diameter": Parameter(14.0, "Mean spacing, in pixels.", 2, 2000)},
    ),
    "priebe": Model(
        "Priebe's two mixture fields, embedded by a Markov field.",
        {
            "background": Parameter(0.2, "Weight of the dark term in the background.", 0, 1),
            "anomaly": Parameter(0.4, "Weight of the dark term in the anomalies.", 0, 1),
            "sweeps": Parameter(
                45.0, "Sweeps of the Gibbs sampler: more leave fewer anomalies.", 0, 1000
            ),
        },
        (2,),
    ),
}


@dataclass(frozen=True)
class Texture:
    """A model with all its parameters: those not given take their defaults."""

    model: str
    parameters: Mapping[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        require_choice("model", self.model, MODELS)
        known = MODELS[self.model].parameters
        for name, value in self.parameters.items():
            require(
                name in known,
                f"{self.model} has no parameter {name!r}. It has: {', '.join(known) or 'none'}.",
            )
            if known[name].choices:
                require_choice(name, value, known[name].choices)
            else:
                low, high = known[name].low, known[name].high
                require(
                    not isinstance(value, str) and low <= value <= high,
                    f"{name} must lie between {low:g} and {high:g}.",
                )
        object.__setattr__(
            self,
            "parameters",
            {name: self.parameters.get(name, p.default) for name, p in known.items()},
        )


@dataclass(frozen=True)
class SynthSettings:
    texture: Texture
    shape: tuple[int, ...] = (512, 512)
    dtype: SampleType = "uint8"
    seed: int = 0
    level: float | None = None
    contrast: float | None = None
    blur: float = 0.0
    noise: float = 0.0
    trend: Trend | None = None
    trend_in: TrendIn = "mean"
    drift: float = 0.3
    second: Texture | None = None
    anomalies: int = 0
    anomaly_radius: float = 24.0

    def __post_init__(self) -> None:
        require_choice("dtype", self.dtype, get_args(SampleType))
        require_choice("trend-in", self.trend_in, get_args(TrendIn))
        if self.trend is not None:
            require_choice("trend", self.trend, get_args(Trend))
        for texture in filter(None, (self.texture, self.second)):
            dimensions = MODELS[texture.model].dimensions
            require(
                len(self.shape) in dimensions,
                f"{texture.model} exists in {' or '.join(map(str, dimensions))} dimensions.",
            )
        require(min(self.shape) >= 4, "size must be at least 4 along each axis.")
        require(
            math.prod(self.shape) <= MOST_PIXELS,
            f"size is over the limit of {MOST_PIXELS:,} pixels.",
        )
        amounts = (
            self.seed,
            self.blur,
            self.noise,
            self.anomalies,
            self.anomaly_radius,
            abs(self.drift),
            abs(self.level or 0),
            self.contrast or 0,
        )
        require(
            all(0 <= x < 1e18 for x in amounts),
            "seed, contrast, blur, noise and anomalies must lie between 0 and 1e18.",
        )
        require(
            self.trend or (self.trend_in, self.drift) == ("mean", SynthSettings.drift),
            "trend-in and drift need a trend.",
        )
        uses_second = self.anomalies > 0 or self.trend_in == "texture"
        require(
            uses_second == bool(self.second),
            "A second texture goes with anomalies, or with a trend in the texture.",
        )
        require(
            self.second is None or len(self.shape) == 2, "A second texture needs two dimensions."
        )
