"""`texstat correct`."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING, Any, get_args

import click

from texstat_cli.cli import options
from texstat_cli.cli.config import configured
from texstat_cli.cli.help import Command, examples, flag, option
from texstat_cli.settings import CorrectMethod, CorrectSettings, SampleType, require

if TYPE_CHECKING:
    from texstat_cli.cli.session import Session
    from texstat_cli.results.correct import Shading


@click.command(
    cls=Command,
    short_help="Remove shading, and leave the texture alone.",
    epilog=examples(
        "correct shaded.tif --out flat --plot",
        "correct monday --out flat --shared --save-field lamp.json",
        "correct tuesday --out flat2 --field lamp.json",
    ),
)
@flag("--shared", help="Fit one field to all the inputs: the microscope's own illumination.")
@option("--save-field", type=options.PATH, metavar="FILE", help="Keep that field for later images.")
@option("--field", type=options.PATH, metavar="FILE", help="Apply a field kept earlier.")
@option(
    "--method",
    type=click.Choice(get_args(CorrectMethod)),
    default="auto",
    help="Smooth fitted fields, or the moving window of Blanc et al.",
)
@option("--window", type=int, metavar="N", help="Side of the moving window. [default: 101]")
@flag(
    "--rescale", help="With the moving window, rescale its variance to 0.8-1.2, as the paper does."
)
@option(
    "--dtype",
    type=click.Choice(get_args(SampleType)),
    help="Type of the output. [default: the input's, or float32 if that would clip]",
)
@options.analysis
def correct(**given: Any) -> int:
    """Remove uneven lighting: ramps, vignetting and shadows, added or multiplied. The corrected images go to
    --out, with their type and grey scale unchanged.

    INPUTS are files or folders; - reads their paths from standard input.
    """
    from texstat_cli.batch.tasks.correct import CorrectTask
    from texstat_cli.cli.session import Session

    chosen = configured(given)
    settings = options.build(CorrectSettings, chosen)
    require(chosen["out"], "correct needs --out, the folder for the corrected images.")
    require(
        (chosen["save_field"] or ".json").lower().endswith(".json"),
        "--save-field must end in .json.",
    )
    fits = chosen["shared"] or chosen["save_field"]
    require(
        not (fits and chosen["field"]),
        "--field applies a kept field, so it cannot go with --shared or --save-field.",
    )
    require(
        settings.method == "auto" or not (fits or chosen["field"]),
        "--method local has no field to share or keep.",
    )
    session = Session.start(chosen, CorrectTask, saves=chosen["save_field"])
    require(
        chosen["shared"] or not fits or len(session.inputs) == 1,
        "--save-field keeps one field. For several inputs, add --shared.",
    )
    shown = vars(settings) | {name: chosen[name] for name in ("shared", "field")}
    return session.run(CorrectTask(settings, _shading(session)), shown)


def _shading(session: Session) -> Shading | None:
    from texstat_cli.batch.shared import measure_all
    from texstat_cli.io.documents import load_field, save_field
    from texstat_cli.methods.correct.flatten import shading_blocks
    from texstat_cli.methods.correct.shading import fit_shading

    chosen = session.options
    if chosen["field"]:
        return load_field(chosen["field"])
    if not (chosen["shared"] or chosen["save_field"]):
        return None
    # A file that cannot be read is reported when its turn comes to be corrected.
    measured = measure_all(shading_blocks, session.inputs, session.read, session.workers)
    shading = fit_shading(
        replace(blocks, name=item.path) for item, blocks in measured if not isinstance(blocks, str)
    )
    if chosen["save_field"]:
        save_field(shading, chosen["save_field"])
    return shading
