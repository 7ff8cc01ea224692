"""Settings files: `texstat.toml`, or `[tool.texstat]`. They give the options new defaults."""

import os
from collections.abc import Collection
from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

from texstat_cli.cli.help import Command, GroupedOption
from texstat_cli.errors import SettingsError

VERSION = 1
NOT_SETTINGS = ("config", "no_config")
# The key, in a context's `meta`, of the words that repeat the run with no settings file.
COMMAND_LINE = "texstat.command_line"

Table = dict[str, Any]
# What would follow each option on the command line: several texts if it is repeatable.
Texts = dict[GroupedOption, list[str]]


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
        path = None if context.resilient_parsing else _settings_file(context)
        flags: list[str] = []
        if path is not None:
            texts = _texts(path, context)
            defaults = {
                option.name: _parsed(option, words, context, path)
                for option, words in texts.items()
            }
            defaults["config"] = str(path)
            context = super().make_context(
                info_name, list(args), parent, default_map=defaults, **extra
            )
            flags = [*_as_flags(texts, context), "--no-config"]
        context.meta[COMMAND_LINE] = (self.name, *flags, *args)
        return context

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


def _settings_file(context: click.Context) -> Path | None:
    """Unless told, search upwards from the working folder, as far as the top of a repository."""
    if context.params["no_config"]:
        return None
    if context.params["config"] is not None:
        return Path(context.params["config"])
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


def _texts(path: Path, context: click.Context) -> Texts:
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
        known[name][key]: _option_texts(value, known[name][key], path)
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


def _option_texts(value: Any, option: click.Option, path: Path) -> list[str]:
    entries = value if option.multiple and isinstance(value, list) else [value]
    texts = [_as_typed(entry) for entry in entries]
    if isinstance(option.type, click.Path):
        return [str(path.parent / os.path.expanduser(text)) for text in texts]
    return texts


def _as_flags(texts: Texts, context: click.Context) -> list[str]:
    """Spell the settings that the command line did not overrule as flags."""
    flags = []
    for option, words in texts.items():
        name = str(option.name)
        if context.get_parameter_source(name) == ParameterSource.COMMANDLINE:
            continue
        if not option.is_flag:
            flags += [f"{option.opts[0]}={word}" for word in words]
        elif context.params[name]:
            flags.append(option.opts[0])
    return flags


def _parsed(option: click.Option, texts: list[str], context: click.Context, path: Path) -> Any:
    """Convert a value here, where an error can name the file."""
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
