"""Describe a picture on a coarse grid, by its rectified derivatives at four scales."""

import math
from dataclasses import dataclass

import numpy as np

from texstat_cli.engine.arrays import Array
from texstat_cli.engine.colour import chromas
from texstat_cli.engine.morphology import depth_in
from texstat_cli.engine.opencv import cv2
from texstat_cli.engine.sampling import as_single
from texstat_cli.methods.scan.grids import blurred, halved, scattered
from texstat_cli.methods.scan.tiles import Picture

# Pixels between points, and the levels of the pyramid.
STEP = 8
LEVELS = 4
SMOOTHING = 0.8
# Each response is also pooled over so many points, which shows a patch of another texture.
WIDE = 2.0
# Where the responses of each kind lie.
FINE = slice(0, 10 * LEVELS)
POOLED = slice(FINE.stop, 15 * LEVELS)
TINTS = slice(POOLED.stop, None)
# Light multiplies a camera's counts, so their logarithm is taken, from this share of the median.
DARKEST = 0.1
# A texture is brushed if its unit gradients agree this well. It is then seen along its brushing.
BRUSHED = 0.3
# The distance to the nearest edge counts up to so many points, so that a rim may be only there.
RIM = 8


@dataclass(frozen=True)
class Description:
    """`responses` lie along a last axis. `depth` is 0 off the specimen.

    A good tile `has_marks` if a scan without a reference finds any.
    """

    responses: Array
    depth: Array
    has_marks: bool = False


def describe(picture: Picture) -> Description:
    """Pool the positive and the negative part of each response about each point."""
    valid = picture.known
    size = (math.ceil(valid.shape[1] / STEP), math.ceil(valid.shape[0] / STEP))
    sample = scattered(valid)
    typical = float(np.median(picture.values.flat[sample]))
    counts = picture.values.dtype.kind == "u" or (
        picture.colour is not None and picture.colour.dtype.kind == "u"
    )

    def centred(plane: Array) -> Array:
        return as_single(np.where(valid, plane - np.median(plane.flat[sample]), 0))

    def pooled(response: Array) -> list[Array]:
        mean, size_of = (
            cv2.resize(part, size, interpolation=cv2.INTER_AREA)
            for part in (response, np.abs(response))
        )
        return [size_of + mean, size_of - mean]

    level = picture.values
    if counts:
        level = np.log(level.astype(np.float32) + max(DARKEST * typical, 1))
    level = centred(level)
    turn = _brushing(halved(level))
    planes = []
    for _ in range(LEVELS):
        level = blurred(level, SMOOTHING)
        planes += [part for each in _derivatives(level, turn) for part in pooled(each)]
        level = cv2.resize(level, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    pairs = zip(planes[::2], planes[1::2], strict=True)
    planes += [blurred(positive + negative, WIDE) for positive, negative in pairs]
    for tint in chromas(picture.colour):
        planes += pooled(centred(tint))
    inside = cv2.resize(valid.view(np.uint8), size, interpolation=cv2.INTER_AREA) > 0
    depth = np.minimum(depth_in(np.pad(inside, 1))[1:-1, 1:-1], RIM + 1)
    return Description(np.maximum(blurred(np.dstack(planes), 0.5), 0), depth)


def _brushing(level: Array) -> float:
    """Find the direction of a brushed texture. Each pixel has one vote, so a crack has few."""
    gradients = (cv2.Sobel(level, -1, 1, 0) + 1j * cv2.Sobel(level, -1, 0, 1)).ravel()
    gradients = gradients[scattered(gradients != 0)]
    agreement = np.mean(np.exp(2j * np.angle(gradients)))
    return float(np.angle(agreement) / 2) if abs(agreement) > BRUSHED else 0.0


def _derivatives(level: Array, turn: float) -> list[Array]:
    """Take first and second derivatives along axes that are turned by an angle."""
    x, y, xx, yy, xy = (
        cv2.Sobel(level, -1, *order) for order in ((1, 0), (0, 1), (2, 0), (0, 2), (1, 1))
    )
    if not turn:
        return [x, y, xx, yy, xy]
    cos, sin = math.cos(turn), math.sin(turn)
    across = cos**2 * xx + 2 * cos * sin * xy + sin**2 * yy
    mixed = (cos**2 - sin**2) * xy + cos * sin * (yy - xx)
    return [cos * x + sin * y, cos * y - sin * x, across, xx + yy - across, mixed]
