"""Give every input its own output names, and recognise those names on the disk."""

import os
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from texstat_cli.io.discover import Input

# Endings that a stem must not have, lest its files be another input's.
RESERVED = re.compile(r"\.(slice\d+|correct)$", re.IGNORECASE)
SLICE = re.compile(r"\.slice\d+$")


def folded(name: str) -> str:
    """Spell a name so that those which macOS or Windows take for the same are equal."""
    return unicodedata.normalize("NFD", name).casefold()


def place_of(path: str | Path) -> str:
    """Spell a path, which need not exist yet, so that those which may be one file are equal."""
    folder, name = os.path.split(path)
    return folded(os.path.join(os.path.realpath(folder), name))


def stems(inputs: Sequence[Input]) -> list[str]:
    """Choose the start of each input's output names: its own name, without the extension.

    Namesakes gain their folder, or else their extension, or else a number.
    """
    chosen: dict[int, str] = {}
    taken: set[str] = set()

    def take(index: int, stem: str) -> None:
        if folded(stem) not in taken:
            chosen[index] = stem
            taken.add(folded(stem))

    for spelling in (_plain, _with_folder, _with_extension):
        wishes = {index: spelling(item) for index, item in enumerate(inputs) if index not in chosen}
        counts = Counter(map(folded, wishes.values()))
        for index, wish in wishes.items():
            if counts[folded(wish)] == 1:
                take(index, wish)
    for index, item in enumerate(inputs):
        number = index + 1
        while index not in chosen:
            take(index, f"{_plain(item)}_{number}")
            number += len(inputs)
    return [chosen[index] for index in range(len(inputs))]


def _plain(item: Input) -> str:
    return RESERVED.sub(r"_\1", os.path.splitext(item.name)[0])


def _with_folder(item: Input) -> str:
    given_folder = Path(os.path.abspath(item.path)).parents[item.name.count("/")]
    return os.path.join(given_folder.name, _plain(item))


def _with_extension(item: Input) -> str:
    return f"{_plain(item)}_{os.path.splitext(item.name)[1][1:]}"


class OutputNames:
    """The names that a run may write in `out`: a stem, perhaps a slice's number, and a suffix."""

    def __init__(self, out: str, stems: Sequence[str], suffixes: Sequence[str]) -> None:
        self.folders = sorted({Path(out, stem + "_").parent for stem in stems})
        self.stems = {place_of(os.path.join(out, stem)): stem for stem in stems}
        self.suffixes = [folded(suffix) for suffix in suffixes]

    def stem_of(self, path: Path) -> str | None:
        """Find the stem whose outputs could include this path, in any case of its letters."""
        place = place_of(path)
        for suffix in self.suffixes:
            if place.endswith(suffix):
                start = place.removesuffix(suffix)
                stem = self.stems.get(start, self.stems.get(SLICE.sub("", start)))
                if stem is not None:
                    return stem
        return None

    def existing(self) -> Iterator[tuple[Path, str]]:
        """List the files that are already there under such a name, each with its stem."""
        for folder in filter(os.path.isdir, self.folders):
            for path in sorted(folder.iterdir()):
                stem = self.stem_of(path)
                if stem is not None:
                    yield path, stem
