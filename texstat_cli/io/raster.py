"""Ordinary pictures, which imageio decodes whole: PNG, JPEG, WebP, GIF, BMP and PBM.

It would change the values of a PGM, and of some depths of PNG, so those go round it.
"""

import io
import math
import re
import threading
from typing import Any

import numpy as np

from texstat_cli.engine.arrays import Array
from texstat_cli.errors import InputError
from texstat_cli.io.stored import (
    OVERSTATED,
    ROTATED,
    TRUNCATED,
    Format,
    Source,
    Stored,
    require_decodable,
)

ANIMATED = "is an animated PNG; only its first frame was analysed."
PNG_DEPTH_OFFSET = 24
PNG_GREY_WITH_ALPHA = 4
# A GIF holds under this many pixels a byte, and a BMP or a JPEG far fewer.
MOST_PIXELS_PER_BYTE = 4096
# The kind, the width, the height and the largest value. Comments may come between them.
PGM_HEADER = re.compile(rb"P([2356])" + 3 * rb"(?:\s|#[^\r\n]*+)++(\d+)" + rb"\s")

_opening = threading.Lock()


def read_raster(source: Source, kind: Format) -> Stored:
    """Open a picture, whose frames are pages."""
    content = source.file.read()
    if kind == "gif" and b"\0;" not in content[-1024:]:  # the frames that are left would do
        raise InputError(TRUNCATED)
    file = _open(content)
    frames, height, width = file.properties(index=...).shape[:3]
    require_decodable((height, width), f"a {kind.upper()}")
    # These decoders would slowly pad the picture out to the size claimed.
    if kind in ("gif", "bmp", "jpeg") and height * width > MOST_PIXELS_PER_BYTE * len(content):
        raise InputError(OVERSTATED)
    tags = file.metadata(index=0, exclude_applied=False)
    warnings = (ROTATED,) * (tags.get("Orientation", 1) not in (0, 1))
    if kind == "png":
        from PIL.PngImagePlugin import PngImageFile

        PngImageFile(io.BytesIO(content)).verify()  # decoding compares no checksums
        warnings += (ANIMATED,) * (frames > 1)
    frames = frames if kind in ("gif", "webp") else 1
    is_grey = tags["mode"] in ("1", "L", "LA", "I;16") and frames == 1
    alpha = "transparency" in tags or tags["mode"].endswith("A")
    # Pillow takes 16-bit grey with opacity for colour.
    is_grey |= kind == "png" and content[PNG_DEPTH_OFFSET + 1] == PNG_GREY_WITH_ALPHA
    is_indexed = tags["mode"] == "P" and frames == 1

    def load(frame: int) -> Array:
        if kind == "png" and not is_indexed and content[PNG_DEPTH_OFFSET] != 8:
            return _unusual_png(file, content, is_plain=is_grey and not alpha)
        mode = "1" if kind == "pbm" else ("L" if is_grey else "RGB") + "A" * alpha
        samples: Array = file.read(index=frame, mode=None if mode == tags["mode"] else mode)
        return np.atleast_3d(samples.astype(np.uint8, copy=False))

    return Stored(
        kind,
        load,
        frames,
        colour=not is_grey,
        alpha=alpha,
        indices=(lambda _: file.read(index=0, mode="P")) if is_indexed else None,
        is_lossy=kind == "jpeg" or (kind == "webp" and b"VP8L" not in content),
        warnings=warnings,
    )


def _open(content: bytes) -> Any:
    """Pillow's limit on size is below what users bring, and has no switch but a global one."""
    import imageio.v3 as iio
    from PIL import Image

    with _opening:
        limit, Image.MAX_IMAGE_PIXELS = Image.MAX_IMAGE_PIXELS, None
        try:
            return iio.imopen(content, "r", plugin="pillow")
        finally:
            Image.MAX_IMAGE_PIXELS = limit


def _unusual_png(file: Any, content: bytes, *, is_plain: bool) -> Array:
    """Pillow cuts 16 bits to 8 unless they are plain grey. All decoders stretch fewer than 8."""
    depth = content[PNG_DEPTH_OFFSET]
    if depth == 16 and is_plain:
        return np.atleast_3d(np.asarray(file.read(index=0)))
    import imagecodecs

    samples = np.atleast_3d(imagecodecs.png_decode(content))
    samples[..., 0] //= max(1, 255 // (2**depth - 1))
    return samples


def read_pgm(source: Source) -> Stored:
    """Read a PGM or a PPM, whose 12-bit values imageio would stretch."""
    content = source.file.read()
    header = PGM_HEADER.match(content)
    if not header:
        raise InputError("is a PGM with a damaged header.")
    kind, width, height, most = map(int, header.groups())
    require_decodable((height, width), "a PGM")
    dtype = np.dtype(">u2" if most > 255 else "u1")
    shape = (height, width, 3 if kind % 3 == 0 else 1)
    count = math.prod(shape)
    body = content[header.end() :]
    if kind <= 3:
        values = np.array(re.sub(rb"#.*", b"", body).split()[:count], dtype)
    else:
        # One byte of space should end the header, but Windows programs write two.
        if header[0].endswith(b"\r") and len(body) > count * dtype.itemsize:
            body = body.removeprefix(b"\n")
        values = np.frombuffer(body, dtype, min(count, len(body) // dtype.itemsize))
    if values.size < count:
        raise InputError(TRUNCATED)
    samples = values.astype(dtype.newbyteorder("=")).reshape(shape)
    return Stored("pgm", lambda _: samples, colour=kind % 3 == 0)
