"""What `--resume` goes by: for each input, the files written for it, and then its outcomes.

A journal is a file of JSON lines in a hidden folder of `--out`. It gains a line after each output,
so that a run which is cut short still knows which files are its own.
"""

import json
import os
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any

from texstat_cli.errors import InputError
from texstat_cli.io.write import write_text
from texstat_cli.report.outcome import Outcome, View

FOLDER = ".texstat"
VERSION = 2


def stamp(path: Path | None) -> str:
    """Make text that changes whenever a file does, as far as `make` and `rsync` would notice."""
    if path is None or not os.path.exists(path):
        return ""
    status = path.stat()
    return f"{status.st_size}:{status.st_mtime_ns}"


class Journal:
    """The record of one input's outputs."""

    def __init__(self, out: Path, command: str, stem: str, source: Path) -> None:
        self.path = out / FOLDER / f"{stem}.{command}.jsonl"
        self.folder = (out / stem).parent
        self.heading = {"version": VERSION, "input": _seen_from(out, source)}
        self.outputs: dict[str, str] = {}
        self.last_line: dict[str, Any] = {}
        # It is only a cache, so what is missing or damaged counts as not done.
        with suppress(OSError, ValueError, AttributeError, TypeError):
            self._load()

    def _load(self) -> None:
        heading, *lines = self.path.read_bytes().splitlines()
        if json.loads(heading) != self.heading:
            return
        for line in lines:
            self.last_line = json.loads(line)
            self.outputs.update(self.last_line.get("outputs", {}))

    def owns(self, path: Path) -> bool:
        """Say whether a file was written for this input, and has not changed since."""
        return self.outputs.get(path.name) == stamp(path)

    def recall(self, key: str) -> list[Outcome] | None:
        """Return the outcomes that were kept under this key, if their files are all as written."""
        try:
            if self.last_line["key"] != key:
                return None
            outcomes = [
                Outcome(**{**outcome, "view": View(**outcome["view"])})
                for outcome in self.last_line["outcomes"]
            ]
        except KeyError, TypeError:
            return None
        names = [Path(path).name for one in outcomes for path in one.record["outputs"].values()]
        return outcomes if all(self.owns(self.folder / name) for name in names) else None

    def begin(self) -> None:
        """Forget the outcomes, but not which files are this input's."""
        lines = (self.heading, {"outputs": self.outputs})
        write_text(self.path, "".join(json.dumps(line) + "\n" for line in lines))

    def note_output(self, path: Path) -> None:
        """Record a file that has just been written."""
        self._append({"outputs": {path.name: stamp(path)}})

    def keep(self, key: str, outcomes: list[Outcome]) -> None:
        """Record the outcomes under a key that covers all they depend on, unless one failed."""
        if not any(outcome.record["error"] for outcome in outcomes):
            self._append({"key": key, "outcomes": [asdict(outcome) for outcome in outcomes]})

    def _append(self, line: dict[str, Any]) -> None:
        try:
            with self.path.open("a", encoding="ascii") as file:
                file.write(json.dumps(line) + "\n")
        except OSError as error:
            raise InputError(f"cannot write {self.path}: {error.strerror}.") from error

    def remove(self, suffix: str) -> None:
        """Remove this input's files of one kind, unless they have been changed."""
        for name in self.outputs:
            if name.endswith(suffix) and self.owns(self.folder / name):
                (self.folder / name).unlink()


def _seen_from(folder: Path, path: Path) -> str:
    """Spell a path so that it stays the same when a whole project is moved."""
    real = os.path.join(os.path.realpath(path.parent), path.name)
    try:
        return os.path.relpath(real, os.path.realpath(folder))
    except ValueError:  # on another drive
        return real
