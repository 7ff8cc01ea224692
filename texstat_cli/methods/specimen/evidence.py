"""What tells a surround from a pore, a plain phase, a dark layer or a shadow."""

from __future__ import annotations

import math

import cv2
import numpy as np

from texstat_cli.engine.arrays import Array
from texstat_cli.methods.specimen.morphology import depth_in, pieces_of, pore_radius, solidity
from texstat_cli.methods.specimen.outline import ENCLOSING_CORNERS, Outline
from texstat_cli.methods.specimen.samples import Samples, median, quantiles

# The surround runs along this many sides' worth of border, and has this share of the picture.
LEAST_CONTACT = 0.8
SMALLEST_SURROUND = 0.03
SMALLEST_PADDING = 0.003
# The specimen has this share of the picture, in pieces that each have this share of it.
SMALLEST_SPECIMEN = 0.1
SMALLEST_PIECE = 0.2
# Each piece fills this much of its convex hull; a core, or one of several pieces, fills more.
WHOLE = 0.75
CONVEX = 0.93
# With fewer features, a segmented picture cannot show how large its own phases get.
FEWEST_FEATURES = 20
# Detail as a share of the step: a plain surround's, and the most that mottled resin has.
PLAIN = 0.04
MOTTLED = 1 / 6
# A plain one has under this share of the specimen's. If both are plain, they are two phases.
PLAINER = 0.8
# Mottled resin runs along this share of a side.
WHOLE_SIDE = 0.9
# It has under this share of the specimen's detail, unless it is under this share as bright.
QUIETER = 0.4
BLACK = 0.4
# The step is at least this share of the way to the specimen's far end of the histogram.
DISTINCT = 0.3
# This share of the step is made within this share of the picture's size from the outline.
SHARP = 0.5
EDGE_WIDTH = 0.012
# Just behind its outline, the specimen is at least this share as solid as it is overall.
BACKED = 0.6
# The specimen's darkest pores lie below the surround by no more than this share of the step.
UNDERSHOOT = 0.15
# A surround is this many times deeper than the pores' radius, and has this many times their area.
DEPTH_OVER_PORE = 4
AREA_OVER_PORE = 50
# With a larger share at the surround's level, that level is the specimen's matrix.
MOST_POROUS = 0.6


def is_segmented(plane: Samples, blank: Array) -> bool:
    """Whether neighbours are mostly equal off the blank too, so that constancy says nothing."""
    rest = (plane.known & ~blank)[:, 1:]
    equal = plane.values[:, 1:] == plane.values[:, :-1]
    return bool(2 * np.count_nonzero(equal & rest) >= np.count_nonzero(rest))


def is_constant(plane: Samples, found: Outline) -> bool:
    """Whether the outside is mostly of one exact level, and leaves room for a specimen."""
    values = plane.values[found.outside]
    if values.size < SMALLEST_PADDING * plane.values.size:
        return False
    if _inside(plane, found).mean() < SMALLEST_SPECIMEN:
        return False
    return bool(np.mean(values == median(values)) >= 0.5)


def is_cut_off(plane: Samples, found: Outline, blank: Array) -> bool:
    """Whether the picture starts at once beside padding. It only creeps out of saturation."""
    inside = _inside(plane, found)
    behind = inside & (depth_in(~found.outside) <= 3)
    if not behind.any() or not is_solid(plane, found, blank):
        return False
    offsets = np.abs(plane.values - median(plane.values[found.outside]))
    return quantiles(offsets[behind], 0.75)[0] >= SHARP * median(offsets[inside])


