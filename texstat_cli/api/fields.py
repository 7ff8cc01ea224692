"""The one conversion from what a caller has to the field that the methods analyse."""

from __future__ import annotations

import os
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from texstat_cli.api.read import read
from texstat_cli.engine.arrays import Array
from texstat_cli.engine.colour import is_opaque, luminance
from texstat_cli.engine.field import Field
from texstat_cli.engine.phases import colours_as_phases, objects_as_phase
from texstat_cli.engine.rows import mapped, whole
from texstat_cli.errors import SettingsError
from texstat_cli.methods.prepare.specimen import Specimen, prepare
from texstat_cli.results.shown import Source
from texstat_cli.settings.option import require
from texstat_cli.settings.reading import ReadSettings

Image: TypeAlias = ArrayLike | Field | os.PathLike[str]
PixelSize: TypeAlias = float | str | Sequence[float] | None


def as_specimen(
    image: Image,
    *,
    mask: ArrayLike | None = None,
    pixel_size: PixelSize = None,
    no_crop: bool = False,
    grey: bool = False,
) -> Specimen:
    """Make a field of an image, and outline the specimen in it."""
    if isinstance(image, str | os.PathLike):
        image = read(image, no_crop=no_crop, grey=grey)
    field = image if isinstance(image, Field) else _from_array(image)
    if not isinstance(image, Field) and not grey:
        phases = colours_as_phases(field) or objects_as_phase(field)
        field = field if phases is None else replace(phases, values=whole(phases.values))
    if mask is not None:
        field = _within(field, np.nan_to_num(np.asarray(mask)) != 0)
    if mask is not None or no_crop:
        field = replace(field, outlined=True)
    if pixel_size is not None:
        field = replace(field, pixel_size=_pixel_sizes(pixel_size, field.ndim))
    return prepare(field)


def as_specimens(
    images: Iterable[Image],
    *,
    mask: ArrayLike | None = None,
    pixel_size: PixelSize = None,
    no_crop: bool = False,
) -> Iterable[Specimen]:
    """Apply `as_specimen` to each of several images, one at a time."""
    is_one_image = isinstance(images, Field | str | os.PathLike) or (
        isinstance(images, np.ndarray) and images.ndim - is_colour(images) <= 2
    )
    require(not is_one_image, "images must be a list of images, not one image.")
    return (
        as_specimen(image, mask=mask, pixel_size=pixel_size, no_crop=no_crop) for image in images
    )


def source_of(image: Image, field: Field, extra: object = None) -> Source:
    """Keep what a result needs to show itself."""
    return Source(os.fspath(image) if isinstance(image, str | os.PathLike) else None, field, extra)


def is_colour(samples: Array) -> bool:
    """Say whether an array's last axis holds red, green, blue and perhaps alpha."""
    return samples.ndim >= 3 and samples.shape[-1] in (3, 4)


def _from_array(image: ArrayLike) -> Field:
    samples = np.asarray(image)
    field = _from_colour(samples) if is_colour(samples) else Field(samples)
    if isinstance(image, np.ma.MaskedArray):
        hidden = np.ma.getmaskarray(image)
        if is_colour(samples):
            hidden = np.asarray(hidden.any(axis=-1))
        return replace(_within(field, ~hidden), outlined=bool(hidden.any()))
    return field


def _from_colour(samples: Array) -> Field:
    """As the reader does, take a picture whose three channels are equal as grey."""
    colour = samples[..., :3]
    red = colour[..., 0]
    field = Field(red)
    if not all(np.array_equal(red, colour[..., other], equal_nan=True) for other in (1, 2)):
        grey = whole(mapped(colour, luminance))
        field = Field(grey, colour=colour, stored_type=samples.dtype.name)
    if samples.shape[-1] == 4 and not (opaque := is_opaque(samples)).all():
        field = _within(field, opaque)
    return field


def _within(field: Field, mask: Array) -> Field:
    masked = replace(field, mask=mask)  # which refuses a mask of another shape
    if field.mask is None:
        return masked
    return replace(field, mask=mask & whole(field.mask))


def _pixel_sizes(pixel_size: float | str | Sequence[float], ndim: int) -> tuple[float, ...]:
    try:
        if isinstance(pixel_size, str):
            sizes = ReadSettings.parse("pixel_size", pixel_size)
        else:
            sizes = tuple(map(float, np.ravel(pixel_size)))
    except (TypeError, ValueError) as error:
        raise SettingsError(
            f'pixel_size must be in metres, or text such as "0.5um", not {pixel_size!r}.'
        ) from error
    if len(sizes) == 1:
        sizes *= ndim
    require(all(0 < size < np.inf for size in sizes), "pixel_size must be positive.")
    return tuple(sizes)
