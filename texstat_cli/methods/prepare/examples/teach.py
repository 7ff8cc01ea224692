"""From labelled pictures to a classifier, and to its error on those that it did not see."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from texstat_cli.engine.arrays import Array, ratio
from texstat_cli.engine.boxes import within
from texstat_cli.engine.field import Field
from texstat_cli.engine.rows import Pixels, cropped, mapped, whole
from texstat_cli.errors import InputError
from texstat_cli.methods.prepare.examples.features import Description, tiles_in
from texstat_cli.methods.prepare.examples.learn import Network, fit_network
from texstat_cli.methods.prepare.examples.likeness import Memory, own_scale
from texstat_cli.methods.prepare.phases.classify import LEFT_OUT
from texstat_cli.methods.prepare.specimen import Specimen

# So many labelled pixels teach, in equal numbers from each example.
TAUGHT = 16_000
FEWEST_IN_CLASS = 20
MOST_LABELS = 12
# Strokes touch each other along under this share of their edges. Phases touch more.
APART = 0.02


class Example(NamedTuple):
    """A picture, and its `labels`, which are `LEFT_OUT` where there are none."""

    specimen: Specimen
    labels: Pixels


class Lesson(NamedTuple):
    """Labelled pixels: their features, a row for each, and their labels."""

    features: Array
    labels: Array


class Taught(NamedTuple):
    """A classifier for `labels`, and what the held-out examples said of it.

    `agreement` is the share of their pixels that it got right. `errors` are those of each phase's
    fraction f, over f (1 - f).
    """

    labels: tuple[int, ...]
    description: Description
    memory: Memory
    network: Network
    agreement: float
    errors: tuple[float, ...]


def teach(examples: Sequence[Example]) -> Taught:
    """Fit one network to all the examples, and others with some of them held out."""
    # The example with the most contrast sets the grey scale. Another may lack a phase.
    examples = sorted(examples, key=lambda example: -own_scale(example.specimen)[1])
    first = examples[0].specimen
    if {example.specimen.field.ndim for example in examples} not in ({2}, {3}):
        raise InputError("the examples must be all images, or all volumes.")
    colour = all(example.specimen.field.colour is not None for example in examples)
    description = Description(first.field.ndim, colour, *own_scale(first))
    lessons = [_lesson(example, description, TAUGHT // len(examples)) for example in examples]
    labels, counts = np.unique(np.concatenate([one.labels for one in lessons]), return_counts=True)
    if np.count_nonzero(counts >= FEWEST_IN_CLASS) < 2:
        raise InputError("the examples show only one phase. Number each from 0: 255 is unlabelled.")

    samples = [description.sample(example.specimen.field) for example in examples]
    first_memory = Memory.of(samples[:1])
    for number, (example, lesson) in enumerate(zip(examples, lessons, strict=True)):
        scale, _ = first_memory.likeliest_scale(example.specimen, samples[number], description)
        samples[number] = description.rescaled(samples[number], scale)
        lessons[number] = Lesson(
            description.rescaled(lesson.features, scale), labels.searchsorted(lesson.labels)
        )
    agreement, errors = _held_out(lessons, len(labels))
    network = fit_network(*_joined(lessons), len(labels))
    return Taught(
        tuple(labels.tolist()), description, Memory.of(samples), network, agreement, errors
    )


def _lesson(example: Example, description: Description, wanted: int) -> Lesson:
    """Draw labelled pixels at random, tile by tile, in the order in which they lie."""
    field = example.specimen.field
    tiles = list(tiles_in(field.shape, slice(0, field.shape[0])))

    def labels_in(part: Field) -> Array:
        labels = whole(cropped(example.labels, within(part.box, field.box)))
        return np.where(part.everything().known, labels, LEFT_OUT).ravel()

    labelled = sum(np.count_nonzero(labels_in(field.crop(tile)) != LEFT_OUT) for tile in tiles)
    if not labelled:
        raise InputError("an example has no labelled pixel within its specimen.")
    rng = np.random.default_rng(0)
    parts = []
    for tile in tiles:
        labels = labels_in(field.crop(tile))
        chosen = np.flatnonzero(
            (labels != LEFT_OUT) & (rng.random(labels.size) * labelled < wanted)
        )
        if chosen.size:
            parts.append(Lesson(description.of(field, tile)[:, chosen], labels[chosen]))
    return _joined(parts)


def _joined(lessons: Sequence[Lesson]) -> Lesson:
    return Lesson(*(np.concatenate(parts, -1) for parts in zip(*lessons, strict=True)))


def _held_out(lessons: list[Lesson], count: int) -> tuple[float, tuple[float, ...]]:
    """Predict half of the examples from the other half. A lone one is cut in two."""
    if len(lessons) == 1:
        features, labels = lessons[0]
        # Each class is halved, as its strokes may all lie on one side.
        ranks = [
            np.cumsum(labels == label) / np.count_nonzero(labels == label) for label in range(count)
        ]
        first = np.choose(labels, ranks) <= 0.5
        lessons = [Lesson(features[:, half], labels[half]) for half in (first, ~first)]
    halves = [_joined(lessons[::2]), _joined(lessons[1::2])]
    hits = []
    errors = []
    for teacher, pupil in (halves, halves[::-1]):
        found = fit_network(*teacher, count).chances(pupil.features).argmax(0)
        hits.append(np.mean(found == pupil.labels))
        ours, theirs = (
            np.bincount(labels, minlength=count) / len(found) for labels in (found, pupil.labels)
        )
        larger = np.maximum(ours * (1 - ours), theirs * (1 - theirs))
        errors.append(ratio(np.abs(ours - theirs), larger))
    return float(np.mean(hits)), tuple(np.sqrt(np.mean(np.square(errors), 0)).tolist())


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
