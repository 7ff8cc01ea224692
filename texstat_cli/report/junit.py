"""JUnit XML, as GitLab and Jenkins read it."""

import shutil
import tempfile
from collections import Counter
from collections.abc import Sequence
from typing import IO
from xml.etree import ElementTree

from texstat_cli.report.outcome import Closing, Outcome, Run, Status
from texstat_cli.report.text import visible


class JUnit:
    """A test case for each result, and one for the conclusion."""

    def __init__(self, run: Run, stream: IO[str]) -> None:
        self.run = run
        self.stream = stream
        # The counts come first in the file, so the cases wait on disk.
        self.cases = tempfile.TemporaryFile("w+", encoding="utf-8")  # noqa: SIM115
        self.counts: Counter[str | None] = Counter()

    def add(self, outcome: Outcome) -> None:
        """Take the next result."""
        view = outcome.view
        reasons = view.notes or [outcome.record["error"] or view.verdict]
        self._add_case(outcome.source, view.status, reasons, outcome.record["warnings"])

    def close(self, closing: Closing) -> None:
        """Write the file."""
        conclusion = closing.conclusion
        if conclusion:
            entries = [f"{label}: {words}" for label, words in closing.page.items()]
            reasons = entries or [conclusion.error or conclusion.view.verdict]
            self._add_case(conclusion.key, conclusion.view.status, reasons, ())
        counts = (
            f'tests="{self.counts.total()}" failures="{self.counts["failure"]}" '
            f'errors="{self.counts["error"]}"'
        )
        self.stream.write(
            f'<?xml version="1.0" encoding="UTF-8"?>\n<testsuites {counts}>\n'
            f'<testsuite name="texstat {self.run.command}" {counts} '
            f'skipped="{self.counts["skipped"]}" time="0">\n'
        )
        with self.cases:
            self.cases.seek(0)
            shutil.copyfileobj(self.cases, self.stream)
        self.stream.write("</testsuite>\n</testsuites>\n")

    def _add_case(
        self, name: str, status: Status, reasons: Sequence[str], warnings: Sequence[str]
    ) -> None:
        inconclusive = "skipped" if self.run.allow_inconclusive else "failure"
        tag = {"passed": None, "error": "error", "inconclusive": inconclusive}.get(
            status, "failure"
        )
        case = ElementTree.Element(
            "testcase", classname=f"texstat.{self.run.command}", name=visible(name), time="0"
        )
        if tag:
            lines = [visible(reason) for reason in reasons]
            ElementTree.SubElement(case, tag, message=lines[0]).text = "\n".join(lines)
        if warnings:
            ElementTree.SubElement(case, "system-out").text = "\n".join(map(visible, warnings))
        self.counts[tag] += 1
        self.cases.write(ElementTree.tostring(case, "unicode") + "\n")
