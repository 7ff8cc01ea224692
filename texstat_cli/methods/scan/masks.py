"""Morphology and shape, on boolean masks of two dimensions."""

from __future__ import annotations

import cv2
import numpy as np

from texstat_cli.engine.arrays import Array

# A line's length squared is at least this many times its area. A disc gives 1.3.
SLENDER = 8.0


def grown(mask: Array, margin: int) -> Array:
    """Add to a `mask` every point that is at most `margin` from it along each axis."""
    square = np.ones((2 * margin + 1,) * 2, np.uint8)
    return np.asarray(cv2.dilate(mask.astype(np.uint8), square) > 0)


def closed(mask: Array, radius: int) -> Array:
    """Fill the gaps in a `mask` that a disc of this `radius` cannot enter."""
    disc = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * radius + 1,) * 2)
    framed = np.pad(mask.astype(np.uint8), radius + 1)
    inner = slice(radius + 1, -radius - 1)
    return np.asarray(cv2.morphologyEx(framed, cv2.MORPH_CLOSE, disc)[inner, inner] > 0)


def filled(mask: Array) -> Array:
    """Fill the holes in a `mask` that are small beside it. A ring of cracks stays a ring."""
    gaps = np.pad(~mask, 1, constant_values=True).astype(np.uint8)
    _, pieces, stats, _ = cv2.connectedComponentsWithStats(gaps, connectivity=4)
    labels: Array = pieces
    is_small: Array = 4 * stats[:, cv2.CC_STAT_AREA] < np.count_nonzero(mask)
    is_small[labels[0, 0]] = False
    return np.asarray(mask | is_small[labels[1:-1, 1:-1]])


def connected_to(mask: Array, seeds: Array) -> Array:
    """Keep the connected pieces of a `mask` that hold one of the `seeds`."""
    count, pieces = cv2.connectedComponents(mask.astype(np.uint8))
    labels: Array = pieces
    seeded = np.zeros(count, bool)
    seeded[labels[seeds & mask]] = True
    return np.asarray(seeded[labels])


def length_of(mask: Array) -> float:
    """Give the diameter of the smallest circle round a `mask` that is not empty."""
    contours, _ = cv2.findContours(
        mask.astype(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE
    )
    return float(2 * cv2.minEnclosingCircle(np.concatenate(contours))[1])


def is_slender(mask: Array) -> bool:
    """Say whether a `mask` that is not empty is long and thin, as a crack is, however it bends."""
    return bool(length_of(mask) ** 2 > SLENDER * np.count_nonzero(mask))
