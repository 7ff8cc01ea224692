"""Give every input its own output names, and refuse any clash before work starts."""

from __future__ import annotations

import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from texstat_cli.errors import SettingsError
from texstat_cli.io.discover import Input

# Endings that a stem must not have, lest its files be another input's.
RESERVED = re.compile(r"\.(slice\d+|correct)$", re.IGNORECASE)


def stems(inputs: Sequence[Input]) -> list[str]:
    """The name without its extension. Namesakes gain their folder, or else their extension, or else a number."""

    def spellings(item: Input) -> list[str]:
        stem, extension = os.path.splitext(item.name)
        stem, folder = (
            RESERVED.sub(r"_\1", stem),
            Path(os.path.abspath(item.path)).parents[item.name.count("/")].name,
        )
        return [stem, os.path.join(folder, stem), f"{stem}_{extension[1:]}"]

    chosen: list[str | None] = [None] * len(inputs)
    taken: set[str] = set()  # without regard to case, as on macOS and Windows
    for attempt in range(3):
        wishes = {
            index: spellings(item)[attempt]
            for index, item in enumerate(inputs)
            if chosen[index] is None
        }
        counts = Counter(map(str.casefold, wishes.values()))
        for index, wish in wishes.items():
            if counts[wish.casefold()] == 1 and wish.casefold() not in taken:
                chosen[index] = wish
                taken.add(wish.casefold())
    for index, item in enumerate(inputs):
        number = index + 1
        while chosen[index] is None:
            wish, number = f"{spellings(item)[0]}_{number}", number + len(inputs)
            if wish.casefold() not in taken:
                chosen[index] = wish
                taken.add(wish.casefold())
    return [stem for stem in chosen if stem is not None]


def existing(out: str, names: Sequence[str], suffixes: Sequence[str]) -> Iterator[Path]:
    """The files already there that these stems could write, slices included."""
    wanted = set(names)
    ending = re.compile(rf"(.*?)(\.slice\d+)?({'|'.join(map(re.escape, suffixes))})", re.DOTALL)
    for folder in sorted({os.path.dirname(name) for name in names}):
        if os.path.isdir(Path(out, folder)):
            for entry in sorted(os.listdir(Path(out, folder))):
                if (match := ending.fullmatch(entry)) and os.path.join(folder, match[1]) in wanted:
                    yield Path(out, folder, entry)


def refuse_clashes(
    earlier: Iterable[Path],
    always_replaced: Iterable[Path],
    sources: Iterable[str],
    *,
    overwrite: bool,
) -> None:
    """No output may be a source, under any name or link."""
    earlier = [path for path in earlier if os.path.lexists(path)]
    targets = {
        _identity(path): path for path in (*earlier, *always_replaced) if os.path.exists(path)
    }
    for source in sources if targets else ():
        if os.path.exists(source) and (target := targets.get(_identity(source))):
            raise SettingsError(
                f"{target} is an input, and would be replaced. Write somewhere else."
            )
    if earlier and not overwrite:
        others = f" and {len(earlier) - 1} more are" if len(earlier) > 1 else " is"
        raise SettingsError(
            f"{earlier[0]}{others} already there. Replace earlier outputs with --overwrite."
        )


def _identity(path: str | Path) -> tuple[int, int]:
    status = os.stat(path)
    return status.st_dev, status.st_ino
