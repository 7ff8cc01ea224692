"""`texstat scan`."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import TYPE_CHECKING, Any, get_args

import click

from texstat_cli.cli import options
from texstat_cli.cli.config import configured
from texstat_cli.cli.help import Command, examples, flag, option
from texstat_cli.errors import SettingsError
from texstat_cli.report.text import count_of, visible
from texstat_cli.settings import Feature, ScanMethod, ScanSettings, require

if TYPE_CHECKING:
    from texstat_cli.cli.session import Session
    from texstat_cli.engine.field import Field
    from texstat_cli.io.discover import Input
    from texstat_cli.results.scan import Reference

PRIEBE = "Priebe's methods"


@click.command(
    cls=Command,
    short_help="Find where a texture differs.",
    epilog=examples(
        "scan casting.tif --out maps --plot",
        "scan --reference good --save-reference good.json",
        "scan parts --reference good.json --report parts.html",
        "scan flow.csv",
    ),
)
@options.alpha
@option("--min-area", type=int, metavar="PIXELS", help="Drop smaller regions.")
@option(
    "--reference",
    type=options.PATH,
    help="Known-good images, or a saved reference, to compare with.",
)
@option(
    "--save-reference",
    type=options.PATH,
    metavar="FILE",
    help="Keep the reference in a small .json file.",
)
@flag("--keep-shading", help="Let slow shading raise regions too.")
@option(
    "--window",
    type=int,
    metavar="N",
    help="Side of the window. [default: several; 11 for Priebe's methods]",
)
@option(
    "--method",
    type=click.Choice(get_args(ScanMethod)),
    group=PRIEBE,
    help="Local structure, borrowed strength, or local likelihood. [default: texture]",
)
@option(
    "--stride",
    type=int,
    metavar="N",
    group=PRIEBE,
    help="Step between windows. [default: a third of the window]",
)
@option(
    "--feature",
    type=click.Choice(get_args(Feature)),
    group=PRIEBE,
    help="Grey levels, or their local coefficient of variation. [default: grey]",
)
@option(
    "--regions",
    type=options.PATH,
    group=PRIEBE,
    help="A label image, or a folder of them: compare its regions with each other.",
)
@options.seed
@options.analysis
def scan(**given: Any) -> int:
    """Find regions that differ from the rest of the image, or from known-good images: in brightness, contrast,
    coarseness or direction, and thin cracks and scratches. In a series, find the changepoint.

    INPUTS are files or folders; - reads their paths from standard input. The exit status is 0 if none has a
    region, 1 if any has, and 2 if any could not be analysed.
    """
    from texstat_cli.batch.tasks.scan import ScanTask
    from texstat_cli.cli.session import Session, find_inputs
    from texstat_cli.io.documents import load_reference, save_reference
    from texstat_cli.methods.scan.reference import adopting

    chosen = configured(given)
    path, saves = chosen["reference"], chosen["save_reference"]
    require(path or not saves, "--save-reference needs --reference, the known-good images.")
    require(not saves or saves.lower().endswith(".json"), "--save-reference must end in .json.")
    reference = load_reference(path) if path and path.lower().endswith(".json") else None
    settings = adopting(options.build(ScanSettings, chosen), reference)
    require(
        settings.method != "texture" or not chosen["regions"],
        "--regions goes with --method borrowed.",
    )
    good = (
        find_inputs([path], chosen | {"include": (), "exclude": ()})
        if path and not reference
        else []
    )
    sources = [*(item.path for item in good), *([path] if reference else [])]
    # With no inputs, the reference is only made and saved.
    session = Session.start(
        chosen if chosen["inputs"] or not saves else chosen | {"inputs": (path,)},
        ScanTask,
        sources=sources,
        saves=saves,
    )
    if good:
        reference = _from_images(good, settings, session)
    if saves and reference:
        save_reference(reference, saves)
        if not chosen["inputs"]:
            if not chosen["quiet"] and chosen["format"] == "table":
                click.echo(
                    visible(f"Written: {saves}, from {count_of(reference.images, 'good image')}.")
                )
            return 0
    settings = replace(settings, alpha=session.alpha)
    shown = vars(settings) | {name: chosen[name] for name in ("alpha_for", "reference", "regions")}
    return session.run(ScanTask(settings, reference, chosen["regions"]), shown)


def _from_images(good: list[Input], settings: ScanSettings, session: Session) -> Reference:
    from texstat_cli.batch.shared import measure_all
    from texstat_cli.engine.threads import cores
    from texstat_cli.methods.scan.reference import reference_from

    workers = replace(session.workers, jobs=min(len(good), session.options["jobs"] or cores()))

    def over_images(measure: Callable[[Field], Any]) -> Iterator[Any]:
        for item, found in measure_all(measure, good, session.read, workers):
            if isinstance(found, str):
                raise SettingsError(f"the reference image {item.path} {found}")
            yield found

    return reference_from(over_images, settings)
