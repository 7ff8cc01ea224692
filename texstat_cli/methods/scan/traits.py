"""A texture in a few plain numbers, for saying how a region differs and for comparing whole parts."""

from __future__ import annotations

import math

import cv2
import numpy as np

from texstat_cli.engine.arrays import Array, pool, ratio

# Each trait's words, for lower and for higher. Brightness is in grey levels, and the others have no unit.
WORDS = (
    ("darker", "brighter"),
    ("less contrast", "more contrast"),
    *(("finer", "coarser"),) * 3,
    *(("other direction",) * 2,) * 4,
)
BRIGHTNESS, CONTRAST = 0, 1
# What a clear difference is in each: brightness in standard deviations, the rest as relative changes.
CLEAR = np.array([0.5, 0.25, 0.2, 0.15, 0.2, 0.35, 0.35, 0.4, 0.4])
# Moments are kept in cells of this side.
CELL = 4


def moments(values: Array, valid: Array | None, centre: float, unit: float) -> Array:
    """Cell sums that any part's traits follow from: the count, two moments, and gradient products at three scales."""
    inside: Array = np.ones(values.shape, np.float32) if valid is None else valid.astype(np.float32)
    level: Array = np.where(inside > 0, (values - centre) / unit, 0).astype(np.float32)
    sums = [pool(grid, (CELL, CELL)) for grid in (inside, level, level**2)]
    for step in (1, 2, 4):
        whole = (
            cv2.erode(
                inside, np.ones((3, 3), np.uint8), borderType=cv2.BORDER_CONSTANT, borderValue=0
            )
            > 0.99
        )
        x, y = (cv2.Sobel(level, -1, *order) * whole for order in ((1, 0), (0, 1)))
        sums += [pool(grid, (CELL // step,) * 2) for grid in (whole, x * x, y * y, x * y)]
        level, inside = cv2.pyrDown(level), cv2.pyrDown(inside)
    return np.array(sums, float)


def traits(sums: Array, centre: float, unit: float) -> Array:
    """From `moments` summed over a part."""
    mean = sums[1] / max(sums[0], 1)
    variance = max(sums[2] / max(sums[0], 1) - mean**2, 1e-9)
    count, xx, yy, xy = sums[3:].reshape(3, 4).T
    # A coarser texture has less slope for its variance, and more at each scale than at the one before.
    energies = np.log(ratio(xx + yy, count) + 1e-9 * variance)
    sizes = np.append(math.log(variance) - energies[0], np.diff(energies)) / 2 * (count > 0)
    shapes = ratio(np.array([xx - yy, 2 * xy]), xx + yy).T[:2].ravel()
    return np.array(
        [centre + unit * mean, math.log(unit) + 0.5 * math.log(variance), *sizes, *shapes]
    )


def words_for(changes: Array) -> tuple[str, ...]:
    """Changes in units of what is clear. The largest is always named, with any others that are clear."""
    order = np.argsort(-np.abs(changes))
    named = [
        index for index in order if abs(changes[index]) >= max(1, abs(changes[order[0]]) / 3)
    ] or [order[0]]
    # Scales may disagree, and then the clearest speaks for them.
    by_kind = {WORDS[index]: WORDS[index][int(changes[index] > 0)] for index in reversed(named)}
    return tuple(dict.fromkeys(by_kind[WORDS[index]] for index in named))


class Describer:
    """Says how parts of one image differ from the rest of it."""

    def __init__(self, values: Array, valid: Array | None) -> None:
        kept = values if valid is None else values[valid]
        self.values, self.valid = values, valid
        self.centre, self.unit = float(kept.mean(dtype=float)), float(kept.std(dtype=float)) or 1.0
        self.sums = moments(values, valid, self.centre, self.unit)

    def region(self, box: tuple[slice, ...], mask: Array) -> tuple[str, ...]:
        """Against its surroundings, so that shading does not enter."""
        inside = np.zeros(self.values.shape, bool)
        inside[box] = mask
        share = pool(inside, (CELL, CELL)) / CELL**2
        reach = 2 * max(4, math.isqrt(np.count_nonzero(mask)) // CELL) + 1
        around = cv2.dilate(share, np.ones((reach, reach), np.uint8)) * (share == 0) > 0
        own, rest = (traits(np.tensordot(self.sums, part, 2), 0, 1) for part in (share, around))
        changes = own - rest
        changes[BRIGHTNESS] /= math.exp(rest[CONTRAST])
        return words_for(changes / CLEAR)

    def line(self, box: tuple[slice, ...], mask: Array) -> tuple[str, ...]:
        wider = tuple(slice(max(0, side.start - 8), side.stop + 8) for side in box)
        darker = np.nanmean(self.values[box][mask], dtype=float) < np.nanmean(
            self.values[wider], dtype=float
        )
        return ("dark line" if darker else "bright line",)
