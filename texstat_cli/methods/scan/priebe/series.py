"""Priebe's analysis of a series (section 3.1): its densities in windows, and about each split."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from texstat_cli.engine.arrays import Array
from texstat_cli.engine.field import Field
from texstat_cli.methods.scan.priebe import regional
from texstat_cli.methods.scan.priebe.model import Model, model_of
from texstat_cli.results.scan import Mixture, Regional, Statistic
from texstat_cli.settings.scan import ScanSettings

# So many splits are scored. Each side of one keeps this share of the values, and at least three.
SPLITS = 100
MARGIN = 0.03
# As in the paper, the windows are a fifth of the series each, and overlap by half.
WINDOW_SHARE = 0.2


class SeriesAnalysis(NamedTuple):
    """`contrasts` is the weighted ISE between the values before and after each of the `splits`."""

    mixture: Mixture
    splits: Array
    contrasts: Array
    regional: Regional | None = None
    statistic: Statistic | None = None


def analyse_series(
    values: Array, steady: Array, name: Callable[[int], str], settings: ScanSettings
) -> SeriesAnalysis:
    """Fit a mixture to a series, and compare the densities of its parts."""
    field = Field(_without_wild_values(values))
    model = model_of(field)
    bins = model.bins(*field.everything())
    margin = max(3, round(MARGIN * len(bins)))
    splits = np.unique(np.linspace(margin, len(bins) - margin, SPLITS).round().astype(int))
    contrasts = _contrasts(bins, splits, model)
    window = settings.window or round(WINDOW_SHARE * len(bins))
    starts = range(0, len(bins) - window + 1, settings.stride or max(1, window // 2))
    if not 2 <= len(starts) <= regional.MOST_REGIONS:
        return SeriesAnalysis(model.mixture, splits, contrasts)
    names = [f"{name(start)} to {name(start + window - 1)}" for start in starts]
    histograms = np.array([_histogram(bins[start : start + window], model) for start in starts])
    table = regional.compare(names, histograms, model)
    statistic = regional.tile_test(Field(steady), table, histograms.sum(1), model, settings.seed)
    return SeriesAnalysis(model.mixture, splits, contrasts, table, statistic)


def _without_wild_values(values: Array) -> Array:
    """One reading of -999 must not set the mixture's scale."""
    low, high = np.quantile(values.astype(float), (0.02, 0.98))
    reach = high - low
    is_wild = (values < low - reach) | (values > high + reach)
    return np.clip(values, low - reach, high + reach) if reach and is_wild.any() else values


def _histogram(bins: Array, model: Model) -> Array:
    return np.bincount(bins, minlength=len(model.centres))


def _contrasts(bins: Array, splits: Array, model: Model) -> Array:
    """The ISE between the two sides, times their sizes: alone, it is highest where one is tiny."""
    running = np.cumsum([_histogram(part, model) for part in np.split(bins, splits)], 0)
    before = running[:-1]
    points = model.coordinates(model.weights(np.vstack([before, running[-1] - before])))
    first, second = np.split(points, 2)
    return np.asarray(((first - second) ** 2).sum(1) * splits * (len(bins) - splits) / len(bins))
