"""Send a stream of outcomes to standard output, the reports and the progress bar, and choose the exit status."""

from __future__ import annotations

import io
import sys
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO

from texstat_cli.cli.options import Options
from texstat_cli.io.write import atomic
from texstat_cli.report import data, text
from texstat_cli.report.outcome import Closing, Outcome, Renderer, Run

PASSED, FAILED, ERROR = 0, 1, 2

# From the closing so far, the final one.
Finish = Callable[[Closing, list[Outcome]], Closing]


def complain(message: str) -> None:
    print(text.visible(message), file=sys.stderr)


def deliver(
    run: Run,
    results: Iterable[list[Outcome]],
    options: Options,
    files: Sequence[Path] = (),
    finish: Finish | None = None,
) -> int:
    """`files` are reports and tables, whose extensions say which. `finish` gets the outcomes that have a digest."""
    statuses = {
        "passed": PASSED,
        "failed": FAILED,
        "error": ERROR,
        "inconclusive": PASSED if run.allow_inconclusive else FAILED,
    }
    status, counts, digested = PASSED, Counter[str](), []
    with ExitStack() as stack:
        renderers = [
            _renderer(path.suffix.lower()[1:], run, stack.enter_context(_text_file(path)))
            for path in files
        ]
        if not (options["quiet"] and options["format"] == "table"):
            renderers.append(_renderer(options["format"], run, sys.stdout))
        with _progress(run, options) as advance:
            for outcomes in results:
                for outcome in outcomes:
                    if message := outcome.record["error"]:
                        where = f" [{outcome.record['slice']}]" if "slice" in outcome.record else ""
                        complain(f"{outcome.record['input']}{where}: {message}")
                    for renderer in renderers:
                        renderer.add(outcome)
                    status = max(status, statuses[outcome.view.status])
                    counts[outcome.view.verdict] += 1
                    if outcome.digest:
                        digested.append(
                            Outcome(outcome.name, {}, outcome.view, digest=outcome.digest)
                        )
                advance()
        closing = Closing(dict(counts), _summary(counts, run))
        if finish:
            closing = finish(closing, digested)
            status = max(status, statuses[closing.status or "passed"])
        for renderer in renderers:
            renderer.close(closing)
    return status


def _summary(counts: Counter[str], run: Run) -> str:
    listed = ", ".join(
        f"{count:,} {'not analysed' if verdict == 'error' else verdict.lower()}"
        for verdict, count in counts.most_common()
    )
    summary = f"{text.count_of(counts.total(), 'image')}: {listed}."
    if (alpha := run.settings.get("alpha")) is None or run.settings.get("rule") == "slope":
        return summary
    by_chance = text.number(alpha * (counts.total() - counts["error"]), 1)
    return f"{summary} If all were uniform, chance alone would fail {by_chance} on average (alpha {alpha:.2g} each)."


def _renderer(kind: str, run: Run, stream: IO[str]) -> Renderer:
    if kind == "table":
        from texstat_cli.report.terminal import Terminal

        return Terminal(run, stream)
    if kind == "html":
        from texstat_cli.report.html import Html

        return Html(run, stream)
    if kind == "xml":
        from texstat_cli.report.junit import JUnit

        return JUnit(run, stream)
    plain: dict[str, Callable[[Run, IO[str]], Renderer]] = {
        "json": data.Json,
        "jsonl": data.JsonLines,
        "csv": data.Csv,
    }
    return plain[kind](run, stream)


@contextmanager
def _text_file(path: Path) -> Iterator[IO[str]]:
    with atomic(path) as file, io.TextIOWrapper(file, "utf-8", newline="") as stream:
        yield stream


@contextmanager
def _progress(run: Run, options: Options) -> Iterator[Callable[[], None]]:
    """Only on a terminal, and not between the lines of streamed results."""
    if (
        options["quiet"]
        or not sys.stderr.isatty()
        or (options["format"] != "table" and sys.stdout.isatty())
    ):
        yield lambda: None
        return
    from rich.console import Console
    from rich.progress import (
        BarColumn,
        MofNCompleteColumn,
        Progress,
        TimeElapsedColumn,
        TimeRemainingColumn,
    )

    # A batch forks its workers, which a refreshing thread would make unsafe.
    alone = run.inputs == 1
    columns = (TimeElapsedColumn(),) if alone else (MofNCompleteColumn(), TimeRemainingColumn())
    with Progress(
        run.command,
        BarColumn(),
        *columns,
        console=Console(stderr=True),
        transient=True,
        auto_refresh=alone,
        redirect_stdout=False,
    ) as bar:
        task = bar.add_task("", total=None if alone else run.inputs)
        bar.refresh()
        yield lambda: bar.update(task, advance=1, refresh=True)
