"""Stage 1: a picture as channels about zero, in units of its own spread."""

from typing import NamedTuple

import numpy as np

from texstat_cli.engine.arrays import Array
from texstat_cli.engine.colour import chromas
from texstat_cli.engine.opencv import cv2
from texstat_cli.engine.robust import quantile, robust_spread
from texstat_cli.methods.scan.grids import NEIGHBOURS, halved, scattered
from texstat_cli.methods.scan.texture.norm import CONCENTRATION_STEPS, TYPICAL
from texstat_cli.methods.scan.tiles import Picture

# A colour difference is measured in no less than this share of the luminance's spread.
LEAST_CHROMA = 0.03
# A channel's drift is fitted to this many blocks each way.
DRIFT_BLOCKS = 48


class Flat(NamedTuple):
    """Luminance and any two colour differences along a last axis, with 0 where not `valid`.

    `drift` is what was taken from each, in the same units, on a coarse grid.
    """

    channels: Array
    valid: Array
    drift: Array


def flatten(
    picture: Picture,
    *,
    levelled: bool = True,
    settled: Array | None = None,
) -> Flat:
    """Remove each channel's hot pixels and its typical level, and divide by its robust spread."""
    valid = picture.known
    ordinary = valid
    if settled is not None and (valid & ~settled).any():
        ordinary = valid & ~settled
    sample = scattered(ordinary)
    unit = robust_spread(picture.values.flat[sample].astype(float)) or 1.0
    flats = []
    drifts = []
    least = 0.0
    for plane in (picture.values, *(chromas(picture.colour))):
        channel = _without_hot_pixels(_centred(plane, sample, picture.valid, unit))
        drift = np.zeros((1, 1), np.float32)
        if levelled:
            drift = _drift(channel, ordinary)
            np.subtract(channel, cv2.resize(drift, valid.shape[::-1]), out=channel, where=valid)
        spread = max(robust_spread(channel.ravel()[sample]), least) or float(channel.std()) or 1.0
        least = least or LEAST_CHROMA * spread
        channel *= 1 / spread
        flats.append(channel)
        drifts.append(drift / spread)
    return Flat(np.dstack(flats), valid, np.dstack(drifts))


def _centred(plane: Array, sample: Array, valid: Array | None, unit: float) -> Array:
    centred = plane.astype(np.result_type(plane, np.float32), order="C")
    centred -= np.median(centred.ravel()[sample])
    if valid is not None:
        centred[~valid] = 0
    if plane.dtype.kind == "f":
        # Floats may be in any unit, or hold a vast fill value, and their squares must fit 32 bits.
        np.clip(centred, -1e6 * unit, 1e6 * unit, out=centred)
    centred *= 1 / unit
    return centred.astype(np.float32, copy=False)


def _without_hot_pixels(channel: Array) -> Array:
    """Each pixel is held within the range of its eight neighbours."""
    ring = NEIGHBOURS.copy()
    ring[1, 1] = 0
    np.minimum(channel, cv2.dilate(channel, ring), out=channel)
    return np.maximum(channel, cv2.erode(channel, ring), out=channel)


def _drift(channel: Array, ordinary: Array) -> Array:
    """The quadratic that fits the most typical blocks, by least trimmed squares."""

    def shrunk(plane: Array) -> Array:
        while min(plane.shape) > 4 * DRIFT_BLOCKS:
            plane = halved(plane)
        return cv2.resize(plane, (DRIFT_BLOCKS,) * 2, interpolation=cv2.INTER_AREA)

    shares = shrunk(ordinary.astype(np.float32))
    known = shares > shares.max() / 2
    means = shrunk(channel * ordinary)[known] / shares[known]
    y, x = np.meshgrid(*[np.linspace(-1, 1, DRIFT_BLOCKS, dtype=np.float32)] * 2, indexing="ij")
    terms = np.dstack([np.ones_like(x), x, y, x * x, y * y, x * y])
    rows = terms[known]
    errors = np.abs(means - np.median(means))
    for _ in range(CONCENTRATION_STEPS):
        typical = errors <= quantile(errors, TYPICAL)
        coefficients = np.linalg.lstsq(rows[typical], means[typical], rcond=1e-3)[0]
        errors = np.abs(means - rows @ coefficients)
    return np.asarray(terms @ coefficients)
