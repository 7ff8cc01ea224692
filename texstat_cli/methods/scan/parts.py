"""A large part of an image with another texture. It has too few equals to be judged as a peak.

It is outlined where some trait splits the image cleanly in two, which shading does not, and its p-value is that
of the stationarity test.
"""

from __future__ import annotations

import math
from dataclasses import replace

import cv2
import numpy as np

from texstat_cli.engine.arrays import Array, ratio
from texstat_cli.engine.cells import Cells, summarise
from texstat_cli.engine.field import Field
from texstat_cli.engine.rows import Pixels, Rows, shared_rows
from texstat_cli.methods.assess.phases import best_split
from texstat_cli.methods.assess.verdict import assess_field
from texstat_cli.methods.scan.background import quadratic_terms
from texstat_cli.methods.scan.evidence import blurred
from texstat_cli.methods.scan.outlines import Outline
from texstat_cli.methods.scan.traits import WORDS
from texstat_cli.settings import AssessSettings

# Traits are averaged over this share of the image.
BLUR = 0.018
# A part has at least this share of the image; smaller ones show as peaks.
SMALLEST = 0.06
# The two sides lie this many of their own standard deviations apart. A normal variate gives 2.7, a ramp 3.5.
SEPARATION = 5.0
# At most this share of the part's area lies in the middle third between the sides. A smooth shadow has 0.7.
BLURRED = 0.3
# The part is one piece, but for this share.
STRAY = 0.15
# The heat map is raised by this over the part, to about the level of a clear defect.
LIFT = 10.0


def large_part(field: Field, alpha: float) -> Outline | None:
    cells = summarise(field, gradients=True)
    valid = np.all([scale.count > 0 for scale in cells.gradients], 0)
    if min(valid.shape) < 16 or valid.mean() < SMALLEST:
        return None
    terms, sigma = quadratic_terms(valid.shape)[valid], BLUR * math.sqrt(valid.size)
    splits = [(_split(trait, terms, valid), words) for trait, words in _traits(cells, valid, sigma)]
    found = sorted(
        ((*split, words[int(split[0] > 0)]) for split, words in splits if split),
        key=lambda s: -abs(s[0]),
    )
    if not found:
        return None
    p_value = assess_field(field, AssessSettings(grey=True)).p_value
    if p_value is None or p_value >= alpha:
        return None
    # Cells at the border have no differences, and go with their neighbours.
    grid = found[0][1] | (
        ~valid & (cells.sums.pixels > 0) & (blurred(found[0][1] - 0.5 * valid, 2) > 0)
    )
    rows, columns = (np.flatnonzero(grid.any(1 - axis)) for axis in range(2))
    box = tuple(
        slice(int(at[0]) * s, min(int(at[-1] + 1) * s, n))
        for at, s, n in zip((rows, columns), cells.side, field.shape, strict=True)
    )
    mask = grid[
        np.ix_(
            *(
                np.arange(side.start, side.stop) // s
                for side, s in zip(box, cells.side, strict=True)
            )
        )
    ]
    return Outline(
        box,
        mask,
        -math.log1p(-p_value),
        peak=math.nan,
        differs=tuple(dict.fromkeys(split[2] for split in found)),
    )


def _traits(cells: Cells, valid: Array, sigma: float) -> list[tuple[Array, tuple[str, ...]]]:
    """Brightness, contrast, and the finest scale's size and shape, each with its words."""
    tensor = ratio(cells.gradients[0].products, cells.gradients[0].count)
    grids = (
        np.dstack(
            [valid, cells.sums.means, ratio(cells.sums.deviations, cells.sums.pixels), *tensor]
        )
        * valid[..., None]
    )
    weight, *sums = np.moveaxis(blurred(grids, sigma, cv2.BORDER_CONSTANT)[valid], -1, 0)
    mean, within, yy, xy, xx = np.array(sums) / weight
    energy = xx + yy + 0.01 * (xx + yy).mean() + 1e-300
    variance = (
        blurred(cells.sums.means**2 * valid, sigma, cv2.BORDER_CONSTANT)[valid] / weight
        - mean**2
        + within
    )
    spread = np.log(np.maximum(variance, 0) + 0.01 * abs(variance.mean()) + 1e-300)
    traits = (mean, spread, spread - np.log(energy), (xx - yy) / energy, xy / energy)
    return list(zip(traits, (*WORDS[:3], *WORDS[-2:]), strict=True))


def _split(trait: Array, terms: Array, valid: Array) -> tuple[float, Array] | None:
    """How far the smaller side lies from the larger, and its cells. A smooth surface is fitted along with them."""
    solve = np.linalg.pinv(terms.T @ terms) @ terms.T
    detrended = trait - terms @ (solve @ trait)
    for level in (trait, detrended):
        for _ in range(4):
            side = level > best_split(np.sort(level[::4]))
            rest = side - terms @ (solve @ side)
            step = float(rest @ detrended / (rest @ rest + 1e-9))
            level = detrended + step * (side - rest)
        if side.mean() > 0.5:
            side, level, step = ~side, level - step, -step
        scatter = float(np.std(level - step * side))
        if side.mean() >= SMALLEST and abs(step) > SEPARATION * scatter > 0:
            grid = np.zeros(valid.shape, bool)
            grid[valid] = side
            areas = cv2.connectedComponentsWithStats(grid.view(np.uint8))[2][1:, cv2.CC_STAT_AREA]
            if (
                np.mean(np.abs(level / step - 0.5) < 1 / 6) < BLURRED * side.mean()
                and areas.max() > (1 - STRAY) * areas.sum()
            ):
                return step / scatter, grid
    return None


def lifted(score: Pixels, part: Outline) -> tuple[Pixels, Outline]:
    """The heat map with the part as high ground, and the part with its peak."""
    rows, columns = part.box

    def read(start: int, stop: int) -> Array:
        band = score[start:stop].copy()
        if shared := shared_rows(start, stop, rows):
            in_band, in_box = shared
            band[in_band, columns] += np.float32(LIFT) * part.mask[in_box]
        return band

    raised = Rows(score.shape, score.dtype, read)
    if not isinstance(score, np.ndarray):
        return raised, part
    return raised, replace(part, peak=float(np.nanmax(score[part.box][part.mask])) + LIFT)
