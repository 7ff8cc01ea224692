"""What is tested for drift: grey levels and colour, or each phase of a segmented field."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from texstat_cli.engine.arrays import Array
from texstat_cli.engine.cells import Cells, Sums, summarise
from texstat_cli.engine.colour import chroma
from texstat_cli.engine.field import Field
from texstat_cli.engine.labels import labels_of
from texstat_cli.engine.rows import mapped
from texstat_cli.errors import InputError
from texstat_cli.methods.labels import find_phase, phase_field, phase_name
from texstat_cli.methods.prepare.hot_pixels import without_hot_pixels
from texstat_cli.settings.assess import AssessSettings


class Channel(NamedTuple):
    """A field of one number, its cells, and the names of what a low and a high value mean."""

    field: Field
    cells: Cells
    ends: tuple[str, str] = ("dark", "bright")

    @property
    def is_constant(self) -> bool:
        """Whether every valid pixel has one value."""
        return not self.cells.sums.squares.any()


class Channels(NamedTuple):
    """A field, ready to be tested. `labels` is None if it is grey.

    `whole` is what the estimate is the mean of. `tested` holds the grey levels, or an indicator for
    each of the last `labels`: of two, one says it all.
    """

    whole: Channel
    tested: list[Channel]
    colours: list[Channel]
    labels: tuple[float, ...] | None


def channels_of(field: Field, settings: AssessSettings, labels: Array | None = None) -> Channels:
    """Reduce a field to the cells of its channels."""
    field = field.trimmed()
    gradients = "structure" in settings.checks and settings.rule == "test"
    if labels is None and not settings.grey:
        labels = labels_of(field)
        if labels is not None and len(labels) == 1:
            labels = None
    if labels is None:
        grey = _grey(field, gradients)
        if settings.phase is not None:
            raise InputError("is not segmented, so it has no phases. Segment it with --threshold.")
        return Channels(grey, [grey], _colours(grey.field), None)
    if settings.phase is not None:
        label = find_phase(field, labels, settings.phase)
        chosen = _phase(field, label, phase_name(field, label), gradients)
        return Channels(chosen, [chosen], [], (label,))
    if len(labels) == 2:
        phases = [_phase(field, labels[1], phase_name(field, labels[0]), gradients)]
    else:
        phases = [_phase(field, label, phase_name(field, label), gradients) for label in labels]
    whole = Channel(field, _labels_as_grey([phase.cells for phase in phases], labels))
    return Channels(whole, phases, [], tuple(map(float, labels)))


def _grey(field: Field, gradients: bool) -> Channel:
    cells = summarise(field, gradients=gradients)
    cleaned = without_hot_pixels(field, cells.extremes)
    if cleaned is not field:
        cells = summarise(cleaned, gradients=gradients)
    return Channel(cleaned, cells)


def _colours(field: Field) -> list[Channel]:
    colour = field.colour
    if colour is None:
        return []

    def difference(index: int) -> Channel:
        values = mapped(colour, lambda band: chroma(band, index))
        own = Field(values, field.validity(), stored_type=field.depth, outlined=True)
        return Channel(own, summarise(own, constant=True))

    return [channel for channel in map(difference, (0, 1)) if not channel.is_constant]


def _phase(field: Field, label: float, rest: str, gradients: bool) -> Channel:
    """Make a phase's indicator. `rest` names what is not that phase, if it is just one other."""
    own = phase_field(field, label)
    cells = summarise(own, gradients=gradients, constant=True)
    return Channel(own, cells, (rest, phase_name(field, label)))


def _labels_as_grey(phases: list[Cells], labels: Array) -> Cells:
    """Find the cells of the labels' own values from those of the phases, with no further pass."""
    pixels = phases[0].sums.pixels
    levels = labels.astype(float)[-len(phases) :] - float(labels[0])
    counts = np.array([phase.sums.total + phase.centre * pixels for phase in phases])
    sums = Sums(pixels, np.tensordot(levels, counts, 1), np.tensordot(levels**2, counts, 1))
    return replace(phases[0], centre=float(labels[0]), sums=sums, gradients=())
