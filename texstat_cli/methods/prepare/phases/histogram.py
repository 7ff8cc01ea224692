"""A histogram of grey levels: its peaks, and the rules that divide it into classes."""

from typing import NamedTuple

import numpy as np

from texstat_cli.engine.arrays import NEGLIGIBLE, Array, ratio

BINS = 128
# So many of the values at each end are left out, so that hot pixels do not set the range.
TRIMMED = 1e-4
# A peak is clear if the valley towards any higher one falls below this share of its height,
CLEAR_VALLEY = 0.5
# and by this many standard deviations of a count, or by the second where peaks are wanting.
CLEAR_EVIDENCE = (6, 2.5)
# A contour counts if it is this share as long as the longest.
SHORTEST_CONTOUR = 0.05
# Under Kittler's rule a class has this share of the pixels, or it would be the histogram's tail.
RAREST = 0.005


class Histogram(NamedTuple):
    """Counts in bins of equal width, whose first is centred on `start`."""

    counts: Array
    start: float
    width: float

    @classmethod
    def of(cls, values: Array) -> Histogram:
        """Count finite values. Whole numbers get bins of a whole width, which leaves no comb."""
        ordered = np.sort(values, axis=None)
        spare = int(TRIMMED * ordered.size)
        low = float(ordered[spare])
        span = float(ordered[-1 - spare]) - low
        width = span / (BINS - 1) or 1.0
        if span > 1 and not (ordered[:: 1 + ordered.size // BINS] % 1).any():
            width = float(np.ceil(width))
        bins = cls(np.zeros(round(span / width) + 1), low, width)
        return cls(bins.tally(ordered), low, width)

    def tally(self, values: Array, weights: Array | None = None) -> Array:
        """Sum the weights of other values in these bins. Those beyond go in the outermost."""
        places = np.clip(
            (values.astype(float) - self.start) / self.width + 0.5, 0, len(self.counts) - 1
        )
        return np.bincount(places.astype(np.intp), weights, len(self.counts)).astype(float)

    @property
    def centres(self) -> Array:
        """The value in the middle of each bin."""
        return np.asarray(self.start + self.width * np.arange(len(self.counts)))

    @property
    def mode(self) -> float:
        """The commonest value."""
        return float(self.centres[smoothed(self.counts).argmax()])


def smoothed(counts: Array) -> Array:
    """Average under a binomial window of five bins."""
    window = np.array([1, 4, 6, 4, 1])
    return np.convolve(counts, window / window.sum())[2:-2]


def otsu_cuts(levels: Array, counts: Array, classes: int) -> Array:
    """Find where each class but the first starts, to maximise sum(w_k m_k²) (Otsu 1979)."""
    weight = np.append(0, np.cumsum(counts + NEGLIGIBLE))
    moment = np.append(0, np.cumsum((counts + NEGLIGIBLE) * (levels - levels[0])))

    def gain(starts: Array | int, stops: Array | int) -> Array:
        between = weight[stops] - weight[starts]
        squares = (moment[stops] - moment[starts]) ** 2
        return np.where(between > 0, ratio(squares, between), -np.inf)

    places = np.arange(len(weight))
    best = gain(0, places)
    choices = []
    for _ in range(classes - 2):
        totals = best[:, None] + gain(places[:, None], places)
        choices.append(totals.argmax(0))
        best = totals.max(0)
    cuts = [int(np.argmax(best + gain(places, -1)))]
    for choice in reversed(choices):
        cuts.insert(0, int(choice[cuts[0]]))
    return np.array(cuts)


def clear_peaks(counts: Array, wanted: int) -> Array:
    """Find the bins of the peaks that a deep valley parts from every higher one."""
    heights = smoothed(smoothed(counts))
    rises = np.diff(heights, prepend=0, append=0)
    tops = np.flatnonzero((rises[:-1] > 0) & (rises[1:] <= 0))
    valleys = [
        max(_valley(heights[:top][::-1], heights[top]), _valley(heights[top + 1 :], heights[top]))
        for top in tops
    ]
    is_deep = valleys < CLEAR_VALLEY * heights[tops]
    evidence = (heights[tops] - valleys) / np.sqrt(heights[tops])
    sure, likely = (tops[is_deep & (evidence > least)] for least in CLEAR_EVIDENCE)
    return np.asarray(sure if len(sure) >= wanted else likely)


def _valley(outwards: Array, height: float) -> float:
    """Find the lowest point on the way to higher ground; 0 if there is none."""
    higher = np.flatnonzero(outwards > height)
    return float(outwards[: higher[0] + 1].min()) if higher.size else 0.0


def five_thresholds(values: Array, slopes: Array, between: tuple[float, float]) -> Array:
    """Apply each rule to two classes, `between` two levels, and sort the answers.

    They are Otsu's (1979), Li and Lee's (1993), Kittler and Illingworth's (1986), the level of the
    steepest pixels, and that of the contour with the highest mean log slope.
    """
    if not values.size:
        return np.full(5, np.mean(between))
    histogram = Histogram.of(values)
    cuts = (histogram.centres + histogram.width / 2)[:-1]
    allowed = (between[0] <= cuts) & (cuts <= between[1])
    if not allowed.any():
        return np.full(5, np.mean(between))
    bins = np.arange(len(histogram.counts)) + 0.5
    sums = np.cumsum(histogram.counts * bins ** np.arange(3)[:, None], 1)
    # Each has a row for the class below every cut, and a row for the class above.
    pixels, totals, squares = np.stack([sums[:, :-1], sums[:, -1:] - sums[:, :-1]], 1) + NEGLIGIBLE
    means = totals / pixels
    variances = np.maximum(squares / pixels - means**2, 1 / 12)
    likelihood = (pixels * np.log(pixels / np.sqrt(variances))).sum(0)

    slopes = slopes / (slopes.max() or 1) + NEGLIGIBLE
    lengths = smoothed(histogram.tally(values, slopes))[:-1]
    sharpness = ratio(smoothed(histogram.tally(values, slopes * np.log(slopes)))[:-1], lengths)
    scores = (
        (totals * means).sum(0),
        (totals * np.log(means)).sum(0),
        np.where(pixels.min(0) > RAREST * len(values), likelihood, likelihood.min()),
        np.where(lengths > SHORTEST_CONTOUR * lengths[allowed].max(), sharpness, sharpness.min()),
    )
    chosen = [cuts[allowed][score[allowed].argmax()] for score in scores]
    steepest = np.average(values.astype(float), weights=np.square(np.square(slopes, dtype=float)))
    return np.sort([*chosen, np.clip(steepest, *between)])
