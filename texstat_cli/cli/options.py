"""From the options that `settings` declares to click's, and from click's values back."""

from collections.abc import Mapping
from typing import Any

import click

from texstat_cli.cli.config import COMMAND_LINE
from texstat_cli.cli.help import FIRST_GROUP, GroupedOption
from texstat_cli.errors import SettingsError
from texstat_cli.settings import parsers
from texstat_cli.settings.batch import BatchSettings, Request
from texstat_cli.settings.option import Option, Settings
from texstat_cli.settings.reading import FolderSettings, ReadSettings

PATH = click.Path(readable=False)


class _Parsed(click.ParamType[Any]):
    def __init__(self, parser: parsers.Parser) -> None:
        self.name = parser.name
        self.parser = parser

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        if not isinstance(value, str):  # a default
            return value
        try:
            return self.parser.read(value)
        except SettingsError as error:
            self.fail(str(error), param, ctx)


def options_of(*kinds: type[Settings]) -> list[click.Parameter]:
    """Make click's options for all those that these settings classes declare.

    A name that several declare is one option, as the first declares it, and it sets them all.
    """
    options: dict[str, Option] = {}
    for kind in kinds:
        for name, declared in kind.options().items():
            options.setdefault(name, declared)
    return [click_option(name, declared) for name, declared in options.items()]


def click_option(name: str, declared: Option) -> click.Parameter:
    """Make click's option for one declaration, whose field has this name."""
    details = declared.details
    spelling = "--" + name.replace("_", "-")
    attributes: dict[str, Any] = {"is_flag": True}
    if declared.parser or declared.choices:
        attributes = {
            "type": _click_type(declared),
            "metavar": details.get("metavar"),
            "multiple": details.get("repeatable", False),
        }
    elif not name.startswith("no_"):
        spelling += f"/--no-{spelling[2:]}"  # which overrules a settings file
    names = [spelling, details["short"]] if "short" in details else [spelling]
    return GroupedOption(
        names,
        group=details.get("group", FIRST_GROUP),
        per_command=details.get("per_command", False),
        default=declared.default,
        help=_help(declared),
        **attributes,
    )


def _click_type(declared: Option) -> Any:
    if declared.parser is None:
        return click.Choice(declared.choices)
    if declared.parser is parsers.PATH:
        return PATH
    if declared.parser is parsers.TEXT:
        return click.STRING
    return _Parsed(declared.parser)


def _help(declared: Option) -> str:
    default = declared.details.get("default_help", declared.default)
    if default is None or default is False or default == ():
        return declared.help
    return f"{declared.help} [default: {default}]"


def analysis_options(*kinds: type[Settings]) -> list[click.Parameter]:
    """Make a command's own options, then the INPUTS and the options of every analysis."""
    return [
        *options_of(*kinds, BatchSettings, ReadSettings, FolderSettings),
        click.Argument(["inputs"], nargs=-1, type=PATH),
        GroupedOption(
            ["--config"],
            group="Settings",
            type=PATH,
            metavar="FILE",
            help="Settings file. [default: the nearest texstat.toml or pyproject.toml]",
        ),
        GroupedOption(
            ["--no-config"], group="Settings", is_flag=True, help="Read no settings file."
        ),
    ]


def request_from(given: Mapping[str, Any]) -> Request:
    """Gather the values of the options that `analysis_options` adds."""
    return Request(
        paths=given["inputs"],
        folders=FolderSettings.pick(given),
        read=ReadSettings.pick(given),
        batch=BatchSettings.pick(given),
        settings_file=given["config"],
        command_line=click.get_current_context().meta[COMMAND_LINE],
    )
