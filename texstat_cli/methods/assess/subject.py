"""What exactly is assessed: the grey levels, or the phases of a segmented field."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from texstat_cli.engine.cells import Cells, summarise
from texstat_cli.engine.field import Field
from texstat_cli.errors import InputError
from texstat_cli.methods.assess import phases
from texstat_cli.methods.labels import labels_of
from texstat_cli.settings import AssessSettings


@dataclass(frozen=True)
class Subject:
    """`parts` are tested: the field itself if it is grey, or else the indicators of the last `labels`."""

    field: Field
    cells: Cells
    parts: list[Cells]
    labels: tuple[float, ...] | None
    threshold: float | None


def prepare(field: Field, settings: AssessSettings) -> Subject:
    field, threshold = field.trimmed(), None
    if settings.threshold is not None:
        threshold = (
            phases.otsu(field) if isinstance(settings.threshold, str) else settings.threshold
        )
        field = phases.indicator(field, threshold, above=True)
    labels = None if settings.grey else labels_of(field)
    gradients = "structure" in settings.checks and settings.rule == "test"
    if labels is None:
        if settings.phase is not None:
            raise InputError("is not segmented, so it has no phases. Segment it with --threshold.")
        cells = summarise(field, gradients=gradients)
        return Subject(field, cells, [cells], None, None)
    if len(labels) == 1 and settings.threshold is not None:
        raise InputError(f"lies wholly on one side of the threshold {threshold:g}.")
    if settings.phase is None:
        parts = phases.phase_cells(field, labels, gradients=gradients)
        return Subject(
            field, phases.grey_cells(parts, labels), parts, tuple(map(float, labels)), threshold
        )
    chosen = labels[np.isclose(labels, settings.phase, rtol=1e-5, atol=0)]
    if not chosen.size:
        raise InputError(
            f"has no phase {settings.phase:g}. Its labels are {', '.join(f'{x:g}' for x in labels)}."
        )
    field = phases.indicator(field, chosen[0])
    cells = summarise(field, gradients=gradients)
    return Subject(field, cells, [cells], (float(chosen[0]),), threshold)
