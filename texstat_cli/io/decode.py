"""Open a file by its content, whatever its name, and turn any decoder's failure into one clear line."""

from __future__ import annotations

import logging
import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from texstat_cli.engine.arrays import Array
from texstat_cli.engine.rows import Pixels, Rows
from texstat_cli.errors import InputError, TexstatError
from texstat_cli.io import raster
from texstat_cli.io.npy import read_npy
from texstat_cli.io.raw import Source
from texstat_cli.io.stored import Format, Stored
from texstat_cli.io.tiff import read_tiff
from texstat_cli.settings import ReadSettings

SIGNATURES: dict[Format, bytes] = {
    "tiff": rb"II[*+]\0|MM\0[*+]",
    "png": rb"\x89PNG\r\n\x1a\n",
    "jpeg": rb"\xff\xd8\xff",
    "gif": rb"GIF8[79]a",
    "bmp": rb"BM.{12}[\x0c-\x7c]\0\0\0",
    "pnm": rb"P[1-6]\s+[#\d]",
    "npy": rb"\x93NUMPY",
}
TEXT_SUFFIXES = {".csv", ".tsv", ".txt", ".dat"}

# Without a handler, these libraries' remarks on harmless oddities would land on the terminal.
for library in ("tifffile", "imagecodecs"):
    logging.getLogger(library).addHandler(logging.NullHandler())
# Not `catch_warnings` around each read, which is unsafe in threads.
warnings.filterwarnings("ignore", module=r"(PIL|tifffile|imageio)\.")


@contextmanager
def open_stored(path: Path, settings: ReadSettings) -> Iterator[Stored]:
    """The file stays open while its rows are in use."""
    try:
        if path.exists() and not path.is_file():
            raise InputError("is not a regular file.")
        file = path.open("rb")
    except OSError as error:
        raise InputError(f"cannot be opened: {error.strerror}.") from error
    with file:
        source = Source(file)
        kind = _format(file.read(32), path)
        file.seek(0)
        with _explained(kind):
            stored = _read(source, kind, settings)

        def load(picture: int) -> Pixels:
            with _explained(kind):
                return _guarded(stored.load(picture), kind)

        yield replace(stored, load=load)


def _format(start: bytes, path: Path) -> Format:
    if not start:
        raise InputError("is empty.")
    for kind, signature in SIGNATURES.items():
        if re.match(signature, start, re.DOTALL):
            return kind
    if path.suffix.lower() in TEXT_SUFFIXES:
        return "csv"
    raise InputError(
        "is not a TIFF, PNG, JPEG, GIF, BMP, PGM, .npy or CSV file, whatever its name says."
    )


def _read(source: Source, kind: Format, settings: ReadSettings) -> Stored:
    match kind:
        case "tiff":
            return read_tiff(source)
        case "npy":
            return read_npy(source)
        case "png":
            return raster.read_png(source)
        case "pnm":
            return raster.read_pnm(source)
        case "csv":
            from texstat_cli.io.series import read_series

            return read_series(source, settings)
        case _:
            return raster.read_with_pillow(source, kind)


def _guarded(pixels: Pixels, kind: Format) -> Pixels:
    if not isinstance(pixels, Rows):
        return pixels

    def read(start: int, stop: int) -> Array:
        with _explained(kind):
            return pixels[start:stop]

    return replace(pixels, read=read)


@contextmanager
def _explained(kind: Format) -> Iterator[None]:
    try:
        yield
    except TexstatError:
        raise
    except Exception as error:  # on a corrupt file, decoders raise errors of every class
        cause = str(error.__cause__ or error).strip().partition("\n")[0] or type(error).__name__
        cause = re.sub(r" ?<.*?>+", "", cause)[:120]
        raise InputError(
            f"is damaged, or an unsupported kind of {kind.upper()}: {cause}"
        ) from error
