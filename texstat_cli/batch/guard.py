"""Refuse, before any work, to lose a file: an input, an earlier output, or another run's."""

import os
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from texstat_cli.batch.journal import FOLDER
from texstat_cli.batch.names import OutputNames, place_of
from texstat_cli.errors import SettingsError
from texstat_cli.io.write import take_lock

LOCK_BYTES = 2**30


def refuse_replacing_sources(targets: Iterable[Path], sources: Iterable[str]) -> None:
    """Raise `SettingsError` if a file to be written is one to be read, under any name or link."""
    by_identity = {key: target for target in targets for key in _identities(target)}
    if not by_identity:
        return
    for source in filter(os.path.exists, sources):
        for key in _identities(source):
            if key in by_identity:
                raise SettingsError(
                    f"{by_identity[key]} is an input, and would be replaced. Write somewhere else."
                )


def _identities(path: str | Path) -> Iterator[object]:
    """Yield its name without regard to case, then what the file system knows it by."""
    yield place_of(path)
    if os.path.exists(path):
        status = os.stat(path)
        yield status.st_dev, status.st_ino


def refuse_shared_names(files: Sequence[Path], names: OutputNames | None) -> None:
    """Raise `SettingsError` if one of these files has the name of another, or of a result."""
    seen = set()
    for path in files:
        if place_of(path) in seen or (names and names.stem_of(path) is not None):
            raise SettingsError(f"{path} is also the name of another output. Choose another name.")
        seen.add(place_of(path))


def refuse_replacing(earlier: Sequence[Path], *, resume: bool = False) -> None:
    """Raise `SettingsError` if any of these files is there."""
    present = [path for path in earlier if os.path.lexists(path)]
    if not present:
        return
    others = f" and {len(present) - 1} more are" if len(present) > 1 else " is"
    why = ", and not as this run left it" if resume else ""
    raise SettingsError(
        f"{present[0]}{others} already there{why}. Replace earlier outputs with --overwrite."
    )


@contextmanager
def locked(out: str, command: str, only_stem: str | None = None) -> Iterator[None]:
    """Keep other runs of a command from writing the same names in `out`.

    The lock is the operating system's, so it ends with the process, however that ends.
    """
    start = 0
    length = LOCK_BYTES
    if only_stem is not None:
        start = zlib.crc32(os.fsencode(only_stem.casefold())) % LOCK_BYTES
        length = 1
    path = Path(out, FOLDER, f"{command}.lock")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        descriptor = os.open(path, os.O_RDWR | os.O_CREAT, 0o666)
    except OSError as error:
        raise SettingsError(f"cannot write in {out}: {error.strerror}.") from error
    try:
        if not take_lock(descriptor, start, length):
            raise SettingsError(
                f"Another texstat {command} is writing in {out}. Wait, or choose another --out."
            )
        yield
    finally:
        os.close(descriptor)
