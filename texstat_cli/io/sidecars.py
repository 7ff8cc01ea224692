"""The text files in which Hitachi, JEOL and Tescan microscopes record a picture's scale."""

import os
import re
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from texstat_cli.engine.arrays import Shape
from texstat_cli.io.stored import Stored, all_known
from texstat_cli.units import in_metres

NUMBER = r"(\d+\.?\d*(?:[eE][+-]?\d+)?)"
# The records are a few thousand bytes long.
MOST_BYTES = 2**16


class Record(NamedTuple):
    """What an instrument says of a picture: metres down and across, and rows above the bar."""

    pixel_size: tuple[float, ...] | None = None
    texture_rows: int | None = None


def with_sidecar(stored: Stored, path: Path) -> Stored:
    """Add what the file beside a picture says. The picture's own tags come first."""
    notes, *headers = map(_text, sidecar_paths(path))
    header = next(filter(None, headers), "")
    if not notes and not header:
        return stored
    shape = stored.load(0).shape[:-1]
    if len(shape) != 2:
        return stored
    record = _hitachi(notes, shape) or _jeol(notes, shape) or tescan_record(header, shape)
    return replace(
        stored,
        pixel_size=stored.pixel_size or record.pixel_size,
        plane_pixel_size=stored.plane_pixel_size or record.pixel_size,
        texture_rows=stored.texture_rows or record.texture_rows,
    )


def sidecar_paths(path: Path) -> list[Path]:
    """List where a picture's record may be."""
    names = (f"{path.stem}.txt", f"{path.stem}-{path.suffix[1:]}.hdr", f"{path.stem}.hdr")
    return [path.parent / name for name in names]


def tescan_record(text: str, shape: Shape) -> Record:
    """Read Tescan's header, which is also kept in a tag of its TIFFs."""
    sizes = [in_metres(_number(text, f"PixelSize{axis}="), "m") for axis in "YX"]
    bar = int(min(_number(text, "ImageStripSize="), shape[0]))
    return Record(all_known(sizes), shape[0] - bar if 0 < bar < shape[0] else None)


def _text(path: Path) -> str:
    """The keys and values are ASCII, which is all that UTF-16 is without its zeros."""
    if not os.path.isfile(path) or not os.access(path, os.R_OK):
        return ""
    with path.open("rb") as file:
        return file.read(MOST_BYTES).replace(b"\0", b"").decode("latin-1")


def _number(text: str, key: str) -> float:
    """The number after a key that starts a line; 0 if there is none."""
    found = re.search(rf"^{re.escape(key)}{NUMBER}\s*$", text, re.MULTILINE)
    return float(found[1]) if found else 0


def _hitachi(text: str, shape: Shape) -> Record | None:
    """`DataSize` includes the bar. A picture of another width may have been resized."""
    scanned = re.search(r"^DataSize=(\d+)x\d+", text, re.MULTILINE)
    if not scanned or int(scanned[1]) != shape[1]:
        return None
    return Record(all_known([in_metres(_number(text, "PixelSize="), "nm")] * 2))


def _jeol(text: str, shape: Shape) -> Record | None:
    """The scale bar's length over its pixels. The magnification refers to no fixed width."""
    scanned = re.search(r"^\$CM_FULL_SIZE (\d+) (\d+)", text, re.MULTILINE)
    if not scanned or int(scanned[1]) != shape[1]:
        return None
    # Some models draw the bar over the scanned rows; it is then found from the pixels.
    rows = int(scanned[2]) if 0 < int(scanned[2]) < shape[0] else None
    marker = re.search(rf"^\$\$SM_MICRON_MARKER {NUMBER} ?(\S+)", text, re.MULTILINE)
    pixels = _number(text, "$$SM_MICRON_BAR ")
    if not marker or not pixels:
        return Record(None, rows)
    return Record(all_known([in_metres(float(marker[1]) / pixels, marker[2])] * 2), rows)
