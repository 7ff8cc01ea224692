"""Users' text kept as text, and numbers as people read them."""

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
    """Spell out anything that could act on a terminal or break a document."""
    return UNSAFE.sub(lambda match: spelt_out(match[0]), text)


def spelt_out(character: str) -> str:
    """Escape one character, as Python would."""
    if "\udc80" <= character <= "\udcff":  # a byte that was not UTF-8
        return f"\\x{ord(character) - 0xDC00:02x}"
    return character.encode("unicode_escape").decode()


def command(*words: str) -> str:
    """Make a line to paste into a shell. Renderers know it by its prompt, and do not wrap it."""
    return "$ " + shlex.join(("texstat", *words))


def reading_flags(read: ReadSettings) -> list[str]:
    """List the options that make another command see the same pixels."""
    flags = []
    for name, value in vars(read).items():
        if value is None or value is False or name == "pixel_size":
            continue
        flags.append("--" + name.replace("_", "-"))
        if name == "crop":
            flags.append(",".join(f"{start or ''}:{stop or ''}" for start, stop in value))
        elif isinstance(value, float):
            flags.append(f"{value:.15g}")
        elif value is not True:
            flags.append(str(value))
    return flags


def number(value: float, digits: int = 3) -> str:
    """Show so many significant digits, with an exponent only if the value is tiny or vast."""
    if not 1e-4 <= abs(value) < 1e9:
        return f"{value:.{digits}g}"
    return f"{value:,.{_decimals(value, digits)}f}"


def _decimals(value: float, digits: int) -> int:
    """The decimal places that show so many significant digits of a value."""
    return max(0, digits - 1 - math.floor(math.log10(abs(value))))


def with_error(value: float, interval: Sequence[float]) -> str:
    """Show a value ± half its interval, to the second digit of that half."""
    half = (interval[1] - interval[0]) / 2
    if not 1e-7 < half < 1e9:
        return f"{value:.6g} ± {half:.2g}"
    return f"{value:.{places_for(half)}f} ± {half:.{places_for(half)}f}"


def p_value(p: float) -> str:
    """Show a p-value, or only a bound where its digits would not be trustworthy."""
    return "p<0.0001" if p < 1e-4 else f"p={p:.2g}"


def metric(value: float, power: int = 1) -> str:
    """Show a length, area or volume, given in metres to that power, in a fitting unit."""
    name, size = unit_for(value ** (1 / power))
    return f"{number(value / size**power)} {name}{POWERS[power]}"


def dimensions(shape: Sequence[int], pixel_size: Sequence[float] | None) -> str:
    """Show a field's size, width first, as microscopes and image viewers put it."""
    noun = {1: "values", 2: "px", 3: "voxels"}[len(shape)]
    pixels = " × ".join(f"{length:,}" for length in reversed(shape)) + f" {noun}"
    if pixel_size is None:
        return pixels
    lengths = [length * size for length, size in zip(shape, pixel_size, strict=True)]
    name, size = unit_for(max(lengths))
    physical = " × ".join(number(length / size) for length in reversed(lengths))
    return f"{pixels} ({physical} {name})"


def listed(words: Sequence[str], joint: str = " and ") -> str:
    """Join words as "a, b and c"."""
    return joint.join(filter(None, (", ".join(words[:-1]), words[-1])))


def count_of(count: int, noun: str) -> str:
    """Show a count with its noun, in the plural unless it is 1."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def places_for(error: float) -> int:
    """Count the decimal places that show two digits of an error."""
    return min(12, _decimals(error or 1, 2))


def length(pixels: float, metres: float | None, power: int = 1) -> str:
    """Show a length, an area or a volume, in physical units if it has them."""
    return metric(metres, power) if metres else f"{number(pixels, 2 if pixels < 10 else 1)} px"
