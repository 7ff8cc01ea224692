"""Red, green and blue as a luminance and two colour differences."""

from __future__ import annotations

import numpy as np

from texstat_cli.engine.arrays import LUMINANCE, Array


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


def chroma(colour: Array) -> tuple[Array, Array]:
    """Take the two opponent differences, which are 0 for grey."""
    red, green, blue = (
        colour[..., channel].astype(np.result_type(colour, np.float32)) for channel in range(3)
    )
    return (red - green) / 2, (red + green - 2 * blue) / 4
