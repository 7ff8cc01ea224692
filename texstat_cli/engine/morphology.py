"""Morphology and shape, on boolean masks. All but `grown` and `runs` take two dimensions."""

import math

import numpy as np

from texstat_cli.engine.arrays import Array, along
from texstat_cli.engine.opencv import cv2


def grown(mask: Array, margin: int) -> Array:
    """Dilate by a square or a cube. Each bit of an integer mask grows on its own."""
    for axis in range(mask.ndim):
        reached = 0
        while reached < margin:
            step = min(reached + 1, margin - reached)
            ahead = along(axis, np.s_[step:])
            behind = along(axis, np.s_[:-step])
            wider = mask.copy()
            wider[ahead] |= mask[behind]
            wider[behind] |= mask[ahead]
            mask = wider
            reached += step
    return mask if margin else mask.copy()


def depth_in(mask: Array) -> Array:
    """Measure each point's distance from the nearest outside the mask. The border is no limit."""
    depth = cv2.distanceTransform(mask.astype(np.uint8), cv2.DIST_L2, cv2.DIST_MASK_5)
    return np.asarray(np.minimum(depth, sum(mask.shape)))


def opened(mask: Array, radius: float, *, rolled_in: bool = False) -> Array:
    """Keep what a disc can cover in the mask or beyond the border; if asked, only from there."""
    reach = math.ceil(radius) + 1
    centres = depth_in(np.pad(mask, reach, constant_values=True)) > radius
    if rolled_in:
        centres = connected_to(centres, np.pad(np.zeros_like(mask), reach, constant_values=True))
    covered = depth_in(~centres)[reach:-reach, reach:-reach] <= radius + 0.5
    return np.asarray(covered & mask)


def closed(mask: Array, radius: float) -> Array:
    """Fill the gaps that a disc cannot enter."""
    return ~opened(~mask, radius)


def pieces_of(mask: Array, connectivity: int = 8) -> tuple[Array, Array]:
    """Number the connected pieces from 1, and give each number's area, with none for 0."""
    count, numbers = cv2.connectedComponents(mask.astype(np.uint8), connectivity=connectivity)
    return numbers, np.bincount(numbers[mask].astype(np.intp), minlength=count)


def radii_of(numbers: Array) -> Array:
    """Measure the radius of the largest disc within each numbered piece."""
    mask = numbers > 0
    radii = np.zeros(numbers.max() + 1, np.float32)
    np.maximum.at(radii, numbers[mask], depth_in(mask)[mask])
    return radii


def connected_to(mask: Array, seeds: Array) -> Array:
    """Keep the connected pieces that hold one of the seeds."""
    numbers, areas = pieces_of(mask)
    seeded = np.bincount(numbers[seeds & mask], minlength=len(areas)) > 0
    return np.asarray(seeded[numbers])


def contours_of(mask: Array) -> list[Array]:
    """Trace the edges of the pieces and of their holes, as lists of corners."""
    return list(cv2.findContours(mask.astype(np.uint8), cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)[0])


def convex_hull(mask: Array) -> Array:
    """Mark the points within the convex hull of a mask that is not empty."""
    hull = np.zeros(mask.shape, np.uint8)
    cv2.fillConvexPoly(hull, cv2.convexHull(np.concatenate(contours_of(mask))), (1,))
    return hull.view(bool)


def length_of(mask: Array) -> float:
    """Measure the diameter of the smallest circle round a mask that is not empty."""
    return float(2 * cv2.minEnclosingCircle(np.concatenate(contours_of(mask)))[1])


def runs(flags: Array) -> Array:
    """List each run of true values in a line, as its start and its stop."""
    return np.flatnonzero(np.diff(flags, prepend=False, append=False)).reshape(-1, 2)
