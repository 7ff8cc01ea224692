"""The screen for a surround: a grey level that is far commoner on the border than within."""

from __future__ import annotations

import itertools
import math
from dataclasses import dataclass
from typing import Literal

import numpy as np

from texstat_cli.engine.arrays import Array
from texstat_cli.methods.specimen.samples import Samples, is_phase, median, mode, quantiles

# A surround fills at least this many sides' worth of border, beyond its share of the picture.
LEAST_EXCESS = 0.55
# A constant one fills this many points in a row.
SHORTEST_RUN = 6
# Levels are alike within this share of the way to the far end of the histogram.
ALIKE = 0.15
# A side's excess counts if it is over this many binomial standard errors.
CHANCE = 2.5
CORNER_POINTS = 3


@dataclass(frozen=True)
class Candidate:
    """A grey level that may be a surround's: exactly constant, or a dark or bright one."""

    level: float
    tone: Literal["constant", "dark", "bright"]


def candidates(probed: Samples) -> list[Candidate]:
    """List the levels that are worth a search.

    A level with share s of a side and share p of the picture has the excess (s - p) / (1 - p)
    there. In a stationary texture that is near 0 on every side.
    """
    everywhere = probed.values[probed.known]
    if not everywhere.size:
        return []
    sides = [probed.values[side] for side in outermost(probed.known)]
    low, high = quantiles(everywhere, 0.05, 0.95)
    found = []

    border = np.concatenate(sides, axis=None)
    repeated = np.lib.stride_tricks.sliding_window_view(border, min(SHORTEST_RUN, border.size))
    in_runs = repeated[(repeated == repeated[:, :1]).all(1), 0]
    if in_runs.size:
        commonest = mode(in_runs)
        # Among grey levels a constant run is remarkable in itself. Among labels it is not.
        remarkable = not is_phase(everywhere, commonest)
        if remarkable or _excess(sides, everywhere, commonest, 0) >= LEAST_EXCESS:
            found.append(Candidate(commonest, "constant"))

    darkest = darkest_corner(probed)
    tolerance = ALIKE * (high - darkest)
    crowded = _excess(sides, everywhere, darkest, tolerance) >= LEAST_EXCESS
    if crowded and _is_plateau(sides, darkest, tolerance):
        found.append(Candidate(darkest, "dark"))
    # A bright surround must enclose the specimen, so even its darkest corner is bright.
    if _excess(sides, everywhere, darkest, ALIKE * (darkest - low)) >= 2 * LEAST_EXCESS:
        found.append(Candidate(darkest, "bright"))
    return found


def outermost(known: Array) -> list[tuple[Array | slice | int, ...]]:
    """Index the known points that are met first from each side."""
    axes = range(known.ndim)
    if known.all():
        return [(*(slice(None),) * axis, end) for axis in axes for end in (0, -1)]
    sides: list[tuple[Array | slice | int, ...]] = []
    for axis in axes:
        lines = np.nonzero(known.any(axis))
        first = known.argmax(axis)
        last = known.shape[axis] - 1 - np.flip(known, axis).argmax(axis)
        sides += [(*lines[:axis], depth[lines], *lines[axis:]) for depth in (first, last)]
    return sides


def _excess(sides: list[Array], everywhere: Array, level: float, tolerance: float) -> float:
    def share(values: Array) -> float:
        return np.count_nonzero(np.abs(values - level) <= tolerance) / values.size

    overall = share(everywhere)
    if overall == 1:
        return 0
    chance = [CHANCE * math.sqrt(overall * (1 - overall) / side.size) for side in sides]
    excesses = np.array([share(side) - overall for side in sides])
    return float(excesses[excesses > chance].sum()) / (1 - overall)


def _is_plateau(sides: list[Array], level: float, tolerance: float) -> bool:
    """Whether a level fills half a side, or outnumbers the next. A vignette just passes through."""
    alike = [np.mean(np.abs(side - level) <= tolerance) for side in sides]
    next_up = [np.mean(np.abs(side - level - 1.5 * tolerance) <= tolerance / 2) for side in sides]
    return bool(max(alike) >= 0.5 or sum(alike) >= 1.5 * sum(next_up))


def darkest_corner(samples: Samples) -> float:
    """The lowest of the corners' median levels; of the sides' if no corner is known."""
    ends = (slice(CORNER_POINTS), slice(-CORNER_POINTS, None))
    corners = itertools.product(ends, repeat=samples.values.ndim)
    known = [corner for corner in corners if samples.known[corner].all()]
    return min(median(samples.values[part]) for part in known or outermost(samples.known))
