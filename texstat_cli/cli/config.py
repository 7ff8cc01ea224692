"""Settings files: `texstat.toml`, or `[tool.texstat]`. They give the options new defaults."""

from __future__ import annotations

import os
from collections.abc import Collection
from pathlib import Path
from typing import Any

import click

from texstat_cli.cli.help import Command, GroupedOption
from texstat_cli.errors import SettingsError

VERSION = 1
NOT_SETTINGS = ("config", "no_config")

Table = dict[str, Any]


class Analysis(Command):
    """A command that reads inputs, and takes its defaults from a settings file."""

    def make_context(
        self,
        info_name: str | None,
        args: list[str],
        parent: click.Context | None = None,
        **extra: Any,
    ) -> click.Context:
        """Parse the command line once to learn the settings file, and again with its defaults."""
        context = super().make_context(info_name, list(args), parent, **extra)
        if context.resilient_parsing or context.params["no_config"]:
            return context
        given = context.params["config"]
        path = _nearest() if given is None else Path(given)
        if path is None:
            return context
        defaults = {**_defaults(path, context), "config": str(path)}
        return super().make_context(info_name, args, parent, default_map=defaults, **extra)

    @property
    def settings(self) -> dict[str, GroupedOption]:
        """The options that a settings file may hold, by their keys."""
        return {
            parameter.name.replace("_", "-"): parameter
            for parameter in self.params
            if isinstance(parameter, GroupedOption)
            and parameter.name
            and parameter.name not in NOT_SETTINGS
        }


def _nearest() -> Path | None:
    """Search upwards from the working folder, as far as the top of a repository."""
    for folder in (Path.cwd(), *Path.cwd().parents):
        own = Path(os.path.relpath(folder / "texstat.toml"))
        project = own.with_name("pyproject.toml")
        if own.is_file():
            return own
        if project.is_file() and b"tool.texstat" in project.read_bytes():
            return project
        if (folder / ".git").exists():
            break
    return None


def _defaults(path: Path, context: click.Context) -> Table:
    """Check the whole file, and return what it says to the current command."""
    group = context.find_root().command
    assert isinstance(group, click.Group)
    known = {
        name: command.settings
        for name, command in group.commands.items()
        if isinstance(command, Analysis)
    }
    every_option = {key: option for options in known.values() for key, option in options.items()}
    shared = _checked(_read(path), [*every_option, *known, "version"], path)
    if str(shared.pop("version", VERSION)) != str(VERSION):
        raise SettingsError(
            f"{path}: this texstat reads version {VERSION} of the settings. Upgrade texstat."
        )
    sections = {name: _checked(shared.pop(name, {}), known[name], path, name) for name in known}
    for key in shared:
        if every_option[key].per_command:
            tables = " or ".join(f"[{name}]" for name in known if key in known[name])
            raise SettingsError(
                f"{path}: {key!r} means another thing to each command. Put it under {tables}."
            )
    name = str(context.command.name)
    return {
        key.replace("-", "_"): _default(value, known[name][key], context, path)
        for key, value in (shared | sections[name]).items()
        if key in known[name]
    }


def _read(path: Path) -> Any:
    import tomllib

    try:
        table = tomllib.loads(path.read_text("utf-8-sig"))
    except OSError as error:
        raise SettingsError(f"{path}: cannot be opened: {error.strerror}.") from error
    except UnicodeDecodeError as error:
        raise SettingsError(f"{path}: is not UTF-8 text. Save it as UTF-8.") from error
    except tomllib.TOMLDecodeError as error:
        raise SettingsError(f"{path}: is not valid TOML: {error}.") from error
    tools = table.get("tool")
    if isinstance(tools, dict) and "texstat" in tools:
        return tools["texstat"]
    return {} if path.name == "pyproject.toml" else table


def _checked(table: Any, known: Collection[str], path: Path, section: str = "") -> Table:
    """Return the table with hyphens in its keys, all of which are known."""
    if not isinstance(table, dict):
        raise SettingsError(f"{path}: {section or 'tool.texstat'} must be a table.")
    spelt = {key.replace("_", "-"): value for key, value in table.items()}
    for key in spelt:
        if key not in known:
            import difflib

            where = f" in [{section}]" if section else ""
            matches = difflib.get_close_matches(key.lower(), list(known), 1)
            hint = f" Did you mean {matches[0]!r}?" if matches else ""
            raise SettingsError(f"{path}: unknown key {key!r}{where}.{hint}")
    return spelt


def _default(value: Any, option: click.Option, context: click.Context, path: Path) -> Any:
    """Convert a value here, where an error can name the file."""
    is_path = isinstance(option.type, click.Path)
    entries = value if option.multiple and isinstance(value, list) else [value]
    texts = [_as_typed(entry) for entry in entries]
    if is_path:
        texts = [str(path.parent / os.path.expanduser(text)) for text in texts]
    try:
        return option.type_cast_value(context, texts if option.multiple else texts[0])
    except click.BadParameter as error:
        raise SettingsError(f"{path}: {option.opts[0][2:]}: {error.message}") from error


def _as_typed(value: Any) -> str:
    """Spell a TOML value as it would follow the flag."""
    if isinstance(value, dict):
        return ",".join(f"{key}={entry}" for key, entry in value.items())
    if isinstance(value, list):
        return ",".join(map(str, value))
    return str(value)
