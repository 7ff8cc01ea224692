"""MRC, NRRD and NIfTI: a header, which each format's own library parses, and then one array.

All three store x fastest, so that in C order the axes are z, y and x.
"""

import bz2
import gzip
import io
import itertools
import math
import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from texstat_cli.engine.arrays import Array, Shape
from texstat_cli.engine.rows import Pixels, mapped
from texstat_cli.errors import InputError
from texstat_cli.io.npy import require_real
from texstat_cli.io.stored import (
    TRUNCATED,
    Format,
    Source,
    Stored,
    all_known,
    require_decodable,
    require_plausible,
)
from texstat_cli.units import in_metres

# IMOD stamps its MRC files, and says in the next word whether their bytes are signed, or packed.
IMOD_STAMP = 1146047817
IMOD_STAMP_OFFSET = 152
IMOD_SIGNED = 1
IMOD_PACKED = 16
BIG_ENDIAN_STAMP = b"\x11"
MACHINE_STAMP_OFFSET = 212
NRRD_COLOURS = ("rgb-color", "rgba-color", "3-color")
NRRD_SPACE = ("domain", "space", "???", "none")
NIFTI_1_BYTES = 348
NIFTI_2_BYTES = 540


def read_mrc(source: Source) -> Stored:
    """Open an MRC or CCP4 map."""
    from mrcfile import dtypes, utils

    block = source.file.read(dtypes.HEADER_DTYPE.itemsize)
    if len(block) < dtypes.HEADER_DTYPE.itemsize:
        raise InputError(TRUNCATED)
    order = ">" if block.startswith(BIG_ENDIAN_STAMP, MACHINE_STAMP_OFFSET) else "<"
    record = np.frombuffer(block, dtypes.HEADER_DTYPE.newbyteorder(order))
    header: Any = record.reshape(()).view(np.recarray)
    dtype = utils.data_dtype_from_header(header)
    stamp, flags = np.frombuffer(block, order + "i4", 2, IMOD_STAMP_OFFSET)
    flags *= stamp == IMOD_STAMP
    if flags & IMOD_PACKED or header.nsymbt < 0:
        raise InputError("has packed values or a damaged header. Save it as TIFF, with mrc2tif.")
    is_shifted = dtype == np.int8 and flags & IMOD_SIGNED
    if dtype == np.int8 and (stamp == IMOD_STAMP or 0 <= header.dmin <= header.dmax):
        dtype = np.dtype(np.uint8)
    lengths = utils.data_shape_from_header(header)
    is_image_stack = header.ispg == 0 and len(lengths) == 3
    shape = (lengths[0], 1, *lengths[1:], 1) if is_image_stack else (1, 1, *lengths, 1)[-5:]
    offset = len(block) + int(header.nsymbt)
    stored = _pictures("mrc", source, offset, shape, dtype, _mrc_sizes(header))
    # IMOD took 128 from each byte as it wrote it.
    return _converted(stored, lambda band: band ^ np.uint8(128)) if is_shifted else stored


def read_nrrd(source: Source) -> Stored:
    """Open an NRRD whose values follow its header."""
    import nrrd

    filled = itertools.takewhile(lambda line: not line.isspace(), source.file)
    lines = b"".join(filled)
    # The library drops what is not ASCII, which would turn µm into m.
    spelt = re.sub(rb"[\x80-\xff]", b"?", re.sub(rb"\xc2?\xb5|\xce\xbc", b"u", lines))
    header = nrrd.read_header(io.BytesIO(spelt))
    if "data file" in header or "datafile" in header:
        raise InputError("keeps its values in another file. Save it as one .nrrd file, or as TIFF.")
    lengths = [int(length) for length in header["sizes"]]
    kinds = [kind.lower() for kind in header.get("kinds", ["domain"] * len(lengths))]
    space = [axis for axis in reversed(range(len(lengths))) if kinds[axis] in NRRD_SPACE]
    if not 1 <= len(space) <= 3 or space[0] - space[-1] >= len(space):
        raise InputError("has axes that are not those of an image or a volume. Save it as TIFF.")
    if "time" in kinds[: space[-1]] or set(kinds[space[0] :]) & set(NRRD_COLOURS):
        raise InputError("has its time axis first, or its colours last. Save it as TIFF.")
    pictures = math.prod(lengths[space[0] + 1 :])
    channels = math.prod(lengths[: space[-1]])
    shape = (pictures, *(lengths[axis] for axis in space), channels)
    # The library has no public name for a header's type, so it is asked to read one value.
    one_value = {"dimension": 1, "sizes": np.array([1]), "encoding": "raw", "type": header["type"]}
    one_value["endian"] = header.get("endian", "little")
    dtype = nrrd.read_data(one_value, io.BytesIO(bytes(8))).dtype
    skipped_lines, skipped = (
        header.get(f"{unit} skip", header.get(f"{unit}skip", 0)) for unit in ("line", "byte")
    )
    if not all(source.file.readline() for _ in range(skipped_lines)):
        raise InputError(TRUNCATED)
    size = math.prod(shape) * dtype.itemsize
    offset = source.size - size if skipped == -1 else source.file.tell() + skipped
    if header["encoding"] != "raw":
        _require_unpackable(shape, dtype, source, "Save it with raw encoding, or as TIFF.")
        source = Source(io.BytesIO(_nrrd_bytes(source, header["encoding"], dtype, skipped, size)))
        offset = 0
    if offset < 0:
        raise InputError(TRUNCATED)
    stored = _pictures("nrrd", source, offset, shape, dtype, _nrrd_sizes(header, space))
    return replace(stored, colour=kinds[0] in NRRD_COLOURS, alpha=kinds[0] == "rgba-color")


