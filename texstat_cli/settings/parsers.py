"""From the text that follows an option to its value."""

import math
import re
from collections.abc import Callable
from typing import Any, NamedTuple

from texstat_cli.errors import SettingsError


class Parser(NamedTuple):
    """A value's name in `--help`, a function that may raise `ValueError`, an example."""

    name: str
    parse: Callable[[str], Any]
    example: str

    def read(self, text: str) -> Any:
        """Give the value, or raise `SettingsError`."""
        try:
            return self.parse(text.strip())
        except SettingsError:
            raise
        except ValueError as error:
            raise SettingsError(f"{text!r} is not like {self.example}.") from error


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
