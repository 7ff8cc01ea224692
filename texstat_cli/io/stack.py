"""Files that each hold one slice, read as one volume."""

import itertools
import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from texstat_cli.engine.arrays import Array
from texstat_cli.engine.field import describe_shape
from texstat_cli.engine.rows import stacked
from texstat_cli.errors import InputError, about
from texstat_cli.io.decode import open_stored
from texstat_cli.io.stored import Stored
from texstat_cli.settings.reading import ReadSettings

NO_SPACING = "the spacing of its slices is not known. Give --pixel-size Z,Y,X for sizes in metres."


def read_stack(paths: Sequence[Path], settings: ReadSettings) -> Stored:
    """Stack some pictures. Each file is opened only while its slice is read."""
    if len(paths) < 2:
        raise InputError("has fewer than two images, so it is no stack.")
    stored, first = _slice(paths[0], settings)

    def section(depth: int) -> Array:
        samples = _slice(paths[depth], settings)[1] if depth else first
        if (samples.shape, samples.dtype) != (first.shape, first.dtype):
            raise InputError(
                f"its slice {paths[depth].name} is {_describe(samples)}, but {paths[0].name} is "
                f"{_describe(first)}. Choose the slices with --include or --exclude."
            )
        return samples

    no_spacing = stored.plane_pixel_size is not None and settings.pixel_size is None
    return replace(
        stored,
        load=lambda _: stacked(section, len(paths)),
        indices=None,
        pixel_size=None,
        warnings=stored.warnings + _gaps(paths) + (NO_SPACING,) * no_spacing,
    )


def _slice(path: Path, settings: ReadSettings) -> tuple[Stored, Array]:
    with about(f"its slice {path.name}"), open_stored(path, settings) as stored:
        samples = stored.load(0)
        if stored.count > 1 or len(samples.shape) != 3:
            raise InputError("is not one flat picture. Drop --stack, or --exclude it.")
        return stored, samples[:]


def _describe(samples: Array) -> str:
    channels = f" in {samples.shape[-1]} channels" * (samples.shape[-1] > 1)
    return f"{describe_shape(samples.shape[:-1])} {samples.dtype}{channels}"


def _gaps(paths: Sequence[Path]) -> tuple[str, ...]:
    """A warning if the names are not one name with an evenly rising number."""
    steps = []
    for before, after in itertools.pairwise(paths):
        parts = itertools.zip_longest(*(re.split(r"(\d+)", path.name) for path in (before, after)))
        changes = [(old or "", new or "") for old, new in parts if old != new]
        counts_up = len(changes) == 1 and all(part.isdecimal() for part in changes[0])
        steps.append(int(changes[0][1]) - int(changes[0][0]) if counts_up else 0)
    usual = max(set(steps) - {0}, key=steps.count, default=None)
    odd = [index for index, step in enumerate(steps) if step != usual]
    if not odd:
        return ()
    return (
        f"its slices are not numbered evenly: {paths[odd[0] + 1].name} follows "
        f"{paths[odd[0]].name}. They were stacked as if evenly spaced.",
    )
