"""The random models that `synth` draws textures from, and their parameters."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from texstat_cli.settings.option import require, require_choice


class Parameter(NamedTuple):
    """A number between `low` and `high`, or one of the `choices`."""

    default: float | str
    help: str
    low: float = -math.inf
    high: float = math.inf
    choices: tuple[str, ...] = ()

    def check(self, name: str, value: Any) -> None:
        """Raise `SettingsError` unless the parameter of this name may take this value."""
        if self.choices:
            require_choice(name, value, self.choices)
            return
        in_range = not isinstance(value, str) and self.low <= value <= self.high
        require(in_range, f"{name} must lie between {self.low:g} and {self.high:g}.")


class Model(NamedTuple):
    """A kind of texture, and the numbers of `dimensions` in which it exists."""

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
    """A model with all its parameters."""

    model: str
    parameters: Mapping[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        require_choice("model", self.model, MODELS)
        known = MODELS[self.model].parameters
        listed = ", ".join(known) or "none"
        for name, value in self.parameters.items():
            require(name in known, f"{self.model} has no parameter {name!r}. It has: {listed}.")
            known[name].check(name, value)
        defaults = {name: parameter.default for name, parameter in known.items()}
        object.__setattr__(self, "parameters", {**defaults, **self.parameters})
