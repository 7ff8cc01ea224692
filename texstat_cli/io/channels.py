"""From a picture's channels to one grey level."""

from __future__ import annotations

import numpy as np

from texstat_cli.engine.arrays import LUMINANCE, Array
from texstat_cli.engine.rows import Pixels, band_height, mapped, spans
from texstat_cli.errors import InputError
from texstat_cli.io.stored import Stored

COLOURS = ("red", "green", "blue")


def choose(samples: Pixels, stored: Stored, wanted: str | None) -> tuple[int, ...]:
    """The channels that make the grey level: one, three colours, or several that are the same."""
    count = 3 if stored.colour else samples.shape[-1] - stored.alpha
    numbers = tuple(str(number + 1) for number in range(count))
    names = (
        COLOURS if stored.colour else stored.channels if len(stored.channels) == count else numbers
    )
    if wanted is not None:
        for spellings in (names, numbers, "rgb" * stored.colour):
            if wanted.casefold() in (folded := [name.casefold() for name in spellings]):
                return (folded.index(wanted.casefold()),)
        if count > 1 or wanted.casefold() not in (*COLOURS, *"rgb"):
            raise InputError(f"has no channel {wanted!r}. Its channels are {', '.join(names)}.")
    if not stored.colour and not _alike(samples, count):
        raise InputError(
            f"{count} channels that differ ({', '.join(names)}). Choose one with --channel."
        )
    return tuple(range(count))


def grey_levels(samples: Pixels, chosen: tuple[int, ...]) -> Pixels:
    if not _alike(samples, len(chosen)):
        return mapped(samples, _luminance)
    if isinstance(samples, np.ndarray):
        return np.ascontiguousarray(samples[..., chosen[0]])
    return mapped(samples, lambda band: band[..., chosen[0]])


def colour_of(samples: Pixels, stored: Stored, chosen: tuple[int, ...]) -> Pixels | None:
    """Red, green and blue; None if the picture is grey, or if one channel was chosen."""
    if not stored.colour or _alike(samples, len(chosen)):
        return None
    if isinstance(samples, np.ndarray):
        return samples[..., :3]
    return mapped(samples, lambda band: band[..., :3])


def _luminance(band: Array) -> Array:
    red, green, blue = np.array(LUMINANCE, np.result_type(band, np.float32))
    if band.dtype.kind != "f":  # so that a grey pixel keeps its exact level, for --ignore-value
        base = band[..., 1].astype(red.dtype)
        return np.asarray(base + red * (band[..., 0] - base) + blue * (band[..., 2] - base))
    return np.asarray(red * band[..., 0] + green * band[..., 1] + blue * band[..., 2])


def _alike(samples: Pixels, count: int) -> bool:
    if count == 1:
        return True
    bands = (
        samples[start:stop] for start, stop in spans(samples.shape[0], band_height(samples.shape))
    )
    floats = samples.dtype.kind == "f"
    return all(
        np.array_equal(band[..., 0], band[..., c], equal_nan=floats)
        for band in bands
        for c in range(1, count)
    )
