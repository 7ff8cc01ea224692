"""From the paths that were given to inputs, and from an input to its pictures."""

import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager
from pathlib import Path

from texstat_cli.errors import TexstatError
from texstat_cli.io.discover import Input, as_stacks, companion, discover
from texstat_cli.io.formats import WITH_TIME_AXIS
from texstat_cli.io.read import Loader, open_pictures
from texstat_cli.io.sidecars import sidecar_paths
from texstat_cli.settings.batch import Request
from texstat_cli.settings.option import require
from texstat_cli.settings.reading import FolderSettings, ReadSettings


def find_inputs(request: Request, passed_over: Sequence[str] = ()) -> list[Input]:
    """Find the inputs of a request."""
    require(
        request.paths,
        "Give at least one file or folder, or - to read their paths from standard input.",
    )
    paths: list[str] = []
    for given in request.paths:
        paths += _standard_input() if given == "-" else [given]
    folders = request.folders
    inputs = discover(paths, folders, passed_over)
    may_have_subfolders = not folders.recursive and any(map(os.path.isdir, paths))
    hint = " For subfolders, add --recursive." if may_have_subfolders else ""
    require(inputs, f"No images were found in {', '.join(request.paths)}.{hint}")
    return as_stacks(inputs) if request.read.stack else inputs


def _standard_input() -> list[str]:
    content = sys.stdin.buffer.read()
    lines = content.split(b"\0") if b"\0" in content else content.splitlines()
    return [os.fsdecode(line) for line in lines if line]


def files_of(item: Input) -> list[str]:
    """List the files that an input is read from, to guard them and to notice their changes."""
    sidecars = filter(os.path.isfile, map(str, sidecar_paths(Path(item.path))))
    return list(item.slices) or [item.path, *sidecars]


def files_under(path: str) -> Iterator[str]:
    """List the images at a path: the file itself, or all that are below a folder."""
    for item in discover([path], FolderSettings(recursive=True)):
        yield item.path


def mask_of(item: Input, read: ReadSettings, base: Path) -> Path | None:
    """Find an input's mask. Relative paths start from `base`."""
    if read.mask is None:
        return None
    return companion(str(base / read.mask), item, "mask")


def pictures_of(
    item: Input, read: ReadSettings, base: Path
) -> AbstractContextManager[dict[int | None, Loader]]:
    """Open an input with its mask, as `open_pictures` does. Relative paths start from `base`."""
    slices = [base / path for path in item.slices]
    return open_pictures(slices or base / item.path, read, mask_of(item, read, base))


def count_pictures(item: Input, read: ReadSettings) -> int:
    """Count the results that an input will give. Only a stack can give more than one."""
    if not read.slices and not item.path.lower().endswith(WITH_TIME_AXIS):
        return 1
    try:
        with pictures_of(item, read, Path()) as loaders:
            return len(loaders)
    except TexstatError:
        return 1
