"""`read`: a file as the commands see it."""

import os
import warnings
from dataclasses import replace
from pathlib import Path
from typing import Any

from texstat_cli.engine.field import Field
from texstat_cli.engine.rows import whole
from texstat_cli.errors import InputError
from texstat_cli.io.discover import slices_in
from texstat_cli.io.read import open_pictures
from texstat_cli.settings.reading import ReadSettings


def read(
    path: str | os.PathLike[str],
    *,
    channel: str | int | None = None,
    column: str | int | None = None,
    dataset: str | None = None,
    no_crop: bool = False,
    stack: bool = False,
    grey: bool = False,
) -> Field:
    """Read a file as the commands do: in grey levels, without its data bar, with its pixel size.

    What the commands would note about the file goes to `warnings.warn`.

    Parameters
    ----------
    path
        A series, an image or a volume.
    channel, column
        The channel of a picture or the column of a table: a name, or a number counted from 1.
    dataset
        The dataset of an HDF5 file that has several.
    no_crop
        Keep a data bar, and have later functions seek no surround.
    stack
        `path` is a folder, whose images are the slices of one volume.
    grey
        Keep the values of colour labels and of numbered objects, which otherwise become phases.

    Returns
    -------
    Field
        Pass it to any function. NumPy takes it for its array of `values`.

    Raises
    ------
    TexstatError
        If the file cannot be read, or is a time series of pictures.
    """
    settings = ReadSettings(
        channel=None if channel is None else str(channel),
        column=None if column is None else str(column),
        dataset=dataset,
        no_crop=no_crop,
        grey=grey,
    )
    with open_pictures(slices_in(Path(path)) if stack else Path(path), settings) as loaders:
        if None not in loaders:
            raise InputError(
                f"is a time series of {len(loaders)} pictures. "
                "Load it with its format's own library, and pass each one."
            )
        picture = loaders[None]()
        for warning in picture.warnings:
            warnings.warn(f"{path}: {warning}", stacklevel=2)
        field = picture.field
        parts = {name: getattr(field, name) for name in ("values", "mask", "colour")}
        kept: dict[str, Any] = {
            name: whole(part) for name, part in parts.items() if part is not None
        }
        return replace(field, **kept)
