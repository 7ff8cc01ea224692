"""Whether a field is segmented, and its labels."""

from __future__ import annotations

import numpy as np

from texstat_cli.engine.arrays import Array
from texstat_cli.engine.field import Field

# More distinct values than this are grey levels. Four-bit pictures have 16.
MOST_LABELS = 12


def labels_of(field: Field) -> Array | None:
    """The distinct values of a segmented field; None for a grey one. A series is segmented only if binary."""
    most = 2 if field.ndim == 1 else MOST_LABELS
    labels = _distinct(field.glimpse)
    if len(labels) > most:
        return None
    known = labels

    def others(start: int, stop: int) -> Array:
        values = field.band(start, stop).kept()
        if sum(np.count_nonzero(values == label) for label in known) == values.size:
            return known
        return _distinct(values)

    for found in field.sweep(others):
        labels = _distinct(np.concatenate([labels, found]))
        if len(labels) > most:
            return None
    return labels


def _distinct(values: Array) -> Array:
    """As np.unique, whose first call spends 10 ms on imports."""
    ordered = np.sort(values)
    return np.concatenate([ordered[:1], ordered[1:][ordered[1:] != ordered[:-1]]])
