"""The formats that are decoded whole: PNG, JPEG, GIF, BMP and PGM."""

from __future__ import annotations

import re
import struct
from dataclasses import replace

import numpy as np

from texstat_cli.engine.arrays import Array
from texstat_cli.errors import InputError
from texstat_cli.io.raw import OVERSTATED, TRUNCATED, Source
from texstat_cli.io.stored import MOST_DECODED, Format, Stored, require_decodable, too_large

ROTATED = "its orientation tag is not applied: positions refer to the pixels as stored."
ANIMATED = "is an animated PNG; only its first frame was analysed."
PNG_PALETTE = 3
EXIF_ORIENTATION = 274
# A GIF holds under this many pixels a byte, and a BMP far fewer. Pillow pads out a file that claims more, slowly.
BEST_COMPRESSION = 4096
# Width, height and, except in a bitmap, the largest value. Comments may come between them.
PNM_HEADER = re.compile(
    rb"P(?:[14]@@|[2356]@@@)(\r\n|\s)".replace(b"@", rb"(?:\s|#[^\r\n]*+)++(\d+)")
)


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
    animated = content.find(b"acTL", 0, content.find(b"IDAT")) > 0
    return replace(_single("png", samples), warnings=(ANIMATED,) * animated)


def read_pnm(source: Source) -> Stored:
    """By OpenCV, as Pillow stretches 12-bit values to 16 bits."""
    import cv2

    content = source.file.read()
    if not (header := PNM_HEADER.match(content)):
        raise InputError("is a PGM with a damaged header.")
    width, height, most = [*(int(word) for word in header.groups()[:-1] if word), 1][:3]
    require_decodable((height, width), "a PGM")
    text, colour, pixels = content[1] in b"123", content[1] in b"36", content[header.end() :]
    if header[0].endswith(b"\r\n") and not text:
        # One byte of space should end the header, but Windows programs write two. The length tells which.
        size = height * (
            -(-width // 8) if content[1] in b"4" else width * (1 + 2 * colour) * (1 + (most > 255))
        )
        pixels = b"\n" * (len(pixels) < size) + pixels
    plain = b"".join([header[0].rstrip(), b"\n", pixels, b"\n" * text])
    cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_SILENT)
    decoded = cv2.imdecode(np.frombuffer(plain, np.uint8), cv2.IMREAD_UNCHANGED)
    if decoded is None:
        raise InputError(
            "is truncated, or has a damaged header or values. Copy or export it again."
        )
    if content[1] in b"1234" and most < 255:  # OpenCV stretches only these to 8 bits
        decoded = np.ceil(decoded * float(most) / 255).astype(np.uint8)
    return _single("pnm", np.atleast_3d(decoded)[..., ::-1])


def read_with_pillow(source: Source, kind: Format) -> Stored:
    import imageio.v3 as iio
    from PIL import Image

    content = source.file.read()
    if (
        kind == "gif" and b"\0;" not in content[-1024:]
    ):  # Pillow would count the frames that are left
        raise InputError(TRUNCATED)
    Image.MAX_IMAGE_PIXELS = MOST_DECODED  # Pillow's own limit is below what users bring
    try:
        with Image.open(source.file, formats=[kind]) as image:
            frames = getattr(image, "n_frames", 1) if kind == "gif" else 1
            require_decodable((image.height, image.width), f"a {kind.upper()}")
            if kind != "jpeg" and image.height * image.width > BEST_COMPRESSION * source.size:
                raise InputError(OVERSTATED)
            mode = (
                "RGBA"
                if image.has_transparency_data
                else "L"
                if image.mode == "L" and frames == 1
                else "RGB"
            )
            warnings = (ROTATED,) if image.getexif().get(EXIF_ORIENTATION, 1) > 1 else ()
    except Image.DecompressionBombError as error:
        raise too_large("too many pixels", f"a {kind.upper()}") from error

    def load(frame: int) -> Array:
        return np.atleast_3d(iio.imread(content, plugin="pillow", index=frame, mode=mode))

    return Stored(kind, load, frames, colour=mode != "L", alpha=mode == "RGBA", warnings=warnings)


def _single(kind: Format, samples: Array) -> Stored:
    return Stored(
        kind, lambda _: samples, colour=samples.shape[-1] >= 3, alpha=samples.shape[-1] in (2, 4)
    )
