"""Segmented images: finding their labels, making them by a threshold, and summing each phase."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from texstat_cli.engine.arrays import Array
from texstat_cli.engine.cells import Cells, Sums, summarise
from texstat_cli.engine.field import Field
from texstat_cli.engine.rows import Rows

OTSU_SAMPLE = 2**20


def otsu(field: Field) -> float:
    """The value that best parts the grey levels in two (Otsu 1979). Higher values form phase 1."""
    return best_split(np.sort(field.sample(OTSU_SAMPLE)).astype(float))


def best_split(ordered: Array) -> float:
    below = np.arange(1, ordered.size)
    between = np.cumsum(ordered - ordered.mean())[:-1] ** 2 / (below * (ordered.size - below))
    return float(ordered[np.argmax(between * (np.diff(ordered) > 0))])


def indicator(field: Field, value: float, *, above: bool = False) -> Field:
    """1 where the field equals the value, or exceeds it, and 0 elsewhere."""

    def compare(start: int, stop: int) -> Array:
        values = field.values[start:stop]
        return np.asarray(values > value if above else values == value).view(np.uint8)

    return replace(
        field, values=Rows(field.shape, np.dtype(np.uint8), compare), mask=field.validity()
    )


def phase_cells(field: Field, labels: Array, *, gradients: bool) -> list[Cells]:
    """Cells of each phase's indicator. Of two phases, one says it all."""
    return [
        summarise(indicator(field, label), gradients=gradients)
        for label in labels[len(labels) == 2 :]
    ]


def grey_cells(parts: list[Cells], labels: Array) -> Cells:
    """The cells of the labels read as grey levels, from those of the phases."""
    pixels, levels = parts[0].sums.pixels, labels.astype(float)[-len(parts) :] - float(labels[0])
    counts = np.array([part.sums.total + part.centre * pixels for part in parts])
    sums = Sums(pixels, np.tensordot(levels, counts, 1), np.tensordot(levels**2, counts, 1))
    return replace(parts[0], centre=float(labels[0]), sums=sums, gradients=())
