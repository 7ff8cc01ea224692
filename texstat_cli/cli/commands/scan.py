"""`texstat scan`."""

from typing import Any

import click

from texstat_cli.cli.config import Analysis
from texstat_cli.cli.help import examples
from texstat_cli.cli.options import analysis_options, request_from
from texstat_cli.settings.scan import ScanBatchSettings, ScanSettings


@click.command(
    cls=Analysis,
    params=analysis_options(ScanSettings, ScanBatchSettings),
    short_help="Find where a texture differs.",
    epilog=examples(
        "scan casting.tif --out maps --plot",
        "scan --reference good --save-reference good.json",
        "scan parts --reference good.json --report parts.html",
        "scan flow.csv",
    ),
)
def scan(**given: Any) -> int:
    """Find regions that differ from the rest of the image, or from known-good images.

    They may differ in brightness, colour, contrast, coarseness or direction, or be thin cracks
    and scratches. In a series, it finds steps and pulses.

    INPUTS are files or folders; - reads their paths from standard input. The exit status is 0 if
    none has a region, 1 if any has, and 2 if any could not be analysed.
    """
    from texstat_cli.batch.commands.scan import run

    return run(request_from(given), ScanSettings.pick(given), ScanBatchSettings.pick(given))
