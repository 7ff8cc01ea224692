"""Take slow shading out of an image before it is scanned: that is a finding for `assess`."""

from __future__ import annotations

import math

import cv2
import numpy as np

from texstat_cli.engine.arrays import Array
from texstat_cli.methods.scan.evidence import blurred, centre_and_spread, scattered

# Shading is a quadratic, then a median half the image wide, on a copy of about this side.
SIDE = 64
# Values beyond this many robust standard deviations are compressed, so that a speck counts less than a crack.
SOFT_LIMIT = 3.0
# Shading under this many standard deviations leaves the contrast alone, and none takes it below this share.
LEAST_SHADING, LEAST_GAIN = 0.5, 0.3
# A bump of this many robust standard deviations is a shadow if so many cosines each way leave this share of it.
# They leave a disc of a sixth of the image's width half its height, and a blur of that width almost none.
SHADOW_EVIDENCE, COSINES, FOLLOWED = 3.5, 7, 0.15


def standardised(values: Array, valid: Array | None, *, keep_shading: bool) -> Array:
    """In robust standard deviations about the background, and 0 where not valid."""
    inside = np.ones(values.shape, bool) if valid is None else valid
    sample = scattered(inside)
    centre, spread = centre_and_spread(values[sample])
    flat = ((values - centre) / spread).astype(np.float32, copy=False)
    if valid is not None:
        flat *= valid
    if not keep_shading:
        brightness = _shading(flat, inside)
        flat -= brightness
        flat /= _gain(flat, brightness, sample)
        centre, spread = centre_and_spread(flat[sample])
        flat = (flat - centre) / spread
    return np.asarray(
        SOFT_LIMIT * np.arcsinh(flat / SOFT_LIMIT) * (True if valid is None else valid)
    )


def _gain(flat: Array, brightness: Array, sample: tuple[Array, ...]) -> Array:
    """Less light means less contrast. The proportion is measured, between the darker and the brighter third."""
    order = np.argsort(brightness[sample])
    detail = np.abs(flat - blurred(flat, 3))[sample]
    ends = np.array_split(order, 3)[::2]
    (dark, bright), (low, high) = (
        [float(grid[end].sum()) / max(len(end), 1) for end in ends]
        for grid in (brightness[sample], detail)
    )
    if bright - dark < LEAST_SHADING or high <= low:
        return np.ones(1, np.float32)
    slope = (high - low) / (bright - dark) / ((low + high) / 2)
    return np.asarray(np.clip(1 + slope * (brightness - (dark + bright) / 2), LEAST_GAIN, None))


def quadratic_terms(shape: tuple[int, ...]) -> Array:
    y, x = np.meshgrid(
        *(np.linspace(-1, 1, length, dtype=np.float32) for length in shape), indexing="ij"
    )
    return np.dstack([np.ones_like(x), x, y, x * x, y * y, x * y])


def _shading(values: Array, valid: Array) -> Array:
    factor = max(1, int(math.sqrt(values.size) / SIDE))
    size = (max(2, values.shape[1] // factor), max(2, values.shape[0] // factor))
    small, share = (
        blurred(cv2.resize(grid, size, interpolation=cv2.INTER_AREA), 0.7)
        for grid in (values, valid.astype(np.float32))
    )
    small, known = small / np.maximum(share, 1e-3), share > min(0.5, share.max() / 2)
    terms, kept = quadratic_terms(small.shape), known
    for _ in range(3):
        smooth = terms @ np.linalg.lstsq(terms[kept], small[kept], rcond=1e-4)[0]
        rest = np.where(known, small - smooth, 0)
        limit = 4 * centre_and_spread(rest[known])[1]
        kept = known & (np.abs(rest) <= limit) if (known & (np.abs(rest) <= limit)).any() else known
    # OpenCV's wide median takes 8 bits only.
    reach, unit = SIDE // 4, limit / 127
    levels = np.pad(np.clip(rest / unit + 128.5, 0, 255).astype(np.uint8), reach, "symmetric")
    median = (
        cv2.medianBlur(levels, 2 * reach + 1)[reach:-reach, reach:-reach].astype(np.float32) - 128
    ) * unit
    shading = smooth + blurred(median, 2)
    return np.asarray(cv2.resize(_with_shadow(small, known, shading), values.shape[::-1]))


def _with_shadow(small: Array, known: Array, shading: Array) -> Array:
    """The median leaves part of a local shadow. Unlike a defect, a few cosines follow that without a trace."""
    left = blurred(np.where(known, small - shading, 0), 1.5)
    top = left.flat[np.abs(left).argmax()]
    if abs(top) < SHADOW_EVIDENCE * centre_and_spread(left[known])[1]:
        return shading
    down, across = (
        np.cos(np.pi * np.outer((np.arange(n) + 0.5) / n, np.arange(min(COSINES, n // 4 + 1))))
        for n in small.shape
    )
    terms = np.dstack(
        [
            quadratic_terms(small.shape)[..., 1:],
            np.einsum("yi,xj->yxij", down, across)[
                :, :, np.hypot(*np.indices((down.shape[1], across.shape[1]))) < COSINES - 0.5
            ],
        ]
    )
    rows = terms[known]
    flexible = terms @ np.linalg.solve(
        rows.T @ rows + 1e-3 * np.eye(rows.shape[1]), rows.T @ small[known]
    )
    trace, bump = blurred(np.where(known, small - flexible, 0), 1.5), left / top > 0.5
    near = cv2.dilate(bump.astype(np.uint8), np.ones((9, 9), np.uint8)) > 0
    noise = centre_and_spread(trace[known])[1] ** 2
    followed = trace[bump].mean() / left[bump].mean() < FOLLOWED
    seamless = np.mean(trace[near] ** 2) < 2 * noise + (FOLLOWED * top / 3) ** 2
    return np.asarray(flexible.astype(np.float32) if followed and seamless else shading)
