"""Estimate the light that falls on a field."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from texstat_cli.engine.field import Field
from texstat_cli.engine.windows import Stretched
from texstat_cli.errors import InputError
from texstat_cli.methods.lighting.fit import _thinned, fit_shading, measure_blocks
from texstat_cli.results.correct import Shading


@dataclass(frozen=True)
class Lighting:
    """The light on a field.

    Attributes
    ----------
    shading : Shading
        Its offset and gain; flat if the light is even.
    drift : float
        The RMS of its effect, over the standard deviation of the evenly lit texture.
    separable : bool
        Whether the histogram's peaks told it from the material.
    """

    shading: Shading
    drift: float
    separable: bool


def estimate_lighting(field: Field) -> Lighting:
    """The smooth light on a field's valid pixels; even, if there are too few to tell."""
    try:
        shading = fit_shading([measure_blocks(field)])
    except InputError:
        nodes = (2,) * field.ndim
        shading = Shading(np.zeros(nodes), np.ones(nodes), field.shape, field.depth)
        return Lighting(shading, 0.0, False)
    values, valid = _thinned(field)
    values = values + field.centre
    offset = Stretched(shading.offset, values.shape).band(0, len(values))
    gain = Stretched(shading.gain, values.shape).band(0, len(values))
    even = (values - offset) / gain
    drift = (values - even)[valid].std() / even[valid].std()
    return Lighting(shading, float(drift), False)
