"""`texstat curve`."""

from typing import Any

import click

from texstat_cli.cli.config import Analysis
from texstat_cli.cli.help import examples
from texstat_cli.cli.options import analysis_options, request_from
from texstat_cli.settings.curve import CurveSettings


@click.command(
    cls=Analysis,
    params=analysis_options(CurveSettings),
    short_help="Measure how block means and variances settle with size.",
    epilog=examples(
        "curve steel.tif",
        "curve steel.tif --predict --out curves --plot",
        "curve images --sides 4,8,16,32 --format csv",
    ),
)
def curve(**given: Any) -> int:
    """Measure the variance of block means and of block variances against block size.

    INPUTS are files or folders; - reads their paths from standard input.
    """
    from texstat_cli.batch.commands.curve import run

    return run(request_from(given), CurveSettings.pick(given))
