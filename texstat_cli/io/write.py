"""Outputs appear whole or not at all, and pictures are written a band at a time."""

import errno
import math
import os
import sys
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

import numpy as np

from texstat_cli.engine.arrays import Array
from texstat_cli.engine.rows import Pixels, band_height, spans, whole
from texstat_cli.engine.threads import in_threads
from texstat_cli.errors import InputError
from texstat_cli.io.stored import Lookup, Stored
from texstat_cli.io.tiff_layout import tiff_layout


@contextmanager
def atomic(path: Path) -> Iterator[IO[bytes]]:
    """Write beside the target, then rename. A link at the target is replaced, never followed."""
    partial = path.with_name(f".texstat-{os.getpid()}-{os.urandom(6).hex()}.partial")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with partial.open("xb") as file:
                take_lock(file.fileno())
                yield file
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)
    except BrokenPipeError:  # of standard output, while a report was open
        raise
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror or error}.") from error


def write_text(path: Path, text: str) -> None:
    """Write UTF-8 text."""
    with atomic(path) as file:
        file.write(text.encode())


def write_npy(path: Path, pixels: Pixels) -> None:
    """Write an array for NumPy."""
    header = {
        "descr": np.lib.format.dtype_to_descr(pixels.dtype),
        "fortran_order": False,
        "shape": pixels.shape,
    }
    with atomic(path) as file:
        np.lib.format.write_array_header_1_0(file, header)
        for _, band in _bands(pixels, pixels.dtype):
            file.write(band.data)


def write_png(path: Path, pixels: Pixels) -> None:
    """Write a PNG, which is encoded whole."""
    with atomic(path) as file:
        file.write(png_of(np.ascontiguousarray(whole(pixels))))


def write_tiff(
    path: Path,
    pixels: Pixels,
    pixel_size: Sequence[float] | None = None,
    channels: Stored | None = None,
    lookup: Lookup | None = None,
) -> None:
    """Write an uncompressed TIFF that ImageJ opens, with its scale and any file's `channels`."""
    import tifffile

    layout = tiff_layout(pixels, pixel_size, channels, lookup or Lookup())
    with atomic(path) as file:
        # With no data, tifffile lays out the file and says where the pixels go.
        place = tifffile.imwrite(file, dtype=layout.dtype, returnoffset=True, **layout.options)
        assert place is not None
        row_bytes = math.prod(pixels.shape[1:]) * layout.dtype.itemsize
        for start, band in _bands(pixels, layout.dtype):
            if layout.page_per_channel and band.ndim == 3:
                for channel in range(band.shape[-1]):
                    rows_before = channel * pixels.shape[0] + start
                    file.seek(place[0] + rows_before * row_bytes // band.shape[-1])
                    file.write(band[..., channel].tobytes())
                continue
            file.seek(place[0] + start * row_bytes)
            file.write(np.moveaxis(band, -1, 1).tobytes() if layout.page_per_channel else band.data)


def _bands(pixels: Pixels, dtype: np.dtype[np.generic]) -> Iterator[tuple[int, Array]]:
    """Each band's first row, and its pixels."""

    def read(span: tuple[int, int]) -> tuple[int, Array]:
        start, stop = span
        return start, np.ascontiguousarray(pixels[start:stop], dtype)

    return in_threads(read, spans(pixels.shape[0], band_height(pixels.shape)))


def take_lock(descriptor: int, start: int = 0, length: int = 1) -> bool:
    """Lock some bytes of a file until it is closed, unless another process holds them."""
    try:
        if sys.platform == "win32":
            import msvcrt

            os.lseek(descriptor, start, os.SEEK_SET)
            msvcrt.locking(descriptor, msvcrt.LK_NBLCK, length)
        else:
            import fcntl

            fcntl.lockf(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB, length, start)
    except OSError as error:
        return error.errno not in (errno.EACCES, errno.EAGAIN)
    return True


def remove_abandoned(folder: str) -> None:
    """Remove the half-written files of processes that were killed, and so hold no lock."""
    # A process is not kept out by its own locks.
    own = set(Path(folder).rglob(f".texstat-{os.getpid()}-*"))
    for path in set(Path(folder).rglob(".texstat-*.partial")) - own:
        with suppress(OSError):
            with path.open("r+b") as file:
                is_abandoned = take_lock(file.fileno())
            if is_abandoned:
                path.unlink()


def png_of(samples: Array) -> bytes:
    """Encode a picture. Run lengths alone pack noise as well as a search does, and sooner."""
    if samples.ndim == 3 and samples.itemsize > 1:  # which imageio cannot write
        import imagecodecs

        return bytes(imagecodecs.png_encode(samples, strategy=zlib.Z_RLE))
    import imageio.v3 as iio

    return iio.imwrite(
        "<bytes>", samples, plugin="pillow", extension=".png", compress_type=zlib.Z_RLE
    )
