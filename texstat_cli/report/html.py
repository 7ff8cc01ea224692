"""One self-contained page, fit to attach to a test certificate."""

from __future__ import annotations

import json
import tempfile
from collections.abc import Iterator
from dataclasses import asdict
from typing import IO, Any

import jinja2

from texstat_cli import __version__
from texstat_cli.report.outcome import Closing, Outcome, Run
from texstat_cli.report.terminal import urgency
from texstat_cli.report.text import visible


class Html:
    """Failures come first on the page, so the results wait on disk."""

    def __init__(self, run: Run, stream: IO[str]) -> None:
        self.run, self.stream = run, stream
        self.spool = tempfile.TemporaryFile()  # noqa: SIM115
        self.places: list[tuple[tuple[int, float], int]] = []
        self.titles: dict[str, None] = {}

    def add(self, outcome: Outcome) -> None:
        self.places.append((urgency(outcome), self.spool.tell()))
        self.titles |= dict.fromkeys(outcome.view.row)
        self.spool.write(json.dumps(asdict(outcome)).encode() + b"\n")

    def close(self, closing: Closing) -> None:
        def outcomes() -> Iterator[Any]:
            for _, place in sorted(self.places):
                self.spool.seek(place)
                yield json.loads(self.spool.readline())

        templates = jinja2.Environment(
            loader=jinja2.PackageLoader(__package__ or ""),
            autoescape=True,
            trim_blocks=True,
            lstrip_blocks=True,
            finalize=lambda value: visible(value) if type(value) is str else value,
        )
        page = templates.get_template("report.html")
        with self.spool:
            self.stream.writelines(
                page.generate(
                    run=self.run,
                    closing=closing,
                    outcomes=outcomes,
                    titles=self.titles,
                    version=__version__,
                )
            )
