"""Send a stream of outcomes to standard output and the reports, and choose the exit status."""

import io
import sys
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO

from texstat_cli.io.write import atomic
from texstat_cli.methods.measure.digest import Digest
from texstat_cli.report import data, text
from texstat_cli.report.outcome import Closing, Conclusion, Outcome, Renderer, Run, Status
from texstat_cli.settings.batch import OutputSettings

PASSED = 0
FAILED = 1
ERROR = 2

# It is given the path and the digest of each picture that has one.
Conclude = Callable[[list[tuple[str, Digest]]], Conclusion]
# So few failures may all be real.
FEW = 4


def deliver(
    run: Run,
    results: Iterable[list[Outcome]],
    output: OutputSettings,
    files: Sequence[Path] = (),
    conclude: Conclude | None = None,
) -> int:
    """Render results as they arrive."""
    verdicts = Counter[str]()
    statuses = Counter[Status]()
    digested = []
    with ExitStack() as stack:
        renderers = [stack.enter_context(_file_renderer(path, run)) for path in files]
        if not (output.quiet and output.format == "table"):
            renderers.append(_renderer(output.format, run, sys.stdout))
        with progress(run, output) as advance:
            for outcomes in results:
                for outcome in outcomes:
                    if outcome.record["error"]:
                        _complain(f"{outcome.source}: {outcome.record['error']}")
                    for renderer in renderers:
                        renderer.add(outcome)
                    verdicts[outcome.view.verdict] += 1
                    statuses[outcome.view.status] += 1
                    if outcome.digest:
                        digested.append(
                            (outcome.record["input"], Digest.from_plain(outcome.digest))
                        )
                advance()
        summary = _summary(verdicts)
        if statuses["failed"] > max(statuses.total() / 2, FEW):
            summary = f"{summary} {run.if_most_fail}".strip()
        conclusion = conclude(digested) if conclude else None
        if conclusion:
            statuses["error" if conclusion.error else conclusion.view.status] += 1
            if conclusion.error:
                _complain(f"texstat: {conclusion.error}")
        for renderer in renderers:
            renderer.close(Closing(summary, conclusion))
    return _exit_status(statuses, run)


def announce(message: str, output: OutputSettings) -> None:
    """Print a line for people, unless standard output is for a program or is to be quiet."""
    if not output.quiet and output.format == "table":
        print(text.visible(message))


def _complain(message: str) -> None:
    print(text.visible(message), file=sys.stderr)


def _exit_status(statuses: Counter[Status], run: Run) -> int:
    if statuses["error"]:
        return ERROR
    excused = ("passed", "inconclusive") if run.allow_inconclusive else ("passed",)
    if statuses.keys() - excused:
        return FAILED
    return PASSED


def _summary(verdicts: Counter[str]) -> str:
    listed = ", ".join(
        f"{count:,} {'not analysed' if verdict == 'error' else verdict.lower()}"
        for verdict, count in verdicts.most_common()
    )
    return f"{text.count_of(verdicts.total(), 'image')}: {listed}."


def _renderer(kind: str, run: Run, stream: IO[str]) -> Renderer:
    if kind == "table":
        from texstat_cli.report.terminal import Terminal

        return Terminal(stream)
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
def _file_renderer(path: Path, run: Run) -> Iterator[Renderer]:
    with atomic(path) as file, io.TextIOWrapper(file, "utf-8", newline="") as stream:
        yield _renderer(path.name.lower().rpartition(".")[2], run, stream)


@contextmanager
def progress(run: Run, output: OutputSettings) -> Iterator[Callable[[], None]]:
    """Show a bar, but only on a terminal, and not between the lines of streamed results."""
    streams_to_terminal = output.format != "table" and sys.stdout.isatty()
    if output.quiet or streams_to_terminal or not sys.stderr.isatty():
        yield lambda: None
        return
    from rich import console
    from rich import progress as bars

    alone = run.inputs == 1
    columns = (
        (bars.TimeElapsedColumn(),)
        if alone
        else (bars.MofNCompleteColumn(), bars.TimeRemainingColumn())
    )
    with bars.Progress(
        run.command,
        bars.BarColumn(),
        *columns,
        console=console.Console(stderr=True),
        transient=True,
        # A batch forks its workers, which a refreshing thread would make unsafe.
        auto_refresh=alone,
        redirect_stdout=False,
    ) as bar:
        task = bar.add_task("", total=None if alone else run.inputs)
        bar.refresh()
        yield lambda: bar.update(task, advance=1, refresh=True)
