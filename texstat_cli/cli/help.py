"""The layout of `--help`: options in named groups, and examples that keep their lines."""

from collections.abc import Sequence
from typing import Any

import click

# A command's own groups go between these, in the order in which they are declared.
FIRST_GROUP = "Options"
LAST_GROUPS = ("Output", "Reading files", "Batches", "Settings")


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
