"""The shapes that a defect's outline is given."""

from __future__ import annotations

import numpy as np

from texstat_cli.engine.arrays import Array
from texstat_cli.engine.morphology import length_of, pieces_of

# A line's length squared is at least this many times its area. A disc gives 1.3.
SLENDER = 8.0


def filled(mask: Array) -> Array:
    """Fill the holes that are small beside a mask. A ring of cracks stays a ring."""
    numbers, areas = pieces_of(np.pad(~mask, 1, constant_values=True), connectivity=4)
    is_small = 4 * areas < np.count_nonzero(mask)
    is_small[numbers[0, 0]] = False
    return np.asarray(mask | is_small[numbers[1:-1, 1:-1]])


def is_slender(mask: Array) -> bool:
    """Say whether a mask that is not empty is long and thin, as a crack is, however it bends."""
    return bool(length_of(mask) ** 2 > SLENDER * np.count_nonzero(mask))
