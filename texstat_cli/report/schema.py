"""The JSON Schema of the results, derived from their dataclasses so that the two cannot part."""

import dataclasses
import typing
from collections.abc import Mapping, Sequence
from typing import Any, Literal

from texstat_cli.report.data import SCHEMA
from texstat_cli.report.outcome import Layout
from texstat_cli.results import PIXELS

Schema = dict[str, Any]
# Each dataclass that has been met: its name in `$defs`, and its schema.
Known = dict[type, tuple[str, Schema]]

# A number that is not finite is written as null.
SCALARS = {
    bool: "boolean",
    int: "integer",
    float: ["number", "null"],
    str: "string",
    type(None): "null",
}
SHARED = {
    "input": str,
    "shape": tuple[int, ...] | None,
    "origin": tuple[int, ...] | None,
    "pixel_size": tuple[float, ...] | None,
    "error": str | None,
    "warnings": tuple[str, ...],
    "outputs": Mapping[str, str],
}


def results_schema(layouts: Sequence[Layout]) -> Schema:
    """Describe the JSON document of any of these commands.

    Later versions may add keys, so none are forbidden.
    """
    known: Known = {}
    analysed = [_schema(layout.result, known) for layout in layouts]
    conclusions = {
        key: _schema(kind | None, known)
        for layout in layouts
        for key, kind in layout.conclusions.items()
    }
    result = _object(SHARED, known)
    result["properties"]["slice"] = _schema(int, known)
    result["anyOf"] = [{"properties": {"error": {"type": "string"}}}, *analysed]
    properties = {
        "schema": {"const": SCHEMA},
        "version": {"type": "string"},
        "settings": {"type": "object"},
        "results": {"type": "array", "items": {"$ref": "#/$defs/Result"}},
    }
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": "texstat results",
        "type": "object",
        "required": list(properties),
        "properties": properties | conclusions,
        "$defs": {"Result": result, **dict(known.values())},
    }


def _object(hints: Mapping[str, Any], known: Known) -> Schema:
    return {
        "type": "object",
        "required": list(hints),
        "properties": {key: _schema(hint, known) for key, hint in hints.items()},
    }


def _schema(hint: Any, known: Known) -> Schema:
    """Describe a type. Dataclasses are added to `known`, and referred to."""
    origin = typing.get_origin(hint)
    arguments = typing.get_args(hint)
    if hint in SCALARS:
        return {"type": SCALARS[hint]}
    if origin is Literal:
        return {"enum": list(arguments)}
    if origin is typing.Union:
        return {"anyOf": [_schema(argument, known) for argument in arguments]}
    if origin is tuple:
        return {"type": "array", "items": _schema(arguments[0], known)}
    if origin is Mapping:
        return {"type": "object", "additionalProperties": _schema(arguments[1], known)}
    if isinstance(hint, type) and dataclasses.is_dataclass(hint):
        return {"$ref": f"#/$defs/{_define(hint, known)}"}
    return {} if hint is Any else {"type": "array"}


def _define(kind: Any, known: Known) -> str:
    """Add a dataclass, and return its name. A namesake of another gains its module's name."""
    if kind not in known:
        hints = typing.get_type_hints(kind)
        fields = (field for field in dataclasses.fields(kind) if field.metadata != PIXELS)
        schema = _object({field.name: hints[field.name] for field in fields}, known)
        name = kind.__name__
        if name in dict(known.values()):
            name = kind.__module__.rpartition(".")[2].capitalize() + name
        known[kind] = (name, schema)
    return known[kind][0]
