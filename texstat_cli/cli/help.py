"""Options in named groups, with the everyday ones first, and examples that keep their lines."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeVar

import click

Function = TypeVar("Function", bound=Callable[..., Any])

GROUPS = (
    "Options",
    "Measurement",
    "Priebe's methods",
    "Trends and anomalies",
    "Output",
    "Reading files",
    "Batches",
    "Settings",
)


class GroupedOption(click.Option):
    def __init__(self, *arguments: Any, group: str = GROUPS[0], **options: Any) -> None:
        super().__init__(*arguments, **options)
        self.group = group


def option(*names: str, **options: Any) -> Callable[[Function], Function]:
    return click.option(*names, cls=GroupedOption, show_default="default" in options, **options)


def flag(name: str, *others: str, **options: Any) -> Callable[[Function], Function]:
    """Its opposite, which is not listed, overrules a settings file."""
    return click.option(
        f"{name}/--no-{name[2:]}", *others, cls=GroupedOption, default=False, **options
    )


def combined(*decorators: Callable[[Function], Function]) -> Callable[[Function], Function]:
    def decorate(function: Function) -> Function:
        for decorator in reversed(decorators):
            function = decorator(function)
        return function

    return decorate


class Command(click.Command):
    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for group in GROUPS:
            members = (
                parameter
                for parameter in self.get_params(ctx)
                if getattr(parameter, "group", GROUPS[-1]) == group
            )
            records = [
                record for parameter in members if (record := parameter.get_help_record(ctx))
            ]
            if records:
                with formatter.section(group):
                    formatter.write_dl(
                        [(names.partition(" / --no-")[0], text) for names, text in records],
                        col_max=24,
                    )


def examples(*lines: str) -> str:
    return "\b\nExamples:\n" + "\n".join(f"  texstat {line}" for line in lines)
