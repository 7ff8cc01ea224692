"""`texstat assess`."""

from __future__ import annotations

import functools
from dataclasses import replace
from typing import TYPE_CHECKING, Any, get_args

import click

from texstat_cli.cli import options, values
from texstat_cli.cli.config import configured
from texstat_cli.cli.help import Command, examples, flag, option
from texstat_cli.errors import InputError
from texstat_cli.settings import AssessSettings, Rule

if TYPE_CHECKING:
    from texstat_cli.report.outcome import Closing, Outcome


@click.command(
    cls=Command,
    short_help="Say whether an image is uniform and large enough.",
    epilog=examples(
        "assess micrographs --tolerance 0.15",
        "assess pores.png --threshold otsu --precision 2%",
        "assess fields --pool --report fields.html",
    ),
)
@option(
    "--tolerance",
    type=values.TOLERANCE,
    help="Drift that is acceptable: 0.15, or mean=0.15,structure=0.05. [default: 0]",
)
@options.alpha
@option("--checks", type=values.NAMES, help="Any of mean,variance,structure. [default: all]")
@option(
    "--rule",
    type=click.Choice(get_args(Rule)),
    default="test",
    help="The calibrated test, or the rule of Blanc et al. on slopes.",
)
@options.fit
@option(
    "--precision",
    type=values.SHARE,
    group="Measurement",
    help="Say how much to image for this relative precision, such as 2%.",
)
@option(
    "--threshold",
    type=values.THRESHOLD,
    group="Measurement",
    help="Segment first: higher values become phase 1.",
)
@option(
    "--phase",
    type=values.NUMBER,
    metavar="LABEL",
    group="Measurement",
    help="Judge and measure only this phase.",
)
@flag("--grey", group="Measurement", help="Read an image with few levels as grey, not as labels.")
@flag("--pool", group="Measurement", help="Combine the inputs as fields of one specimen.")
@flag(
    "--diagnose",
    group="Measurement",
    help="Name the stochastic, harmonic and evanescent components.",
)
@flag(
    "--allow-inconclusive",
    group="Batches",
    help="Do not exit with 1 for an image that is too small to judge.",
)
@options.analysis
def assess(**given: Any) -> int:
    """Test whether the mean, the variance and the structure are the same everywhere, and give the mean or the
    phase fractions with a 95% interval.

    INPUTS are files or folders; - reads their paths from standard input. The exit status is 0 if all are
    stationary, 1 if any is not or is inconclusive, and 2 if any could not be analysed.
    """
    from texstat_cli.batch.tasks.assess import AssessTask
    from texstat_cli.cli.session import Session

    chosen = configured(given)
    asked = options.build(AssessSettings, chosen)
    session = Session.start(chosen, AssessTask)
    settings = replace(asked, alpha=session.alpha)
    shown = vars(settings) | {name: chosen[name] for name in ("alpha_for", "pool")}
    return session.run(
        AssessTask(settings, chosen["pool"]),
        shown,
        functools.partial(_pooled, asked) if chosen["pool"] else None,
    )


def _pooled(settings: AssessSettings, closing: Closing, outcomes: list[Outcome]) -> Closing:
    from texstat_cli.cli.deliver import complain
    from texstat_cli.methods.assess.pool import Digest, pool_fields
    from texstat_cli.report.views.pool import describe
    from texstat_cli.results import plain

    try:
        pooled = pool_fields(
            [Digest(**outcome.digest) for outcome in outcomes if outcome.digest],
            settings.alpha,
            settings.precision,
        )
    except InputError as error:
        complain(f"texstat: {error}")
        return replace(closing, extra={"pooled": None}, status="error")
    closing = replace(closing, extra={"pooled": plain(pooled)}, page=describe(pooled))
    return replace(closing, status="passed" if pooled.verdict == "consistent" else "failed")
