"""One dataset of an HDF5 file, as ilastik, Fiji and synchrotrons write them."""

import json
import math
from typing import Any

import numpy as np

from texstat_cli.engine.arrays import Array
from texstat_cli.engine.rows import IN_MEMORY, Pixels, Rows, fits_memory, in_chunks
from texstat_cli.errors import InputError
from texstat_cli.io.npy import COLOUR, ends_in_colour, require_real
from texstat_cli.io.stored import Source, Stored, all_known, require_plausible
from texstat_cli.units import in_metres

# Time, space and channels, in the order that pictures are handed over in.
AXES = "tzyxc"
# The letter for an axis of length 1, whatever it stood for.
UNUSED = "_"
MOST_LISTED = 8


def read_hdf5(source: Source, name: str | None) -> Stored:
    """Open a dataset."""
    import h5py

    dataset = _dataset(h5py.File(source.file, "r"), name)
    require_real(dataset.shape, dataset.dtype)
    # HDF5 gives zeros for values that it cannot find, which would pass for texture.
    if dataset.is_virtual or dataset.external:
        raise InputError(f"keeps the values of {dataset.name} in other files. Give one of those.")
    held = dataset.id.get_storage_size()
    require_plausible(math.prod(dataset.shape) * dataset.dtype.itemsize, min(held, source.size))
    chunks = np.prod(np.ceil(np.divide(dataset.shape, dataset.chunks))) if dataset.chunks else 0
    if not held or (chunks and dataset.id.get_num_chunks() < chunks):
        raise InputError(f"lacks values in {dataset.name}: it was not written to the end.")
    labelled = _labelled_axes(dataset)
    axes = labelled or _guessed_axes(dataset.shape)
    lengths = dict(zip(axes, dataset.shape, strict=True))
    colour = "c" in axes and not labelled
    sizes = _sizes(dataset, axes)
    return Stored(
        "hdf5",
        lambda picture: _picture(dataset, axes, picture),
        count=lengths.get("t", 1),
        separate="t" in axes,
        colour=colour,
        alpha=colour and lengths["c"] == 4,
        pixel_size=all_known(sizes),
        plane_pixel_size=all_known(sizes[-2:]),
        warnings=(COLOUR,) * colour,
    )


def _dataset(file: Any, name: str | None) -> Any:
    import h5py

    arrays = {}

    def note(path: str, item: Any) -> None:
        if isinstance(item, h5py.Dataset) and item.dtype.kind in "buif" and (item.size or 0) > 1:
            arrays[path] = item

    def other_file(_: str, link: Any) -> str | None:
        return link.filename if isinstance(link, h5py.ExternalLink) else None

    file.visititems(note)
    # The library would seek a link's target in this file, and might find another dataset.
    elsewhere = file.visititems_links(other_file)
    if elsewhere and (name or "").strip("/") not in arrays:
        raise InputError(f"links to data in {elsewhere}. Give that file.")
    if name is not None and isinstance(file.get(name), h5py.Dataset):
        return file[name]
    pictures = [path for path, item in arrays.items() if np.greater(item.shape, 1).sum() > 1]
    choices = pictures or list(arrays)
    if not choices:
        raise InputError("holds no array of real numbers.")
    if name is None and len(choices) == 1:
        return arrays[choices[0]]
    listed = ", ".join(choices[:MOST_LISTED]) + ", ..." * (len(choices) > MOST_LISTED)
    problem = f"{len(choices)} datasets" if name is None else f"no dataset {name!r}, but has"
    raise InputError(f"has {problem}: {listed}. Choose one with --dataset.")


def _labelled_axes(dataset: Any) -> str | None:
    """A letter for each axis, from ilastik's tags or HDF5's own labels."""
    if "axistags" in dataset.attrs:
        letters = [axis["key"] for axis in json.loads(dataset.attrs["axistags"])["axes"]]
    else:
        letters = [dimension.label.lower() for dimension in dataset.dims]
    if len(set(letters) & set(AXES)) != dataset.ndim or len(letters) != dataset.ndim:
        return None
    pairs = zip(letters, dataset.shape, strict=True)
    return "".join(letter if length > 1 else UNUSED for letter, length in pairs)


def _guessed_axes(shape: tuple[int, ...]) -> str:
    """As for a .npy file."""
    long = tuple(length for length in shape if length > 1)
    letters = list("zyxc" if ends_in_colour(long) else "zyx")
    if not 1 <= len(long) <= len(letters):
        raise InputError(f"has {len(long)} dimensions. Give a series, an image or a volume.")
    backwards = [letters.pop() if length > 1 else UNUSED for length in reversed(shape)]
    return "".join(reversed(backwards))


def _sizes(dataset: Any, axes: str) -> list[float | None]:
    """From `element_size_um`, which Fiji's HDF5 plugin writes as z, y and x."""
    microns = np.ravel(dataset.attrs.get("element_size_um", ()))
    if (microns == 1).all():  # what it writes for an uncalibrated picture
        microns = microns[:0]
    by_axis = dict(zip("xyz", microns[::-1], strict=False))
    return [in_metres(float(str(by_axis.get(axis, 0))), "um") for axis in "zyx" if axis in axes]


def _picture(dataset: Any, axes: str, picture: int) -> Pixels:
    kept = [axis for axis in axes if axis in "zyxc"]
    ordered = sorted(kept, key=AXES.index)
    along_rows = axes.index(ordered[0])
    shape = tuple(dataset.shape[axes.index(axis)] for axis in ordered) + (1,) * ("c" not in axes)
    dtype = np.dtype(dataset.dtype.newbyteorder("=").str)  # without h5py's names for enumerations

    def read(start: int, stop: int) -> Array:
        chosen = {"t": picture, UNUSED: 0, ordered[0]: slice(start, stop)}
        values = dataset[tuple(chosen.get(axis, slice(None)) for axis in axes)]
        values = values.transpose([kept.index(axis) for axis in ordered])
        return np.ascontiguousarray(values, dtype).reshape(stop - start, *shape[1:])

    rows = Rows(shape, dtype, read)
    row_bytes = math.prod(shape[1:]) * dtype.itemsize
    if dataset.chunks is None or fits_memory(rows):
        return rows
    # A compressed chunk is decoded whole, however few of its rows are wanted.
    return in_chunks(rows, max(1, min(dataset.chunks[along_rows], IN_MEMORY // row_bytes)))
