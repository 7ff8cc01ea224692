"""The one reader: from a path to the fields that the methods analyse."""

import functools
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from texstat_cli.engine.arrays import Array
from texstat_cli.engine.colour import is_opaque
from texstat_cli.engine.field import Field, describe_shape
from texstat_cli.engine.rows import Pixels, fits_memory, mapped, plane_of, whole
from texstat_cli.errors import InputError
from texstat_cli.io import channels, labels, masks
from texstat_cli.io.decode import open_stored
from texstat_cli.io.levels import level_warnings
from texstat_cli.io.npy import stored_array
from texstat_cli.io.stack import read_stack
from texstat_cli.io.stored import Stored
from texstat_cli.methods.prepare.outline.overlays import rows_above_data_bar
from texstat_cli.results.specimen import LeftOut
from texstat_cli.settings.reading import ReadSettings


@dataclass(frozen=True)
class Picture:
    """A field, and the whole picture's `samples`, of whose last axis it has `chosen` some."""

    field: Field
    samples: Pixels
    chosen: tuple[int, ...]
    stored: Stored
    warnings: tuple[str, ...]


Loader = Callable[[], Picture]


@contextmanager
def open_pictures(
    path: Path | Sequence[Path], settings: ReadSettings, mask: Path | None = None
) -> Iterator[dict[int | None, Loader]]:
    """Open a file, or a stack of files."""
    with ExitStack() as files:
        if isinstance(path, Path):
            stored = files.enter_context(open_stored(path, settings))
        else:
            stored = read_stack(path, settings)
        wanted = None if mask is None else masks.read_mask(mask, files)
        if settings.slices:
            stored = _as_slices(stored)
        if stored.count > 1 and not stored.separate:
            note = (
                f"has {stored.count} pages; only the first was analysed. --slices takes them all."
            )
            stored = replace(stored, warnings=(*stored.warnings, note))
        load = functools.partial(_picture, stored, settings, wanted)
        numbers = range(stored.count) if stored.separate else [None]
        yield {number: functools.partial(load, number or 0) for number in numbers}


def _as_slices(stored: Stored) -> Stored:
    first = stored.load(0)
    if len(first.shape) < 4:
        return replace(stored, separate=stored.count > 1)
    depth = first.shape[0]

    def by_slice(load: Callable[[int], Pixels]) -> Callable[[int], Pixels]:
        volume = functools.lru_cache(1)(load)
        return lambda number: plane_of(volume(number // depth), number % depth)

    return replace(
        stored,
        load=by_slice(stored.load),
        indices=stored.indices and by_slice(stored.indices),
        count=stored.count * depth,
        separate=True,
        sliced=True,
        pixel_size=stored.plane_pixel_size,
    )


def _picture(stored: Stored, settings: ReadSettings, mask: Pixels | None, number: int) -> Picture:
    samples = stored.load(number)
    small = fits_memory(samples)
    if small:
        samples = samples[:]
    chosen = channels.choose(samples, stored, settings.channel)
    grey, colour = channels.grey_levels(samples, chosen)
    grey = whole(grey) if small else grey
    field = Field(
        grey,
        pixel_size=_pixel_size(stored, settings, len(grey.shape)),
        labels=stored.labels,
        stored_type=samples.dtype.name,
        colour=colour,
        outlined=settings.no_crop or mask is not None,
    )
    field = _cropped(masks.without_ignored(field, settings), stored, settings)
    if mask is not None:
        one_for_each = len(mask.shape) == field.ndim + 1 and mask.shape[0] == stored.count
        field = masks.applied(field, plane_of(mask, number) if one_for_each else mask)

    def phases(part: Field) -> tuple[Field, tuple[str, ...]]:
        found, notes = (part, ()) if settings.grey else labels.as_phases(part, stored, number)
        return (_in_memory(found) if small else found), notes

    opaque = _opaque(samples, field) if stored.alpha else None
    if opaque is None:
        field, notes = phases(field)
    else:
        visible, notes = phases(masks.applied(field, opaque))
        field, transparency = labels.with_transparent(visible, phases(field)[0])
        notes += transparency
    warnings = stored.warnings + notes + level_warnings(field)
    return Picture(field, samples, chosen, stored, warnings)


def _opaque(samples: Pixels, field: Field) -> Pixels | None:
    """Which of the field's pixels are not transparent; None if all are opaque."""
    opaque = masks.fitted(mapped(samples, is_opaque), field, "opacity")
    return None if all(opaque[start:stop].all() for start, stop in field.spans()) else opaque


def _in_memory(field: Field) -> Field:
    valid = None if field.mask is None else whole(field.mask)
    return replace(
        field, values=whole(field.values), mask=None if valid is None or valid.all() else valid
    )


def _cropped(field: Field, stored: Stored, settings: ReadSettings) -> Field:
    """Cut out the part to analyse: the one that was asked for, or what lies above a data bar."""
    box = [slice(0, length) for length in field.shape]
    if settings.crop is not None:
        if len(settings.crop) > field.ndim:
            raise InputError(f"has {field.ndim} axes, but --crop gives {len(settings.crop)}.")
        for axis, (start, stop) in enumerate(settings.crop, field.ndim - len(settings.crop)):
            box[axis] = slice(start or 0, field.shape[axis] if stop is None else stop)
            if not 0 <= box[axis].start < box[axis].stop <= field.shape[axis]:
                whole_crop = ",".join(f"0:{length}" for length in field.shape)
                raise InputError(
                    f"is {describe_shape(field.shape)}, so --crop lies outside it. "
                    f"Rows come before columns: all of it is {whole_crop}."
                )
        return field.crop(tuple(box))
    if settings.no_crop or field.ndim == 1:
        return field
    height = field.shape[-2]
    rows = stored.texture_rows or rows_above_data_bar(field if field.ndim == 2 else field.plane(0))
    if rows == height:
        return field
    box[-2] = slice(0, rows)
    bar = LeftOut("data bar", 1 - rows / height, ("bottom",))
    return replace(field.crop(tuple(box)), left_out=(bar,))


def picture_of(array: Array, *, grey: bool) -> Picture:
    """Read an array as its .npy file would be, but keep it whole."""
    return _picture(stored_array(array), ReadSettings(no_crop=True, grey=grey), None, 0)


def _pixel_size(stored: Stored, settings: ReadSettings, ndim: int) -> tuple[float, ...] | None:
    sizes = settings.pixel_size
    if sizes is None:
        return stored.pixel_size
    return sizes * ndim if len(sizes) == 1 else sizes[-ndim:]
