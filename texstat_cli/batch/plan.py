"""What a run will read and write, settled and checked before any work."""

import itertools
import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from texstat_cli.batch import guard, names
from texstat_cli.batch.inputs import files_of, files_under, find_inputs
from texstat_cli.batch.journal import Journal
from texstat_cli.report.outcome import Layout
from texstat_cli.settings.batch import Request
from texstat_cli.settings.option import require


@dataclass(frozen=True, kw_only=True)
class OtherFiles:
    """What a command reads and writes besides its inputs and their outputs. None is skipped.

    `companions` go with the inputs, as masks do. `sources` are read, and `saved` written, once.
    """

    companions: Sequence[str | None] = ()
    sources: Sequence[str | None] = ()
    saved: Sequence[str | None] = ()


class Plan:
    """A request's inputs, and the names of its outputs."""

    def __init__(self, request: Request, layout: Layout, others: OtherFiles) -> None:
        self.request = request
        self.layout = layout
        self.others = others
        companions = list(filter(None, (request.read.mask, *others.companions)))
        for path in companions:
            require(os.path.exists(path), f"{path}: there is no such file or folder.")
        out = request.batch.out
        self.inputs = find_inputs(request, [out, *companions] if out else companions)
        self.stems = names.stems(self.inputs)
        self.reports = [Path(report) for report in dict.fromkeys(request.batch.report)]
        self.summary: Path | None = None
        # A shell loop may send one file after another to one folder, and summaries would clash.
        is_lone_file = [item.path for item in self.inputs] == [request.paths[0]]
        if out and not is_lone_file:
            self.summary = Path(out, f"{layout.command}-summary.csv")
        self.shared_files = [Path(path) for path in (self.summary, *others.saved) if path]

    def refuse_clashes(self) -> None:
        """Raise `SettingsError` if the run would lose a file."""
        batch = self.request.batch
        per_input = self._output_names()
        existing = dict(per_input.existing()) if per_input else {}
        shared = [*self.shared_files, *self.reports]
        guard.refuse_replacing_sources([*existing, *shared], self._sources())
        guard.refuse_shared_names(shared, per_input)
        if not batch.overwrite:
            earlier = (
                self._not_resumable(existing) if batch.resume else [*existing, *self.shared_files]
            )
            guard.refuse_replacing(list(earlier), resume=batch.resume)

    def _output_names(self) -> names.OutputNames | None:
        batch = self.request.batch
        if not batch.out:
            return None
        suffixes = [*self.layout.suffixes, f".{self.layout.command}.json"]
        if batch.plot:
            suffixes.append(f".{self.layout.command}.{batch.plot_format}")
        return names.OutputNames(batch.out, self.stems, suffixes)

    def _sources(self) -> Iterator[str]:
        for item in self.inputs:
            yield from files_of(item)
        for companion in filter(None, (self.request.read.mask, *self.others.companions)):
            yield from files_under(companion)
        yield from filter(None, (*self.others.sources, self.request.settings_file))

    def _not_resumable(self, existing: dict[Path, str]) -> Iterator[Path]:
        """Yield the files that were written for another input, or by something else, or edited."""
        out = Path(self.request.batch.out or "")
        sources = dict(zip(self.stems, self.inputs, strict=True))
        by_stem: dict[str, list[Path]] = {}
        for path, stem in existing.items():
            by_stem.setdefault(stem, []).append(path)
        for stem, paths in by_stem.items():
            journal = Journal(out, self.layout.command, stem, Path(sources[stem].path))
            yield from (path for path in paths if not journal.owns(path))
        yield from itertools.filterfalse(self._shared_journal().owns, self.shared_files)

    def note_shared_files(self) -> None:
        """Record the files that belong to no one input, so that a resumed run knows them."""
        if self.request.batch.out and self.shared_files:
            journal = self._shared_journal()
            journal.begin()
            for path in self.shared_files:
                journal.note_output(path)

    def _shared_journal(self) -> Journal:
        out = Path(self.request.batch.out or "")
        return Journal(
            out, "summary", self.layout.command, out / f"{self.layout.command}-summary.csv"
        )
