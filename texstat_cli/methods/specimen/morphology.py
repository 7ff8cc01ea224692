"""Binary morphology with discs, on OpenCV's distance transform."""

from __future__ import annotations

import math

import cv2
import numpy as np

from texstat_cli.engine.arrays import Array


def depth_in(region: Array) -> Array:
    """Each point's distance from the nearest one outside the region. The border is no limit."""
    depth = cv2.distanceTransform(region.astype(np.uint8), cv2.DIST_L2, cv2.DIST_MASK_5)
    return np.asarray(np.minimum(depth, sum(region.shape)))


def pieces_of(region: Array) -> tuple[Array, Array]:
    """Number a region's connected pieces from 1, and give each number's area."""
    _, numbers, statistics, _ = cv2.connectedComponentsWithStats(region.astype(np.uint8))
    areas = statistics[:, cv2.CC_STAT_AREA]
    areas[0] = 0
    return numbers, areas


def opened(region: Array, radius: float) -> Array:
    """What a disc can cover while it stays in the region, or beyond the picture's border."""
    reach = math.ceil(radius) + 1
    centres = depth_in(np.pad(region, reach, constant_values=True)) > radius
    covered = depth_in(~centres)[reach:-reach, reach:-reach] <= radius + 0.5
    return np.asarray(covered & region)


def pore_radius(pores: Array, rank: int) -> float:
    """The radius of the disc of this rank that fits in the pores, clear of the larger ones."""
    depth = depth_in(pores)
    for _ in range(rank - 1):
        _, radius, _, centre = cv2.minMaxLoc(depth)
        cv2.circle(depth, centre, math.ceil(2 * radius), (0,), cv2.FILLED)
    return float(depth.max())


def solidity(region: Array) -> float:
    """The area within a region's outer contours, over that of their convex hull."""
    contours = _contours(region)
    hull = cv2.contourArea(cv2.convexHull(np.concatenate(contours)))
    return sum(map(cv2.contourArea, contours)) / max(hull, 1)


def convex_hull(region: Array) -> Array:
    """The points within a region's convex hull."""
    hull = np.zeros(region.shape, np.uint8)
    cv2.fillConvexPoly(hull, cv2.convexHull(np.concatenate(_contours(region))), (1,))
    return hull.astype(bool)


def straightness(region: Array, shortest: float) -> float:
    """The share of a region's outline, off the picture's border, in lines at least so long."""
    last = np.array(region.shape[::-1]) - 1
    straight = 0.0
    total = 0.0
    for contour in _contours(region, cv2.RETR_LIST):
        starts = cv2.approxPolyDP(contour, 1.5, closed=True)[:, 0]
        ends = np.roll(starts, 1, axis=0)
        on_border = (np.maximum(starts, ends) <= 1) | (np.minimum(starts, ends) >= last - 1)
        lengths = np.hypot(*(ends - starts).T)[~on_border.any(1)]
        straight += lengths[lengths >= shortest].sum()
        total += lengths.sum()
    return straight / total if total else 0.0


def _contours(region: Array, mode: int = cv2.RETR_EXTERNAL) -> list[Array]:
    return list(cv2.findContours(region.astype(np.uint8), mode, cv2.CHAIN_APPROX_SIMPLE)[0])
