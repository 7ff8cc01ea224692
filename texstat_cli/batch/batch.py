"""One run of a command over its inputs."""

import hashlib
import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import Any

from texstat_cli import __version__
from texstat_cli.batch import guard
from texstat_cli.batch.inputs import count_pictures, files_under
from texstat_cli.batch.job import Failure, Job, Task, failed, measure_input, run_job
from texstat_cli.batch.journal import stamp
from texstat_cli.batch.outputs import Wanted
from texstat_cli.batch.plan import OtherFiles, Plan
from texstat_cli.batch.run import Workers, default_jobs, run_all
from texstat_cli.engine.machine import cores
from texstat_cli.io.discover import Input
from texstat_cli.io.write import remove_abandoned
from texstat_cli.methods.prepare.specimen import Specimen
from texstat_cli.report.deliver import Conclude, deliver
from texstat_cli.report.outcome import Layout, Run
from texstat_cli.results import plain
from texstat_cli.settings.batch import Request
from texstat_cli.settings.shared import AlphaFor


@contextmanager
def open_batch(
    request: Request, layout: Layout, others: OtherFiles | None = None
) -> Iterator[Batch]:
    """Find the inputs, refuse any clash of files, and hold `--out` until the run ends."""
    plan = Plan(request, layout, others or OtherFiles())
    plan.refuse_clashes()
    with ExitStack() as stack:
        if request.batch.out:
            only_stem = None if plan.summary else plan.stems[0]
            stack.enter_context(guard.locked(request.batch.out, layout.command, only_stem))
            plan.refuse_clashes()  # another run may have ended just before the lock was taken
            if request.batch.resume or request.batch.overwrite:
                remove_abandoned(request.batch.out)
        yield Batch(plan)


class Batch:
    """A plan that may go ahead: `measure` looks at inputs first, and `run` analyses them."""

    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        self.inputs = plan.inputs
        self.read = plan.request.read
        self.options = plan.request.batch
        self.wanted = Wanted(
            out=self.options.out or None,
            plot=self.options.plot_format if self.options.plot else None,
            thumbnails=any(path.suffix.lower() == ".html" for path in plan.reports),
            base=Path.cwd() if self.options.scheduler else Path(),
        )

    def alpha_each(self, alpha: float, alpha_for: AlphaFor) -> float:
        """Return alpha for one picture: alpha / pictures if it is for the batch (Bonferroni)."""
        if alpha_for == "image":
            return alpha
        return alpha / sum(count_pictures(item, self.read) for item in self.inputs)

    def measure[Value](
        self, measure: Callable[[Specimen], Value], inputs: Sequence[Input] | None = None
    ) -> Iterator[tuple[Input, Value | Failure]]:
        """Measure every picture, for work that needs them all before any can be answered."""
        inputs = self.inputs if inputs is None else inputs
        workers, threads = self._workers(inputs)
        calls = [(measure, item, self.read, self.wanted.base, threads) for item in inputs]
        results: Iterator[list[Value | Failure]] = run_all(
            measure_input, calls, workers, lambda _, why: [Failure(why)]
        )
        for item, values in zip(inputs, results, strict=True):
            for value in values:
                yield item, value

    def run(
        self,
        task: Task,
        settings: Mapping[str, Any],
        *,
        allow_inconclusive: bool = False,
        if_most_fail: str = "",
        conclude: Conclude | None = None,
    ) -> int:
        """Run a task on every picture, and deliver the results."""
        plan = self.plan
        shown = plain(settings) | plain(self.read)
        workers, threads = self._workers(self.inputs)
        job = Job(
            command=plan.layout.command,
            task=task,
            read=self.read,
            wanted=self.wanted,
            settings=shown,
            fingerprint=self._fingerprint(task) if self.wanted.out else "",
            resume=self.options.resume,
            threads=threads,
        )
        run = Run(
            layout=plan.layout,
            settings=shown,
            inputs=len(self.inputs),
            allow_inconclusive=allow_inconclusive,
            if_most_fail=if_most_fail,
            command_line=plan.request.command_line,
        )
        calls = [(job, item, stem) for item, stem in zip(self.inputs, plan.stems, strict=True)]
        results = run_all(run_job, calls, workers, lambda call, why: [failed(call[1], why)])
        files = [*plan.reports, plan.summary] if plan.summary else plan.reports
        plan.note_shared_files()
        with closing(results):
            status = deliver(run, results, self.options, files, conclude)
        plan.note_shared_files()
        return status

    def _workers(self, inputs: Sequence[Input]) -> tuple[Workers, int]:
        """Choose the workers, and share the cores that are left among them as threads."""
        jobs = self.options.jobs or default_jobs(item.path for item in inputs)
        workers = Workers(min(len(inputs), jobs), self.options.scheduler, self.wanted.out)
        if workers.scheduler:
            return workers, 1
        return workers, max(1, (self.options.jobs or cores()) // workers.jobs)

    def _fingerprint(self, task: Task) -> str:
        companions = filter(None, self.plan.others.companions)
        stamps = [stamp(Path(path)) for given in companions for path in files_under(given)]
        described = plain((__version__, task, self.read, self.wanted, stamps))
        return hashlib.sha256(json.dumps(described, default=str).encode()).hexdigest()
