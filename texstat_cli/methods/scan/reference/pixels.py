"""The good images' own pixels, from which this detector or any later one can be fitted."""

from __future__ import annotations

import functools
import io
import math
from dataclasses import replace

import numpy as np

from texstat_cli.engine.arrays import Array
from texstat_cli.engine.colour import luminance
from texstat_cli.engine.field import Field
from texstat_cli.engine.rows import whole
from texstat_cli.methods.scan.detectors import feature_field, texture_detector
from texstat_cli.methods.scan.texture.features import features_of
from texstat_cli.methods.scan.texture.flatten import flatten
from texstat_cli.methods.scan.texture.known import Known
from texstat_cli.methods.scan.texture.parts import large_parts
from texstat_cli.methods.scan.tiles import NARROWEST, Picture
from texstat_cli.settings.scan import ScanSettings
from texstat_cli.settings.shared import ALPHA

# So many bytes of pixels are kept, and of them at most a quarter from one image.
MOST_BYTES = 3 * 2**20
FEWEST_IMAGES = 4


def excerpt(field: Field) -> dict[str, Array]:
    """Take as much of a good image as may be kept."""
    trimmed = field.trimmed()
    field = trimmed if min(trimmed.shape[-2:]) >= NARROWEST else field
    stored = field.values if field.colour is None else field.colour
    pixel_bytes = stored.dtype.itemsize * math.prod(stored.shape[field.ndim :])
    area = MOST_BYTES // FEWEST_IMAGES // pixel_bytes
    *depth, height, width = field.shape
    rows = min(height, max(math.isqrt(area), area // width))
    sides = (*(1 for _ in depth), rows, min(width, area // rows))
    box = tuple(
        slice((length - side) // 2, (length + side) // 2)
        for length, side in zip(field.shape, sides, strict=True)
    )
    part = field.crop(box)
    values, valid = part.band(0, part.shape[0])
    arrays = {"samples": values if part.colour is None else whole(part.colour), "valid": valid}
    return {
        name: np.array(array[0] if depth else array)
        for name, array in arrays.items()
        if array is not None
    }


def packed(excerpts: list[dict[str, Array]]) -> bytes:
    """Write `excerpts` as a NumPy archive, with the arrays `samples_0`, `valid_0` and so on."""
    archive = io.BytesIO()
    arrays = {
        f"{name}_{index}": array
        for index, one in enumerate(excerpts)
        for name, array in one.items()
    }
    np.savez_compressed(archive, allow_pickle=False, **arrays)
    return archive.getvalue()


def unpacked(archive: bytes) -> list[Field]:
    """Read the images of an `archive` from `packed`."""
    fields = []
    with np.load(io.BytesIO(archive), allow_pickle=False) as arrays:
        for index in range(sum(name.startswith("samples") for name in arrays)):
            samples = arrays[f"samples_{index}"]
            valid = arrays.get(f"valid_{index}")
            if samples.ndim == 3:
                fields.append(Field(luminance(samples), valid, colour=samples))
            else:
                fields.append(Field(samples, valid))
    return fields


@functools.lru_cache(2)
def refitted(archive: bytes, settings: ScanSettings) -> Known | None:
    """Fit the default method's norm and threshold to a reference's pixels."""
    pictures = _pictures(archive, settings)
    return texture_detector(settings).learn(pictures, has_parts=shows_parts(archive, settings))


@functools.lru_cache(2)
def shows_parts(archive: bytes, settings: ScanSettings) -> bool:
    """Say whether an image of an `archive`, seen with these `settings`, has a large part."""
    flats = (
        flatten(picture, levelled=not settings.keep_shading)
        for picture in _pictures(archive, settings)
        if min(picture.values.shape) >= NARROWEST
    )
    return any(large_parts(features_of(flat), ALPHA) for flat in flats)


@functools.lru_cache(1)
def _pictures(archive: bytes, settings: ScanSettings) -> list[Picture]:
    pictures = []
    for field in unpacked(archive):
        lit = feature_field(field, replace(settings, window=None))
        colour = None if lit.colour is None else whole(lit.colour)
        pictures.append(Picture(*lit.band(0, lit.shape[0]), colour))
    return [picture for picture in pictures if picture.has_texture()]
