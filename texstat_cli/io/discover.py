"""From the paths that the user gave to the files to analyse."""

import functools
import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from pathlib import Path

from texstat_cli.errors import InputError
from texstat_cli.io.formats import conversion_for, is_image
from texstat_cli.settings.reading import FolderSettings

# The maps, figures and truths that texstat writes are not images to analyse.
OWN_OUTPUT = re.compile(
    r"\.truth\."
    r"|\.(score|(mean|variance|structure)-trend)\.(tif|npy)$"
    r"|\.(curve|assess|scan|correct|compare|profile|phases)\.png$"
)
# Users end their own images' names so too. Beside ours lies a file with the second ending.
WITNESSES = (
    (".labels.tif", ".score.tif"),
    (".labels.npy", ".score.npy"),
    (".segmentation.tif", ".assess.json"),
    (".segmentation.npy", ".assess.json"),
    (".segmentation.tif", ".compare.json"),
    (".segmentation.npy", ".compare.json"),
)
RUN_FIGURES = {"comparison.png": "*.compare.json", "lots.png": "assess-summary.csv"}


@dataclass(frozen=True, slots=True)
class Input:
    """A file to analyse, or a folder of `slices`.

    `path` is spelt as the user would. `name` is its place below the folder given, which outputs
    mirror. A namesake shares that with another input.
    """

    path: str
    name: str
    slices: tuple[str, ...] = ()
    is_namesake: bool = False


def discover(
    paths: Iterable[str], selection: FolderSettings, passed_over: Sequence[str] = ()
) -> list[Input]:
    """List the inputs at some paths, but for files and folders of other things, such as masks.

    An image of a format that is not read is listed too, so that it gets an error, unless a copy
    in a format that is read lies beside it.
    """
    found: dict[str, Input] = {}
    skipped = {os.path.realpath(folder) for folder in passed_over}
    for path in paths:
        inputs: Iterable[Input] = [Input(path, os.path.basename(path))]
        if os.path.isdir(path):
            inputs = _walk(path, "", selection, skipped)
        for item in inputs:
            if not any(_matches(text, selection.exclude) for text in (item.name, item.path)):
                found.setdefault(os.path.abspath(item.path), item)
    counts = Counter(item.name for item in found.values())
    return [replace(item, is_namesake=counts[item.name] > 1) for item in found.values()]


def as_stacks(inputs: Iterable[Input]) -> list[Input]:
    """Gather the files of each folder into one input."""
    stacks: dict[str, list[Input]] = {}
    others = []
    for item in inputs:
        if conversion_for(item.name) or os.path.isdir(item.path):
            others.append(item)
        else:
            stacks.setdefault(os.path.dirname(item.path) or os.curdir, []).append(item)
    return [_stack(folder, members) for folder, members in stacks.items()] + others


def slices_in(folder: Path) -> list[Path]:
    """List a folder's images."""
    paths = [item.path for item in discover([str(folder)], FolderSettings()) if is_image(item.name)]
    return [Path(path) for path in sorted(paths, key=natural_order)]


def companion(given: str, item: Input, role: str) -> Path:
    """Find the mask or the label image of an input."""
    if not os.path.isdir(given):
        return Path(given)
    name = Path(item.name)
    stem = name.name if item.slices else name.stem
    for folder in filter(Path.is_dir, (Path(given, name.parent), Path(given))):
        matches = _by_stem(folder, folder.stat().st_mtime_ns).get(stem, [])
        matches = [path for path in matches if path.name == name.name] or matches
        if len(matches) > 1:
            listed = ", ".join(path.name for path in matches)
            raise InputError(f"has {len(matches)} {role}s in {folder}: {listed}.")
        if matches:
            return matches[0]
    if item.slices:
        return Path(given, name) if Path(given, name).is_dir() else Path(given)
    raise InputError(f"has no {role} named {stem}.* in {given}.")


def _walk(folder: str, below: str, selection: FolderSettings, skipped: set[str]) -> Iterator[Input]:
    try:
        entries = sorted(entry for entry in os.listdir(folder) if not entry.startswith("."))
    except OSError:  # reading it will report the cause
        yield Input(folder, below.rstrip("/") or os.path.basename(folder))
        return
    skipped = skipped | {os.path.realpath(folder)}  # a link may lead back here
    readable = {os.path.splitext(entry)[0] for entry in entries if is_image(entry)}
    for entry in entries:
        item = Input(os.path.join(folder, entry), below + entry)
        if os.path.isdir(item.path):
            enters = selection.recursive and not _matches(item.name, selection.exclude)
            if enters and os.path.realpath(item.path) not in skipped:
                yield from _walk(item.path, item.name + "/", selection, skipped)
        elif _is_wanted(item, selection, readable) and os.path.realpath(item.path) not in skipped:
            yield item


def _is_wanted(item: Input, selection: FolderSettings, readable: set[str]) -> bool:
    """`readable` holds the stems of the images beside it whose formats are read."""
    for suffix, witness in WITNESSES:
        if item.path.endswith(suffix) and os.path.exists(item.path.removesuffix(suffix) + witness):
            return False
    if selection.include:
        return _matches(item.name, selection.include)
    entry = os.path.basename(item.name)
    if entry in RUN_FIGURES:
        return not any(Path(item.path).parent.glob(RUN_FIGURES[entry]))
    if conversion_for(entry):
        return readable.isdisjoint((entry, os.path.splitext(entry)[0]))
    return is_image(entry) and not OWN_OUTPUT.search(entry)


def _matches(name: str, patterns: Sequence[str]) -> bool:
    texts = (name.lower(), os.path.basename(name).lower())
    return any(fnmatchcase(text, pattern.lower()) for pattern in patterns for text in texts)


def _stack(folder: str, members: list[Input]) -> Input:
    name = os.path.dirname(members[0].name) or os.path.basename(os.path.abspath(folder))
    return Input(folder, name, tuple(sorted((item.path for item in members), key=natural_order)))


def natural_order(path: str) -> list[str | int]:
    """Make a key that sorts lot9 before lot10."""
    parts = re.split(r"(\d+)", path.lower())
    return [int(part) if part.isdecimal() else part for part in parts]


@functools.lru_cache(4)
def _by_stem(folder: Path, changed: int) -> dict[str, list[Path]]:
    """`changed`, the folder's time of change, is there to renew the cache."""
    index: dict[str, list[Path]] = {}
    for path in sorted(folder.iterdir()):
        if is_image(path.name):
            index.setdefault(path.stem, []).append(path)
    return index
