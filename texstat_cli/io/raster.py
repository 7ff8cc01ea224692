"""The lossless formats that are decoded whole: PNG, GIF, BMP and PGM.

Pillow's files are opened by their own classes. `Image.open` would apply its limit on size, which
is below what users bring, and can be lifted only for the whole process.
"""

from __future__ import annotations

import io
import math
import re
import struct
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from texstat_cli.engine.arrays import Array, Shape
from texstat_cli.errors import InputError
from texstat_cli.io.exif import orientation_warnings
from texstat_cli.io.raw import Source
from texstat_cli.io.stored import OVERSTATED, TRUNCATED, Format, Stored, require_decodable

ANIMATED = "is an animated PNG; only its first frame was analysed."
PNG_PALETTE = 3
# A GIF holds under this many pixels a byte, and a BMP or a JPEG far fewer.
MOST_PIXELS_PER_BYTE = 4096
# Width, height and, except in a bitmap, the largest value. Comments may come between them.
PNM_NUMBER = rb"(?:\s|#[^\r\n]*+)++(\d+)"
PNM_HEADER = re.compile(rb"P(?:[14]" + 2 * PNM_NUMBER + rb"|[2356]" + 3 * PNM_NUMBER + rb")\s")


def read_png(source: Source) -> Stored:
    """Decode a PNG by libpng, as Pillow cuts 16-bit colour to 8 bits."""
    import imagecodecs

    content = source.file.read()
    chunks = _png_chunks(content)
    width, height, depth, colour_type = struct.unpack_from(">IIBB", chunks[b"IHDR"])
    require_decodable((height, width), "a PNG")
    samples = np.atleast_3d(imagecodecs.png_decode(content))
    if depth < 8 and colour_type != PNG_PALETTE:
        samples[..., 0] //= 255 // (2**depth - 1)  # libpng stretches these to 8 bits
    warnings = orientation_warnings(bytes(chunks.get(b"eXIf", b"")))
    stored = single_picture("png", samples, warnings + (ANIMATED,) * (b"acTL" in chunks))
    if colour_type != PNG_PALETTE:
        return stored

    def indices(_: int) -> Array:
        from PIL.PngImagePlugin import PngImageFile

        return np.asarray(PngImageFile(io.BytesIO(content)))

    return replace(stored, indices=indices)


def read_gif(source: Source) -> Stored:
    """Open a GIF."""
    from PIL.GifImagePlugin import GifImageFile

    content = source.file.read()
    if b"\0;" not in content[-1024:]:  # Pillow would count the frames that are left
        raise InputError(TRUNCATED)
    return _with_pillow("gif", lambda: GifImageFile(io.BytesIO(content)), source)


def read_bmp(source: Source) -> Stored:
    """Open a BMP."""
    from PIL.BmpImagePlugin import BmpImageFile

    content = source.file.read()
    return _with_pillow("bmp", lambda: BmpImageFile(io.BytesIO(content)), source)


def read_pnm(source: Source) -> Stored:
    """Read a PGM, PPM or PBM, whose 12-bit values Pillow would stretch to 16 bits."""
    content = source.file.read()
    header = PNM_HEADER.match(content)
    if not header:
        raise InputError("is a PGM with a damaged header.")
    width, height, *most = (int(number) for number in header.groups() if number)
    require_decodable((height, width), "a PGM")
    kind = int(content[1:2])
    dtype = np.dtype(">u2" if max(most, default=1) > 255 else "u1")
    shape = (height, -(-width // 8) if kind == 4 else width, 3 if kind % 3 == 0 else 1)
    count = math.prod(shape)
    body = content[header.end() :]
    if kind <= 3:
        words = re.findall(rb"\S" if kind == 1 else rb"\S+", re.sub(rb"#.*", b"", body))
        values = np.array(list(map(int, words[:count])), dtype)
    else:
        # One byte of space should end the header, but Windows programs write two.
        if header[0].endswith(b"\r") and len(body) > count * dtype.itemsize:
            body = body.removeprefix(b"\n")
        values = np.frombuffer(body, dtype, min(count, len(body) // dtype.itemsize))
    if values.size < count:
        raise InputError(TRUNCATED)
    samples = values.astype(dtype.newbyteorder("=")).reshape(shape)
    if kind == 4:
        samples = np.unpackbits(samples, 1, width)
    return single_picture("pnm", samples if most else 1 - samples)


def single_picture(kind: Format, samples: Array, warnings: tuple[str, ...] = ()) -> Stored:
    """Hand over one decoded picture."""
    count = samples.shape[-1]
    return Stored(
        kind, lambda _: samples, colour=count >= 3, alpha=count in (2, 4), warnings=warnings
    )


def require_possible(shape: Shape, source: Source, what: str) -> None:
    """Refuse a picture that its decoder would slowly pad out to the size claimed."""
    require_decodable(shape, what)
    if math.prod(shape) > MOST_PIXELS_PER_BYTE * source.size:
        raise InputError(OVERSTATED)


def _png_chunks(content: bytes) -> dict[bytes, memoryview]:
    """The first chunk of each type."""
    chunks: dict[bytes, memoryview] = {}
    place = 8
    while b"IEND" not in chunks:
        if place + 8 > len(content):
            raise InputError(TRUNCATED)
        length, name = struct.unpack_from(">I4s", content, place)
        chunks.setdefault(name, memoryview(content)[place + 8 : place + 8 + length])
        place += 12 + length
    return chunks


def _with_pillow(kind: Format, open_image: Callable[[], Any], source: Source) -> Stored:
    first = open_image()
    require_possible((first.height, first.width), source, f"a {kind.upper()}")
    frames = getattr(first, "n_frames", 1)
    mode = "L" if first.mode == "L" and frames == 1 else "RGB"
    if first.has_transparency_data:
        mode = "RGBA"

    def load(frame: int) -> Array:
        image = open_image()
        image.seek(frame)
        return np.atleast_3d(np.array(image.convert(mode)))

    def indices(_: int) -> Array:
        return np.asarray(open_image())

    return Stored(
        kind,
        load,
        frames,
        colour=mode != "L",
        alpha=mode == "RGBA",
        indices=indices if first.mode == "P" and frames == 1 else None,
    )
