"""A text file: a series, or an image that is all numbers, as from Gwyddion or ImageJ."""

import re

from texstat_cli.engine.arrays import Shape
from texstat_cli.errors import InputError
from texstat_cli.io.stored import Source, Stored, all_known
from texstat_cli.io.text.cells import split
from texstat_cli.io.text.numbers import is_number, parse
from texstat_cli.io.text.series import is_evenly_spaced, read_series
from texstat_cli.io.text.table import Table, find_table
from texstat_cli.settings.reading import ReadSettings
from texstat_cli.units import in_metres

LARGEST = 2**28
# With fewer rows or columns than this, a table is more likely some series side by side.
SMALLEST_SIDE = 16
# A heading that only counts the columns: `7`, or ImageJ's `X7` and R's `V7`.
COUNTED = re.compile(r"[XV]?\d+")
# Gwyddion's comments come before the numbers.
COMMENT_BYTES = 1024
COORDINATES = "its first {} is evenly spaced, so it was taken for coordinates."


def read_text(source: Source, settings: ReadSettings) -> Stored:
    """Read a table of numbers."""
    if source.size > LARGEST:
        raise InputError(f"is over the limit of {LARGEST >> 20} MiB for text. Save it as .npy.")
    content = source.file.read()
    table = find_table(split(content))
    if settings.column is None and is_matrix(table):
        return read_matrix(table, content, settings.decimal)
    return read_series(table, settings)


def is_matrix(table: Table) -> bool:
    """Tell whether a table is an image."""
    names, body, _ = table
    middle = body.row(len(body) // 2)
    if min(len(body), len(middle)) < SMALLEST_SIDE or not any(map(is_number, middle)):
        return False
    is_title = 2 * len(names) < len(middle)
    return is_title or all(COUNTED.fullmatch(name) or is_number(name) for name in names[1:])


def read_matrix(table: Table, content: bytes, decimal: str | None) -> Stored:
    """Take a table as an image, without a first row or column of coordinates."""
    _, body, warnings = table
    filled = body.cells != ""
    used = filled.any(0).nonzero()[0]
    columns = slice(used[0], used[-1] + 1)
    values = parse(body.cells[:, columns], body.lines, body.delimiter, decimal)
    if 2 * filled[-1].sum() < filled[-2].sum() and not content.endswith((b"\n", b"\r")):
        raise InputError(
            f"is truncated: line {body.lines[-1]} stops short. Copy or export it again."
        )
    if is_evenly_spaced(values[0, 1:]) and not is_evenly_spaced(values[1, 1:]):
        values = values[1:]
        warnings += (COORDINATES.format("row"),)
    if is_evenly_spaced(values[:, 0]) and not is_evenly_spaced(values[:, 1]):
        values = values[:, 1:]
        warnings += (COORDINATES.format("column"),)
    size = _pixel_size(content[:COMMENT_BYTES].decode(errors="replace"), values.shape)
    return Stored("matrix", lambda _: values[..., None], pixel_size=size, warnings=warnings)


def _pixel_size(comments: str, shape: Shape) -> tuple[float, ...] | None:
    """Gwyddion gives the whole picture's size, as `# Width: 10.00 µm`."""
    sizes = []
    for side, pixels in zip(("Height", "Width"), shape, strict=True):
        found = re.search(rf"# {side}: (\d+(?:[.,]\d+)?) (\w+)", comments)
        length = float(found[1].replace(",", ".")) if found else 0
        sizes.append(in_metres(length / pixels, found[2]) if found else None)
    return all_known(sizes)
