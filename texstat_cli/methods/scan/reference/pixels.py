"""The good images' own pixels, from which this detector or any later one can be fitted."""

import functools
import io
import math
from dataclasses import replace

import numpy as np

from texstat_cli.engine.arrays import Array
from texstat_cli.engine.boxes import central_box
from texstat_cli.engine.colour import luminance
from texstat_cli.engine.field import Field
from texstat_cli.engine.rows import whole
from texstat_cli.methods.scan.detectors import feature_field
from texstat_cli.methods.scan.findings import Question
from texstat_cli.methods.scan.reference.memory import remember
from texstat_cli.methods.scan.reference.points import STEP, Description, describe
from texstat_cli.methods.scan.texture.detector import TextureDetector
from texstat_cli.methods.scan.texture.features import features_of
from texstat_cli.methods.scan.texture.flatten import flatten
from texstat_cli.methods.scan.texture.parts import large_parts
from texstat_cli.methods.scan.tiles import NARROWEST, Tile, read_strip, strips
from texstat_cli.results.scan import Memory
from texstat_cli.settings.scan import ScanSettings
from texstat_cli.settings.shared import ALPHA

# So many bytes of pixels are kept, and of them at most a quarter from one image.
MOST_BYTES = 3 * 2**20
FEWEST_IMAGES = 4
MOST_TILES = 4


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
    part = field.crop(central_box(field.shape, sides))
    values, valid = part.everything()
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


def described(field: Field) -> list[Description]:
    """Describe a good image's tiles, or as many as suffice, evenly chosen."""
    everywhere = [tile for strip in strips(field.shape, NARROWEST, STEP) for tile in strip]
    chosen = everywhere[:: math.ceil(len(everywhere) / MOST_TILES)]
    pictures = (read_strip(field, [tile])[0] for tile in chosen)
    plain = functools.partial(TextureDetector().examine, question=Question(ALPHA, len(chosen)))
    return [
        replace(describe(picture), has_marks=bool(plain(picture)[0].outlines))
        for picture in pictures
        if picture.has_texture() and min(picture.values.shape) >= NARROWEST
    ]


@functools.lru_cache(2)
def refitted(archive: bytes, brightness: float, settings: ScanSettings) -> Memory | None:
    """Make the memory of a reference that was saved with pixels alone."""
    images = [described(feature_field(field, settings)) for field in unpacked(archive)]
    return remember(images, brightness) if any(images) else None


@functools.lru_cache(2)
def shows_parts(archive: bytes, settings: ScanSettings) -> bool:
    """Say whether an image of an `archive`, seen with these `settings`, has a large part."""
    for field in unpacked(archive):
        if min(field.shape) >= NARROWEST:
            scanned = feature_field(field, replace(settings, window=None))
            (picture,) = read_strip(scanned, [Tile(scanned.box, scanned.box)])
            flat = flatten(picture, levelled=not settings.keep_shading)
            if large_parts(features_of(flat), ALPHA):
                return True
    return False
