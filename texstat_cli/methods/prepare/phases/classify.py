"""Give each pixel its phase."""

from __future__ import annotations

import functools
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from texstat_cli.engine.arrays import Array
from texstat_cli.engine.field import Band, Field
from texstat_cli.engine.filters import denoised, radius_of
from texstat_cli.engine.rows import IN_MEMORY, Pixels, Rows, band_height, in_chunks, mapped
from texstat_cli.methods.prepare.phases.middle import classes_of, reassign_edges

RECENT_BANDS = 4
# The number of the pixels that are not measured.
LEFT_OUT = 255


@dataclass(frozen=True)
class Classifier:
    """All that decides a pixel's phase.

    `levels` are the phases' own, if known. `smoothing` is the width of the filter against noise,
    and `edge` the half-width of an edge in pixels, or 0 where the phases are not resolved.
    `colour_weights` give the sum of red, green and blue that stands for the grey level. `numbers`
    are the phases' numbers, in the order of the levels.
    """

    thresholds: tuple[float, ...]
    levels: tuple[float, ...] | None = None
    smoothing: float = 0.0
    edge: int = 0
    colour_weights: tuple[float, ...] | None = None
    numbers: tuple[int, ...] | None = None

    @property
    def phases(self) -> int:
        """How many there are."""
        return len(self.thresholds) + 1


def signal_of(field: Field, weights: tuple[float, ...] | None, start: int, stop: int) -> Band:
    """Read some rows of the values that thresholds divide."""
    values, valid = field.band(start, stop)
    if weights is not None and field.colour is not None:
        values = field.colour[start:stop] @ np.array(weights, np.float32)
    return Band(values.astype(np.result_type(values, np.float32), copy=False), valid)


def classify(field: Field, classifier: Classifier) -> Field:
    """Number the phases by thresholds."""
    # The filter reaches twice as far where it first fills in gaps from their neighbours.
    margin = radius_of(classifier.smoothing) * (1 if field.validity() is None else 2)
    if len(classifier.thresholds) > 1:
        margin += 2 * classifier.edge
    return numbered(field, functools.partial(_phases, field, classifier), margin)


def numbered(
    field: Field, number: Callable[[int, int], Array], margin: int, least: int = 1
) -> Field:
    """Make a field of phases, `least` rows or more at a time, by a function that needs a margin."""
    has_gaps = field.validity() is not None

    def read(start: int, stop: int) -> Array:
        top = max(0, start - margin)
        phases = number(top, min(field.shape[0], stop + margin))
        return phases[start - top : stop - top].copy() if margin else phases

    height = max(band_height(field.shape), 2 * margin, least)
    numbers: Pixels
    mask: Pixels | None = None
    if 2 * field.size <= IN_MEMORY:
        numbers = np.concatenate(list(field.sweep(read, height)))
        if numbers.max() == LEFT_OUT:
            mask = numbers != LEFT_OUT
    else:
        # A band's mask is asked for just after its values.
        numbers = Rows(field.shape, np.dtype(np.uint8), functools.lru_cache(RECENT_BANDS)(read))
        if height > band_height(field.shape):
            numbers = in_chunks(numbers, height)
        if has_gaps:
            mask = mapped(numbers, lambda rows: rows != LEFT_OUT)
    return replace(
        field,
        values=numbers,
        mask=mask,
        colour=None,
        stored_type=None,
        segmented=True,
        phase_names=(),
    )


def _phases(field: Field, classifier: Classifier, start: int, stop: int) -> Array:
    if classifier.smoothing or classifier.colour_weights:
        band = signal_of(field, classifier.colour_weights, start, stop)
        values = denoised(band, classifier.smoothing)
    else:
        band = field.band(start, stop)
        values = band.values
    phases = classes_of(values, classifier.thresholds)
    if classifier.levels and classifier.edge and len(classifier.thresholds) > 1:
        reassign_edges(phases, Band(values, band.valid), classifier.levels, classifier.edge)
    if classifier.numbers is not None:
        phases = np.array(classifier.numbers, np.uint8).take(phases)
    if band.valid is not None:
        phases[~band.valid] = LEFT_OUT
    return np.asarray(phases)
