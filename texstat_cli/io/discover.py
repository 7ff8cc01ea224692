"""From the paths that the user gave to the files to analyse."""

from __future__ import annotations

import functools
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path

from texstat_cli.errors import InputError

TIFF_SUFFIXES = (".tif", ".tiff", ".btf")
IMAGE_SUFFIXES = {
    *TIFF_SUFFIXES,
    ".png",
    ".jpg",
    ".jpeg",
    ".gif",
    ".bmp",
    ".pgm",
    ".ppm",
    ".pnm",
    ".pbm",
    ".npy",
}

# The maps, figures and truths that texstat writes are not images to analyse.
OWN_OUTPUT = re.compile(
    r"\.truth\.|\.(score|(mean|variance|structure)-trend)\.(tif|npy)$|\.(curve|assess|scan|correct)\.png$"
)


@dataclass(frozen=True, slots=True)
class Input:
    """`path` is spelt as the user would; `name` is its place below the folder given, which outputs mirror."""

    path: str
    name: str


@dataclass(frozen=True)
class Selection:
    """Patterns match a file's name, or its path below the folder. `passed_over` are folders of other things."""

    recursive: bool = False
    include: Sequence[str] = ()
    exclude: Sequence[str] = ()
    passed_over: Sequence[str] = ()

    def wants(self, name: str) -> bool:
        return _matches(name, self.include) if self.include else _is_image(name)


def _is_image(name: str) -> bool:
    return os.path.splitext(name)[1].lower() in IMAGE_SUFFIXES and not OWN_OUTPUT.search(name)


def _is_scan_labels(path: str) -> bool:
    """Users name their own segmented images so too; those of `scan` have a score beside them."""
    return path.endswith(".labels.tif") and os.path.exists(
        path.removesuffix(".labels.tif") + ".score.tif"
    )


def _matches(name: str, patterns: Sequence[str]) -> bool:
    return any(
        fnmatchcase(text.lower(), pattern.lower())
        for pattern in patterns
        for text in (name, os.path.basename(name))
    )


def discover(paths: Iterable[str], selection: Selection) -> list[Input]:
    """Each file once, in the order given, and a folder's in the order of their names."""
    found: dict[str, Input] = {}
    skipped = {os.path.realpath(folder) for folder in selection.passed_over}
    for path in paths:
        inputs = (
            _walk(path, "", selection, skipped, ())
            if os.path.isdir(path)
            else [Input(path, os.path.basename(path))]
        )
        for item in inputs:
            if not _matches(item.name, selection.exclude) and not _matches(
                item.path, selection.exclude
            ):
                found.setdefault(os.path.abspath(item.path), item)
    return list(found.values())


def _walk(
    folder: str, below: str, selection: Selection, skipped: set[str], above: tuple[str, ...]
) -> Iterator[Input]:
    try:
        entries = sorted(entry for entry in os.listdir(folder) if not entry.startswith("."))
    except OSError:
        yield Input(
            folder, below.rstrip("/") or os.path.basename(folder)
        )  # reading it reports the cause
        return
    above = (*above, os.path.realpath(folder))
    for entry in entries:
        path, name = os.path.join(folder, entry), below + entry
        if not os.path.isdir(path):
            if (
                selection.wants(name)
                and not _is_scan_labels(path)
                and os.path.realpath(path) not in skipped
            ):
                yield Input(path, name)
        elif (
            selection.recursive
            and os.path.realpath(path) not in (*skipped, *above)
            and not _matches(name, selection.exclude)
        ):
            yield from _walk(path, name + "/", selection, skipped, above)


def companion(given: str, item: Input, role: str) -> Path:
    """The mask or label image for an input: the one file given, or in a folder the one with the input's name."""
    if not os.path.isdir(given):
        return Path(given)
    name = Path(item.name)
    for folder in (Path(given, name.parent), Path(given)):
        matches = (
            _by_stem(folder, folder.stat().st_mtime_ns).get(name.stem, [])
            if folder.is_dir()
            else []
        )
        matches = [path for path in matches if path.name == name.name] or matches
        if len(matches) > 1:
            raise InputError(
                f"has {len(matches)} {role}s in {folder}: {', '.join(path.name for path in matches)}."
            )
        if matches:
            return matches[0]
    raise InputError(f"has no {role} named {name.stem}.* in {given}.")


@functools.lru_cache(4)
def _by_stem(folder: Path, changed: int) -> dict[str, list[Path]]:
    index: dict[str, list[Path]] = {}
    for path in sorted(folder.iterdir()):
        if path.suffix.lower() in IMAGE_SUFFIXES:
            index.setdefault(path.stem, []).append(path)
    return index
