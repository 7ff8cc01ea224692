"""The JSON Schema of the results, derived from the result types so that the two cannot part."""

from __future__ import annotations

import dataclasses
import types
import typing
from collections.abc import Mapping
from typing import Any, Literal

from texstat_cli.report.data import SCHEMA
from texstat_cli.results import PIXELS
from texstat_cli.results.assess import AssessResult, PoolResult
from texstat_cli.results.correct import CorrectResult
from texstat_cli.results.curve import CurveResult
from texstat_cli.results.scan import ScanResult
from texstat_cli.results.synth import SynthResult

Schema = dict[str, Any]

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


def results_schema() -> Schema:
    """Later versions may add keys, so none are forbidden."""
    known: dict[str, Schema] = {}
    analysed = [
        _schema(kind, known)
        for kind in (CurveResult, AssessResult, ScanResult, CorrectResult, SynthResult)
    ]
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
        "properties": properties | {"pooled": _schema(PoolResult | None, known)},
        "$defs": {"Result": result, **known},
    }


def _object(hints: Mapping[str, Any], known: dict[str, Schema]) -> Schema:
    return {
        "type": "object",
        "required": list(hints),
        "properties": {key: _schema(hint, known) for key, hint in hints.items()},
    }


def _schema(hint: Any, known: dict[str, Schema]) -> Schema:
    origin, arguments = typing.get_origin(hint), typing.get_args(hint)
    if hint in SCALARS:
        return {"type": SCALARS[hint]}
    if origin is Literal:
        return {"enum": list(arguments)}
    if origin in (typing.Union, types.UnionType):
        return {"anyOf": [_schema(argument, known) for argument in arguments]}
    if origin is tuple:
        return {"type": "array", "items": _schema(arguments[0], known)}
    if origin is Mapping:
        return {"type": "object", "additionalProperties": _schema(arguments[1], known)}
    if isinstance(hint, type) and dataclasses.is_dataclass(hint):
        hints = typing.get_type_hints(hint)
        kept = {
            field.name: hints[field.name]
            for field in dataclasses.fields(hint)
            if field.metadata != PIXELS
        }
        known[hint.__name__] = _object(kept, known)
        return {"$ref": f"#/$defs/{hint.__name__}"}
    return {} if hint is Any else {"type": "array"}
