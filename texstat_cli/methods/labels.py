"""The phases of a segmented field, and their names."""

from dataclasses import replace

import numpy as np

from texstat_cli.engine.arrays import Array
from texstat_cli.engine.field import Field
from texstat_cli.engine.labels import COLOURED_REGION
from texstat_cli.engine.rows import mapped
from texstat_cli.errors import InputError


def phase_name(field: Field, label: float) -> str:
    """Name a phase as its file does."""
    if field.phase_names:
        return field.phase_names[int(label)]
    return _spelt(label)


def region_name(label: float) -> str:
    """Name a region of a `--regions` image as its file does."""
    if COLOURED_REGION <= label < 2 * COLOURED_REGION:
        return f"#{int(label) - COLOURED_REGION:06x}"
    return f"{label:.10g}"


def find_phase(field: Field, labels: Array, wanted: float | str) -> float:
    """Find the label that `--phase` means."""
    names = [phase_name(field, label) for label in labels]
    spelling = wanted.lower() if isinstance(wanted, str) else _spelt(wanted)
    if not isinstance(wanted, str) and np.any(labels == wanted):
        return float(labels[labels == wanted][0])
    for label, name in zip(labels, names, strict=True):
        if spelling in (name, _spelt(label)):
            return float(label)
    raise InputError(f"has no phase {spelling}. Its labels are {', '.join(names)}.")


def _spelt(label: float) -> str:
    """Whole numbers keep all their digits, or two long labels would share a name."""
    return str(int(label)) if float(label).is_integer() else f"{float(label):g}"


def phase_field(field: Field, label: float) -> Field:
    """Make a field that is 1 in a phase, and 0 elsewhere."""
    values = mapped(field.values, lambda band: (band == band.dtype.type(label)).view(np.uint8))
    return replace(field, values=values, mask=field.validity(), colour=None, phase_names=())
