"""The one reader: from a path to the fields that the methods analyse."""

from __future__ import annotations

import functools
import math
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from texstat_cli.engine.field import Field, describe_shape
from texstat_cli.engine.rows import Pixels, mapped, whole
from texstat_cli.errors import InputError
from texstat_cli.io import channels, masks
from texstat_cli.io.databar import rows_above_bar
from texstat_cli.io.decode import open_stored
from texstat_cli.io.stored import IN_MEMORY, Stored
from texstat_cli.settings import ReadSettings

# Past this share of clipped pixels, the mean and the variance are no longer the specimen's.
SATURATED = 0.05
# With no more levels than this, black and white are labels, not clipping.
FEW_LEVELS = 16


@dataclass(frozen=True)
class Picture:
    """A field, and the whole picture that it came from: `chosen` of its `samples`' channels make the field."""

    field: Field
    samples: Pixels
    chosen: tuple[int, ...]
    stored: Stored
    warnings: tuple[str, ...]


Loader = Callable[[], Picture]


@contextmanager
def open_pictures(
    path: Path, settings: ReadSettings, mask: Path | None = None
) -> Iterator[dict[int | None, Loader]]:
    """A loader for each picture in the file, by its slice number; None if the file is one picture."""
    with ExitStack() as files:
        stored = files.enter_context(open_stored(path, settings))
        wanted = None if mask is None else masks.read_mask(mask, files)
        if settings.slices:
            stored = _as_slices(stored)

        def load(index: int, notes: tuple[str, ...] = ()) -> Picture:
            return _picture(stored, index, settings, wanted, notes)

        if stored.separate:
            yield {index: functools.partial(load, index) for index in range(stored.count)}
        else:
            note = (
                f"has {stored.count} pages; only the first was analysed. --slices takes them all."
            )
            yield {None: functools.partial(load, 0, (note,) if stored.count > 1 else ())}


def _as_slices(stored: Stored) -> Stored:
    first = stored.load(0)
    if len(first.shape) < 4:
        return replace(stored, separate=stored.count > 1)
    depth, volume = first.shape[0], functools.lru_cache(1)(stored.load)
    return replace(
        stored,
        load=lambda index: volume(index // depth)[index % depth : index % depth + 1][0],
        count=stored.count * depth,
        separate=True,
        sliced=True,
        pixel_size=stored.plane_pixel_size,
    )


def _picture(
    stored: Stored, index: int, settings: ReadSettings, mask: Pixels | None, notes: tuple[str, ...]
) -> Picture:
    samples = stored.load(index)
    small = math.prod(samples.shape) * samples.dtype.itemsize <= IN_MEMORY
    if small:
        samples = samples[:]
    chosen = channels.choose(samples, stored, settings.channel)
    grey = channels.grey_levels(samples, chosen)
    field = Field(
        whole(grey) if small else grey,
        pixel_size=_pixel_size(stored, settings, len(grey.shape)),
        labels=stored.labels,
        stored_type=samples.dtype.name,
        colour=channels.colour_of(samples, stored, chosen),
        outlined=settings.no_crop or mask is not None,
    )
    box, cut = _region(field, stored, settings)
    opaque = mapped(samples, lambda band: band[..., -1] > 0) if stored.alpha else None
    field = replace(field, mask=masks.combined(field.values, opaque, settings)).crop(box)
    if mask is not None:
        if (
            len(mask.shape) == field.ndim + 1 and mask.shape[0] == stored.count
        ):  # one for each picture
            mask = mask[index : index + 1][0]
        field = masks.applied(field, mask)
    if small and field.mask is not None:
        valid = whole(field.mask)
        field = replace(field, mask=None if valid.all() else valid)
    return Picture(
        field, samples, chosen, stored, (*stored.warnings, *notes, *cut, *_saturation(field))
    )


def _pixel_size(stored: Stored, settings: ReadSettings, ndim: int) -> tuple[float, ...] | None:
    sizes = settings.pixel_size
    if sizes is None:
        return stored.pixel_size
    return sizes * ndim if len(sizes) == 1 else sizes[-ndim:]


def _region(
    field: Field, stored: Stored, settings: ReadSettings
) -> tuple[tuple[slice, ...], tuple[str, ...]]:
    """The box to analyse, and a note if a data bar was cut off."""
    box = [slice(0, length) for length in field.shape]
    if settings.crop is not None:
        if len(settings.crop) > field.ndim:
            raise InputError(f"has {field.ndim} axes, but --crop gives {len(settings.crop)}.")
        for axis, (start, stop) in enumerate(settings.crop, field.ndim - len(settings.crop)):
            box[axis] = slice(start or 0, field.shape[axis] if stop is None else stop)
            if not 0 <= box[axis].start < box[axis].stop <= field.shape[axis]:
                raise InputError(f"is {describe_shape(field.shape)}, so --crop lies outside it.")
        return tuple(box), ()
    if settings.no_crop or field.ndim == 1:
        return tuple(box), ()
    height = field.shape[-2]
    rows = (
        stored.texture_rows
        or rows_above_bar(field.values if field.ndim == 2 else field.values[0:1][0])
        or height
    )
    box[-2] = slice(0, rows)
    return tuple(box), (
        f"data bar left out (the bottom {height - rows} rows). --no-crop keeps it.",
    ) * (rows < height)


def _saturation(field: Field) -> tuple[str, ...]:
    if field.values.dtype.kind != "u":
        return ()
    seen = field.glimpse
    top = 2 ** max(8, int(seen.max()).bit_length()) - 1
    if (
        np.mean((seen == 0) | (seen == top)) < SATURATED / 2
        or len(set(seen.tolist())) <= FEW_LEVELS
    ):
        return ()

    def count(start: int, stop: int) -> tuple[int, int, int]:
        values = field.band(start, stop).kept()
        return int(np.count_nonzero(values == 0)), int(np.count_nonzero(values == top)), values.size

    black, white, total = np.sum(list(field.sweep(count)), 0)
    advice = {0: " If that is a surround, leave it out with --ignore-value 0.", top: ""}
    shares = {0: black / total, top: white / total}
    return tuple(
        f"{share:.0%} of the pixels are saturated at {level}.{advice[level]}"
        for level, share in shares.items()
        if share > SATURATED
    )
