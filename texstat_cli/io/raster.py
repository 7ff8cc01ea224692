"""The formats that are decoded whole: PNG, JPEG, GIF, BMP and PGM."""

from __future__ import annotations

import re
import struct

import numpy as np

from texstat_cli.engine.arrays import Array
from texstat_cli.errors import InputError
from texstat_cli.io.raw import TRUNCATED, Source
from texstat_cli.io.stored import Format, Stored, require_decodable

ROTATED = "its orientation tag is not applied: positions refer to the pixels as stored."
PNG_PALETTE = 3


def read_png(source: Source) -> Stored:
    """By libpng, as Pillow cuts 16-bit colour to 8 bits."""
    import imagecodecs

    content = source.file.read()
    if b"IEND" not in content:
        raise InputError(TRUNCATED)
    width, height, depth, colour_type = struct.unpack(">IIBB", content[16:26])
    require_decodable((height, width), "a PNG")
    samples = np.atleast_3d(imagecodecs.png_decode(content))
    if depth < 8 and colour_type != PNG_PALETTE:
        samples[..., 0] //= 255 // (2**depth - 1)  # libpng stretches these to 8 bits
    return _single("png", samples)


def read_pnm(source: Source) -> Stored:
    """By OpenCV, as Pillow stretches 12-bit values to 16 bits."""
    import cv2

    content = source.file.read()
    width, height, most = (
        int(word) for word in [*re.sub(rb"#[^\r\n]*", b"", content[2:4096]).split(None, 3)[:2], _pnm_most(content)]
    )
    require_decodable((height, width), "a PGM")
    cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_SILENT)
    decoded = cv2.imdecode(
        np.frombuffer(content + b"\n", np.uint8)[: len(content) + (content[1:2] in b"123")], cv2.IMREAD_UNCHANGED
    )
    if decoded is None:
        raise InputError(TRUNCATED)
    if content[1:2] in b"1234" and most < 255:  # OpenCV stretches only these to 8 bits
        decoded = np.ceil(decoded * float(most) / 255).astype(np.uint8)
    return _single("pnm", np.atleast_3d(decoded)[..., ::-1])


def _pnm_most(content: bytes) -> bytes:
    return b"1" if content[1:2] in b"14" else re.sub(rb"#[^\r\n]*", b"", content[2:4096]).split(None, 3)[2]


def read_with_pillow(source: Source, kind: Format) -> Stored:
    import imageio.v3 as iio
    from PIL import Image

    Image.MAX_IMAGE_PIXELS = None  # Pillow's own limit is below what users bring
    with Image.open(source.file, formats=[kind]) as image:
        require_decodable((image.height, image.width), f"a {kind.upper()}")
        frames = getattr(image, "n_frames", 1) if kind == "gif" else 1
        mode = "RGBA" if image.has_transparency_data else "L" if image.mode == "L" and frames == 1 else "RGB"
        warnings = (ROTATED,) if image.getexif().get(274, 1) > 1 else ()
        source.file.seek(0)
        content = source.file.read()

    def load(frame: int) -> Array:
        return np.atleast_3d(iio.imread(content, plugin="pillow", index=frame, mode=mode))

    return Stored(kind, load, frames, colour=mode != "L", alpha=mode == "RGBA", warnings=warnings)


def _single(kind: Format, samples: Array) -> Stored:
    return Stored(kind, lambda _: samples, colour=samples.shape[-1] >= 3, alpha=samples.shape[-1] in (2, 4))
