"""One self-contained page, fit to attach to a test certificate."""

import json
import shlex
import tempfile
from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict
from typing import IO, Any

import jinja2

from texstat_cli import __version__
from texstat_cli.report.outcome import RANKS, Closing, Outcome, Run, Status
from texstat_cli.report.terminal import urgency
from texstat_cli.report.text import listed, visible
from texstat_cli.report.thumbnails import stamp

# The most urgent results keep all their pictures, up to this many bytes. The next keep one small
# picture each, up to the second number, so that the page can still be sent by e-mail.
ROOM_FOR_PICTURES = 12_000_000
ROOM_FOR_STAMPS = 4_000_000
TROUBLES: dict[Status, str] = {
    "failed": "failed",
    "undecided": "could not be told from the limit",
    "inconclusive": "could not be judged",
    "error": "could not be analysed",
}


class Html:
    """The page. Failures come first in it, so the results wait on disk until the last is known."""

    def __init__(self, run: Run, stream: IO[str]) -> None:
        self.run = run
        self.stream = stream
        self.spool = tempfile.TemporaryFile()  # noqa: SIM115
        self.entries: list[tuple[tuple[int, float], int]] = []
        self.has_phases = False
        self.titles: dict[str, None] = {}
        self.verdicts = Counter[tuple[Status, str]]()

    def add(self, outcome: Outcome) -> None:
        """Keep the next result."""
        self.entries.append((urgency(outcome), self.spool.tell()))
        self.has_phases |= self.run.command == "assess" and bool(outcome.record.get("phases"))
        self.titles |= dict.fromkeys(outcome.view.row)
        self.verdicts[outcome.view.status, outcome.view.verdict] += 1
        self.spool.write(json.dumps(asdict(outcome)).encode() + b"\n")

    def close(self, closing: Closing) -> None:
        """Write the page."""
        self.entries.sort()
        page = (
            templates()
            .get_template("report.html")
            .generate(
                run=self.run,
                title="Phase fractions" if self.has_phases else self.run.layout.title,
                closing=closing,
                headline=self._headline(),
                worst=next(self._outcomes(), None),
                failures=self._count("failed"),
                verdicts=sorted(self.verdicts.items(), key=lambda item: RANKS[item[0][0]]),
                titles=self.titles,
                rows=self._outcomes(),
                cards=self._cards(),
                command=shlex.join(("texstat", *self.run.command_line)),
                version=__version__,
            )
        )
        with self.spool:
            self.stream.writelines(page)

    def _count(self, status: Status) -> int:
        return sum(count for (own, _), count in self.verdicts.items() if own == status)

    def _headline(self) -> str:
        """Say how many failed, such as "2 of 9 images failed, and 1 could not be judged."."""
        total = self.verdicts.total()
        counts = {words: self._count(status) for status, words in TROUBLES.items()}
        troubles = [(count, words) for words, count in counts.items() if count]
        if troubles:
            (count, words), *others = troubles
            first = f"{count:,} of {total:,} images {words}" if total > 1 else f"The image {words}"
            return listed([first, *(f"{count:,} {words}" for count, words in others)]) + "."
        if self.run.command not in ("assess", "scan"):  # only these give verdicts
            return ""
        settings = self.run.settings
        subject = "The image is" if total == 1 else f"All {total:,} images are"
        if self.has_phases and settings["limit"] is None:
            return f"{subject} representative. No limit was set."
        if settings.get("limit") and (settings["pool"] or settings["pool_by"]):
            return f"{subject} representative. Only pooled values were held against the limit."
        return "The image passed." if total == 1 else f"All {total:,} images passed."

    def _outcomes(self) -> Iterator[dict[str, Any]]:
        for _, offset in self.entries:
            self.spool.seek(offset)
            yield json.loads(self.spool.readline())

    def _cards(self) -> Iterator[dict[str, Any]]:
        """Give each result the pictures that there is still room for."""
        spent = 0
        stamps = 0
        for outcome in self._outcomes():
            pictures = outcome["pictures"]
            outcome["abridged"] = bool(pictures) and spent >= ROOM_FOR_PICTURES
            if not outcome["abridged"]:
                spent += len(json.dumps(pictures))
            elif stamps < ROOM_FOR_STAMPS:
                overlay = next((one for one in pictures if one["title"] == "Phases"), pictures[0])
                outcome["pictures"] = [stamp(overlay)]
                stamps += len(json.dumps(outcome["pictures"]))
            else:
                outcome["pictures"] = []
            yield outcome


def templates() -> jinja2.Environment:
    """Open the templates, in which all text is escaped."""
    return jinja2.Environment(
        loader=jinja2.PackageLoader(__package__ or ""),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: visible(value) if type(value) is str else value,
    )
