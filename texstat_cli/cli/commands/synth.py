"""`texstat synth`: a subcommand for each model."""

import functools
from typing import Any

import click

from texstat_cli.cli.help import Command, examples
from texstat_cli.cli.options import click_option, options_of
from texstat_cli.settings import parsers
from texstat_cli.settings.batch import OutputSettings
from texstat_cli.settings.option import Option
from texstat_cli.settings.synth import SynthBatchSettings, SynthSettings
from texstat_cli.settings.textures import MODELS, Parameter, Texture


def _make(model: str, **given: Any) -> int:
    from texstat_cli.batch.commands.synth import run

    files = SynthBatchSettings.pick(given)
    texture = Texture(model, {name: given[name] for name in MODELS[model].parameters})
    settings = SynthSettings.pick(given, texture=texture, shape=files.shape)
    return run(settings, files, OutputSettings.pick(given))


def _parameter_option(name: str, parameter: Parameter) -> click.Parameter:
    parser = None if parameter.choices else parsers.NUMBER
    declared = Option(parameter.default, parameter.help, {}, parser, choices=parameter.choices)
    return click_option(name, declared)


def _subcommand(model: str) -> click.Command:
    own = [_parameter_option(*entry) for entry in MODELS[model].parameters.items()]
    return Command(
        model,
        callback=functools.partial(_make, model),
        params=[*own, *options_of(SynthBatchSettings, SynthSettings, OutputSettings)],
        help=MODELS[model].summary,
        epilog=examples(f"synth {model} --out made --size 640x480 --count 5"),
    )


@click.group(
    commands=[_subcommand(model) for model in MODELS],
    short_help="Make test textures whose truth is known.",
    subcommand_metavar="MODEL [OPTIONS]",
    epilog=examples(
        "synth grains --out made --count 10",
        "synth wold --trend ramp --out made",
        "synth two-phase --help",
    ),
)
def synth() -> None:
    """Make seeded textures, with trends and anomalies if you wish.

    The truth is written beside each image.
    """
