"""A segmentation drawn over its image."""

from __future__ import annotations

import numpy as np

from texstat_cli.engine.arrays import Array
from texstat_cli.engine.field import Field
from texstat_cli.engine.preview import preview
from texstat_cli.engine.rows import mapped
from texstat_cli.report.thumbnails import MISSING, grey_range

# After Okabe and Ito, so that colour-blind readers can tell them apart.
COLOURS = ("#d55e00", "#0072b2", "#f0e442", "#009e73", "#cc79a7", "#56b4e9")
OPACITY = 0.6


def colour_of(number: int) -> str:
    """Choose a phase's colour, as `#rrggbb`."""
    return COLOURS[number % len(COLOURS)]


def overlay(field: Field, phases: Field, count: int, longest: int) -> tuple[Array, int]:
    """Tint each phase but the commonest, which stays grey so that the rest stand out.

    Parameters
    ----------
    field, phases
        An image or a volume, and its phase numbers. A volume shows its middle slice.
    count
        The number of phases.
    longest
        The most pixels along a side. Each is tinted by its share of each phase.

    Returns
    -------
    colours : Array
        8-bit RGB.
    untinted : int
        The commonest phase's number.
    """
    shares = [np.nan_to_num(preview(_indicator(phases, n), longest)) for n in range(count)]
    untinted = int(np.argmax([share.sum() for share in shares]))
    grey = _grey(preview(field, longest))
    colours = grey.copy()
    for number, share in enumerate(shares):
        if number != untinted:
            colours += OPACITY * share[..., None] * (_rgb(number) - grey)
    return colours.astype(np.uint8), untinted


def detail(field: Field, phases: Field, untinted: int, side: int) -> tuple[Array, Field]:
    """Outline the phases on the middle of an image, pixel for pixel.

    Parameters
    ----------
    field, phases
        As for `overlay`.
    untinted
        The phase that gets no outline.
    side
        The most pixels shown each way. Each is drawn three times as large.

    Returns
    -------
    colours : Array
        8-bit RGB.
    part : Field
        The part shown.
    """
    box = tuple(slice(max(0, (n - side) // 2), min(n, (n + side) // 2)) for n in field.shape)
    part = field.crop(box)
    numbers = preview(phases.crop(box), side).repeat(3, 0).repeat(3, 1)
    colours = _grey(preview(part, side)).repeat(3, 0).repeat(3, 1)
    around = np.lib.stride_tricks.sliding_window_view(np.pad(numbers, 1, "edge"), (3, 3))
    rim = (around != numbers[..., None, None]).any((2, 3)) & ~np.isnan(numbers)
    for number in set(numbers[rim].tolist()) - {untinted}:
        colours[rim & (numbers == number)] = _rgb(int(number))
    return colours.astype(np.uint8), part


def _indicator(phases: Field, number: int) -> Field:
    return Field(mapped(phases.values, lambda rows: rows == number), phases.mask)


def _rgb(number: int) -> Array:
    return np.frombuffer(bytes.fromhex(colour_of(number)[1:]), np.uint8).astype(float)


def _grey(values: Array) -> Array:
    colours = np.interp(values, grey_range(values), (0, 255))[..., None].repeat(3, -1)
    colours[np.isnan(values)] = MISSING
    return np.asarray(colours)
