"""From a picture's channels to one grey level."""

import numpy as np

from texstat_cli.engine.colour import luminance
from texstat_cli.engine.rows import Pixels, band_height, mapped, spans
from texstat_cli.errors import InputError
from texstat_cli.io.stored import Stored

COLOURS = ("red", "green", "blue")
INITIALS = ("r", "g", "b")
OPACITY = "alpha"


def choose(samples: Pixels, stored: Stored, wanted: str | None) -> tuple[int, ...]:
    """Choose the channels that make the grey level."""
    count = 3 if stored.colour else samples.shape[-1] - stored.alpha
    numbers = tuple(str(number + 1) for number in range(count))
    names = COLOURS if stored.colour else stored.channels[:count]
    if len(names) != count:
        names = numbers
    listed = ", ".join(names)
    if wanted is not None:
        for spellings in (names, numbers, INITIALS * stored.colour):
            folded = [name.casefold() for name in spellings]
            if wanted.casefold() in folded:
                return (folded.index(wanted.casefold()),)
        if count > 1 or wanted.casefold() not in COLOURS + INITIALS:
            raise InputError(f"has no channel {wanted!r}. Its channels are {listed}.")
    if not stored.colour and not _alike(samples, count):
        raise InputError(f"{count} channels that differ ({listed}). Choose one with --channel.")
    return tuple(range(count))


def grey_levels(samples: Pixels, chosen: tuple[int, ...]) -> tuple[Pixels, Pixels | None]:
    """Make one value of each pixel, and give the colour too if its channels differ."""
    if _alike(samples, len(chosen)):
        return _channels(samples, chosen[0]), None
    return mapped(samples, luminance), _channels(samples, slice(3))


def _alike(samples: Pixels, count: int) -> bool:
    if count == 1:
        return True
    floats = samples.dtype.kind == "f"
    for start, stop in spans(samples.shape[0], band_height(samples.shape)):
        band = samples[start:stop]
        for channel in range(1, count):
            if not np.array_equal(band[..., 0], band[..., channel], equal_nan=floats):
                return False
    return True


def _channels(samples: Pixels, which: int | slice) -> Pixels:
    if isinstance(samples, np.ndarray):
        return np.ascontiguousarray(samples[..., which])
    return mapped(samples, lambda band: band[..., which])
