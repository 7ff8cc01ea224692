"""A series: its changepoint and its regional analysis (Priebe 1996, section 3.1)."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from texstat_cli.engine.arrays import Array
from texstat_cli.engine.field import Field
from texstat_cli.errors import InputError
from texstat_cli.methods.scan import regional
from texstat_cli.methods.scan.mixture import Model
from texstat_cli.results.scan import Changepoint, Regional, Statistic
from texstat_cli.settings import ScanSettings

FEWEST_VALUES, MOST_VALUES = 20, 2**22
# So many splits are tried at once, and then as many again around the best.
SPLITS = 100
# Each side of a change keeps this share of the values, and at least three.
MARGIN = 0.03
# Without --window, the regions are as in the paper: a fifth of the series each, overlapping by half.
REGION_SHARE = 0.2
HIGHEST_ORDER = 12


@dataclass(frozen=True)
class SeriesFindings:
    """`score` is the weighted ISE between the two sides of a split after each value."""

    changepoint: Changepoint
    regional: Regional | None
    statistic: Statistic | None
    score: Array


def scan_series(field: Field, model: Model, settings: ScanSettings) -> SeriesFindings:
    if field.size > MOST_VALUES:
        raise InputError(
            f"has over {MOST_VALUES:,} values: too many to scan. Average them in blocks, or use --crop."
        )
    values, valid = field.band(0, field.size)
    places = np.arange(field.size) if valid is None else np.flatnonzero(valid)
    if len(places) < FEWEST_VALUES:
        raise InputError(f"has only {len(places)} values, and a changepoint needs {FEWEST_VALUES}.")
    names = field.labels or [str(field.origin[0] + index) for index in range(field.size)]
    values = values[places].astype(float)
    bins, margin = model.bins(values, None), max(3, round(MARGIN * len(values)))
    coarse = _splits(margin, len(values) - margin)
    curve = _contrasts(bins, coarse, model)
    split = _refined(bins, coarse, curve, model)
    windows = _windows(len(values), settings)
    null_curves, null_windows = [], []
    for surrogate in _surrogates(bins, values, split, settings.seed):
        null_curves.append(_contrasts(surrogate, coarse, model).max())
        null_windows.append(_histograms(surrogate, windows, model))
    p_value, last = (
        regional.surrogate_p_value(float(curve.max()), np.array(null_curves)),
        int(places[split - 1]),
    )
    change = Changepoint(
        names[last],
        field.origin[0] + last,
        p_value,
        float(values[:split].mean()),
        float(values[split:].mean()),
    )
    score = np.interp(np.arange(field.size), places[coarse - 1], curve, np.nan, np.nan).astype(
        np.float32
    )
    if not 2 <= len(windows) <= regional.MOST_REGIONS:
        return SeriesFindings(change, None, None, score)
    titles = [f"{names[places[start]]} to {names[places[stop - 1]]}" for start, stop in windows]
    table = regional.compare(titles, _histograms(bins, windows, model), model)
    largest = float(table.similarity.max())
    null = regional.largest_distances(np.array(null_windows), model)
    return SeriesFindings(
        change, table, Statistic(largest, regional.surrogate_p_value(largest, null)), score
    )


def _splits(first: int, last: int) -> Array:
    return np.unique(np.linspace(first, last, SPLITS).round().astype(int))


def _refined(bins: Array, splits: Array, curve: Array, model: Model) -> int:
    while np.diff(splits).max(initial=1) > 1:
        best = int(curve.argmax())
        splits = _splits(splits[max(best - 2, 0)], splits[min(best + 2, len(splits) - 1)])
        curve = _contrasts(bins, splits, model)
    return int(splits[curve.argmax()])


def _running(bins: Array, stops: Array, model: Model) -> Array:
    """The histogram of the values before each of the sorted stops."""
    parts = np.split(bins, stops)[:-1]
    return np.cumsum([np.bincount(part, minlength=len(model.centres)) for part in parts], 0)


def _contrasts(bins: Array, splits: Array, model: Model) -> Array:
    """The ISE between the two sides, times their sizes: alone, it is highest where one side is tiny."""
    *before, total = _running(bins, np.append(splits, len(bins)), model)
    first, second = np.split(
        model.coordinates(model.weights(np.vstack([before, total - before]))), 2
    )
    return np.asarray(((first - second) ** 2).sum(1) * splits * (len(bins) - splits) / len(bins))


def _windows(length: int, settings: ScanSettings) -> Array:
    window = settings.window or round(REGION_SHARE * length)
    starts = np.arange(0, length - window + 1, settings.stride or max(1, window // 2))[
        : regional.MOST_REGIONS + 1
    ]
    return np.column_stack([starts, starts + window])


def _histograms(bins: Array, windows: Array, model: Model) -> Array:
    return np.array(
        [np.bincount(bins[start:stop], minlength=len(model.centres)) for start, stop in windows]
    )


def _surrogates(bins: Array, values: Array, split: int, seed: int) -> Iterator[Array]:
    """The same values in other orders, as correlated as they are on either side of the change."""
    from scipy import fft, special

    scores = special.ndtri(
        (sum(np.sort(values).searchsorted(values, side) for side in ("left", "right")) + 1)
        / (2 * len(values) + 2)
    )
    residuals = np.concatenate([side - side.mean() for side in np.split(scores, [split])])
    size, rng, ordered = (
        fft.next_fast_len(2 * len(values), real=True),
        np.random.default_rng(seed),
        np.sort(bins),
    )
    gain = 1 / np.abs(fft.rfft(np.append(1, -_autoregression(residuals)), size))
    for _ in range(regional.SURROGATES):
        noise = fft.irfft(fft.rfft(rng.standard_normal(size)) * gain, size)[: len(values)]
        surrogate = np.empty_like(bins)
        surrogate[np.argsort(noise)] = ordered
        yield surrogate


def _autoregression(residuals: Array) -> Array:
    """By Levinson's recursion, of the order that Schwarz's criterion prefers, and at least the first."""
    count = len(residuals)
    lags = np.array(
        [
            residuals[lag:] @ residuals[: count - lag]
            for lag in range(min(HIGHEST_ORDER, count // 10) + 1)
        ]
    )
    correlations = lags / (lags[0] or 1)
    # Fitting two means at the best split lowers the correlations by about this much.
    bias = min(0.5, 6 * (1 + correlations[1]) / (1.001 - correlations[1]) / count)
    correlations = correlations * (1 - bias) + bias
    terms, left, fits = np.empty(0), 1.0, []
    for order in range(1, len(lags)):
        reflection = float(
            np.clip(
                (correlations[order] - terms @ correlations[order - 1 : 0 : -1]) / left,
                -0.999,
                0.999,
            )
        )
        terms, left = (
            np.append(terms - reflection * terms[::-1], reflection),
            left * (1 - reflection**2),
        )
        fits.append((count * math.log(left) + order * math.log(count), terms))
    return min(fits, key=lambda fit: fit[0])[1]
