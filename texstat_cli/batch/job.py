"""What a worker does with one input. Whatever goes wrong becomes that input's error."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Protocol

from texstat_cli.batch.inputs import files_of, mask_of, pictures_of
from texstat_cli.batch.journal import Journal, stamp
from texstat_cli.batch.outputs import Outputs, Wanted
from texstat_cli.engine.threads import THREADS
from texstat_cli.errors import TexstatError
from texstat_cli.io.discover import Input
from texstat_cli.io.read import Loader, Picture
from texstat_cli.methods.prepare.specimen import Specimen, prepare
from texstat_cli.report.data import document, to_json
from texstat_cli.report.outcome import Outcome, View
from texstat_cli.report.views.specimen import doubtful_sentence, with_left_out
from texstat_cli.results import plain
from texstat_cli.settings.reading import ReadSettings


class Task(Protocol):
    """What a command does with one picture: a frozen dataclass of all that its results rest on."""

    def run(self, specimen: Specimen, picture: Picture, outputs: Outputs) -> tuple[Any, View]:
        """Call the API on the picture's specimen, write its files, and describe it."""


@dataclass(frozen=True, kw_only=True)
class Job:
    """What is the same for every input of a run.

    `fingerprint` covers all that the results depend on, but for the input and its mask.
    """

    command: str
    task: Task
    read: ReadSettings
    wanted: Wanted
    settings: dict[str, Any]
    fingerprint: str
    resume: bool
    threads: int


@dataclass(frozen=True)
class Failure:
    """Why an input could not be measured."""

    message: str


def run_job(job: Job, item: Input, stem: str) -> list[Outcome]:
    """Analyse each picture of an input, whose outputs' names start with `stem`."""
    THREADS.set(job.threads)
    try:
        if job.wanted.out is None:
            return _analyse_all(job, item, stem, None)
        base = job.wanted.base
        journal = Journal(base / job.wanted.out, job.command, stem, base / item.path)
        sources = [*(base / path for path in files_of(item)), mask_of(item, job.read, base)]
        key = " ".join([job.fingerprint, item.path, *map(stamp, sources)])
        outcomes = journal.recall(key) if job.resume else None
        if outcomes is None:
            journal.begin()
            journal.remove(f".{job.command}.json")  # the input may no longer give those results
            outcomes = _analyse_all(job, item, stem, journal)
            journal.keep(key, outcomes)
    except Exception as error:  # one bad file never ends a batch
        return [failed(item, cause(error))]
    return outcomes


def _analyse_all(job: Job, item: Input, stem: str, journal: Journal | None) -> list[Outcome]:
    outcomes = []
    with pictures_of(item, job.read, job.wanted.base) as loaders:
        checksum = _checksum(item, job.wanted.base) if job.wanted.thumbnails else ""
        for index, load in loaders.items():
            outputs = Outputs(
                item=item,
                name=_name(item, index),
                stem=stem if index is None else f"{stem}.slice{index:04d}",
                wanted=job.wanted,
                read=job.read,
                journal=journal,
            )
            try:
                outcomes.append(replace(_analyse(job, load, index, outputs), checksum=checksum))
            except Exception as error:  # nor does one bad slice
                outcomes.append(failed(item, cause(error), index))
    return outcomes


def _analyse(job: Job, load: Loader, index: int | None, outputs: Outputs) -> Outcome:
    picture = load()
    specimen = prepare(picture.field)
    field = specimen.field
    result, view = job.task.run(specimen, picture, outputs)
    if field.doubtful and view.status != "passed":
        outputs.warnings.append(doubtful_sentence(field.doubtful))
    record = {
        **empty_record(outputs.item, index),
        **plain({"shape": field.shape, "origin": field.origin, "pixel_size": field.pixel_size}),
        "warnings": [*picture.warnings, *outputs.warnings],
        "outputs": outputs.written,
        **plain(result),
        "left_out": plain(field.left_out),
    }
    outputs.write_text(
        "result",
        f".{job.command}.json",
        lambda: to_json(document(job.settings, [record]), 2) + "\n",
    )
    view = with_left_out(view, field)
    return Outcome(outputs.name, record, view, outputs.pictures, outputs.digest)


def measure_input[Value](
    measure: Callable[[Specimen], Value], item: Input, read: ReadSettings, base: Path, threads: int
) -> list[Value | Failure]:
    """Apply `measure` to the specimen of each picture of an input."""
    THREADS.set(threads)
    try:
        with pictures_of(item, read, base) as loaders:
            return [measure(prepare(load().field)) for load in loaders.values()]
    except Exception as error:  # the caller decides whether a bad file matters
        return [Failure(cause(error))]


def empty_record(item: Input, index: int | None = None) -> dict[str, Any]:
    """Make the keys that every JSON result has. `index` is a slice's number."""
    record: dict[str, Any] = {"input": item.path}
    if index is not None:
        record["slice"] = index
    return record | {
        "shape": None,
        "origin": None,
        "pixel_size": None,
        "error": None,
        "warnings": [],
        "outputs": {},
    }


def failed(item: Input, message: str, index: int | None = None) -> Outcome:
    """Make the outcome of an input, or of one of its slices, that could not be analysed."""
    record = empty_record(item, index) | {"error": message}
    return Outcome(_name(item, index), record, View("error", "error"))


def _name(item: Input, index: int | None) -> str:
    name = item.path if item.is_namesake else item.name
    return name if index is None else f"{name} [{index}]"


def cause(error: Exception) -> str:
    """Put an error in one line, which follows the input's name."""
    if isinstance(error, TexstatError):
        return str(error)
    if isinstance(error, MemoryError):
        return "needs more memory than there is. Try --jobs 1, or a part of it with --crop."
    return f"met a fault in texstat ({type(error).__name__}: {error}). Please report it."


def _checksum(item: Input, base: Path) -> str:
    """Take the SHA-256 of a file, or of a stack's slices end to end."""
    digest = hashlib.sha256()
    for path in item.slices or [item.path]:
        with (base / path).open("rb") as file:
            hashlib.file_digest(file, lambda: digest)
    return digest.hexdigest()
