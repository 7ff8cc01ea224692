"""What users keep between runs: versioned JSON, never a pickle."""

from __future__ import annotations

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from texstat_cli.errors import SettingsError
from texstat_cli.io.write import write_text
from texstat_cli.results import plain
from texstat_cli.results.correct import Shading

Document = TypeVar("Document")

SHADING, SHADING_VERSION = "texstat shading field", 1


def save_field(shading: Shading, path: str | Path) -> None:
    """Keep a shading field for later images."""
    _save(Path(path), SHADING, SHADING_VERSION, plain(shading))


def load_field(path: str | Path) -> Shading:
    """Read a field written by `save_field` or `--save-field`."""

    def build(content: dict[str, Any]) -> Shading:
        offset, gain, shape = (
            np.array(content["offset"], float),
            np.array(content["gain"], float),
            tuple(map(int, content["shape"])),
        )
        if (
            offset.shape != gain.shape
            or gain.ndim != len(shape)
            or not (np.isfinite(offset + gain).all() and gain.min() > 0)
        ):
            raise ValueError("its offset and gain do not make a field")
        return Shading(offset, gain, shape, str(content["dtype"]))

    return _load(Path(path), SHADING, SHADING_VERSION, build)


def _save(path: Path, kind: str, version: int, content: dict[str, Any]) -> None:
    write_text(path, json.dumps({"format": kind, "version": version, **content}, allow_nan=False) + "\n")


def _load(path: Path, kind: str, version: int, build: Callable[[dict[str, Any]], Document]) -> Document:
    try:
        content = json.loads(path.read_bytes())
    except OSError as error:
        raise SettingsError(f"{path}: cannot be opened: {error.strerror}.") from error
    except ValueError as error:
        raise SettingsError(f"{path}: is not a {kind}, or is cut short.") from error
    if not isinstance(content, dict) or content.get("format") != kind:
        raise SettingsError(f"{path}: is not a {kind}.")
    if content.get("version") != version:
        raise SettingsError(
            f"{path}: has format version {content.get('version')}, and this texstat reads {version}. Upgrade texstat."
        )
    try:
        return build(content)
    except (KeyError, TypeError, ValueError) as error:
        raise SettingsError(f"{path}: is a damaged {kind} ({error}).") from error
