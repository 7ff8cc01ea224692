"""Apply a correction to a picture, and say what it changed."""

from __future__ import annotations

import itertools
import math
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from texstat_cli.engine.arrays import LUMINANCE, MOST_CLIPPED, Array, as_type
from texstat_cli.engine.field import Field, describe_shape
from texstat_cli.engine.rows import Pixels, Rows, cropped, mapped, shared_rows
from texstat_cli.engine.windows import Stretched
from texstat_cli.errors import InputError
from texstat_cli.methods.assess.verdict import assess_field
from texstat_cli.methods.correct.moving_window import moving_window
from texstat_cli.methods.correct.shading import Blocks, fit_shading, measure_blocks, phases_drift
from texstat_cli.methods.labels import labels_of
from texstat_cli.results.correct import CorrectResult, Drift, Shading
from texstat_cli.settings import AssessSettings, CorrectSettings

# For some rows, the factor and the addend that turn observed values into corrected ones.
Correction = Callable[[int, int], tuple[Array, Array]]

MAP_POINTS = 48
# Real shading leaves under this share of the drift when it is removed.
LEFT_OVER = 0.8
# A ramp or a vignette is a quadratic to within this share of its variance.
INTRICATE = 0.1


def shading_blocks(field: Field) -> Blocks:
    _require_grey(field)
    return measure_blocks(field)


def flatten(
    field: Field,
    samples: Pixels,
    chosen: tuple[int, ...],
    settings: CorrectSettings,
    shading: Shading | None = None,
) -> tuple[CorrectResult, Pixels]:
    """Correct the `chosen` channels of the picture that the field came from. The rest of it stays as it is."""
    _require_grey(field)
    before = _drift(field)
    own = settings.method == "auto" and shading is None
    if settings.method == "local":
        correction = moving_window(field, settings)
    else:
        shading = shading or _own_shading(field, before)
        correction = _undoing(shading, field)
    changed = shading is None or not shading.is_flat
    after = _drift(_corrected_field(field, correction)) if changed else before
    if own and shading and changed and not _is_lighting(before, after, shading, field.centre):
        shading, changed, after = _no_shading(field), False, before
        correction = _undoing(shading, field)
    exact = _corrected(field, samples, chosen, correction) if changed else samples
    dtype = np.dtype(settings.dtype or samples.dtype)
    clipped = _clipped_share(exact, dtype, field) if changed or settings.dtype else 0.0
    if clipped > MOST_CLIPPED and settings.dtype is None:
        dtype = np.dtype(np.float32)
    result = CorrectResult(
        changed, dtype.name, clipped, before, after, shading, *_removed(field, correction)
    )
    return result, mapped(exact, lambda band: as_type(band, dtype))


def _removed(field: Field, correction: Correction) -> tuple[Array, Array]:
    """How much brighter than it should be a typical pixel was, and the gain on it."""
    rows, *others = (
        np.linspace(0, length - 1, min(length, MAP_POINTS)).astype(int) for length in field.shape
    )
    maps = np.array(
        [
            [part[np.ix_(np.array([0]), *others)][0] for part in correction(row, row + 1)]
            for row in rows
        ],
        float,
    )
    factor, addend = maps[:, 0], maps[:, 1]
    return (field.centre - addend) / factor - field.centre, 1 / factor


def _own_shading(field: Field, before: Drift) -> Shading:
    """A surface is fitted only to an image that the calibrated test finds uneven."""
    if {"mean", "variance"} & {*before.failed} or phases_drift(field):
        return fit_shading([measure_blocks(field)])
    return _no_shading(field)


def _is_lighting(before: Drift, after: Drift, shading: Shading, level: float) -> bool:
    """An intricate surface that leaves the drift as it was has followed the material's own grains."""
    old, new = (math.hypot(drift.mean or 0, drift.variance or 0) for drift in (before, after))
    light = (shading.offset + level * shading.gain).ravel()
    axes = np.indices(shading.gain.shape).reshape(shading.gain.ndim, -1)
    terms = np.column_stack(
        [a * b for a, b in itertools.combinations_with_replacement([1 + 0 * light, *axes], 2)]
    )
    intricate = np.var(light - terms @ np.linalg.lstsq(terms, light)[0]) > INTRICATE * np.var(light)
    return new < LEFT_OVER * old or not intricate


