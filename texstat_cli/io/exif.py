"""The one EXIF tag that matters here: whether a viewer would turn the picture."""

from __future__ import annotations

import struct

from texstat_cli.io.stored import ROTATED

ORIENTATION = 274
ENTRY_BYTES = 12


def orientation_warnings(exif: bytes) -> tuple[str, ...]:
    """Warn of an orientation tag. Pillow's parser would warn the host of every other oddity."""
    exif = exif.removeprefix(b"Exif\0\0")
    order = "<" if exif.startswith(b"II") else ">"
    try:
        (directory,) = struct.unpack_from(order + "I", exif, 4)
        (count,) = struct.unpack_from(order + "H", exif, directory)
        for entry in range(count):
            tag, value = struct.unpack_from(
                order + "H6xH", exif, directory + 2 + entry * ENTRY_BYTES
            )
            if tag == ORIENTATION and value > 1:
                return (ROTATED,)
    except struct.error:  # the pixels are still good
        pass
    return ()
