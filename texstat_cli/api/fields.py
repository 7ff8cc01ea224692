"""The one conversion from what a caller has to the field that the methods analyse."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from texstat_cli.api.read import read
from texstat_cli.engine.field import Field
from texstat_cli.errors import SettingsError
from texstat_cli.io.masks import applied
from texstat_cli.io.npy import ends_in_colour
from texstat_cli.io.read import picture_of
from texstat_cli.methods.prepare.specimen import Specimen, prepare
from texstat_cli.results.shown import Source
from texstat_cli.settings.option import require
from texstat_cli.settings.reading import PIXEL_SIZE

type Image = ArrayLike | Field | os.PathLike[str]
type PixelSize = float | str | Sequence[float] | None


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
    field = image if isinstance(image, Field) else _from_array(image, grey)
    if mask is not None:
        field = applied(field, np.nan_to_num(np.asarray(mask)) != 0)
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
        isinstance(images, np.ndarray) and images.ndim - ends_in_colour(images.shape) <= 2
    )
    require(not is_one_image, "images must be a list of images, not one image.")
    return (
        as_specimen(image, mask=mask, pixel_size=pixel_size, no_crop=no_crop) for image in images
    )


def source_of(image: Image, field: Field, extra: object = None) -> Source:
    """Keep what a result needs to show itself."""
    return Source(os.fspath(image) if isinstance(image, str | os.PathLike) else None, field, extra)


def _from_array(image: ArrayLike, grey: bool) -> Field:
    samples = np.asarray(image)
    Field(samples[..., 0] if ends_in_colour(samples.shape) else samples)  # refuses what is no image
    field = replace(picture_of(samples, grey=grey).field, outlined=False)
    if not np.ma.is_masked(image):
        return field
    hidden = np.any(np.reshape(np.ma.getmask(image), (*field.shape, -1)), -1)
    return replace(field.with_mask(np.asarray(~hidden)), outlined=True)


def _pixel_sizes(pixel_size: float | str | Sequence[float], ndim: int) -> tuple[float, ...]:
    try:
        if isinstance(pixel_size, str):
            sizes = PIXEL_SIZE.read(pixel_size)
        else:
            sizes = tuple(map(float, np.ravel(pixel_size)))
    except (TypeError, ValueError) as error:
        raise SettingsError(
            f'pixel_size must be in metres, or text such as "0.5um", not {pixel_size!r}.'
        ) from error
    require(all(0 < size < np.inf for size in sizes), "pixel_size must be positive.")
    return tuple(sizes) * (ndim if len(sizes) == 1 else 1)
