"""From a caller's examples to the classifier that they teach."""

import functools
import os
from collections.abc import Iterable
from contextlib import ExitStack
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from texstat_cli.api.fields import Image, as_specimen
from texstat_cli.engine.field import describe_shape
from texstat_cli.errors import InputError
from texstat_cli.methods.prepare.examples.teach import Example, Taught, checked_labels, teach
from texstat_cli.settings.measure import MeasureSettings
from texstat_cli.settings.reading import ReadSettings

type Examples = str | os.PathLike[str] | Iterable[tuple[Image, ArrayLike]]


def name_of(examples: Examples | None) -> str | None:
    """Give examples as the settings hold them."""
    if isinstance(examples, str | os.PathLike):
        return os.fspath(examples)
    return None if examples is None else "arrays"


def taught_by(
    examples: Examples | None, settings: MeasureSettings, read: ReadSettings | None = None
) -> Taught | None:
    """Learn from a folder, or from pairs of an image and its labels."""
    if examples is None:
        return None
    if isinstance(examples, str | os.PathLike):
        from texstat_cli.io.examples import example_pairs

        changed = tuple(
            path.stat().st_mtime_ns for pair in example_pairs(Path(examples)) for path in pair
        )
        taught = _from_folder(
            Path(examples).absolute(), settings.unlabelled, read or ReadSettings(), changed
        )
    else:
        taught = teach(
            [_example(number, *pair, settings.unlabelled) for number, pair in enumerate(examples)]
        )
    if settings.phase is not None and settings.phase not in taught.labels:
        labels = ", ".join(map(str, taught.labels))
        raise InputError(f"the examples have phases {labels}: choose --phase from those.")
    return taught


@functools.lru_cache(1)
def _from_folder(
    folder: Path, unlabelled: int | None, read: ReadSettings, changed: tuple[int, ...]
) -> Taught:
    """A loop over `assess` learns once, unless the files have `changed`."""
    from texstat_cli.io.examples import read_examples

    with ExitStack() as files:
        found = read_examples(folder, read, files)
        return teach(
            [
                Example(as_specimen(field), checked_labels(name, labels, unlabelled))
                for name, field, labels in found
            ]
        )


def _example(number: int, image: Image, labels: ArrayLike, unlabelled: int | None) -> Example:
    specimen = as_specimen(image)
    labels = np.asarray(labels)
    if labels.shape != specimen.field.shape:
        sizes = map(describe_shape, (specimen.field.shape, labels.shape))
        raise InputError("the example {} is {} but its labels are {}.".format(number, *sizes))
    return Example(specimen, checked_labels(str(number), labels, unlabelled))
