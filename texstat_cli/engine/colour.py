"""Red, green and blue as a luminance and two colour differences."""

import operator

import numpy as np

from texstat_cli.engine.arrays import LUMINANCE, Array
from texstat_cli.engine.rows import Pixels, mapped


def luminance(colour: Array) -> Array:
    """Weigh the channels as Rec. 601 does: Y = 0.299 R + 0.587 G + 0.114 B."""
    weights = np.array(LUMINANCE, np.result_type(colour, np.float32))
    red = colour[..., 0]
    green = colour[..., 1]
    blue = colour[..., 2]
    if colour.dtype.kind == "f":
        return np.asarray(weights[0] * red + weights[1] * green + weights[2] * blue)
    green = green.astype(weights.dtype)
    return np.asarray(green + weights[0] * (red - green) + weights[2] * (blue - green))


def is_opaque(samples: Array) -> Array:
    """Mark the pixels whose last channel, alpha, is at least half of its type's full scale."""
    full = np.iinfo(samples.dtype).max if samples.dtype.kind in "ui" else 1
    return np.asarray(samples[..., -1] >= full / 2)


def chroma(colour: Array, which: int) -> Array:
    """Take one of the two opponent differences, which are 0 for grey."""
    exact = np.result_type(colour, np.float32)
    if which == 0:
        return np.asarray(np.subtract(colour[..., 0], colour[..., 1], dtype=exact) / 2)
    return np.asarray(
        np.add(colour[..., 0], colour[..., 1], dtype=exact) / 4 - colour[..., 2] * exact.type(0.5)
    )


def chromas(colour: Array | None) -> list[Array]:
    """Take both differences, if there is any colour."""
    return [] if colour is None else [chroma(colour, which) for which in (0, 1)]


def channels_in(colour: Pixels) -> list[Pixels]:
    """Part red, green and blue."""
    return [mapped(colour, operator.itemgetter((..., index))) for index in range(3)]
