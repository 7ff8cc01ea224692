"""From the options that `settings` declares to click's, and from click's values back."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, TypeVar

import click

from texstat_cli.cli.config import COMMAND_LINE
from texstat_cli.errors import SettingsError
from texstat_cli.settings import parsers
from texstat_cli.settings.batch import BatchSettings, Request
from texstat_cli.settings.option import Option, Settings
from texstat_cli.settings.reading import FolderSettings, ReadSettings

# A command's own groups go between these, in the order in which they are declared.
FIRST_GROUP = "Options"
LAST_GROUPS = ("Output", "Reading files", "Batches", "Settings")
Built = TypeVar("Built", bound=Settings)

PATH = click.Path(readable=False)


class GroupedOption(click.Option):
    """An option that knows its heading in `--help`, and its place in a settings file."""

    def __init__(
        self,
        names: Sequence[str],
        group: str = FIRST_GROUP,
        per_command: bool = False,
        **attributes: Any,
    ) -> None:
        super().__init__(names, **attributes)
        self.group = group
        self.per_command = per_command


class Command(click.Command):
    """A command whose options are listed in groups, with the everyday ones first."""

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        """Write each group that has any options."""
        groups: dict[str, list[tuple[str, str]]] = {FIRST_GROUP: []}
        for parameter in self.get_params(ctx):
            record = parameter.get_help_record(ctx)
            if record is not None and isinstance(parameter, click.Option):
                names, text = record
                group = getattr(parameter, "group", LAST_GROUPS[-1])
                without_opposite = names.partition(" / --no-")[0]
                groups.setdefault(group, []).append((without_opposite, text))
        own = [group for group in groups if group not in LAST_GROUPS]
        for group in (*own, *LAST_GROUPS):
            if groups.get(group):
                with formatter.section(group):
                    formatter.write_dl(groups[group], col_max=24)


def examples(*lines: str) -> str:
    """Make an epilog of command lines, each given without the leading "texstat"."""
    return "\b\nExamples:\n" + "\n".join(f"  texstat {line}" for line in lines)


class _Parsed(click.ParamType):  # type: ignore[type-arg, unused-ignore]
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


def build(kind: type[Built], given: Mapping[str, Any], **others: Any) -> Built:
    """Build a settings object from click's values, and from `others` that are not options."""
    return kind(**{name: given[name] for name in kind.options()}, **others)


def request_from(given: Mapping[str, Any]) -> Request:
    """Gather the values of the options that `analysis_options` adds."""
    return Request(
        paths=given["inputs"],
        folders=build(FolderSettings, given),
        read=build(ReadSettings, given),
        batch=build(BatchSettings, given),
        settings_file=given["config"],
        command_line=click.get_current_context().meta[COMMAND_LINE],
    )
