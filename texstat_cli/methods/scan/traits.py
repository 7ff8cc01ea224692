"""A texture in a few plain numbers, to say how a region differs and to compare whole parts.

Saved references hold these traits, so their order and definitions do not change.
"""

import math

import numpy as np

from texstat_cli.engine.arrays import NEGLIGIBLE, Array, pool, ratio
from texstat_cli.engine.colour import chromas
from texstat_cli.engine.opencv import cv2
from texstat_cli.methods.scan.grids import NEIGHBOURS, halved
from texstat_cli.methods.scan.tiles import Picture

# Each trait's words for lower and for higher, and what a clear difference is: in standard
# deviations of the luminance for brightness and colour, and as a relative change for the rest.
TRAITS = (
    ("darker", "brighter", 0.5),
    ("less contrast", "more contrast", 0.25),
    *(("finer", "coarser", 0.2),) * 3,
    *(("other direction", "other direction", 0.35),) * 4,
    *(("other colour", "other colour", 0.25),) * 2,
)
BRIGHTNESS = 0
CONTRAST = 1
STRUCTURE = slice(1, 9)
SHAPE = slice(5, 9)
COLOUR = slice(9, 11)
# Gradients are taken at these steps, and moments are kept in cells of the last.
STEPS = (1, 2, 4)


def moments(picture: Picture, counted: Array, centre: float, unit: float) -> Array:
    """Sum, in cells, all that the traits of any part follow from."""
    inside: Array = counted.astype(np.float32)
    level: Array = np.where(counted, (picture.values - centre) / unit, 0).astype(np.float32)
    cell = STEPS[-1]
    sums = [pool(grid, (cell, cell)) for grid in (inside, level, level**2)]
    for step in STEPS:
        eroded = cv2.erode(inside, NEIGHBOURS, borderType=cv2.BORDER_CONSTANT, borderValue=0)
        whole = eroded > 0.99
        x, y = (cv2.Sobel(level, -1, *order) * whole for order in ((1, 0), (0, 1)))
        sums += [pool(grid, (cell // step,) * 2) for grid in (whole, x * x, y * y, x * y)]
        level = halved(level)
        inside = halved(inside)
    sums += [pool(np.where(counted, part, 0), (cell, cell)) for part in chromas(picture.colour)]
    return np.array(sums, float)


def traits(sums: Array, centre: float, unit: float) -> Array:
    """Work out the traits of a part."""
    area = max(sums[0], 1)
    mean = sums[1] / area
    variance = max(sums[2] / area - mean**2, NEGLIGIBLE)
    gradients, colour = np.split(sums[3:], [4 * len(STEPS)])
    count, xx, yy, xy = gradients.reshape(-1, 4).T
    # A coarser texture has less slope for its variance, and more at each step than at the last.
    energies = np.log(ratio(xx + yy, count) + NEGLIGIBLE * variance)
    sizes = np.append(math.log(variance) - energies[0], np.diff(energies)) / 2 * (count > 0)
    shapes = ratio(np.array([xx - yy, 2 * xy]), xx + yy).T[:2].ravel()
    contrast = math.log(unit) + 0.5 * math.log(variance)
    return np.array([centre + unit * mean, contrast, *sizes, *shapes, *(colour / area)])


def clarity(changes: Array, spread: float) -> Array:
    """Put `changes` of the traits in units of what is clear, given the luminance's `spread`."""
    clear = np.array([size for _, _, size in TRAITS])
    clear[BRIGHTNESS] *= spread
    clear[COLOUR] *= spread
    return np.asarray(changes / clear[: len(changes)])


def words_for(changes: Array) -> tuple[str, ...]:
    """Name the largest change, and any others that are clear and at least a third as large."""
    sizes = np.abs(changes)
    least = min(max(1, sizes.max() / 3), sizes.max())
    words: dict[str, str] = {}
    for index in np.argsort(-sizes):
        lower, higher, _ = TRAITS[index]
        if sizes[index] >= least:
            words.setdefault(lower, higher if changes[index] > 0 else lower)
    return tuple(words.values())
