"""`texstat curve`."""

from __future__ import annotations

from typing import Any, get_args

import click

from texstat_cli.cli import options, values
from texstat_cli.cli.config import configured
from texstat_cli.cli.help import Command, examples, flag, option
from texstat_cli.settings import CurveSettings, Sampling


@click.command(
    cls=Command,
    short_help="Measure how block means and variances settle with size.",
    epilog=examples(
        "curve steel.tif",
        "curve steel.tif --predict --out curves --plot",
        "curve images --sides 4,8,16,32 --format csv",
    ),
)
@option(
    "--sides",
    type=values.SIDES,
    help="Block sides, such as 2,4,8. [default: 2 to a quarter of the image]",
)
@option(
    "--sampling",
    type=click.Choice(get_args(Sampling)),
    default="overlapping",
    help="How the blocks are laid.",
)
@options.fit
@flag("--predict", help="Add the curve that the autocovariance predicts.")
@options.seed
@options.analysis
def curve(**given: Any) -> int:
    """Measure the variance of block means and of block variances against block size, and fit their slopes.

    INPUTS are files or folders; - reads their paths from standard input.
    """
    from texstat_cli.batch.tasks.curve import CurveTask
    from texstat_cli.cli.session import Session

    chosen = configured(given)
    settings = options.build(CurveSettings, chosen)
    return Session.start(chosen, CurveTask).run(CurveTask(settings), vars(settings))
