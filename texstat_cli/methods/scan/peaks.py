"""The one calibration: a map's highest peaks against the tail that its other peaks trace out.

High peaks of a smooth map are independent, with an exponential tail, whatever the texture. So the gaps between
the sorted heights, each times its rank, all estimate one scale, and the few highest can be judged by the rest.
"""

from __future__ import annotations

from dataclasses import dataclass

import cv2
import numpy as np

from texstat_cli.engine.arrays import Array
from texstat_cli.methods.scan.evidence import Departure, scattered
from texstat_cli.results.scan import Peaks

# So many of the highest peaks are not trusted to be the texture's own. Many like defects would hide each other,
# so more are set aside too, at a price in evidence that keeps clean textures at alpha.
SUSPECTS = {3: 1, 10: 20}
# The next so many trace the tail.
TRACING, FEWEST_TRACING = 30, 3
# The scale that theory gives counts as this many peaks, and far fewer where the peaks contradict it.
PRIOR_PEAKS = 30
# A stripe counts in full once it rises this many times the parting level above it.
PROMINENT = 7.0


@dataclass(frozen=True)
class Summits:
    """A map's separate peaks, highest first, with their places on its grid and the level that parts them."""

    heights: Array
    places: Array
    level: float
    area: float


def find_summits(departure: Departure) -> Summits:
    values, searched = departure.values, departure.searched
    sample = np.sort(values[scattered(searched)])
    level = float(sample[int((1 - departure.share) * (len(sample) - 1))])
    high = (values > level) & searched
    count, labels = cv2.connectedComponents(high.view(np.uint8))
    points = np.flatnonzero(high)
    owners, heights = labels.ravel()[points].astype(np.intp), values.ravel()[points]
    # The slope of something at the border is no peak, so only true maxima count.
    is_top = heights >= cv2.dilate(values, np.ones((3, 3), np.uint8)).ravel()[points]
    order = np.flatnonzero(is_top)[np.argsort(heights[is_top], kind="stable")]
    best = np.full(count, -1)
    best[owners[order]] = order
    found = np.flatnonzero(best >= 0)
    tops = heights[best[found]].astype(float)
    if departure.by_mass:
        tops = np.sqrt(np.bincount(owners, np.sqrt(heights) - level**0.5, count)[found])
    # A stripe across the whole field has no equals along its length, so it counts only as far as it stands out.
    prominence = np.clip((heights[best[found]] / (level + 1e-30) - 1) / PROMINENT, 0, 1)
    tops *= np.where(_spans(points, owners, count, searched)[found], prominence, 1)
    ranks = np.argsort(-tops, kind="stable")
    places = np.column_stack(np.unravel_index(points[best[found]][ranks], values.shape))
    return Summits(
        tops[ranks], places, level, float(np.count_nonzero(searched) * departure.step**2)
    )


def _spans(points: Array, owners: Array, count: int, searched: Array) -> Array:
    spans = np.zeros(count, bool)
    for axis, positions in enumerate(np.unravel_index(points, searched.shape)):
        low, high = np.full(count, searched.shape[axis]), np.zeros(count, int)
        np.minimum.at(low, owners, positions)
        np.maximum.at(high, owners, positions)
        spans |= high - low > 0.8 * np.count_nonzero(searched.any(1 - axis))
    return spans


def expected_counts(summits: Summits, departure: Departure, good: Peaks | None = None) -> Array:
    """For each peak, how many as high a clean image would have: about its p-value, when small."""
    if good is not None:
        return (
            _beyond(summits.heights, np.array(good.heights), 0, departure)
            * summits.area
            / max(good.area, 1)
        )
    heights, counts = summits.heights, np.full(len(summits.heights), np.inf)
    for suspects, price in SUSPECTS.items():
        if price == 1 or 3 * suspects <= len(heights):
            counts = np.minimum(
                counts,
                price
                * _beyond(
                    heights,
                    heights,
                    min(suspects, len(heights) // 5 if price == 1 else suspects),
                    departure,
                ),
            )
    return counts


def _beyond(heights: Array, known: Array, suspects: int, departure: Departure) -> Array:
    tracing: float = min(TRACING, len(known) - suspects - 1)
    if tracing < FEWEST_TRACING:
        return np.full(len(heights), np.inf)
    ranks = np.arange(suspects + 1, suspects + int(tracing) + 1)
    foot, scale = known[ranks[-1]], float(np.mean(ranks * (known[ranks - 1] - known[ranks])))
    if departure.tail is not None:
        prior = PRIOR_PEAKS * (departure.tail / max(scale, departure.tail)) ** 3
        scale, tracing = (
            (tracing * scale + prior * departure.tail) / (tracing + prior),
            tracing + prior,
        )
    scale = max(scale, departure.least_tail * foot, 1e-300)
    # The power, rather than an exponential, allows for the scale's being estimated.
    return np.asarray(
        (ranks[-1] + 1) * (1 + np.maximum(heights - foot, 0) / (tracing * scale)) ** -tracing
    )
