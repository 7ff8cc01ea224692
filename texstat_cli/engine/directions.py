"""Evenly spread directions, and the greatest width of a shape over them."""

import functools
import math
from collections.abc import Sequence

import numpy as np

from texstat_cli.engine.arrays import Array

# Directions over which a rate is averaged: enough for 0.1%, even on straight stripes.
DIRECTIONS = {2: 90, 3: 400}


@functools.cache
def unit_steps(ndim: int) -> Array:
    """Spread evenly over a half circle, or in a golden spiral over a hemisphere."""
    index = np.arange(DIRECTIONS[ndim]) + 0.5
    if ndim == 2:
        angles = np.pi * index / len(index)
        return np.column_stack([np.cos(angles), np.sin(angles)])
    heights = index / len(index)
    angles = np.pi * (1 + math.sqrt(5)) * index
    radii = np.sqrt(1 - heights**2)
    return np.column_stack([heights, radii * np.cos(angles), radii * np.sin(angles)])


def greatest_width(mask: Array, spacing: Sequence[float] | None = None) -> float:
    """Measure Feret's largest diameter, in pixels or in the units of their `spacing`."""
    sizes = np.ones(mask.ndim) if spacing is None else np.array(spacing)
    rows = np.atleast_2d(mask)
    filled = rows.any(-1)
    # Only the ends of each row can be extreme.
    ends = (rows.argmax(-1), rows.shape[-1] - 1 - rows[..., ::-1].argmax(-1))
    points = np.vstack([np.column_stack([np.argwhere(filled), end[filled]]) for end in ends])
    points = points[:, -mask.ndim :] * sizes
    ways = unit_steps(mask.ndim) if mask.ndim > 1 else np.ones((1, 1))
    return float(max(np.ptp(points @ way) + np.linalg.norm(way * sizes) for way in ways))
