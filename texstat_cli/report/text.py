"""Users' text kept as text, and numbers as people read them."""

from __future__ import annotations

import math
import re
import shlex
from collections.abc import Sequence

from texstat_cli.settings.reading import ReadSettings
from texstat_cli.units import unit_for

# Control codes, undecodable bytes, marks that reverse the reading order, and what XML forbids.
UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")
POWERS = {1: "", 2: "²", 3: "³"}


def visible(text: str) -> str:
    """Anything that could act on a terminal or break a document is spelt out, as Python would."""
    return UNSAFE.sub(lambda match: spelt_out(match[0]), text)


def spelt_out(character: str) -> str:
    if "\udc80" <= character <= "\udcff":  # a byte that was not UTF-8
        return f"\\x{ord(character) - 0xDC00:02x}"
    return character.encode("unicode_escape").decode()


def command(*words: str) -> str:
    """A line to paste into a shell. Renderers know it by its prompt, and do not wrap it."""
    return "$ " + shlex.join(("texstat", *words))


def reading_flags(read: ReadSettings) -> list[str]:
    """The options that make another command see the same pixels."""
    flags = []
    for name, value in vars(read).items():
        if value is not None and value is not False and name != "pixel_size":
            if name == "crop":
                value = ",".join(f"{start or ''}:{stop or ''}" for start, stop in value)
            flags += [
                f"--{name.replace('_', '-')}",
                *(
                    []
                    if value is True
                    else [f"{value:.15g}" if isinstance(value, float) else value]
                ),
            ]
    return flags


def number(value: float, digits: int = 3) -> str:
    if not 1e-4 <= abs(value) < 1e9:
        return f"{value:.{digits}g}"
    return f"{value:,.{max(0, digits - 1 - math.floor(math.log10(abs(value))))}f}"


def with_error(value: float, interval: Sequence[float]) -> str:
    """To the second figure of the error."""
    half = (interval[1] - interval[0]) / 2
    if not 1e-7 < half < 1e9:
        return f"{value:.6g} ± {half:.2g}"
    places = max(0, 1 - math.floor(math.log10(half)))
    return f"{value:.{places}f} ± {half:.{places}f}"


def percent_range(fraction: float, interval: Sequence[float]) -> str:
    places = min(6, max(0, 1 - math.floor(math.log10(max(50 * (interval[1] - interval[0]), 1e-6)))))
    return f"{fraction:.{places}%} ({interval[0]:.{places}%} to {interval[1]:.{places}%})"


def p_value(p: float) -> str:
    return "p<0.0001" if p < 1e-4 else f"p={p:.2g}"


def metric(value: float, power: int = 1) -> str:
    """A length, area or volume given in metres to that power."""
    name, size = unit_for(value ** (1 / power))
    return f"{number(value / size**power)} {name}{POWERS[power]}"


def dimensions(shape: Sequence[int], pixel_size: Sequence[float] | None) -> str:
    """Width first, as microscopes and image viewers put it."""
    pixels = (
        " × ".join(f"{length:,}" for length in reversed(shape))
        + {1: " values", 2: " px", 3: " voxels"}[len(shape)]
    )
    if pixel_size is None:
        return pixels
    lengths = [length * size for length, size in zip(shape, pixel_size, strict=True)]
    name, size = unit_for(max(lengths))
    return f"{pixels} ({' × '.join(number(length / size) for length in reversed(lengths))} {name})"


def listed(words: Sequence[str]) -> str:
    return " and ".join(filter(None, (", ".join(words[:-1]), words[-1])))


def count_of(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
