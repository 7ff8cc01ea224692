"""The progress bar."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from texstat_cli.report.outcome import Run
from texstat_cli.settings.batch import OutputSettings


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
