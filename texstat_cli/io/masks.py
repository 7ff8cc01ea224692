"""Which pixels count: mask files, transparency, and values to ignore."""

from __future__ import annotations

import functools
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

import numpy as np

from texstat_cli.engine.arrays import Array
from texstat_cli.engine.field import Field, describe_shape
from texstat_cli.engine.rows import Pixels, Rows, cropped, mapped
from texstat_cli.errors import InputError
from texstat_cli.io.decode import open_stored
from texstat_cli.io.stored import Stored
from texstat_cli.settings import ReadSettings


def read_labels(path: Path, files: ExitStack, role: str) -> Pixels:
    """A mask's or label image's values: 0 where transparent or NaN, and one number for each colour."""
    try:
        stored = files.enter_context(open_stored(path, ReadSettings()))
        return _labels(stored)
    except InputError as error:
        raise InputError(f"its {role} {path} {error}") from error


def _labels(stored: Stored) -> Pixels:
    samples = stored.load(0)
    if stored.count > 1:  # every page counts: the first must not stand in for the others
        samples = Rows(
            (stored.count, *samples.shape),
            samples.dtype,
            lambda a, b: np.stack([stored.load(i)[:] for i in range(a, b)]),
        )

    def convert(band: Array) -> Array:
        values = np.nan_to_num(band[..., 0])
        if stored.format == "jpeg":  # its blacks are not exactly 0
            return np.asarray(band.max(-1) > 127)
        if stored.colour and band.dtype == np.uint8:
            red, green, blue = np.moveaxis(band[..., :3].astype(np.int32), -1, 0)
            values = np.where(
                (red == green) & (red == blue), red, 1 << 24 | red << 16 | green << 8 | blue
            )
        elif stored.colour:
            values = np.nan_to_num(band[..., :3]).max(-1)
        return np.asarray(values * (band[..., -1] > 0) if stored.alpha else values)

    return mapped(samples, convert)


def read_mask(path: Path, files: ExitStack) -> Pixels:
    return mapped(read_labels(path, files, "mask"), lambda band: band != 0)


def combined(grey: Pixels, opaque: Pixels | None, settings: ReadSettings) -> Pixels | None:
    parts = [] if opaque is None else [opaque]
    if settings.ignore_value is not None:
        parts.append(mapped(grey, lambda band: band != settings.ignore_value))
    if (lowest := settings.ignore_below) is not None:
        parts.append(mapped(grey, lambda band: band >= lowest))
    return functools.reduce(_both, parts) if parts else None


def fitted(image: Pixels, field: Field, role: str) -> Pixels:
    """The part of a mask that lies on the field. It may be drawn on the whole picture, or on what is analysed."""
    if field.ndim == 3 and image.shape in (field.frame[1:], field.shape[1:]):
        plane = image[:] if image.shape == field.shape[1:] else image[:][field.box[1:]]
        return Rows(
            field.shape,
            plane.dtype,
            lambda start, stop: np.broadcast_to(plane, (stop - start, *plane.shape)),
        )
    if image.shape == field.frame:
        return cropped(image, field.box)
    if image.shape != field.shape:
        raise InputError(
            f"is {describe_shape(field.frame)} but its {role} is {describe_shape(image.shape)}."
        )
    return image


def applied(field: Field, mask: Pixels) -> Field:
    mask = fitted(mask, field, "mask")
    return replace(field, mask=mask if field.mask is None else _both(field.mask, mask))


def _both(first: Pixels, second: Pixels) -> Pixels:
    return Rows(
        first.shape, np.dtype(bool), lambda start, stop: first[start:stop] & second[start:stop]
    )
