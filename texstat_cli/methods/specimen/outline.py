"""The outline of a specimen against a surround of known level, closed over its open pores."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from texstat_cli.engine.arrays import Array
from texstat_cli.methods.specimen.border import outermost
from texstat_cli.methods.specimen.morphology import (
    convex_hull,
    depth_in,
    opened,
    pieces_of,
    pore_radius,
    straightness,
)

# The pores' radius is that of the third largest, so that a void or two do not set it.
RANK_OF_PORE = 3
# A disc of five pore radii dips into a pore's mouth by a tenth of that radius.
CLOSING_OVER_PORE = 5
SMALLEST_CLOSING = 3
# A notch of the surface is wider and deeper than this many pore radii.
NOTCH_OVER_PORE = 1.5
# The disc also covers the pores at the picture's corners, so a piece must be deeper than they are.
DEEPER_THAN_PORES = 2
# One piece of surround runs along at least this many sides' worth of border.
LEAST_CONTACT = 0.5
# With this many corners blank, the specimen is round or turned, and each corner is surround.
ENCLOSING_CORNERS = 3
# No more than this share of such a corner lies within the specimen's convex hull.
LARGEST_BITE = 0.15
# Padding has this share of its outline in straight lines, each this share of the picture.
STRAIGHT = 0.75
SHORTEST_LINE = 0.08
# A smaller island than this share of the picture is filler or dirt in the surround.
LARGEST_ISLAND = 0.01


@dataclass(frozen=True)
class Outline:
    """What lies outside a specimen, on a grid of samples.

    Attributes
    ----------
    outside
        The surround, with any islands in it.
    contacts
        Its share of the top, the bottom, the left and the right side.
    corners
        How many of the four corners it holds.
    """

    outside: Array
    contacts: list[float]
    corners: int

    @property
    def is_round(self) -> bool:
        """Whether it lies on all sides, and not just along two opposite ones."""
        return self.corners == 4 and (min(self.contacts) >= 2 / 3 or max(self.contacts) < 1)


def closing_scale(blank: Array, known: Array) -> tuple[float, float]:
    """Measure the surround and the specimen's pores, before the outline is known."""
    free = blank | ~known
    distance = depth_in(free)
    depth = max(float(distance[side].max()) for side in outermost(known))
    radius = min(max(depth / 2, SMALLEST_CLOSING), min(blank.shape) / 4)
    numbers, _ = pieces_of(opened(free, radius) & known)
    reached = np.isin(numbers, np.concatenate([numbers[side] for side in outermost(known)]))
    # The notches of the surface, which the disc could not enter either, are no pores.
    below = depth_in(~reached | (numbers == 0))
    pores = blank & known & (below > min(radius, below.max() / 3))
    return depth, pore_radius(pores, RANK_OF_PORE)


def outline(blank: Array, known: Array, pore: float, *, padding: bool = False) -> Outline:
    """Roll a disc round the specimen, and keep what it covers along the border."""
    numbers, areas = pieces_of(_rolled(blank | ~known, pore) & known)
    deep = depth_in(blank | ~known) >= max(DEEPER_THAN_PORES * pore, SMALLEST_CLOSING)
    numbers *= (np.bincount(numbers[deep], minlength=len(areas)) > 0)[numbers]
    sides = outermost(known)
    contact = sum(np.bincount(numbers[s], minlength=len(areas)) / numbers[s].size for s in sides)
    corners = [numbers[corner] for corner in _corners(known)]
    chosen = np.asarray(contact) >= LEAST_CONTACT
    if np.count_nonzero(corners) >= ENCLOSING_CORNERS and (known & (numbers == 0)).any():
        # A round specimen curves away from a corner. A chip or a pore there bites into it.
        bites = np.bincount(numbers[convex_hull(known & (numbers == 0))], minlength=len(areas))
        rounded = [n for n in corners if n and (chosen[n] or bites[n] <= LARGEST_BITE * areas[n])]
        chosen[rounded] |= len(rounded) >= ENCLOSING_CORNERS
    if padding:
        shortest = SHORTEST_LINE * math.sqrt(blank.size)
        for number in np.flatnonzero(np.asarray(contact) >= SHORTEST_LINE):
            chosen[number] = number and straightness(numbers == number, shortest) >= STRAIGHT
    chosen[0] = False
    outside = _with_islands(chosen[numbers], known)
    contacts = [float(outside[side].mean()) for side in sides]
    return Outline(outside, contacts, int(chosen[corners].sum()))


def with_margin(outside: Array, known: Array, dent: float, margin: float) -> Array:
    """Finish an outline, so that where it runs owes nothing to the phases that it cuts."""
    inside = known & ~outside
    if outside.any() and inside.any():
        beyond_hull = outside & ~convex_hull(inside)
        perimeter = np.count_nonzero(known & (depth_in(~beyond_hull) == 1))
        if np.count_nonzero(outside & ~beyond_hull) <= dent * perimeter:
            outside = beyond_hull
    return np.asarray(depth_in(~outside) <= margin)


def _rolled(free: Array, pore: float) -> Array:
    """What a large disc covers, with the notches that a small one follows deeper than a pore."""
    radius = min(max(CLOSING_OVER_PORE * pore, SMALLEST_CLOSING), min(free.shape) / 2)
    covered = opened(free, radius)
    if NOTCH_OVER_PORE * pore < SMALLEST_CLOSING:
        return covered
    numbers, areas = pieces_of(opened(free, NOTCH_OVER_PORE * pore) & ~covered)
    deep = np.bincount(numbers[depth_in(~covered) > NOTCH_OVER_PORE * pore], minlength=len(areas))
    return np.asarray(covered | ((deep > 0) & (areas > 0))[numbers])


def _corners(known: Array) -> list[tuple[int, int]]:
    """The known points that lie farthest towards each corner."""
    rows = np.flatnonzero(known.any(1))
    left = known.argmax(1)[rows]
    right = known.shape[1] - 1 - known[:, ::-1].argmax(1)[rows]
    corners = []
    for columns, outward in ((left, -1), (right, 1)):
        for downward in (-1, 1):
            farthest = np.argmax(outward * columns + downward * rows)
            corners.append((int(rows[farthest]), int(columns[farthest])))
    return corners


def _with_islands(outside: Array, known: Array) -> Array:
    if not outside.any():
        return outside
    numbers, areas = pieces_of(known & ~outside)
    return np.asarray(known & (areas < LARGEST_ISLAND * known.size)[numbers])
