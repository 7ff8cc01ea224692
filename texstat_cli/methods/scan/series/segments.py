"""Whether a few changes of level explain a series better than its own autocorrelation does.

The statistic is a penalised likelihood ratio between autoregressions with and without the changes.
Its null distribution is simulated from the autoregression without them.
"""

import math

import numpy as np

from texstat_cli.engine.arrays import NEGLIGIBLE, TINY, Array, squared_norms
from texstat_cli.methods.scan.calibration import SURROGATES, surrogate_p_value

# A longer series is tested on the means of this many blocks.
BLOCKS = 128
# A segment holds at least this many values or blocks, so that one wild reading is none.
SHORTEST = 3
# Besides one step, up to this many stretches at another level are tried.
MOST_STRETCHES = 3
ORDER = 4
VALUES_PER_TERM = 10


def find_breaks(scores: Array) -> tuple[list[int], float]:
    """Find the likeliest changes in a series' level, and test them."""
    edges = np.linspace(0, len(scores), min(len(scores), BLOCKS) + 1).round().astype(int)
    means = np.add.reduceat(scores, edges[:-1]) / np.diff(edges)
    means -= means.mean()
    series = np.vstack([means, _surrogates(means)])
    series -= series.mean(1, keepdims=True)
    length = len(means)
    candidates = _candidates(series)
    fits = [(_residuals(series, starts), starts[:, 1:].sum(1)) for starts in candidates]
    # An autoregression can pass for a steady drift. That is tried too, and reported as its step.
    time = np.arange(length) - (length - 1) / 2
    fits.append((series - np.outer(series @ time / (time @ time), time), np.ones(len(series))))
    candidates.append(candidates[0])
    unbroken = _autoregression(series)[1]
    evidence = np.array(
        [
            length * np.log(unbroken / _autoregression(rest)[1]) - 2 * math.log(length) * changes
            for rest, changes in fits
        ]
    )
    best = candidates[int(evidence[:, 0].argmax())][0]
    statistics = evidence.max(0)
    breaks = edges[np.flatnonzero(best)[1:]].tolist()
    return breaks, surrogate_p_value(float(statistics[0]), statistics[1:])


def _candidates(series: Array) -> list[Array]:
    """For each row, where segments start: after one step, and after each further stretch."""
    count, length = series.shape
    rows = np.arange(count)
    splits = np.arange(SHORTEST, length - SHORTEST + 1)
    contrasts = series.cumsum(1)[:, splits - 1] ** 2 / (splits * (length - splits))
    starts = np.zeros((count, length + 1), bool)
    starts[:, 0] = True
    step = starts[:, :-1].copy()
    step[rows, splits[contrasts.argmax(1)]] = True
    candidates = [step]
    for _ in range(MOST_STRETCHES):
        for end in _clearest_stretch(_residuals(series, starts[:, :-1])):
            starts[rows, end] = True
        candidates.append(starts[:, :-1].copy())
    return candidates


def _clearest_stretch(series: Array) -> tuple[Array, Array]:
    """The start and stop in each row that maximise sum² / (inside * outside)."""
    count, length = series.shape
    sums = np.pad(series.cumsum(1), ((0, 0), (1, 0))).astype(np.float32)
    sizes = np.arange(SHORTEST, length - SHORTEST + 1)
    firsts = []
    contrasts = []
    for size in sizes:
        inside = np.abs(sums[:, size:] - sums[:, :-size])
        inside[:, 1:SHORTEST] = 0
        inside[:, -SHORTEST:-1] = 0
        firsts.append(inside.argmax(1))
        contrasts.append(inside[np.arange(count), firsts[-1]] ** 2 / (size * (length - size)))
    best = np.argmax(contrasts, 0)
    first = np.array(firsts)[best, np.arange(count)]
    return first, first + sizes[best]


def _residuals(series: Array, starts: Array) -> Array:
    """Each value less the mean of its segment."""
    segments = starts.ravel().cumsum() - 1
    means = np.bincount(segments, series.ravel()) / np.bincount(segments)
    return np.asarray(series - means[segments].reshape(series.shape))


def _autoregression(series: Array) -> tuple[Array, Array]:
    """For each centred row, the coefficients and the innovations' variance, by Burg's method."""
    coefficients = np.empty((len(series), 0))
    variances = squared_norms(series) / series.shape[1]
    forward = backward = series
    for _ in range(min(ORDER, series.shape[1] // VALUES_PER_TERM)):
        forward = forward[:, 1:]
        backward = backward[:, :-1]
        energy = (squared_norms(forward) + squared_norms(backward))[:, None] + TINY
        reflection = 2 * np.vecdot(forward, backward)[:, None] / energy
        coefficients = np.hstack([coefficients - reflection * coefficients[:, ::-1], reflection])
        variances *= 1 - reflection[:, 0] ** 2
        ahead = forward - reflection * backward
        backward = backward - reflection * forward
        forward = ahead
    return coefficients, variances + NEGLIGIBLE


def _surrogates(centred: Array) -> Array:
    """Simulate series as long and as correlated.

    A fit to so few values is less persistent than its source, by about as much as fits to its own
    simulations are. That is put back, unless the series would then diverge.
    """
    fitted = _autoregression(centred[None])[0][0]
    first = _simulated(fitted, len(centred))
    refitted = _autoregression(first - first.mean(1, keepdims=True))[0].mean(0)
    unbiased = 2 * fitted - refitted
    diverges = np.abs(np.roots([1, *-unbiased])).max() >= 1
    return first if diverges else _simulated(unbiased, len(centred))


def _simulated(coefficients: Array, length: int) -> Array:
    """The first half of each run lets it settle."""
    order = len(coefficients)
    runs = np.random.default_rng(0).standard_normal((2 * length, SURROGATES))
    for time in range(order, len(runs)):
        runs[time] += coefficients[::-1] @ runs[time - order : time]
    return np.asarray(runs[length:].T)
