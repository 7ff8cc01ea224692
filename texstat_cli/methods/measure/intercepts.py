"""Each phase's mean intercept and anisotropy, from counts of crossings."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from texstat_cli.engine.arrays import Array, ratio
from texstat_cli.engine.cells import Cells, Sums
from texstat_cli.engine.directions import unit_steps
from texstat_cli.engine.field import Field
from texstat_cli.methods.assess.estimate import variances_of_means
from texstat_cli.methods.assess.modes import modes_of
from texstat_cli.methods.distributions import Variance
from texstat_cli.methods.measure.crossings import count_crossings
from texstat_cli.results.measurement import Intercept, Length

# Beyond this the longest direction meets too few boundaries to be measured.
LARGEST_ANISOTROPY = 100.0


def mean_intercepts(
    field: Field, labels: Sequence[float], *, between_crossings: bool = False
) -> list[Intercept | None]:
    """Measure L = 2 V / P: twice a phase's fraction over its boundary's crossings per length.

    The chance of a crossing in a step h is fitted as sqrt(h' M h), with the mean intercept length
    tensor M, and P is the mean of that over all unit steps, raised for any facets.
    """
    counts = count_crossings(field, labels)
    cells = Cells(field.shape, counts.side, 0.0, Sums(*(counts.pixels,) * 3))
    pairs = _totals(counts.pairs)
    if not pairs.all() or not modes_of(cells).suffice:
        return [None] * len(labels)
    measured = {}
    channels = []
    for phase, (area, crossings) in enumerate(zip(counts.areas, counts.crossings, strict=True)):
        chances = _totals(crossings) / pairs
        if not chances.any():
            continue
        if between_crossings:
            area = counts.pixels / 2
        fraction = float(area.sum() / counts.pixels.sum())
        tensor, misfit = _tensor(counts.steps, chances)
        measured[phase] = (fraction, tensor * (1 + misfit * _facet_gain(counts.steps)) ** 2)
        # Each cell's pull on log L, which is that on the area less that on the crossings.
        lengths = np.linalg.norm(counts.steps, axis=1)
        expected = np.tensordot(chances / lengths, counts.pairs, 1)
        found = np.tensordot(1 / lengths, crossings, 1)
        pull = area / fraction - counts.pixels - (found - expected) / (chances / lengths).sum()
        channels.append(ratio(pull, counts.pixels))
    errors = variances_of_means(np.array(channels), cells) if channels else []
    intercepts = {
        phase: _intercept(*measured[phase], error, field.pixel_size)
        for phase, error in zip(measured, errors, strict=True)
    }
    return [intercepts.get(phase) for phase in range(len(labels))]


def _totals(grids: Array) -> Array:
    return np.asarray(grids.reshape(len(grids), -1).sum(1))


def _tensor(steps: Array, chances: Array) -> tuple[Array, float]:
    """Fit the squared rates, with one weight for every direction, and give the relative misfit."""
    squares = (steps**2).sum(1)
    design = (steps[:, :, None] * steps[:, None]).reshape(len(steps), -1) / squares[:, None]
    rates = chances**2 / squares
    entries = np.linalg.lstsq(design, rates)[0]
    return entries.reshape(steps.shape[1], -1), float(
        np.std(rates - design @ entries) / rates.mean()
    )


def _facet_gain(steps: Array) -> float:
    """Find how far an ellipse falls short of a square's or a cube's rate, for each unit of misfit.

    Few directions meet flat faces at their shallowest. An ellipse itself leaves no misfit.
    """
    tensor, misfit = _tensor(steps, np.abs(steps).sum(1))
    true = np.abs(unit_steps(len(tensor))).sum(1).mean()
    return float(true / _rate(tensor) - 1) / misfit


def _rate(tensor: Array) -> float:
    units = unit_steps(len(tensor))
    return float(np.sqrt(np.maximum(((units @ tensor) * units).sum(1), 0)).mean())


def _length(fraction: float, tensor: Array, half_width: float) -> Length:
    length = 2 * fraction / _rate(tensor)
    return Length(length, (length * math.exp(-half_width), length * math.exp(half_width)))


def _intercept(
    fraction: float, tensor: Array, variance: Variance, pixel_size: tuple[float, ...] | None
) -> Intercept:
    half_width = variance.half_width()
    in_pixels = _length(fraction, tensor, half_width)
    true_shape = tensor if pixel_size is None else tensor / np.outer(pixel_size, pixel_size)
    squared_rates, axes = np.linalg.eigh(true_shape)
    bounded = squared_rates[-1] < LARGEST_ANISOTROPY**2 * squared_rates[0]
    longest = axes[:, 0] * np.sign(axes[np.abs(axes[:, 0]).argmax(), 0])
    return Intercept(
        length=in_pixels.length,
        interval=in_pixels.interval,
        standard_error=variance.error * in_pixels.length,
        degrees_of_freedom=variance.freedom,
        anisotropy=math.sqrt(squared_rates[-1] / squared_rates[0]) if bounded else None,
        direction=tuple(longest.tolist()),
        physical=None if pixel_size is None else _length(fraction, true_shape, half_width),
    )
