"""`texstat correct`."""

from typing import Any

import click

from texstat_cli.cli.config import Analysis
from texstat_cli.cli.help import examples
from texstat_cli.cli.options import analysis_options, request_from
from texstat_cli.settings.correct import CorrectBatchSettings, CorrectSettings


@click.command(
    cls=Analysis,
    params=analysis_options(CorrectBatchSettings, CorrectSettings),
    short_help="Remove shading, and leave the material alone.",
    epilog=examples(
        "correct shaded.tif --out flat --plot",
        "correct mosaic.tif --out flat --tiles",
        "correct monday --out flat --shared --save-field lamp.json",
        "correct tuesday --out flat2 --field lamp.json",
    ),
)
def correct(**given: Any) -> int:
    """Remove uneven lighting: ramps, vignetting and shadows, added or multiplied.

    Layers, welds and large features stay as they are. The corrected images go to --out, with
    their type and grey scale unchanged.

    INPUTS are files or folders; - reads their paths from standard input.
    """
    from texstat_cli.batch.commands.correct import run

    settings = CorrectSettings.pick(given)
    return run(request_from(given), settings, CorrectBatchSettings.pick(given))
