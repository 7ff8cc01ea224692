"""JPEG files, by libjpeg. Pillow's limit on size can be lifted only for the whole process."""

from __future__ import annotations

import re
import struct

import numpy as np

from texstat_cli.errors import InputError
from texstat_cli.io.exif import orientation_warnings
from texstat_cli.io.raster import require_possible, single_picture
from texstat_cli.io.raw import Source
from texstat_cli.io.stored import TRUNCATED, Stored

# Markers, from table B.1 of ITU T.81.
MARKER = re.compile(rb"\xff[^\x00\xff]")
START_OF_FRAME = set(range(0xC0, 0xD0)) - {0xC4, 0xC8, 0xCC}
START_OF_SCAN = 0xDA
END_OF_IMAGE = b"\xff\xd9"
CMYK = 4


def read_jpeg(source: Source) -> Stored:
    """Decode a JPEG whole."""
    import imagecodecs

    content = source.file.read()
    segments = _segments(content)
    frame = next(body for marker, body in segments if marker in START_OF_FRAME)
    height, width, components = struct.unpack_from(">xHHB", frame)
    require_possible((height, width), source, "a JPEG")
    if components == CMYK:
        # Adobe stores each ink inverted, as light, and other writers follow.
        light = imagecodecs.jpeg8_decode(content, outcolorspace="cmyk")
        samples = np.rint(light[..., :3] * (light[..., 3:] / 255)).astype(np.uint8)
    else:
        samples = np.atleast_3d(imagecodecs.jpeg8_decode(content))
    exif = next((body for _, body in segments if body.startswith(b"Exif\0\0")), b"")
    return single_picture("jpeg", samples, orientation_warnings(exif))


def _segments(content: bytes) -> list[tuple[int, bytes]]:
    """The marker and body of each segment before the pixels."""
    segments = []
    found = MARKER.search(content, 2)
    while found and found[0][1] != START_OF_SCAN:
        start = found.end()
        stop = start + int.from_bytes(content[start : start + 2])
        segments.append((found[0][1], content[start + 2 : stop]))
        found = MARKER.search(content, stop)
    # libjpeg would fill the missing rows with grey.
    if not found or content.rfind(END_OF_IMAGE) < found.end():
        raise InputError(TRUNCATED)
    return segments
