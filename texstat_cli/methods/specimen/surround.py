"""Decide whether a level on the border is a surround, or one of the specimen's own phases."""

from __future__ import annotations

import math
from dataclasses import dataclass

import cv2
import numpy as np

from texstat_cli.engine.arrays import Array
from texstat_cli.methods.specimen import evidence
from texstat_cli.methods.specimen.border import Candidate
from texstat_cli.methods.specimen.morphology import depth_in
from texstat_cli.methods.specimen.outline import Outline, closing_scale, outline
from texstat_cli.methods.specimen.samples import Samples, median, quantiles
from texstat_cli.results.specimen import Kind

# JPEG rings round a constant surround by up to this share of its step to the specimen.
RINGING = 0.15
# The specimen's level is the median of what lies beyond this share of the way to the far end.
UNLIKE = 0.3
# A median over so many samples removes noise, and over this share of the picture, filler.
NOISE_WINDOW = 3
FILLER_WINDOW = 0.025
# Open pores dent an outline, on average, by up to this many times porosity times pore radius.
DENT = 2
# An edge is blurred until it has made this share of its rise, and for no more than these samples.
RISEN = 0.9
WIDEST_BLUR = 6


@dataclass(frozen=True)
class Blank:
    """The grey levels that a surround has: `low` to `high`, after a median over `window`."""

    low: float
    high: float
    window: int

    def where(self, values: Array) -> Array:
        """Mark the points of a plane that have these levels."""
        within = ((values >= self.low) & (values <= self.high)).astype(np.uint8)
        return np.asarray(cv2.blur(within * 255, (self.window, self.window)) > 127)


@dataclass(frozen=True)
class Surround:
    """A surround that was found in one plane, and what is needed to outline it in others."""

    kind: Kind
    outline: Outline
    blank: Blank
    pore: float
    margin: float
    dent: float


def find_surround(plane: Samples, candidate: Candidate) -> Surround | None:
    """Outline what has a candidate's level, and weigh the evidence that it is no specimen."""
    for blank in _blanks(plane, candidate):
        where = blank.where(plane.values) & plane.known
        if not where.any():
            continue
        depth, pore = closing_scale(where, plane.known)
        if depth < evidence.DEPTH_OVER_PORE * max(pore, blank.window // 2):
            continue
        reading = _reading(plane, candidate, where, pore)
        if reading is not None:
            kind, found = reading
            margin = _blur_width(plane, found.outside) + pore / 3
            porosity = float(where[plane.known & ~found.outside].mean())
            return Surround(kind, found, blank, pore, margin, DENT * porosity * pore)
    return None


def _blanks(plane: Samples, candidate: Candidate) -> list[Blank]:
    values = plane.values[::4, ::4][plane.known[::4, ::4]]
    level = candidate.level
    others = values[values != level]
    if not others.size:
        return []
    if candidate.tone == "constant":
        tolerance = RINGING * abs(median(others) - level)
        return [Blank(level - tolerance, level + tolerance, window=1)]
    sign = 1 if candidate.tone == "dark" else -1
    rises = sign * (values - level)
    beyond = rises[rises > UNLIKE * quantiles(rises, 0.95)[0]]
    if not beyond.size:
        return []
    step = median(beyond)
    if candidate.tone == "bright":
        return [Blank(level - step / 2, np.inf, NOISE_WINDOW)]
    filler_window = 2 * round(FILLER_WINDOW * math.sqrt(plane.values.size) / 2) + 1
    return [
        Blank(-np.inf, level + step / 2, NOISE_WINDOW),
        # The specimen may have a dark phase of its own,
        Blank(-np.inf, level + step / 4, NOISE_WINDOW),
        # and resin may hold bright filler.
        Blank(-np.inf, level + step / 2, filler_window),
    ]


def _reading(
    plane: Samples, candidate: Candidate, where: Array, pore: float
) -> tuple[Kind, Outline] | None:
    """What a level's outline is, by the evidence; None if it is specimen."""
    found = outline(where, plane.known, pore)
    constant = candidate.tone == "constant"
    segmented = evidence.is_segmented(plane, where)
    plausible = not constant or evidence.is_constant(plane, found)
    surrounds = plausible and evidence.is_surround(plane, found, where)
    if constant and not segmented:
        padding = outline(where, plane.known, pore, padding=True)
        fuller = not surrounds or padding.outside.sum() >= found.outside.sum()
        exact = fuller and evidence.is_constant(plane, padding)
        if exact and evidence.is_cut_off(plane, padding, where):
            return "padding", padding
    if not surrounds or not evidence.outgrows_pores(plane, found, where):
        return None
    solid = evidence.is_solid(plane, found, where)
    # A core of foam is mostly air; but white paper with a drawing on it is no core.
    foam = found.is_round and (segmented or candidate.tone == "dark")
    if evidence.encloses(plane, found) and (solid or foam):
        if constant and not segmented:
            return "padding", found
        return ("air" if found.is_round or segmented else "resin"), found
    if solid and evidence.is_darker(plane, found, where):
        return ("air" if segmented else "resin"), found
    return None


def _blur_width(plane: Samples, outside: Array) -> float:
    """One sample more than the specimen's edge takes to rise to the level behind it."""
    level = median(plane.values[outside])
    rings = np.ceil(depth_in(~outside)).astype(np.intp)
    near = plane.known & (rings <= WIDEST_BLUR)
    counts = np.bincount(rings[near], minlength=WIDEST_BLUR + 1)
    sums = np.bincount(rings[near], np.abs(plane.values[near] - level), WIDEST_BLUR + 1)
    profile = sums / np.maximum(counts, 1)
    return float(np.argmax(profile >= RISEN * profile[-1])) + 0.5