def is_surround(plane: Samples, found: Outline, blank: Array) -> bool:
    """Test what every surround shows."""
    inside = _inside(plane, found)
    if sum(found.contacts) < LEAST_CONTACT or found.outside.mean() < SMALLEST_SURROUND:
        return False
    if inside.mean() < SMALLEST_SPECIMEN or not (inside & ~blank).any():
        return False
    level = median(plane.values[found.outside])
    step = median(np.abs(plane.values[inside & ~blank] - level))
    width = max(EDGE_WIDTH * math.sqrt(inside.size), 3)
    before = found.outside & (depth_in(~inside) <= width)
    behind = inside & (depth_in(~found.outside) <= width)
    if not before.any() or not behind.any():
        return False
    offsets = np.abs(plane.values - level)
    # A surface is a step. A vignette or a shadow is a slope.
    solid = float(np.mean(~blank[inside]))
    (risen,) = quantiles(offsets[behind], 1 - min(solid, 0.5) / 2)
    sharp = risen - median(offsets[before]) >= SHARP * step
    # An outline that only bridges particles has little more solid behind it than the outside has.
    backed = np.mean(~blank[behind]) >= BACKED * solid
    distinct = step >= DISTINCT * quantiles(offsets[inside], 0.95)[0]
    return bool(
        sharp
        and distinct
        and backed
        and _is_whole(inside)
        and _has_features(plane.values, inside)
        and _is_plain(plane.values, found, inside, step)
    )


def encloses(plane: Samples, found: Outline) -> bool:
    """Whether the specimen is convex and keeps out of the corners, as a core does."""
    return found.corners >= ENCLOSING_CORNERS and solidity(_inside(plane, found)) >= CONVEX


def is_solid(plane: Samples, found: Outline, blank: Array) -> bool:
    """Whether the outside's level is no more than a pore phase of the inside."""
    return bool(blank[_inside(plane, found)].mean() <= MOST_POROUS)


def outgrows_pores(plane: Samples, found: Outline, blank: Array) -> bool:
    """Whether the outside is far deeper and larger than the pores that are left, but for a void.

    A round specimen is evidence in itself, so it may have two voids, and small corners.
    """
    pore = pore_radius(blank & ~found.outside, rank=2 + found.is_round)
    depth = depth_in(found.outside | ~plane.known)[found.outside].max()
    large = found.is_round or found.outside.sum() >= AREA_OVER_PORE * math.pi * pore**2
    return bool(large and depth >= DEPTH_OVER_PORE * pore)


def is_darker(plane: Samples, found: Outline, blank: Array) -> bool:
    """Whether the outside is as dark as an empty pore. A dark layer has darker pores."""
    inside = _inside(plane, found)
    smoothed = cv2.medianBlur(plane.values, 3)
    level = median(smoothed[found.outside])
    step = median(smoothed[inside & ~blank]) - level
    (darkest,) = quantiles(smoothed[inside], 0.01)
    return step > 0 and level - darkest <= UNDERSHOOT * step


def _inside(plane: Samples, found: Outline) -> Array:
    return np.asarray(plane.known & ~found.outside)


def _is_whole(inside: Array) -> bool:
    """One piece or a few compact ones. Particles in a dark matrix are neither."""
    numbers, areas = pieces_of(inside)
    large = np.flatnonzero(areas >= SMALLEST_PIECE * areas.sum())
    if areas[large].sum() < 0.95 * areas.sum():
        return False
    least = WHOLE if len(large) == 1 else CONVEX
    return all(solidity(numbers == number) >= least for number in large)


def _has_features(values: Array, inside: Array) -> bool:
    middle = median(values[inside])
    sides = (values < middle, values > middle)
    return sum(len(pieces_of(inside & side)[1]) - 1 for side in sides) >= FEWEST_FEATURES


def _is_plain(values: Array, found: Outline, inside: Array, step: float) -> bool:
    outside = found.outside
    detail = _detail(values, outside)
    black = 0 <= median(values[outside]) <= BLACK * median(values[inside])
    texture = _detail(values, inside)
    mottled = min(MOTTLED * step, (1 if black else QUIETER) * texture)
    spanning = max(found.contacts) >= WHOLE_SIDE or found.corners >= ENCLOSING_CORNERS
    return detail <= min(PLAIN * step, PLAINER * texture) or (spanning and detail <= mottled)


def _detail(values: Array, region: Array) -> float:
    """The root mean square of a band-pass that leaves out the noise, the light and the edge."""
    core = depth_in(region) > 3
    if not core.any():
        return 0.0
    weights = core.astype(np.float32)
    weighted = (values - median(values[core])) * weights
    wide = 5 + round(math.sqrt(values.size) / 12)
    fine, coarse = (
        cv2.blur(weighted, (side, side))[core] / cv2.blur(weights, (side, side))[core]
        for side in (4, wide)
    )
    return float(np.std(fine - coarse, dtype=float))
