"""A histogram of grey levels, its best division into classes, and its peaks."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from texstat_cli.engine.arrays import Array

BINS = 128
FEWEST_BINS = 16
# So many of the values at each end are left out, so that hot pixels do not set the range.
TRIMMED = 1e-4
# A peak is clear if the valley towards any higher one falls below this share of its height,
CLEAR_VALLEY = 0.7
# and by this many standard deviations of a count. Neighbouring pixels are not independent.
CLEAR_EVIDENCE = 6.0


@dataclass(frozen=True)
class Histogram:
    """Counts in bins of equal width, whose first is centred on `start`."""

    counts: Array
    start: float
    width: float

    @classmethod
    def of(cls, values: Array) -> Histogram:
        """Count finite values. Whole numbers get bins of a whole width, which leaves no comb."""
        ordered = np.sort(values.astype(np.result_type(values, np.float32)), axis=None)
        spare = int(TRIMMED * ordered.size)
        low = float(ordered[spare])
        span = float(ordered[-1 - spare]) - low
        width = span / (BINS - 1) or 1.0
        some = ordered[:: 1 + ordered.size // 256]
        if span > 1 and np.array_equal(some, np.rint(some)):
            width = float(np.ceil(width))
        edges = low + width * (np.arange(max(round(span / width) + 1, FEWEST_BINS) + 1) - 0.5)
        counts = np.diff(ordered.searchsorted(edges.astype(ordered.dtype)))
        return cls(counts.astype(float), low, width)

    @property
    def centres(self) -> Array:
        """The value in the middle of each bin."""
        return np.asarray(self.start + self.width * np.arange(len(self.counts)))

    @property
    def smoothed(self) -> Array:
        """The counts under a binomial window of nine bins."""
        window = np.array([1, 8, 28, 56, 70, 56, 28, 8, 1]) / 256
        return np.convolve(self.counts, window)[4:-4]

    @property
    def mode(self) -> float:
        """The commonest value."""
        return float(self.centres[self.smoothed.argmax()])


def class_means(counts: Array, classes: int) -> Array:
    """Divide bins so as to maximise the variance between classes, sum(w_k m_k²) (Otsu 1979)."""
    counts = counts + 1e-9
    weight = np.concatenate([[0], np.cumsum(counts)])
    moment = np.concatenate([[0], np.cumsum(counts * np.arange(len(counts)))])
    run_weight = weight - weight[:, None]
    gain = (moment - moment[:, None]) ** 2 / np.maximum(run_weight, 1e-12)
    gain[run_weight <= 0] = -np.inf
    best = gain[0]
    choices = []
    for _ in range(classes - 1):
        totals = best[:, None] + gain
        choices.append(totals.argmax(0))
        best = totals.max(0)
    cuts = [len(counts)]
    for choice in reversed(choices):
        cuts.insert(0, int(choice[cuts[0]]))
    return np.asarray(np.diff(moment[[0, *cuts]]) / np.diff(weight[[0, *cuts]]))


def clear_peaks(histogram: Histogram) -> Array:
    """Find the peaks that a deep valley parts from every higher one."""
    heights = histogram.smoothed
    rises = np.diff(heights, prepend=0, append=0)
    peaks = []
    for peak in np.flatnonzero((rises[:-1] > 0) & (rises[1:] <= 0)):
        height = heights[peak]
        valley = max(_valley(heights[:peak][::-1], height), _valley(heights[peak + 1 :], height))
        if valley < min(CLEAR_VALLEY * height, height - CLEAR_EVIDENCE * np.sqrt(height)):
            peaks.append(peak)
    return np.asarray(histogram.centres[peaks])


def _valley(outwards: Array, height: float) -> float:
    """The lowest point on the way to higher ground; 0 if there is none."""
    higher = np.flatnonzero(outwards > height)
    return float(outwards[: higher[0] + 1].min()) if higher.size else 0.0
