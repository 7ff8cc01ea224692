"""JUnit XML, as GitLab and Jenkins read it."""

from __future__ import annotations

import shutil
import tempfile
from collections import Counter
from typing import IO
from xml.etree import ElementTree

from texstat_cli.report.outcome import Closing, Outcome, Run, View
from texstat_cli.report.text import visible


class JUnit:
    """The counts come first in the file, so the cases wait on disk."""

    def __init__(self, run: Run, stream: IO[str]) -> None:
        self.run, self.stream = run, stream
        self.cases = tempfile.TemporaryFile("w+", encoding="utf-8")  # noqa: SIM115
        self.counts: Counter[str | None] = Counter()

    def add(self, outcome: Outcome) -> None:
        view, record = outcome.view, outcome.record
        inconclusive = "skipped" if self.run.allow_inconclusive else "failure"
        tag = {"failed": "failure", "error": "error", "inconclusive": inconclusive}.get(view.status)
        name = record["input"] + (f" [{record['slice']}]" if "slice" in record else "")
        case = ElementTree.Element(
            "testcase", classname=f"texstat.{self.run.command}", name=visible(name), time="0"
        )
        if tag:
            lines = [visible(line) for line in view.notes or [record["error"] or view.verdict]]
            ElementTree.SubElement(case, tag, message=lines[0]).text = "\n".join(lines)
        if record["warnings"]:
            ElementTree.SubElement(case, "system-out").text = "\n".join(
                map(visible, record["warnings"])
            )
        self.counts[tag] += 1
        self.cases.write(ElementTree.tostring(case, "unicode") + "\n")

    def close(self, closing: Closing) -> None:
        if closing.status:
            notes = [f"{label}: {words}" for label, words in closing.page.items()]
            self.add(
                Outcome(
                    "pooled",
                    {"input": "pooled", "warnings": [], "error": None},
                    View(closing.status, closing.status, notes=notes),
                )
            )
        counts = f'tests="{self.counts.total()}" failures="{self.counts["failure"]}" errors="{self.counts["error"]}"'
        self.stream.write(f'<?xml version="1.0" encoding="UTF-8"?>\n<testsuites {counts}>\n')
        self.stream.write(
            f'<testsuite name="texstat {self.run.command}" {counts} skipped="{self.counts["skipped"]}" time="0">\n'
        )
        with self.cases:
            self.cases.seek(0)
            shutil.copyfileobj(self.cases, self.stream)
        self.stream.write("</testsuite>\n</testsuites>\n")
