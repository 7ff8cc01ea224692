"""What the analyses share: find the inputs, guard the outputs, run the batch, and deliver it."""

from __future__ import annotations

import hashlib
import json
import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from texstat_cli import __version__
from texstat_cli.batch import outputs
from texstat_cli.batch.executors import default_jobs
from texstat_cli.batch.job import Job, count_pictures, failure, run_job
from texstat_cli.batch.journal import location, stamp
from texstat_cli.batch.run import Workers, run_all
from texstat_cli.batch.task import Delivery, Task
from texstat_cli.cli.deliver import Finish, deliver
from texstat_cli.cli.options import Options, build
from texstat_cli.engine.threads import cores
from texstat_cli.io.discover import Input, Selection, discover
from texstat_cli.report.outcome import Run
from texstat_cli.results import plain
from texstat_cli.settings import ReadSettings, require

# Options that name other files to read, which no output may replace and no folder's inputs include.
COMPANIONS = ("mask", "regions")
OTHER_SOURCES = ("field", "config")


def delivery_of(options: Options) -> Delivery:
    out = options["out"]
    require(out or not options["plot"], "--plot needs --out, the folder to put the figures in.")
    require(
        not out or os.path.isdir(out) or not os.path.exists(out),
        f"--out must be a folder, and {out} is a file.",
    )
    thumbnails = any(report.lower().endswith(".html") for report in options.get("report", ()))
    return Delivery(
        out or None,
        options["plot_format"] if options["plot"] else None,
        thumbnails,
        Path.cwd() if options.get("scheduler") else Path(),
    )


@dataclass(frozen=True)
class Session:
    options: Options
    inputs: list[Input]
    stems: list[str]
    read: ReadSettings
    delivery: Delivery
    workers: Workers
    files: list[Path]

    @classmethod
    def start(
        cls,
        options: Options,
        task: type[Task],
        *,
        sources: Sequence[str] = (),
        saves: str | None = None,
    ) -> Session:
        """Everything that can be refused is refused here, before any work."""
        delivery, reports = (
            delivery_of(options),
            [Path(report) for report in dict.fromkeys(options["report"])],
        )
        require(
            all(path.suffix.lower() in (".html", ".xml") for path in reports),
            "--report must end in .html or .xml.",
        )
        require(
            delivery.out or not options["resume"],
            "--resume needs --out, where the earlier results are.",
        )
        companions = [options[name] for name in COMPANIONS if options.get(name)]
        for path in companions:
            require(os.path.exists(path), f"{path}: there is no such file or folder.")
        inputs = find_inputs(
            options["inputs"], options, [*filter(None, [delivery.out]), *companions]
        )
        stems, summary = (
            outputs.stems(inputs),
            Path(delivery.out or "", f"{task.command}-summary.csv"),
        )
        # A shell loop may send one file after another to the same folder, and their summaries would clash.
        tables = (
            [summary]
            if delivery.out and [item.path for item in inputs[:2]] != [options["inputs"][0]]
            else []
        )
        ours, others = _earlier_outputs(delivery, task, stems, resume=options["resume"])
        (ours if options["resume"] else others).extend(tables)
        read = [
            *(item.path for item in inputs),
            *sources,
            *_files(companions),
            *filter(None, map(options.get, OTHER_SOURCES)),
        ]
        outputs.refuse_clashes(
            [*others, *map(Path, filter(None, [saves]))],
            [*ours, *reports],
            read,
            overwrite=options["overwrite"],
        )
        jobs = min(len(inputs), options["jobs"] or default_jobs(item.path for item in inputs))
        return cls(
            options,
            inputs,
            stems,
            build(ReadSettings, options),
            delivery,
            Workers(jobs, options["scheduler"]),
            [*reports, *tables],
        )

    @property
    def alpha(self) -> float:
        """For one image."""
        if self.options["alpha_for"] == "image":
            return float(self.options["alpha"])
        return float(self.options["alpha"]) / sum(
            count_pictures(item, self.read) for item in self.inputs
        )

    def run(self, task: Task, settings: dict[str, Any], finish: Finish | None = None) -> int:
        shown = plain(settings) | plain(self.read)
        depends_on = (
            __version__,
            task,
            self.read,
            self.delivery,
            [stamp(Path(p)) for p in _files([self.options.get("regions")])],
        )
        threads = (
            1
            if self.workers.scheduler
            else max(1, (self.options["jobs"] or cores()) // self.workers.jobs)
        )
        job = Job(
            task,
            self.read,
            self.delivery,
            shown,
            _fingerprint(depends_on),
            self.options["resume"],
            threads,
        )
        run = Run(
            task.command,
            shown,
            task.columns,
            len(self.inputs),
            self.options.get("allow_inconclusive", False),
        )
        calls = [(job, item, stem) for item, stem in zip(self.inputs, self.stems, strict=True)]
        with closing(
            run_all(run_job, calls, self.workers, lambda call, why: [failure(call[1], why)])
        ) as results:
            return deliver(run, results, self.options, self.files, finish)


def _earlier_outputs(
    delivery: Delivery, task: type[Task], stems: list[str], *, resume: bool
) -> tuple[list[Path], list[Path]]:
    """Files in the way: those of the run that is being resumed, and the others."""
    if (out := delivery.out) is None:
        return [], []
    suffixes = [
        *task.suffixes,
        *(f".{task.command}.{kind}" for kind in ("json", delivery.plot) if kind),
    ]
    begun = {stem for stem in stems if resume and location(out, task.command, stem).exists()}
    return list(outputs.existing(out, list(begun), suffixes)), list(
        outputs.existing(out, list(set(stems) - begun), suffixes)
    )


def find_inputs(
    paths: Sequence[str], options: Options, passed_over: Sequence[str] = ()
) -> list[Input]:
    """A lone - reads paths from standard input, one a line or ended by NULs."""
    require(
        paths, "Give at least one file or folder, or - to read their paths from standard input."
    )
    listed = [path for given in paths for path in (_standard_input() if given == "-" else [given])]
    inputs = discover(listed, build(Selection, options, passed_over=passed_over))
    hint = (
        ""
        if options["recursive"] or not any(map(os.path.isdir, listed))
        else " For subfolders, add --recursive."
    )
    require(inputs, f"No images were found in {', '.join(paths)}.{hint}")
    return inputs


def _standard_input() -> list[str]:
    content = sys.stdin.buffer.read()
    return [
        os.fsdecode(line)
        for line in (content.split(b"\0") if b"\0" in content else content.splitlines())
        if line
    ]


def _files(paths: Sequence[str | None]) -> Iterator[str]:
    for path in filter(None, paths):
        yield from (item.path for item in discover([path], Selection(recursive=True)))


def _fingerprint(value: object) -> str:
    return hashlib.sha256(json.dumps(plain(value), default=str).encode()).hexdigest()
