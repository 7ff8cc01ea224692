"""The values that options take, from text."""

from __future__ import annotations

import math
import re
from collections.abc import Callable
from typing import Any

import click

from texstat_cli.errors import SettingsError
from texstat_cli.models import Texture
from texstat_cli.settings import CHECKS
from texstat_cli.units import in_metres


class Parsed(click.ParamType):  # type: ignore[type-arg, unused-ignore]
    """A parser that raises ValueError, with an example for the message."""

    def __init__(self, name: str, parse: Callable[[str], Any], example: str) -> None:
        self.name, self.parse, self.example = name, parse, example

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        try:
            return self.parse(value.strip()) if isinstance(value, str) else value
        except SettingsError as error:
            self.fail(str(error), param, ctx)
        except ValueError:
            self.fail(f"{value!r} is not like {self.example}.", param, ctx)


def _items(text: str) -> list[str]:
    return [item.strip() for item in text.split(",")]


def _finite(text: str) -> float:
    if not math.isfinite(value := float(text)):
        raise ValueError
    return value


def _share(text: str) -> float:
    return _finite(text.removesuffix("%")) / (100 if text.endswith("%") else 1)


def _range(text: str) -> tuple[int, int]:
    low, high = re.split("[:,]", text)
    return int(low), int(high)


def _tolerance(text: str) -> dict[str, float]:
    if "=" not in text:
        return dict.fromkeys(CHECKS, _share(text))
    return {
        name.strip(): _share(value) for name, value in (item.split("=") for item in _items(text))
    }


def _crop(text: str) -> tuple[tuple[int | None, int | None], ...]:
    spans = [re.fullmatch(r"(\d*):(\d*)", item) for item in _items(text)]
    if not all(spans):
        raise ValueError
    return tuple(
        (int(span[1]) if span[1] else None, int(span[2]) if span[2] else None)
        for span in spans
        if span
    )


def _pixel_size(text: str) -> tuple[float, ...]:
    matches = [re.fullmatch(r"([\d.]+(?:[eE][+-]?\d+)?)\s*(\D+)", item) for item in _items(text)]
    sizes = [match and in_metres(float(match[1]), match[2]) for match in matches]
    if not all(sizes) or len(sizes) > 3:
        raise ValueError
    return tuple(size for size in sizes if size)


def _texture(text: str) -> Texture:
    model, *pairs = re.split(r"[,\s]+", text)
    parameters = dict(pair.split("=") for pair in pairs)
    return Texture(
        model,
        {name: value if value.isalpha() else _finite(value) for name, value in parameters.items()},
    )


NUMBER = Parsed("number", _finite, "0.5")
SIDES = Parsed("sides", lambda text: tuple(map(int, _items(text))), "2,4,8")
RANGE = Parsed("low:high", _range, "16:128")
SHARE = Parsed("share", _share, "2% or 0.02")
TOLERANCE = Parsed("drift", _tolerance, "0.15 or mean=0.15,structure=0.05")
NAMES = Parsed("names", lambda text: tuple(_items(text)), "mean,variance")
THRESHOLD = Parsed(
    "value|otsu", lambda text: "otsu" if text.lower() == "otsu" else _finite(text), "128 or otsu"
)
CROP = Parsed("rows,columns", _crop, "0:690,100:900")
PIXEL_SIZE = Parsed("length", _pixel_size, "0.25um, or 2um,0.5um,0.5um for z, y and x")
SIZE = Parsed(
    "size", lambda text: tuple(map(int, reversed(re.split("[x×]", text.lower())))), "512 or 640x480"
)
TEXTURE = Parsed("texture", _texture, "gaussian,length=8")
