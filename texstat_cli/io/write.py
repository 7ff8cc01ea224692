"""Outputs appear whole or not at all, and pictures are written a band at a time."""

from __future__ import annotations

import math
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

import numpy as np

from texstat_cli.engine.arrays import Array
from texstat_cli.engine.rows import Pixels, band_height, mapped, spans, whole
from texstat_cli.engine.threads import in_threads
from texstat_cli.errors import InputError

# A classic TIFF's offsets are 32 bits; this leaves room for the tags.
LARGEST_CLASSIC_TIFF = 2**32 - 2**25
# Types that ImageJ and OME lack, and what stands in for them.
WIDER = {"bool": np.uint8, "float16": np.float32, "int64": np.float64, "uint64": np.float64}


@contextmanager
def atomic(path: Path) -> Iterator[IO[bytes]]:
    """Write beside the target, then rename. A link at the target is replaced, never followed."""
    partial = path.with_name(f".texstat-{os.urandom(6).hex()}.partial")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with partial.open("xb") as file:
                yield file
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)
    except BrokenPipeError:  # of standard output, while a report was open
        raise
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror or error}.") from error


def write_text(path: Path, text: str) -> None:
    with atomic(path) as file:
        file.write(text.encode())


def _bands(pixels: Pixels) -> Iterator[Array]:
    return in_threads(
        lambda span: np.ascontiguousarray(pixels[span[0] : span[1]]),
        spans(pixels.shape[0], band_height(pixels.shape)),
    )


def write_npy(path: Path, pixels: Pixels) -> None:
    header = {
        "descr": np.lib.format.dtype_to_descr(pixels.dtype),
        "fortran_order": False,
        "shape": pixels.shape,
    }
    with atomic(path) as file:
        np.lib.format.write_array_header_1_0(file, header)
        for band in _bands(pixels):
            file.write(band.data)


def write_png(path: Path, pixels: Pixels) -> None:
    import imagecodecs

    with atomic(path) as file:
        file.write(imagecodecs.png_encode(np.ascontiguousarray(whole(pixels)), level=3))


def write_tiff(
    path: Path,
    pixels: Pixels,
    pixel_size: tuple[float, ...] | None = None,
    *,
    channels: bool = False,
    colour: bool = False,
    alpha: bool = False,
) -> None:
    """With `channels` the last axis holds them. Fiji reads the pixel size from ImageJ's tags, or else OME's."""
    import tifffile

    if (wider := WIDER.get(pixels.dtype.name)) and (pixel_size or pixels.dtype == bool):
        pixels = mapped(pixels, lambda band: band.astype(wider))
    axes = "ZYX"[3 - len(pixels.shape) + channels :] + "S" * channels
    extra = (pixels.shape[-1] - (3 if colour else 1)) * channels
    large = math.prod(pixels.shape) * pixels.dtype.itemsize > LARGEST_CLASSIC_TIFF
    options: dict[str, Any] = {"metadata": {"axes": axes}}
    if channels:
        options |= {"planarconfig": "contig", "extrasamples": [0] * (extra - alpha) + [2] * alpha}
    if pixel_size is not None:
        microns = [size * 1e6 for size in pixel_size]
        if not large and not extra and pixels.dtype.char in ("B" if colour else "BHf"):
            options |= {"imagej": True, "resolution": (1 / microns[-1], 1 / microns[-2])}
            options["metadata"] |= {"unit": "um"} | ({"spacing": microns[0]} if "Z" in axes else {})
        else:
            options["ome"] = True
            options["metadata"] |= {
                f"PhysicalSize{axis}": size for axis, size in zip(axes, microns, strict=False)
            }
    with atomic(path) as file:
        # With no data, tifffile lays out the file and says where the pixels go.
        place = tifffile.imwrite(
            file,
            shape=pixels.shape,
            dtype=pixels.dtype,
            photometric="rgb" if colour else "minisblack",
            bigtiff=large,
            returnoffset=True,
            **options,
        )
        assert place is not None
        file.seek(place[0])
        for band in _bands(pixels):
            file.write(band.data)
