"""The one calibration: a map's highest peaks against the tail that its other peaks trace out.

High peaks of a smooth map are nearly independent, with a nearly exponential tail. So the gaps
between the sorted heights, each times its rank, all estimate one scale (Rényi's representation),
and the few highest can be judged by the rest.
"""

from dataclasses import dataclass

import numpy as np

from texstat_cli.engine.arrays import TINY, Array
from texstat_cli.methods.scan.peaks import Peak
from texstat_cli.results.scan import Peaks

# So many of the highest peaks are not trusted to be the texture's own, and the next so many
# trace the tail.
SUSPECTS = 3
TRACING = 30
# The scale that clean textures have counts as this many gaps.
PRIOR_GAPS = 5
SURROGATES = 399


@dataclass(frozen=True)
class Tail:
    """A clean picture has `above` peaks over `foot`. `scale` was estimated from `gaps` gaps."""

    foot: float
    above: float
    scale: float
    gaps: int

    def count(self, heights: Array) -> Array:
        """Count the peaks as high that a clean picture would have: about a p-value, when small.

        The count is above * (1 + (height - foot) / (gaps * scale)) ** -gaps: an exponential
        tail, widened for the error in its scale.
        """
        excess = np.maximum(heights - self.foot, 0) / (self.gaps * self.scale)
        return np.asarray(self.above * (1 + excess) ** -self.gaps)

    def height(self, count: float) -> float:
        """Give the height that a clean picture passes `count` times: the inverse of `count`."""
        excess = max(self.above / count, 1) ** (1 / self.gaps) - 1
        return float(self.foot + self.gaps * self.scale * excess)


def fit_tail(heights: Array, set_aside: int, usual_scale: float) -> Tail:
    """Fit an exponential tail to the peaks below the highest."""
    last = min(set_aside + TRACING, len(heights) - 1)
    ranks = np.arange(set_aside + 1, last + 1)
    total = float(ranks @ (heights[ranks - 1] - heights[ranks])) + PRIOR_GAPS * usual_scale
    gaps = len(ranks) + PRIOR_GAPS
    return Tail(float(heights[last]), last + 1, max(total / gaps, usual_scale), gaps)


def own_tail(heights: Array, usual_scale: float, suspects: int = SUSPECTS) -> Tail:
    """Fit the tail to a picture's own peaks, of which at most a quarter are suspects."""
    suspects = min(suspects, max(len(heights) // 4, 1), len(heights) - 1)
    return fit_tail(heights, suspects, usual_scale)


def reference_tail(good: Peaks, area: float, usual_scale: float) -> Tail:
    """Fit the tail to the peaks of known-good images, of which none is suspect."""
    tail = fit_tail(np.array(good.heights), 0, usual_scale)
    return Tail(tail.foot, tail.above * area / good.area, tail.scale, tail.gaps)


def clearest_gap(heights: Array, usual_scale: float) -> tuple[int, float]:
    """Find a group of peaks that stands clear of the rest: like defects, which hide each other.

    On a clean picture the gap below the k-th peak is exponential, with a scale of 1/k of the
    tail's. Every gap is tested as if it were the second, which allows for trying all of them.
    """
    gaps = -np.diff(heights)
    # A gap narrower than the tail's scale cannot be significant.
    sizes = 1 + SUSPECTS + np.flatnonzero(gaps[SUSPECTS:] > usual_scale)
    best = (0, np.inf)
    for size in sizes.tolist():
        tail = fit_tail(heights[size:], 0, usual_scale)
        count = float((1 + 2 * gaps[size - 1] / (tail.gaps * tail.scale)) ** -tail.gaps)
        if count < best[1]:
            best = (size, count)
    return best


def highest(peaks: list[Peak], area: float) -> Peaks:
    """Keep enough of the `peaks` found in an `area` of a good image to trace their tail."""
    return Peaks(tuple(peak.height for peak in peaks[: TRACING + 1]), area)


def pooled(found: list[Peaks]) -> Peaks:
    """Join the peaks that were `found` in several good pictures."""
    heights = sorted((height for peaks in found for height in peaks.heights), reverse=True)
    return Peaks(tuple(heights[: TRACING + 1]), sum(peaks.area for peaks in found))


def surrogate_p_value(observed: float, surrogates: Array) -> float:
    """Rank a statistic among its surrogates. Among the highest, their fitted tail is steadier."""
    ordered = np.sort(surrogates)[::-1]
    rank = 1 + float(np.count_nonzero(ordered >= observed))
    if rank <= TRACING:
        beyond = float(fit_tail(ordered, 0, TINY).count(np.array(min(observed, 1e6 * ordered[0]))))
        rank = min(TRACING, beyond)
    return float(rank / (len(ordered) + 1))
