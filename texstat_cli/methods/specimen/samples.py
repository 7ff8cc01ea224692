"""Some of a field's pixels on a grid, read as cheaply as the field allows."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from texstat_cli.engine.arrays import Array
from texstat_cli.engine.field import Field
from texstat_cli.engine.rows import Pixels
from texstat_cli.methods.specimen.boxes import Box

# Points along each axis of the probe, by the number of axes.
PROBE_POINTS = {2: 64, 3: 20}
# A streamed image is probed in three runs of this many rows, as each run costs a read.
STREAMED_RUN = 8
# Larger values would overflow the sums of float32 that are taken here.
LARGEST = 1e15
# A phase has at least this share of a picture, and no grey level has the second share.
RAREST_PHASE = 0.05
COMMONEST_GREY = 0.2


@dataclass(frozen=True)
class Samples:
    """Grey levels as float32, and where they count. Where they do not, the level is 0."""

    values: Array
    known: Array

    def section(self, axis: int, index: int) -> Samples:
        """The plane at one index along an axis of a volume."""
        return Samples(self.values.take(index, axis), self.known.take(index, axis))


def is_streamed(field: Field) -> bool:
    """Whether each look at the field's rows costs a read of its file."""
    return not isinstance(field.values, np.ndarray)


def spaced(start: int, stop: int, count: int) -> Array:
    """Up to `count` evenly spaced indices, from `start` to the last before `stop`."""
    count = min(count, stop - start)
    return start + np.arange(count) * (stop - start - 1) // max(count - 1, 1)


def gather(pixels: Pixels, indices: Sequence[Array]) -> Array:
    """Read the pixels on a grid."""
    if isinstance(pixels, np.ndarray):
        return np.asarray(pixels[np.ix_(*indices)])
    across = np.ix_(*indices[1:])
    return np.stack([pixels[row : row + 1][0][across] for row in indices[0].tolist()])


def samples_at(field: Field, indices: Sequence[Array]) -> Samples:
    """Read a field's grey levels and validity on a grid."""
    values = gather(field.values, indices)
    known = np.ones(values.shape, bool) if field.mask is None else gather(field.mask, indices)
    if values.dtype.kind == "f":
        known = known & (np.abs(values) < np.float64(LARGEST))
    return Samples(np.where(known, values, 0).astype(np.float32), known)


def probe(field: Field) -> Samples:
    """Take the few thousand samples on which the screens work."""
    indices = [spaced(0, length, PROBE_POINTS[field.ndim]) for length in field.shape]
    if is_streamed(field):
        run = STREAMED_RUN if field.ndim == 2 else 1
        starts = spaced(0, field.shape[0] - run + 1, 3)
        indices[0] = (starts[:, None] + np.arange(run)).ravel()
    return samples_at(field, indices)


def planes_in(field: Field, box: Box) -> Array:
    """Read part of an image, in colour if it has any."""
    pixels = field.values if field.colour is None else field.colour
    if isinstance(pixels, np.ndarray):
        part = pixels[box]
    else:
        indices = [np.arange(*side.indices(n)) for side, n in zip(box, field.shape, strict=True)]
        part = gather(pixels, indices)
    if part.dtype.kind == "f":
        part = np.where(np.abs(part) < np.float64(LARGEST), part, 0)
    planes = part[None] if field.colour is None else part.transpose(2, 0, 1)
    return planes.astype(np.float32, order="C")


def quantiles(values: Array, *shares: float) -> list[float]:
    """Order statistics. `np.quantile` takes five times as long, and loads `numpy.ma`."""
    ordered = np.sort(values, axis=None)
    return [float(ordered[round(share * (ordered.size - 1))]) for share in shares]


def median(values: Array) -> float:
    """The middle order statistic."""
    return quantiles(values, 0.5)[0]


def mode(values: Array) -> float:
    """The commonest value."""
    ordered = np.sort(values, axis=None)
    starts = np.flatnonzero(np.concatenate([[True], ordered[1:] != ordered[:-1], [True]]))
    return float(ordered[starts[np.diff(starts).argmax()]])


def is_phase(values: Array, level: float) -> bool:
    """Whether a level is a common label of a segmented picture, and so fills runs by chance."""
    others = values[values != level]
    if not others.size:
        return True
    common = others.size <= (1 - RAREST_PHASE) * values.size
    return bool(common and np.mean(others == mode(others)) >= COMMONEST_GREY)
