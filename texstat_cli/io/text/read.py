"""A text file, as a series or as an image."""

from __future__ import annotations

from texstat_cli.errors import InputError
from texstat_cli.io.raw import Source
from texstat_cli.io.stored import Stored
from texstat_cli.io.text.cells import split
from texstat_cli.io.text.matrix import is_matrix, read_matrix
from texstat_cli.io.text.plain import read_plain
from texstat_cli.io.text.series import read_series
from texstat_cli.io.text.table import find_table
from texstat_cli.settings.reading import ReadSettings

LARGEST = 2**28


def read_text(source: Source, settings: ReadSettings) -> Stored:
    """Read a table of numbers."""
    if source.size > LARGEST:
        raise InputError(f"is over the limit of {LARGEST >> 20} MiB for text. Save it as .npy.")
    content = source.file.read()
    plain = read_plain(content, settings)
    if plain is not None:
        return plain
    table = find_table(split(content))
    if settings.column is None and is_matrix(table):
        return read_matrix(table, content, settings.decimal)
    return read_series(table, settings)
