"""`texstat compare`."""

from typing import Any

import click

from texstat_cli.cli.config import Analysis
from texstat_cli.cli.help import examples
from texstat_cli.cli.options import analysis_options, request_from
from texstat_cli.settings.compare import CompareSettings


@click.command(
    cls=Analysis,
    params=analysis_options(CompareSettings),
    short_help="Say whether two specimens differ, and by how much.",
    epilog=examples(
        "compare lot7 lot8",
        "compare golden lot8 --threshold auto --phase 0 --margin 10%",
    ),
)
def compare(**given: Any) -> int:
    """Test whether specimen B differs from A in its phase fractions or mean, or in size.

    INPUTS are A and B: each a file, or a folder of fields. The exit status is 0 if they are alike
    or equivalent, 1 if they are different or undecided, and 2 if they could not be compared.
    """
    from texstat_cli.batch.commands.compare import run

    return run(request_from(given), CompareSettings.pick(given))