def _nrrd_bytes(
    source: Source, encoding: str, dtype: np.dtype[Any], skipped: int, size: int
) -> bytes:
    """Unpack no more than the header declares, and one byte, which reaches the checksum."""
    if encoding.lower() in ("gzip", "gz", "bzip2", "bz2"):
        stream = (gzip.open if encoding.lower().startswith("g") else bz2.open)(source.file)
        stream.seek(skipped)
        return bytes(stream.read(size + 1))
    text = source.file.read()[skipped:].decode("ascii")
    return bytes.fromhex(text) if encoding == "hex" else np.array(text.split(), dtype).tobytes()


def read_nifti(source: Source) -> Stored:
    """Open a NIfTI-1 or NIfTI-2 file, which may be gzipped."""
    from nibabel.nifti1 import Nifti1Header
    from nibabel.nifti2 import Nifti2Header

    gzipped = source.file.read(2) == b"\x1f\x8b"
    source.file.seek(0)
    stream = gzip.GzipFile(fileobj=source.file) if gzipped else source.file
    block = stream.read(NIFTI_2_BYTES)
    # Their checks would write to the terminal.
    header: Any
    if block.startswith(b"n+2", 4):
        header = Nifti2Header(block, check=False)  # type: ignore[no-untyped-call]
    elif block.startswith(b"n+1", NIFTI_1_BYTES - 4):
        header = Nifti1Header(block[:NIFTI_1_BYTES], check=False)  # type: ignore[no-untyped-call]
    else:
        raise InputError("is not a NIfTI file, whatever its name says.")
    dtype = header.get_data_dtype()
    channels = len(dtype.names or "L")
    dtype = np.dtype(np.uint8) if dtype.names else dtype
    lengths = tuple(map(int, header.get_data_shape()))
    shape = (math.prod(lengths[3:]), *lengths[:3][::-1], channels)
    offset = max(header.get_data_offset(), header.single_vox_offset)
    if gzipped:
        _require_unpackable(shape, dtype, source, "Unpack it to .nii.")
        stream.seek(offset)
        # Asking for a byte too many reaches the end, where gzip compares its checksum.
        source = Source(io.BytesIO(stream.read(math.prod(shape) * dtype.itemsize + 1)))
        offset = 0
    unit = header.get_xyzt_units()[0]
    sizes = [in_metres(_as_typed(size), unit) for size in header.get_zooms()[:3][::-1]]
    stored = _pictures("nifti", source, offset, shape, dtype, sizes)
    slope, intercept = header.get_slope_inter()
    if channels > 1 or slope is None or (slope, intercept) == (1, 0):
        return replace(stored, colour=channels > 1, alpha=channels == 4)

    def scaled(band: Array) -> Array:
        return np.asarray(band.astype(np.result_type(band, np.float32)) * slope + intercept)

    return _converted(stored, scaled)


def _converted(stored: Stored, convert: Callable[[Array], Array]) -> Stored:
    return replace(stored, load=lambda picture: mapped(stored.load(picture), convert))


def _pictures(
    kind: Format,
    source: Source,
    offset: int,
    shape: Shape,
    dtype: np.dtype[Any],
    sizes: Sequence[float | None],
) -> Stored:
    """`shape` is (pictures, *space, channels), and `sizes` has one length for each of `space`."""
    require_real(shape, dtype)
    count, *space, channels = shape
    kept = [axis for axis, length in enumerate(space) if length > 1] or [0]
    picture_shape = (*(space[axis] for axis in kept), channels)
    picture_bytes = math.prod(picture_shape) * dtype.itemsize
    if offset + count * picture_bytes > source.size:
        raise InputError(TRUNCATED)

    def load(picture: int) -> Pixels:
        return source.rows(offset + picture * picture_bytes, picture_shape, dtype)

    sizes = [sizes[axis] for axis in kept]
    return Stored(
        kind,
        load,
        count,
        separate=count > 1,
        pixel_size=all_known(sizes),
        plane_pixel_size=all_known(sizes[-2:]),
    )


def _require_unpackable(shape: Shape, dtype: np.dtype[Any], source: Source, way_out: str) -> None:
    require_real(shape, dtype)
    require_plausible(math.prod(shape) * dtype.itemsize, source.size)
    claimed = tuple(length for length in shape if length > 1)
    require_decodable(claimed, "a compressed file", way_out)


def _mrc_sizes(header: Any) -> list[float | None]:
    """The cell is given along x, y and z, which may be stored in any order."""
    cells = header.cella.item()
    counts = (int(header.mx), int(header.my), int(header.mz))
    axes = (int(header.maps), int(header.mapr), int(header.mapc))
    # A cell of 1 Å a voxel is what programs write when they know no size.
    if sorted(axes) != [1, 2, 3] or min(counts) < 1 or cells[:2] == counts[:2]:
        return [None] * 3
    return [in_metres(_as_typed(cells[axis - 1] / counts[axis - 1]), "angstrom") for axis in axes]


def _nrrd_sizes(header: dict[str, Any], space: list[int]) -> list[float | None]:
    """The format has no default unit, so without one there is no size."""
    if "space directions" in header and len(set(header.get("space units", ()))) == 1:
        steps = [np.linalg.norm(header["space directions"][axis]) for axis in space]
        return [in_metres(float(step), header["space units"][0]) for step in steps]
    if "spacings" in header and "units" in header:
        return [in_metres(abs(header["spacings"][axis]), header["units"][axis]) for axis in space]
    return [None] * len(space)


def _as_typed(size: float) -> float:
    """A header's float32, without the digits that widening it would add."""
    return float(f"{size:.7g}")
