"""The pure function that a batch submits: one input in, its outcomes out, whatever goes wrong."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from texstat_cli.batch import journal
from texstat_cli.batch.task import Delivery, Desk, Task
from texstat_cli.engine.threads import THREADS
from texstat_cli.errors import TexstatError
from texstat_cli.io.discover import TIFF_SUFFIXES, Input, companion
from texstat_cli.io.read import Loader, open_pictures
from texstat_cli.report.data import document, to_json
from texstat_cli.report.outcome import Outcome, View
from texstat_cli.results import plain
from texstat_cli.settings import ReadSettings


@dataclass(frozen=True)
class Job:
    """`settings` are those shown to the user; `fingerprint` covers all else that the results depend on."""

    task: Task
    read: ReadSettings
    delivery: Delivery
    settings: dict[str, Any]
    fingerprint: str = ""
    resume: bool = False
    threads: int | None = None


@contextmanager
def pictures_of(
    item: Input, read: ReadSettings, base: Path = Path()
) -> Iterator[dict[int | None, Loader]]:
    with open_pictures(base / item.path, read, _mask(item, read, base)) as loaders:
        yield loaders


def _mask(item: Input, read: ReadSettings, base: Path) -> Path | None:
    return None if read.mask is None else companion(str(base / read.mask), item, "mask")


def run_job(job: Job, item: Input, stem: str) -> list[Outcome]:
    THREADS.set(job.threads)
    try:
        entry = journal.entry(
            job.delivery,
            job.task.command,
            stem,
            job.fingerprint,
            item,
            _mask(item, job.read, job.delivery.base),
        )
        if job.resume and entry and (earlier := entry.recall()):
            return earlier
        if entry:
            entry.claim()
        with pictures_of(item, job.read, job.delivery.base) as loaders:
            outcomes = [_analyse(job, item, stem, index, load) for index, load in loaders.items()]
        if entry:
            entry.keep(outcomes)
    except Exception as error:  # one bad file never ends a batch
        return [failure(item, cause(error))]
    return outcomes


def _analyse(job: Job, item: Input, stem: str, index: int | None, load: Loader) -> Outcome:
    name, stem = (
        (item.name, stem)
        if index is None
        else (f"{item.name} [{index}]", f"{stem}.slice{index:04d}")
    )
    desk = Desk(item, name, stem, job.delivery, job.read)
    try:
        picture = load()
        result, view = job.task.run(picture, desk)
        field = picture.field
        record = head(item, index) | plain(
            {"shape": field.shape, "origin": field.origin, "pixel_size": field.pixel_size}
        )
        record |= {
            "warnings": [*picture.warnings, *desk.warnings],
            "outputs": desk.written,
            **plain(result),
        }
        desk.write_text(
            "result",
            f".{job.task.command}.json",
            lambda: to_json(document(job.settings, [record]), 2) + "\n",
        )
    except Exception as error:  # nor does one bad slice
        return failure(item, cause(error), index)
    return Outcome(name, record, view, desk.pictures, desk.digest)


def head(item: Input, index: int | None = None) -> dict[str, Any]:
    """The keys that every result has."""
    slice_ = {} if index is None else {"slice": index}
    return {
        "input": item.path,
        **slice_,
        "shape": None,
        "origin": None,
        "pixel_size": None,
        "error": None,
        "warnings": [],
        "outputs": {},
    }


def failure(item: Input, message: str, index: int | None = None) -> Outcome:
    name = item.name if index is None else f"{item.name} [{index}]"
    return Outcome(name, head(item, index) | {"error": message}, View("error", "error"))


def cause(error: Exception) -> str:
    if isinstance(error, TexstatError):
        return str(error)
    if isinstance(error, MemoryError):
        return "needs more memory than there is. Try --jobs 1, or a part of it with --crop."
    return f"met a fault in texstat ({type(error).__name__}: {error}). Please report it."


def count_pictures(item: Input, read: ReadSettings) -> int:
    """How many results an input will give. Only a stack can give more than one, and its header says so."""
    if not read.slices and Path(item.path).suffix.lower() not in TIFF_SUFFIXES:
        return 1
    try:
        with open_pictures(Path(item.path), read) as loaders:
            return len(loaders)
    except TexstatError:
        return 1
