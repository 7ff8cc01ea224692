"""Open a file by its content, and turn any decoder's failure into one clear line."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from texstat_cli.engine.arrays import Array
from texstat_cli.engine.rows import Pixels, Rows
from texstat_cli.errors import InputError, TexstatError
from texstat_cli.io import raster, volumes
from texstat_cli.io.formats import MRC_SUFFIXES, TEXT_SUFFIXES, conversion_for
from texstat_cli.io.hdf5 import read_hdf5
from texstat_cli.io.npy import read_npy
from texstat_cli.io.remarks import caught_remarks
from texstat_cli.io.sidecars import with_sidecar
from texstat_cli.io.stored import Format, Source, Stored
from texstat_cli.settings.reading import ReadSettings

SIGNATURES: dict[Format, bytes] = {
    "tiff": rb"II[*+]\0|MM\0[*+]",
    "png": rb"\x89PNG\r\n\x1a\n",
    "jpeg": rb"\xff\xd8\xff",
    "gif": rb"GIF8[79]a",
    "bmp": rb"BM.{12}[\x0c-\x7c]\0\0\0",
    "webp": rb"RIFF....WEBP",
    "pbm": rb"P[14]\s+[#\d]",
    "pgm": rb"P[2356]\s+[#\d]",
    "npy": rb"\x93NUMPY",
    "nrrd": rb"NRRD000",
    "hdf5": rb"\x89HDF\r\n\x1a\n",
    "nifti": rb".{344}n\+1\0|.{4}n\+2\0",
    "mrc": rb".{12}(?:.\0\0\0|\0\0\0.).{192}MAP",
}
SIGNATURE_BYTES = 348
# The formats in which microscopes save a picture, with their record of it in a file beside.
WITH_SIDECARS = ("tiff", "png", "jpeg", "bmp")


@contextmanager
def open_stored(path: Path, settings: ReadSettings) -> Iterator[Stored]:
    """Open a file of any format that is read."""
    try:
        if path.exists() and not path.is_file():
            raise InputError("is not a regular file.")
        file = path.open("rb")
    except OSError as error:
        raise InputError(f"cannot be opened: {error.strerror}.") from error
    with file:
        source = Source(file)
        kind = _format(file.read(SIGNATURE_BYTES), path)
        file.seek(0)
        with _explained(kind):
            stored = _read(source, kind, settings)
        stored = replace(
            stored,
            load=_guarded(stored.load, kind),
            indices=stored.indices and _guarded(stored.indices, kind),
        )
        yield with_sidecar(stored, path) if kind in WITH_SIDECARS else stored


def _format(start: bytes, path: Path) -> Format:
    if not start:
        raise InputError("is empty.")
    name = path.name.lower()
    conversion = conversion_for(name)
    for kind, signature in SIGNATURES.items():
        # Makers' formats built on HDF5 order their axes in ways of their own.
        makers_own = kind == "hdf5" and conversion
        if re.match(signature, start, re.DOTALL) and not makers_own:
            return kind
    if conversion:
        raise InputError(f"is a {path.suffix.lower()} file, which is not read. {conversion}")
    if name.endswith(TEXT_SUFFIXES):
        return "csv"
    if name.endswith(".nii.gz"):
        return "nifti"
    if name.endswith((".h5", ".hdf5")):  # a user block may come before the signature
        return "hdf5"
    if name.endswith(MRC_SUFFIXES):  # older files have no signature
        return "mrc"
    raise InputError(
        "is not a TIFF, PNG, JPEG, WebP, GIF, BMP, PGM, .npy, MRC, NRRD, NIfTI, HDF5 or CSV "
        "file, whatever its name says."
    )


def _read(source: Source, kind: Format, settings: ReadSettings) -> Stored:
    match kind:
        case "tiff":
            from texstat_cli.io.tiff import read_tiff

            return read_tiff(source)
        case "csv":
            from texstat_cli.io.text.read import read_text

            return read_text(source, settings)
        case "hdf5":
            return read_hdf5(source, settings.dataset)
    readers = {
        "pgm": raster.read_pgm,
        "npy": read_npy,
        "mrc": volumes.read_mrc,
        "nrrd": volumes.read_nrrd,
        "nifti": volumes.read_nifti,
    }
    return readers[kind](source) if kind in readers else raster.read_raster(source, kind)


def _guarded(load: Callable[[int], Pixels], kind: Format) -> Callable[[int], Pixels]:
    """A loader whose failures, and those of the rows that it gives, are explained."""

    def load_explained(picture: int) -> Pixels:
        with _explained(kind):
            pixels = load(picture)

        def read(start: int, stop: int) -> Array:
            with _explained(kind):
                return pixels[start:stop]

        return replace(pixels, read=read) if isinstance(pixels, Rows) else pixels

    return load_explained


@contextmanager
def _explained(kind: Format) -> Iterator[None]:
    try:
        with caught_remarks():
            yield
    except TexstatError:
        raise
    except Exception as error:  # on a corrupt file, decoders raise errors of every class
        cause = str(error.__cause__ or error).strip().partition("\n")[0] or type(error).__name__
        cause = re.sub(r" ?<.*?>+", "", cause)[:120]
        message = f"is damaged, or an unsupported kind of {kind.upper()}: {cause}"
        raise InputError(message) from error
