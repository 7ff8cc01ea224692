"""The histogram of every window of a picture, and the two windows that lie farthest apart."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from texstat_cli.engine.arrays import Array, squared_norms
from texstat_cli.engine.opencv import cv2
from texstat_cli.engine.rows import spans
from texstat_cli.engine.threads import in_threads
from texstat_cli.methods.scan.priebe.model import Model

# Windows in one step of EM: with fewer, threads wait for the interpreter.
CHUNK = 8192
# A window needs this share of its pixels, or it would stand out for being small.
LEAST_VALID = 0.8


def over_windows(
    bins: Array, model: Model, window: int, stride: int, measure: Callable[[Array], Array]
) -> tuple[Array, Array]:
    """Apply a function to the histogram of every window."""
    size = len(model.centres) + 1
    width = bins.shape[1]
    tops, lefts = (np.arange(0, length - window + 1, stride) for length in bins.shape)
    keys = bins * width + np.arange(width)

    def along_row(top: int) -> Array:
        columns = np.bincount(keys[top : top + window].ravel(), minlength=size * width)
        grid = columns.reshape(size, width).astype(np.float32)
        sums = cv2.boxFilter(grid, -1, (window, 1), anchor=(0, 0), normalize=False)
        return np.asarray(sums[:, : lefts[-1] + 1 : stride])

    def in_rows(span: tuple[int, int]) -> tuple[Array, Array]:
        counts = np.concatenate([along_row(top) for top in tops[slice(*span)]], 1)
        return measure(counts[:-1].T), counts[-1] <= (1 - LEAST_VALID) * window**2

    chunks = in_threads(in_rows, spans(len(tops), max(1, CHUNK // len(lefts))))
    measured, full = map(np.concatenate, zip(*chunks, strict=True))
    return measured.reshape(len(tops), len(lefts), -1), full.reshape(len(tops), len(lefts))


def farthest_pair(points: Array) -> tuple[Array, Array]:
    """Find the two points that lie farthest apart, exactly."""
    radii = np.sqrt(squared_norms(points))
    best = -1.0
    pair = (points[0], points[0])
    while len(points):
        outer = int(radii.argmax())
        distances = np.sqrt(squared_norms(points - points[outer]))
        if distances.max() > best:
            best = float(distances.max())
            pair = (points[outer], points[distances.argmax()])
        # By the triangle inequality, neither can those beside the point just tried.
        kept = (radii + radii[outer] > best) & (distances + distances.max() > best * (1 + 1e-6))
        points = points[kept]
        radii = radii[kept]
    return pair
