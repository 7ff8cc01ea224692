"""The coarsest scale: a weld, a layer or a large patch, which has too few equals to be a peak.

The picture is split in two by the same features, and the split is tested by its border. In any
smooth random map, and under any shading, a contour is no steeper than the ground beside it.
"""

import math

import numpy as np

from texstat_cli.engine.arrays import NEGLIGIBLE, Array
from texstat_cli.engine.boxes import whole_box
from texstat_cli.engine.morphology import depth_in, grown, pieces_of
from texstat_cli.engine.opencv import cv2
from texstat_cli.methods.scan.findings import Outline
from texstat_cli.methods.scan.grids import at_pixels, blurred, halved
from texstat_cli.methods.scan.texture.features import ENERGY_FLOOR, ENERGY_LEVEL, FILTERED, Features
from texstat_cli.methods.scan.texture.maps import WINDOW
from texstat_cli.methods.scan.texture.norm import fit_normal

# The window's standard deviation, as a share of the square root of the picture's area.
WIDTH = 0.02
# Splits start from the luminance and from this many principal components.
STARTS = 3
SPLIT_STEPS = 8
# A part has at least this share of the picture. Smaller ones show as peaks.
SMALLEST = 0.04
# A border is blurred over this many standard deviations each way. At least this share of a part
# lies beyond that, or it is only the edge of another.
BORDER = 2.0
INTERIOR = 0.3


def large_parts(features: Features, limit: float) -> list[Outline]:
    """Find the parts of a picture that a sharp border sets off from the larger rest."""
    vectors, step, sigma = _windows(features)
    valid = features.valid[::step, ::step]
    if SMALLEST * valid.sum() < (BORDER * sigma) ** 2:
        return []
    points = vectors[valid]
    white = fit_normal(points, 1e-3).whitened(points)
    splits = []
    for start in (points[:, 0] - points[:, 0].mean(), *_components(points, STARTS)):
        towards = np.zeros(valid.shape, np.float32)
        towards[valid] = _two_means(white, start > 0)
        splits.append(_tested(towards, valid, sigma))
    best = min(splits, key=lambda parts: min((count for _, count in parts), default=math.inf))
    box = whole_box(features.valid.shape)
    outlines = []
    for part, count in best:
        if count < limit:
            mask = at_pixels(blurred(part.astype(np.float32), 1), step, box) > 0.5
            outlines.append(Outline(box, mask & features.valid, count))
    return [outline.trimmed() for outline in outlines if outline.area]


def _windows(features: Features) -> tuple[Array, int, float]:
    """Colour and log energies in windows, their grid's step, and how far they blur on it."""
    pixels = WIDTH * math.sqrt(np.count_nonzero(features.valid))
    energies = features.energies
    seen = features.seen
    for level in features.levels[ENERGY_LEVEL:]:
        sigma = max(pixels / level.step, 1)
        if sigma < 1.6 * WINDOW or level is features.levels[-1]:
            break
        energies = halved(energies)
        seen = halved(seen)
    inside = features.valid[:: level.step, :: level.step, None].astype(np.float32)
    colour = blurred(level.channels * inside, sigma) / (blurred(inside, sigma) + NEGLIGIBLE)
    # The drift that was taken out may have been half of a step.
    colour += cv2.resize(features.flat.drift, colour.shape[1::-1]).reshape(colour.shape)
    # A part may reach the edge, so what that hides is taken to be like what lies beside it.
    weights = blurred(seen, sigma, zero_beyond=True).repeat(energies.shape[2] // FILTERED, 2)
    means = 1 + blurred(energies - 1, sigma, zero_beyond=True) / (weights + NEGLIGIBLE)
    blur = math.hypot(sigma, features.levels[FILTERED - 1].step / level.step)
    return np.dstack([colour, np.log(means + ENERGY_FLOOR)]), level.step, blur


def _components(points: Array, count: int) -> Array:
    """The first principal components of the standardised features, one a row."""
    scaled = (points - points.mean(0)) / (points.std(0) + 1e-2)
    return np.asarray((scaled @ np.linalg.eigh(scaled.T @ scaled)[1][:, -count:]).T)


def _two_means(white: Array, side: Array) -> Array:
    """Fisher's discriminant, refitted to its own split: positive on the smaller side."""
    towards = np.zeros(len(white))
    for _ in range(SPLIT_STEPS):
        if side.all() or not side.any():
            break
        towards = white @ (side @ white)
        towards -= (towards[side].mean() + towards[~side].mean()) / 2
        side = towards > 0
    return -towards if side.mean() > 0.5 else towards


def _tested(towards: Array, valid: Array, sigma: float) -> list[tuple[Array, float]]:
    """The large pieces of one side, each with the count of its border."""
    slope = np.hypot(*np.gradient(towards))
    measured = ~grown(~valid, 1)
    labels, areas = pieces_of(towards > 0)
    parts = []
    for label in np.flatnonzero(areas >= SMALLEST * valid.sum()):
        part = labels == label
        border = part & grown(~part, 1) & measured
        distance = depth_in(~border) / sigma
        beyond = (distance > BORDER) & measured
        beside = beyond & (distance <= 3 * BORDER)
        if border.any() and beside.any() and np.mean(distance[part] > BORDER) >= INTERIOR:
            # Beside a border along stripes there are few independent slopes, so all count too.
            usual = max(np.mean(slope[ground] ** 2) for ground in (beside, beyond))
            steepness = np.median(slope[border]) ** 2 / (usual + NEGLIGIBLE)
            parts.append((part, math.exp(-steepness) * (STARTS + 1) / SMALLEST))
    return parts
