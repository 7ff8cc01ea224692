"""Which pixels count: mask files, transparency, and values to ignore."""

from contextlib import ExitStack
from pathlib import Path

import numpy as np

from texstat_cli.engine.arrays import Array
from texstat_cli.engine.field import Field, describe_shape
from texstat_cli.engine.labels import COLOURED_REGION, colour_codes
from texstat_cli.engine.rows import Pixels, band_height, cropped, mapped, spans, stacked
from texstat_cli.errors import InputError, about
from texstat_cli.io.decode import open_stored
from texstat_cli.io.discover import slices_in
from texstat_cli.io.stack import read_stack
from texstat_cli.io.stored import Stored
from texstat_cli.settings.reading import ReadSettings

MID_GREY = 127


def read_labels(path: Path, files: ExitStack, role: str) -> Pixels:
    """Read a label image."""
    with about(f"its {role} {path}"):
        stored = _open(path, files)
        if stored.indices is not None and stored.colour and not stored.alpha:
            return stacked(stored.indices, stored.count)
        return _displayed(stored)


def read_mask(path: Path, files: ExitStack) -> Pixels:
    """Read a mask."""
    with about(f"its mask {path}"):
        values = _displayed(_open(path, files))
        _require_outside(values)
    return mapped(values, lambda band: band != 0)


def fitted(image: Pixels, field: Field, role: str) -> Pixels:
    """Take the part of a mask or a label image that lies on a field."""
    if field.ndim == 3 and image.shape in (field.frame[1:], field.shape[1:]):
        plane = image[:] if image.shape == field.shape[1:] else image[:][field.box[1:]]
        return np.broadcast_to(plane, field.shape)
    if image.shape == field.frame:
        return cropped(image, field.box)
    if image.shape != field.shape:
        raise InputError(
            f"is {describe_shape(field.frame)} but its {role} is {describe_shape(image.shape)}."
        )
    return image


def applied(field: Field, mask: Pixels) -> Field:
    """Leave more out of a field."""
    return field.with_mask(fitted(mask, field, "mask"))


def _open(path: Path, files: ExitStack) -> Stored:
    if path.is_dir():
        return read_stack(slices_in(path), ReadSettings())
    return files.enter_context(open_stored(path, ReadSettings()))


def _displayed(stored: Stored) -> Pixels:
    def convert(band: Array) -> Array:
        if stored.is_lossy:  # its blacks are not exactly 0
            return np.asarray(band.max(-1) > MID_GREY)
        values = np.nan_to_num(band[..., :3].max(-1) if stored.colour else band[..., 0])
        if stored.colour and band.dtype == np.uint8:
            grey = band[..., :3].min(-1) == values
            values = np.where(grey, values, COLOURED_REGION + colour_codes(band))
        return np.asarray(values * (band[..., -1] > 0) if stored.alpha else values)

    return mapped(stacked(stored.load, stored.count), convert)


def _require_outside(values: Pixels) -> None:
    """Weka draws all its classes in colour, and ilastik numbers them from 1."""
    seen = set()
    for start, stop in spans(values.shape[0], band_height(values.shape)):
        band = values[start:stop]
        if not band.all():
            return
        seen.update(np.unique(band.ravel())[:2].tolist())
    if len(seen) > 1:
        raise InputError(
            "has several values but no 0, so it would leave nothing out. "
            "Set the class to be left out to 0, or to black."
        )


def without_ignored(field: Field, settings: ReadSettings) -> Field:
    """Apply `--ignore-value` and `--ignore-below`."""
    if settings.ignore_value is not None:
        field = field.with_mask(mapped(field.values, lambda band: band != settings.ignore_value))
    if (lowest := settings.ignore_below) is not None:
        field = field.with_mask(mapped(field.values, lambda band: band >= lowest))
    return field
