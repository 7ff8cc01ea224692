"""`texstat synth`: a subcommand for each model."""

from __future__ import annotations

import os
from contextlib import closing
from typing import Any, get_args

import click

from texstat_cli.cli import options, values
from texstat_cli.cli.help import Command, combined, examples, option
from texstat_cli.models import MODELS, Parameter, SynthSettings, Texture, Trend, TrendIn
from texstat_cli.settings import SampleType, require

TRENDS = "Trends and anomalies"

shared = combined(
    option(
        "--size",
        type=values.SIZE,
        default="512",
        help="A side, or WIDTHxHEIGHT, or WIDTHxHEIGHTxDEPTH.",
    ),
    option(
        "--dimensions",
        type=click.IntRange(1, 3),
        metavar="1|2|3",
        help="With one side: a series, a square or a cube. [default: 2]",
    ),
    option("--count", type=click.IntRange(1), default=1, metavar="N", help="How many images."),
    options.seed,
    option(
        "--dtype",
        type=click.Choice(get_args(SampleType)),
        default=SynthSettings.dtype,
        help="Type of the pixels.",
    ),
    option(
        "--level",
        type=values.NUMBER,
        help="Grey level at the middle of the texture. [default: mid-grey]",
    ),
    option(
        "--contrast",
        type=values.NUMBER,
        help="Standard deviation, or half the step between two phases. [default: 24 of 255]",
    ),
    option("--blur", type=values.NUMBER, help="Gaussian blur, in pixels."),
    option(
        "--noise", type=values.NUMBER, help="White noise, in standard deviations of the texture."
    ),
    option(
        "--trend", type=click.Choice(get_args(Trend)), group=TRENDS, help="Shape of a slow trend."
    ),
    option(
        "--trend-in",
        type=click.Choice(get_args(TrendIn)),
        default=SynthSettings.trend_in,
        group=TRENDS,
        help="What follows it. texture fades to --second.",
    ),
    option(
        "--drift",
        type=values.NUMBER,
        default=SynthSettings.drift,
        group=TRENDS,
        help="Its size, as assess reports it.",
    ),
    option(
        "--second",
        type=values.TEXTURE,
        group=TRENDS,
        help="Another texture, such as gaussian,length=8.",
    ),
    option(
        "--anomalies",
        type=int,
        metavar="N",
        group=TRENDS,
        help="Plant this many discs of --second.",
    ),
    option(
        "--anomaly-radius",
        type=values.NUMBER,
        default=SynthSettings.anomaly_radius,
        group=TRENDS,
        help="Their radius, in pixels.",
    ),
    option("--name", group="Output", help="Start of the file names. [default: the model]"),
    option(
        "--type",
        type=click.Choice(["tif", "png", "npy"]),
        group="Output",
        help="File type. [default: tif, or npy for a series]",
    ),
    options.output,
)


@click.group(
    short_help="Make test textures whose truth is known.",
    subcommand_metavar="MODEL [OPTIONS]",
    epilog=examples(
        "synth grains --out made --count 10",
        "synth wold --trend ramp --out made",
        "synth two-phase --help",
    ),
)
def synth() -> None:
    """Make seeded textures, with trends and anomalies if you wish. The truth is written beside each image."""


def _make(model: str, chosen: options.Options) -> int:
    from texstat_cli.batch import outputs
    from texstat_cli.batch.run import Workers, run_all
    from texstat_cli.batch.synth import TRUTH_SUFFIXES, make
    from texstat_cli.cli.deliver import deliver
    from texstat_cli.cli.session import delivery_of
    from texstat_cli.engine.threads import cores
    from texstat_cli.report.outcome import Run
    from texstat_cli.report.views.synth import COLUMNS
    from texstat_cli.results import plain

    settings, count, name = _settings(model, chosen), chosen["count"], chosen["name"] or model
    kind, delivery = (
        chosen["type"] or ("npy" if len(settings.shape) == 1 else "tif"),
        delivery_of(chosen),
    )
    require(delivery.out, "synth needs --out, the folder for the images.")
    require(
        kind != "png" or (len(settings.shape) == 2 and settings.dtype != "float32"),
        "A PNG holds one image of integers.",
    )
    require(kind == "npy" or len(settings.shape) > 1, "A series is written as npy.")
    require(
        os.path.basename(name) == name, "--name is the start of a file's name, without a folder."
    )
    stems = (
        [name]
        if count == 1
        else [f"{name}_{index:0{max(3, len(str(count - 1)))}d}" for index in range(count)]
    )
    suffixes = (f".{kind}", f".truth.{delivery.plot}", *TRUTH_SUFFIXES)
    earlier = list(outputs.existing(chosen["out"], stems, suffixes))
    outputs.refuse_clashes(earlier, (), (), overwrite=chosen["overwrite"])
    for path in earlier:  # it would be the truth of another image
        if ".truth." in path.name[len(name) :]:
            path.unlink()
    calls = [(settings, index, stem, kind, delivery) for index, stem in enumerate(stems)]
    with closing(
        run_all(make, calls, Workers(min(count, chosen["jobs"] or cores())), _lost)
    ) as made:
        return deliver(
            Run("synth", plain(settings), COLUMNS, count), ([outcome] for outcome in made), chosen
        )


def _lost(call: object, why: str) -> Any:
    raise MemoryError


def _settings(model: str, chosen: options.Options) -> SynthSettings:
    size, dimensions = chosen["size"], chosen["dimensions"]
    require(len(size) == 1 or dimensions in (None, len(size)), "--size and --dimensions disagree.")
    texture = Texture(model, {name: chosen[name] for name in MODELS[model].parameters})
    return options.build(
        SynthSettings,
        chosen,
        texture=texture,
        shape=size * (dimensions or 2) if len(size) == 1 else size,
    )


def _option(name: str, parameter: Parameter) -> Any:
    kind = click.Choice(parameter.choices) if parameter.choices else values.NUMBER
    return option(f"--{name}", type=kind, default=parameter.default, help=parameter.help)


def _add_model(model: str) -> None:
    @synth.command(
        model,
        cls=Command,
        help=MODELS[model].summary,
        epilog=examples(f"synth {model} --out made --size 640x480 --count 5"),
    )
    @combined(*map(_option, MODELS[model].parameters, MODELS[model].parameters.values()), shared)
    def make_model(**chosen: Any) -> int:
        return _make(model, chosen)


for _model in MODELS:
    _add_model(_model)
