"""The phases of a grey or colour channel that nobody has segmented: its histogram's peaks."""

from __future__ import annotations

import itertools
from dataclasses import replace

import numpy as np

from texstat_cli.engine.arrays import Array
from texstat_cli.engine.cells import summarise
from texstat_cli.engine.field import Field
from texstat_cli.engine.rows import Rows, band_height, in_chunks
from texstat_cli.methods.assess.channels import Channel, indicator
from texstat_cli.methods.segment.filters import denoised, radius_of
from texstat_cli.methods.segment.mixture import separate_phases

# Peaks are phases if they are this many times their summed spreads apart. Between closer ones,
# any light that is left would move pixels from one to the other.
SEPARATION = 3.0
# Noise is smoothed by a filter of this width in pixels, if that parts the peaks in a central
# patch of so many pixels.
SMOOTHING = 1.5
PATCH_PIXELS = 30_000


def thresholds_between_peaks(values: Array) -> Array | None:
    """Find where to cut a histogram that has clearly separate peaks."""
    mixture = separate_phases(values) if values.size else None
    if mixture is None or mixture.separation < SEPARATION:
        return None
    return mixture.thresholds


def with_clear_peaks(field: Field) -> Field:
    """Smooth a field if only its noise merges its phases' peaks."""
    half = round(PATCH_PIXELS ** (1 / field.ndim) / 2)
    patch = field.crop(
        tuple(slice(max(0, n // 2 - half), min(n, n // 2 + half)) for n in field.shape)
    )

    def has_peaks(part: Field) -> bool:
        return thresholds_between_peaks(part.band(0, part.shape[0]).kept()) is not None

    return _smoothed(field) if not has_peaks(patch) and has_peaks(_smoothed(patch)) else field


def peak_channels(field: Field, thresholds: Array, ends: tuple[str, str]) -> list[Channel]:
    """Make an indicator for each peak; of two, only for the higher."""
    if len(thresholds) == 1:
        return [_between(field, thresholds[0], np.inf, ends)]
    names = [ends[0], *["middle"] * (len(thresholds) - 1), ends[1]]
    bounds = itertools.pairwise([-np.inf, *thresholds, np.inf])
    return [
        _between(field, low, high, (name, name))
        for (low, high), name in zip(bounds, names, strict=True)
    ]


def _between(field: Field, low: float, high: float, ends: tuple[str, str]) -> Channel:
    # Python's floats, unlike NumPy's, leave a float32 band as it is.
    members = indicator(field, lambda band: np.asarray((band > float(low)) & (band <= float(high))))
    return Channel(members, summarise(members, constant=True), ends)


def _smoothed(field: Field) -> Field:
    halo = radius_of(SMOOTHING)

    def read(start: int, stop: int) -> Array:
        top = max(0, start - halo)
        band = field.centred(top, min(stop + halo, field.shape[0]))
        return denoised(band, SMOOTHING)[start - top : stop - top] + field.centre

    # A band of a volume may be one slice, which would not repay its halo.
    height = max(band_height(field.shape), 2 * halo)
    values = in_chunks(Rows(field.shape, np.dtype(field.working_type), read), height)
    return replace(field, values=values, mask=field.validity(), colour=None)
