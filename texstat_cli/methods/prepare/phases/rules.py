"""Five rules for a threshold. Each is far off on some real pictures, and their middle is not."""

from __future__ import annotations

import numpy as np

from texstat_cli.engine.arrays import Array, ratio
from texstat_cli.methods.prepare.phases.histogram import Histogram, smoothed

# A contour counts if it is this share as long as the longest.
SHORTEST_CONTOUR = 0.05
# Under Kittler's rule a class has this share of the pixels, or it would be the histogram's tail.
RAREST = 0.005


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
    pixels, totals, squares = np.stack([sums[:, :-1], sums[:, -1:] - sums[:, :-1]], 1) + 1e-9
    means = totals / pixels
    variances = np.maximum(squares / pixels - means**2, 1 / 12)
    likelihood = (pixels * np.log(pixels / np.sqrt(variances))).sum(0)

    slopes = slopes / (slopes.max() or 1) + 1e-9
    lengths = smoothed(histogram.tally(values, slopes))[:-1]
    sharpness = ratio(smoothed(histogram.tally(values, slopes * np.log(slopes)))[:-1], lengths)
    scores = (
        (totals * means).sum(0),
        (totals * np.log(means)).sum(0),
        np.where(pixels.min(0) > RAREST * len(values), likelihood, likelihood.min()),
        np.where(lengths > SHORTEST_CONTOUR * lengths[allowed].max(), sharpness, sharpness.min()),
    )
    chosen = [cuts[allowed][score[allowed].argmax()] for score in scores]
    steepest = np.average(values.astype(float), weights=slopes.astype(float) ** 4)
    return np.sort([*chosen, np.clip(steepest, *between)])
