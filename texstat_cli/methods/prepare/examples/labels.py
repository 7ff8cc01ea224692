"""An example's labels, as people save them."""

from __future__ import annotations

import numpy as np

from texstat_cli.engine.arrays import Array
from texstat_cli.engine.field import Field
from texstat_cli.engine.rows import Pixels, mapped
from texstat_cli.errors import InputError
from texstat_cli.methods.prepare.phases.classify import LEFT_OUT

MOST_LABELS = 12
# Strokes touch each other along under this share of their edges. Phases touch more.
APART = 0.02


def checked_labels(name: str, labels: Pixels, unlabelled: int | None) -> Pixels:
    """Give labels as bytes, with `LEFT_OUT` for `unlabelled`, if their meaning is plain."""
    field = Field(labels)
    counts = np.zeros(LEFT_OUT + 1, int)
    edges = contacts = 0
    for start, stop in field.spans():
        band = labels[start:stop].astype(int)
        if (
            not np.array_equal(band, labels[start:stop])
            or not 0 <= band.min() <= band.max() <= LEFT_OUT
        ):
            raise InputError(
                f"the example {name} has labels that are not whole numbers from 0 to 255. Save "
                "them in grey, not in colour."
            )
        counts += np.bincount(band.ravel(), minlength=len(counts))
        changes = band[..., 1:] != band[..., :-1]
        edges += int(changes.sum())
        contacts += int(np.sum(changes & (band[..., 1:] > 0) & (band[..., :-1] > 0)))
    found = np.flatnonzero(counts)
    if len(found) > MOST_LABELS:
        raise InputError(
            f"the example {name} has {len(found)} labels. Save it without loss, with one for each "
            "phase."
        )
    on_blank = 2 * counts[0] > field.size and not counts[LEFT_OUT] and len(found) > 2
    if unlabelled is None and on_blank and contacts < APART * edges:
        raise InputError(
            f"the example {name} looks like strokes on a background of 0. If so, give "
            "--unlabelled 0; "
            "if 0 is a phase, give --unlabelled 255."
        )

    def relabel(band: Array) -> Array:
        return np.where(band == unlabelled, LEFT_OUT, band.astype(np.uint8))

    return mapped(labels, relabel)
