"""What the methods return: plain, frozen data, whose fields are the keys of the JSON output."""

import dataclasses
import math
from collections.abc import Mapping
from typing import Any

# Marks a field that holds pixels: it is written to image files, and left out of JSON.
PIXELS = {"pixels": True}


def plain(value: Any) -> Any:
    """A result as dicts, lists and finite numbers, ready for strict JSON."""
    if isinstance(value, float):
        return float(value) if math.isfinite(value) else None
    if dataclasses.is_dataclass(value):
        kept = (field.name for field in dataclasses.fields(value) if field.metadata != PIXELS)
        return {name: plain(getattr(value, name)) for name in kept}
    if isinstance(value, Mapping):
        return {key: plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    return plain(value.tolist()) if hasattr(value, "tolist") else value
