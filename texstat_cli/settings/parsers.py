"""From the text that follows an option to its value."""

from __future__ import annotations

import math
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Parser:
    """One kind of value.

    Attributes
    ----------
    name
        What stands for the value in `--help`.
    parse
        Turns text into the value, or raises `ValueError`.
    example
        Completes the message "... is not like".
    """

    name: str
    parse: Callable[[str], Any]
    example: str


def items(text: str) -> tuple[str, ...]:
    """Split text at its commas, and strip each part."""
    return tuple(item.strip() for item in text.split(","))


def finite(text: str) -> float:
    """Read a number, and raise `ValueError` for NaN and infinity."""
    value = float(text)
    if not math.isfinite(value):
        raise ValueError(text)
    return value


def share(text: str) -> float:
    """Read "2%" or "0.02" as 0.02."""
    if text.endswith("%"):
        return finite(text.removesuffix("%")) / 100
    return finite(text)


def _range(text: str) -> tuple[int, int]:
    low, high = re.split("[:,]", text)
    return int(low), int(high)


INTEGER = Parser("N", int, "the whole number 10")
NUMBER = Parser("NUMBER", finite, "0.5")
SHARE = Parser("SHARE", share, "2% or 0.02")
RANGE = Parser("LOW:HIGH", _range, "16:128")
TEXT = Parser("TEXT", str, "a word")
# In a settings file, a path starts from that file's folder.
PATH = Parser("PATH", str, "a path")
