"""`compare`: whether two specimens differ."""

import functools
from collections.abc import Iterable
from dataclasses import replace
from numbers import Number
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from texstat_cli.api import assess
from texstat_cli.api.examples import Examples, name_of, taught_by
from texstat_cli.api.fields import Image, PixelSize, as_specimen
from texstat_cli.errors import about
from texstat_cli.methods.compare.grain import grain_of
from texstat_cli.methods.compare.verdict import compare_fields
from texstat_cli.methods.measure.digest import Digest
from texstat_cli.methods.prepare.examples.teach import Taught
from texstat_cli.methods.prepare.phases.stages import Group, Segmented, group_of
from texstat_cli.methods.prepare.specimen import Specimen
from texstat_cli.results.assess import AssessResult
from texstat_cli.results.compare import CompareResult
from texstat_cli.settings.assess import AssessSettings
from texstat_cli.settings.compare import CompareSettings
from texstat_cli.settings.measure import Threshold


def compare(
    a: Image | Iterable[Image],
    b: Image | Iterable[Image],
    *,
    mask: ArrayLike | None = None,
    pixel_size: PixelSize = None,
    no_crop: bool = False,
    alpha: float = CompareSettings.alpha,
    margin: float | None = None,
    threshold: Threshold | None = None,
    examples: Examples | None = None,
    unlabelled: int | None = None,
    phase: float | str | None = None,
    objects: bool = False,
    grey: bool = False,
) -> CompareResult:
    """Say whether two specimens differ in their fractions or mean, or in size.

    Parameters
    ----------
    a, b
        Each is one image, or a list of images: independent fields of one specimen.
    mask, pixel_size, no_crop
        As for `assess`, and for every field.
    alpha
        The chance of calling like specimens different or, with a margin, unlike ones equivalent.
    margin
        Ask whether `b` is shown to lie within this share of `a`, such as 0.1.
    threshold, examples, unlabelled, phase, grey
        As for `assess`. Fields that were taken alike get the same thresholds.
    objects
        Compare the clustering of the objects too.

    Returns
    -------
    CompareResult
        The verdict, and each quantity's difference with its interval.

    Raises
    ------
    TexstatError
        If an option is wrong, a field cannot be measured, or the two cannot be compared.
    """
    settings = CompareSettings.pick(locals(), examples=name_of(examples))
    read = functools.partial(
        as_specimen, mask=mask, pixel_size=pixel_size, no_crop=no_crop, grey=grey
    )
    sides = [
        {f"{side}[{index}]": read(image) for index, image in enumerate(_images(specimen))}
        for side, specimen in (("a", a), ("b", b))
    ]
    fields = {**sides[0], **sides[1]}
    group = group_of(settings.threshold_rule, lambda measure: map(measure, fields.values()))
    taught = taught_by(examples, settings)
    digests = {}
    for name, field in fields.items():
        with about(name):
            digests[name] = analyse(name, field, settings, group, taught)[0]
    first, second = ([digests[name] for name in side] for side in sides)
    return compare_fields(first, second, alpha, margin)


def analyse(
    name: str, specimen: Specimen, settings: CompareSettings, group: Group, taught: Taught | None
) -> tuple[Digest, AssessResult, Segmented | None]:
    """Measure one specimen, which has this name in messages."""
    measuring = AssessSettings(
        checks=("mean",),
        threshold=settings.threshold,
        phase=settings.phase,
        grey=settings.grey,
        objects=settings.objects,
    )
    result, segmented = assess.analyse(specimen, measuring, group, taught)
    digest = Digest.of(name, result)
    if not result.phases:
        digest = replace(digest, grain=grain_of(specimen))
    return digest, result, segmented


def _images(specimen: Any) -> list[Image]:
    """An array is one field, even a volume; so is a list of plain numbers, which is a series."""
    several = isinstance(specimen, Iterable) and not isinstance(specimen, str)
    if not several or hasattr(specimen, "shape"):
        return [specimen]
    items = list(specimen)
    return [np.asarray(items)] if items and isinstance(items[0], Number) else items
