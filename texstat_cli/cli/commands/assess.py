"""`texstat assess`."""

from typing import Any

import click

from texstat_cli.cli.config import Analysis
from texstat_cli.cli.help import examples
from texstat_cli.cli.options import analysis_options, request_from
from texstat_cli.settings.assess import AssessBatchSettings, AssessSettings


@click.command(
    cls=Analysis,
    params=analysis_options(AssessSettings, AssessBatchSettings),
    short_help="Say whether an image is uniform and large enough.",
    epilog=examples(
        "assess micrographs",
        "assess sinter --threshold auto --phase 0 --limit :4%",
        "assess fields --pool --report fields.html",
    ),
)
def assess(**given: Any) -> int:
    """Test whether the mean, the variance and the structure are the same everywhere.

    It also gives the mean or the phase fractions, with a 95% interval.

    INPUTS are files or folders; - reads their paths from standard input. The exit status is 0 if
    all are stationary and within any limit, 1 if any is not or is inconclusive, and 2 if any could
    not be analysed.
    """
    from texstat_cli.batch.commands.assess import run

    return run(request_from(given), AssessSettings.pick(given), AssessBatchSettings.pick(given))
