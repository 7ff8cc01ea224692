"""Options that several commands share, each declared once."""

from __future__ import annotations

from dataclasses import fields
from typing import TYPE_CHECKING, Any, TypeVar

import click

from texstat_cli.cli import values
from texstat_cli.cli.help import combined, flag, option
from texstat_cli.settings import ALPHA

if TYPE_CHECKING:
    from _typeshed import DataclassInstance

Settings = TypeVar("Settings", bound="DataclassInstance")
Options = dict[str, Any]

PATH = click.Path(readable=False)


def build(kind: type[Settings], options: Options, **others: Any) -> Settings:
    """Options and settings have the same names. One that was not given keeps its default."""
    given = {
        field.name: options[field.name]
        for field in fields(kind)
        if options.get(field.name) is not None
    }
    return kind(**given | others)


fit = option(
    "--fit",
    type=values.RANGE,
    help="Block sides to fit the slopes over. [default: 1/16 to 1/4 of the shorter side]",
)
seed = option("--seed", type=int, default=0, metavar="N", help="Seed of the random numbers.")
alpha = combined(
    option(
        "--alpha", type=values.SHARE, default=ALPHA, metavar="P", help="Chance of a false alarm."
    ),
    option(
        "--alpha-for",
        type=click.Choice(["image", "batch"]),
        default="image",
        group="Batches",
        help="Whether alpha holds for each image, or for the whole run.",
    ),
)
output = combined(
    option(
        "--format",
        type=click.Choice(["table", "json", "jsonl", "csv"]),
        default="table",
        group="Output",
        help="What goes to standard output.",
    ),
    option(
        "--out",
        "-o",
        type=PATH,
        metavar="DIR",
        group="Output",
        help="Write tables, maps and images here.",
    ),
    flag("--plot", group="Output", help="Add figures to --out."),
    option(
        "--plot-format",
        type=click.Choice(["png", "pdf", "svg"]),
        default="png",
        group="Output",
        help="File type of the figures.",
    ),
    flag("--overwrite", group="Output", help="Replace earlier outputs in --out."),
    flag(
        "--quiet",
        "-q",
        group="Output",
        help="No table and no progress: only errors and the exit status.",
    ),
    option(
        "--jobs",
        "-j",
        type=click.IntRange(1),
        metavar="N",
        group="Batches",
        help="Cores to use. [default: all, within the memory]",
    ),
)
reading = combined(
    option(
        "--mask",
        type=PATH,
        group="Reading files",
        help="Analyse only where this image is not 0; or a folder of masks named as the inputs.",
    ),
    option(
        "--ignore-value",
        type=values.NUMBER,
        group="Reading files",
        help="Leave out pixels of this value, such as a CT slice's surround.",
    ),
    option(
        "--ignore-below",
        type=values.NUMBER,
        group="Reading files",
        help="Leave out pixels darker than this.",
    ),
    option(
        "--crop",
        type=values.CROP,
        group="Reading files",
        help="Analyse only this part, such as 0:690,100:900.",
    ),
    option("--no-crop", is_flag=True, group="Reading files", help="Keep an SEM's data bar."),
    option(
        "--pixel-size",
        type=values.PIXEL_SIZE,
        group="Reading files",
        help="Such as 0.25um. Overrules the file's own.",
    ),
    option(
        "--channel",
        metavar="NAME|N",
        group="Reading files",
        help="The channel to analyse, counting from 1. [default: luminance]",
    ),
    flag("--slices", group="Reading files", help="Judge a stack plane by plane."),
    option(
        "--column",
        metavar="NAME|N",
        group="Reading files",
        help="The column of a CSV file, counting from 1.",
    ),
    option(
        "--decimal",
        type=click.Choice([".", ","]),
        group="Reading files",
        help="A CSV file's decimal mark, where that is ambiguous.",
    ),
)
batch = combined(
    option(
        "--report",
        type=PATH,
        multiple=True,
        metavar="FILE",
        group="Output",
        help="Also write a .html page or JUnit .xml. Repeatable.",
    ),
    flag("--recursive", "-r", group="Batches", help="Go into subfolders."),
    option(
        "--include",
        multiple=True,
        metavar="PATTERN",
        group="Batches",
        help="In folders, take only files like this. Repeatable.",
    ),
    option(
        "--exclude",
        multiple=True,
        metavar="PATTERN",
        group="Batches",
        help="Pass over files and folders like this. Repeatable.",
    ),
    flag("--resume", group="Batches", help="Skip inputs whose results are already in --out."),
    option("--scheduler", metavar="ADDRESS", group="Batches", help="Run on this Dask cluster."),
)
settings_file = combined(
    option(
        "--config",
        type=PATH,
        metavar="FILE",
        group="Settings",
        help="Settings file. [default: the nearest texstat.toml or pyproject.toml]",
    ),
    option("--no-config", is_flag=True, group="Settings", help="Read no settings file."),
)
analysis = combined(
    click.argument("inputs", nargs=-1, type=PATH), output, reading, batch, settings_file
)
