"""Label images as segmentation tools export them: in colour, under a palette, or numbered."""

from dataclasses import replace

import numpy as np

from texstat_cli.engine.field import Field
from texstat_cli.engine.labels import colours_as_phases, labels_of, objects_as_phase, strips_of
from texstat_cli.engine.rows import Pixels, cropped
from texstat_cli.io.stored import Stored

OBJECTS = "numbered objects were counted as one phase, 1. --grey keeps their numbers."
TRANSPARENT_COUNTED = "transparent pixels lie among the labels, and were counted as a phase."
TRANSPARENT_LEFT_OUT = "transparent pixels were left out, so the fractions are of the rest."
# A row crosses a surround's edge twice, or four times if the specimen is a ring.
MOST_EDGES_OF_SURROUND = 4


def as_phases(field: Field, stored: Stored, picture: int) -> tuple[Field, tuple[str, ...]]:
    """Give each phase of a label image one number."""
    numbered = colours_as_phases(field)
    if numbered is not None and stored.indices is not None:
        return _by_index(numbered, cropped(stored.indices(picture), field.box)), ()
    if numbered is not None:
        return numbered, ()
    merged = objects_as_phase(field)
    return (field, ()) if merged is None else (merged, (OBJECTS,))


def with_transparent(opaque: Field, everything: Field) -> tuple[Field, tuple[str, ...]]:
    """Count transparent pixels as a phase where they are one: viewers show label 0 so."""
    labels = labels_of(opaque)
    if labels is None:
        return opaque, ()
    all_labels = labels_of(everything)
    adds_one = all_labels is not None and len(all_labels) == len(labels) + 1
    if adds_one and (len(labels) == 1 or not _has_only_surround(opaque)):
        return everything, (TRANSPARENT_COUNTED,)
    return opaque, (TRANSPARENT_LEFT_OUT,)


def _has_only_surround(field: Field) -> bool:
    strips = strips_of(field)
    edges = sum(np.count_nonzero(np.diff(valid)) for _, valid in strips if valid is not None)
    return bool(edges <= MOST_EDGES_OF_SURROUND * sum(len(values) for values, _ in strips))


def _by_index(numbered: Field, indices: Pixels) -> Field:
    """Indices keep their colours as names, since two files may order one palette differently."""
    indexed = replace(numbered, values=indices, phase_names=())
    labels = labels_of(indexed)
    assert labels is not None
    if len(labels) > len(numbered.phase_names):  # some share a colour
        return indexed
    names = np.zeros(int(labels[-1]) + 1, int)
    for start, stop in numbered.spans():
        names[indexed.band(start, stop).kept().astype(int)] = numbered.band(start, stop).kept()
    return replace(indexed, phase_names=tuple(numbered.phase_names[name] for name in names))
