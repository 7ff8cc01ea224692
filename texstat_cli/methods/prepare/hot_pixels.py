"""An isolated pixel far beyond all others is the camera's, and could hold most of the variance."""

from dataclasses import replace

import numpy as np

from texstat_cli.engine.arrays import Array
from texstat_cli.engine.field import Field
from texstat_cli.engine.rows import Rows
from texstat_cli.results.specimen import LeftOut

# The usual values are those between these quantiles. A hot pixel lies beyond them by this many
# times their span: 9 standard deviations from the mean, if they are normal.
USUAL_QUANTILE = 0.01
BEYOND = 1.5
# More than this share of such pixels are the texture's own.
MOST_SHARE = 0.001


def without_hot_pixels(field: Field, extremes: tuple[float, float] = (-np.inf, np.inf)) -> Field:
    """Mask the pixels that are far out while most of their neighbours are not."""
    ordered = np.sort(field.glimpse)
    spare = int(USUAL_QUANTILE * ordered.size)
    low = float(ordered[spare])
    high = float(ordered[-1 - spare])
    reach = BEYOND * (high - low)
    within = low - reach <= extremes[0] and extremes[1] <= high + reach
    if within or not reach or field.ndim == 1:
        return field

    def search(start: int, stop: int) -> Array:
        top = max(0, start - 1)
        values, valid = field.band(top, min(stop + 1, field.shape[0]))
        if low - reach <= values.min() and values.max() <= high + reach:
            return np.empty((0, field.ndim), int)
        far = (values < low - reach) | (values > high + reach)
        places = np.argwhere(far if valid is None else far & valid)
        places = places[(places[:, 0] >= start - top) & (places[:, 0] < stop - top)]
        places = places[_isolated(values, places, (low + high) / 2)]
        places[:, 0] += top
        return places

    places = np.concatenate(list(field.sweep(search)))
    if not 0 < len(places) <= max(1, MOST_SHARE * field.size):
        return field
    found = LeftOut("hot pixels", len(places) / field.size)
    return replace(field.with_mask(_without(field, places)), left_out=(*field.left_out, found))


def _isolated(values: Array, places: Array, usual: float) -> Array:
    """Mark the places of which at most one neighbour is even half as far out."""
    departures = values[tuple(places.T)].astype(float) - usual
    steps = np.vstack([np.eye(values.ndim, dtype=int), -np.eye(values.ndim, dtype=int)])
    alike = np.zeros(len(places), int)
    for step in steps:
        beside = places + step
        exists = ((beside >= 0) & (beside < values.shape)).all(1)
        neighbours = values[tuple(beside[exists].T)].astype(float) - usual
        alike[exists] += neighbours / departures[exists] > 0.5
    return alike <= 1


def _without(field: Field, places: Array) -> Rows:
    def read(start: int, stop: int) -> Array:
        valid = np.ones((stop - start, *field.shape[1:]), bool)
        rows, *others = places[(places[:, 0] >= start) & (places[:, 0] < stop)].T
        valid[rows - start, *others] = False
        return valid

    return Rows(field.shape, np.dtype(bool), read)