def _no_shading(field: Field) -> Shading:
    nodes = (2,) * field.ndim
    return Shading(np.zeros(nodes), np.ones(nodes), field.shape, field.depth)


def _require_grey(field: Field) -> None:
    if (labels := labels_of(field)) is not None and len(labels) > 1:
        raise InputError(
            f"is segmented ({len(labels)} labels), and labels have no shading. Correct the grey image instead."
        )


def _drift(field: Field) -> Drift:
    found = assess_field(field, AssessSettings(grey=True))
    failed = tuple(name for name, check in found.checks.items() if check.verdict == "nonstationary")
    return Drift(
        found.verdict, failed, found.mean.drift, found.variance.drift, found.structure.drift
    )


def _undoing(shading: Shading, field: Field) -> Correction:
    if shading.shape != field.shape:
        raise InputError(
            f"is {describe_shape(field.shape)}, but the shading field is for {describe_shape(shading.shape)}."
        )
    kind = field.values.dtype
    if shading.dtype != field.depth:
        raise InputError(
            f"is {field.depth}, but the shading field is in the grey levels of {shading.dtype} images."
        )
    exact = np.result_type(kind, np.float32)
    factor, addend = (
        Stretched(nodes.astype(exact), field.shape)
        for nodes in (1 / shading.gain, -shading.offset / shading.gain)
    )
    return lambda start, stop: (factor.band(start, stop), addend.band(start, stop))


def _corrected_field(field: Field, correction: Correction) -> Field:
    def read(start: int, stop: int) -> Array:
        factor, addend = correction(start, stop)
        return np.asarray(field.values[start:stop] * factor + addend)

    return replace(field, values=Rows(field.shape, read(0, 1).dtype, read))


def _corrected(
    field: Field, samples: Pixels, chosen: tuple[int, ...], correction: Correction
) -> Rows:
    shares = _colour_shares(cropped(samples, field.box), chosen)
    exact = np.result_type(samples.dtype, np.float32)

    def read(start: int, stop: int) -> Array:
        band = samples[start:stop].astype(exact)
        if shared := shared_rows(start, stop, field.box[0]):
            in_band, in_box = shared
            factor, addend = correction(in_box.start, in_box.stop)
            valid = None if field.mask is None else field.mask[in_box]
            if valid is not None:
                factor, addend = np.where(valid, factor, 1), np.where(valid, addend, 0)
            for channel, share in zip(chosen, shares, strict=True):
                part = band[in_band, *field.box[1:]][..., channel]
                # Black is a surround or clipped, and says nothing of the light.
                lit = part != 0 if samples.dtype.kind == "u" and part.min() == 0 else True
                part *= factor
                np.add(part, addend if share == 1 else share * addend, out=part, where=lit)
        return band

    return Rows(samples.shape, exact, read)


def _colour_shares(samples: Pixels, chosen: tuple[int, ...]) -> list[float]:
    """Each channel takes the offset in proportion to its brightness, so that hues are kept."""
    if len(chosen) != len(LUMINANCE):
        return [1.0] * len(chosen)
    rows = np.concatenate(
        [samples[row : row + 1] for row in range(0, samples.shape[0], 1 + samples.shape[0] // 16)]
    )
    means = np.nan_to_num(rows.reshape(-1, rows.shape[-1])[:, list(chosen)]).mean(0, dtype=float)
    return (
        [float(mean / (means @ LUMINANCE)) for mean in means]
        if means.min() > 0
        else [1.0] * len(chosen)
    )


def _clipped_share(exact: Pixels, dtype: np.dtype[Any], field: Field) -> float:
    if dtype.kind == "f":
        return 0.0
    low, high = np.iinfo(dtype).min - 0.5, np.iinfo(dtype).max + 0.5

    def count(start: int, stop: int) -> int:
        band = exact[start + field.origin[0] : stop + field.origin[0]]
        return (
            0
            if low <= band.min() and band.max() <= high
            else int(np.count_nonzero(~((low <= band) & (band <= high)).all(-1)))
        )

    return sum(field.sweep(count)) / field.size
