"""Settings from `texstat.toml` or `[tool.texstat]`. Keys are the options' names, and flags overrule them."""

from __future__ import annotations

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

from texstat_cli.cli.options import Options
from texstat_cli.errors import SettingsError

VERSION = 1
NOT_SETTINGS = ("inputs", "config", "no_config")
PER_COMMAND = {"method", "window"}


def configured(options: Options) -> Options:
    """The current command's options, with the settings file's values where no flag was given."""
    context = click.get_current_context()
    path, table = (None, {}) if options["no_config"] else _find(options["config"])
    if path is None:
        return options
    group = context.find_root().command
    assert isinstance(group, click.Group)
    known = {
        name: _settings(command)
        for name, command in group.commands.items()
        if not isinstance(command, click.Group)
    }
    shared = _checked(
        table,
        {key: None for keys in known.values() for key in keys} | dict.fromkeys((*known, "version")),
        path,
    )
    if str(shared.pop("version", VERSION)) != str(VERSION):
        raise SettingsError(
            f"{path}: this texstat reads version {VERSION} of the settings. Upgrade texstat."
        )
    for key in shared.keys() & PER_COMMAND:
        raise SettingsError(
            f"{path}: {key!r} means another thing to each command. Put it under [scan] or [correct]."
        )
    sections = {
        name: _checked(shared.pop(name, {}), keys, path, name) for name, keys in known.items()
    }
    own, merged = known[context.command.name or ""], dict(options, config=str(path))
    for key, value in (shared | sections[context.command.name or ""]).items():
        if key in own:
            name, parsed = own[key].name or "", _parsed(value, own[key], context, path)
            if context.get_parameter_source(name) != ParameterSource.COMMANDLINE:
                merged[name] = parsed
    return merged


def _settings(command: click.Command) -> dict[str, click.Parameter]:
    return {
        p.name.replace("_", "-"): p for p in command.params if p.name and p.name not in NOT_SETTINGS
    }


def _find(given: str | None) -> tuple[Path | None, Any]:
    """The search goes up from the working folder, and stops at the top of a repository."""
    if given is not None:
        table = _read(Path(given))
        return Path(given), table.get("tool", {}).get(
            "texstat", {} if Path(given).name == "pyproject.toml" else table
        )
    for folder in (Path.cwd(), *Path.cwd().parents):
        own, project = (
            Path(os.path.relpath(folder / name)) for name in ("texstat.toml", "pyproject.toml")
        )
        if own.is_file():
            return _find(str(own))
        if project.is_file() and b"tool.texstat" in project.read_bytes():
            return _find(str(project))
        if (folder / ".git").exists():
            break
    return None, {}


def _read(path: Path) -> dict[str, Any]:
    import tomllib

    try:
        return tomllib.loads(path.read_text("utf-8-sig"))
    except OSError as error:
        raise SettingsError(f"{path}: cannot be opened: {error.strerror}.") from error
    except UnicodeDecodeError as error:
        raise SettingsError(f"{path}: is not UTF-8 text. Save it as UTF-8.") from error
    except tomllib.TOMLDecodeError as error:
        raise SettingsError(f"{path}: is not valid TOML: {error}.") from error


def _checked(
    table: Any, known: Mapping[str, object], path: Path, section: str = ""
) -> dict[str, Any]:
    if not isinstance(table, dict):
        raise SettingsError(f"{path}: {section or 'tool.texstat'} must be a table.")
    spelt = {key.replace("_", "-"): value for key, value in table.items()}
    for key in spelt:
        if key not in known:
            import difflib

            hint = "".join(
                f" Did you mean {match!r}?"
                for match in difflib.get_close_matches(key.lower(), list(known), 1)
            )
            raise SettingsError(
                f"{path}: unknown key {key!r}{section and f' in [{section}]'}.{hint}"
            )
    return spelt


def _parsed(value: Any, parameter: click.Parameter, context: click.Context, path: Path) -> Any:
    """As if typed after the flag, except that paths start from the file's own folder."""

    def typed(item: Any) -> str:
        if isinstance(item, dict):
            return ",".join(f"{key}={entry}" for key, entry in item.items())
        text = ",".join(map(str, item)) if isinstance(item, list) else str(item)
        return (
            str(path.parent / os.path.expanduser(text))
            if isinstance(parameter.type, click.Path)
            else text
        )

    try:
        items = value if isinstance(value, list) else [value]
        return parameter.type_cast_value(
            context, list(map(typed, items)) if parameter.multiple else typed(value)
        )
    except click.BadParameter as error:
        raise SettingsError(f"{path}: {parameter.opts[0][2:]}: {error.message}") from error
