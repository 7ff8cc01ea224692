"""Give each pixel its phase."""

import functools
import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from texstat_cli.engine.arrays import Array
from texstat_cli.engine.field import Band, Field
from texstat_cli.engine.filters import denoised, radius_of
from texstat_cli.engine.morphology import grown
from texstat_cli.engine.rows import IN_MEMORY, Pixels, Rows, band_height, in_chunks, mapped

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


def classes_of(values: Array, thresholds: Iterable[float]) -> Array:
    """Count the thresholds that each value exceeds."""
    # Whole numbers compare several times faster with a whole number.
    first, *others = (float(t) if values.dtype.kind == "f" else math.floor(t) for t in thresholds)
    classes = (values > first).view(np.uint8)
    for threshold in others:
        classes += (values > threshold).view(np.uint8)
    return np.asarray(classes)


def reassign_edges(phases: Array, band: Band, levels: Sequence[float], edge: int) -> None:
    """Give the edge between a dark and a bright phase to them, and not to those between."""
    own = phase_bits(phases, band.valid)
    beside = grown(own, edge)
    inner_phases = (1 << (len(levels) - 1)) - 2
    thick = grown(own * (beside == own).view(np.uint8), edge)
    thin = np.flatnonzero((own & inner_phases & ~thick) > 0)
    around = grown(beside, math.ceil(edge / 2)).take(thin)
    # For every set of phases, its darkest and its brightest.
    numbers = np.arange(len(levels), dtype=np.uint8)
    members = (np.arange(1 << len(levels), dtype=np.uint8)[:, None] >> numbers) & 1
    darkest = members.argmax(1).astype(np.uint8)
    brightest = (members * numbers).max(1)
    half_ways = (np.take(levels, darkest) + np.take(levels, brightest)) / 2
    dark = darkest.take(around)
    bright = brightest.take(around)
    present = phases.take(thin)
    side = np.where(band.values.take(thin) > half_ways.take(around), bright, dark)
    phases.put(thin, np.where((dark < present) & (present < bright), side, present))


def phase_bits(phases: Array, valid: Array | None) -> Array:
    """Give each phase a bit, so that one dilation finds all that are nearby."""
    bits = np.uint8(1) << phases
    return np.asarray(bits if valid is None else bits * valid)
