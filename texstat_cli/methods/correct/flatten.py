"""Choose a field's correction, apply it to its picture, and say what it changed."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from texstat_cli.engine.arrays import LUMINANCE, MOST_CLIPPED, Array, as_type
from texstat_cli.engine.field import Field, describe_shape
from texstat_cli.engine.labels import labels_of
from texstat_cli.engine.rows import Pixels, mapped
from texstat_cli.errors import InputError
from texstat_cli.methods.assess.verdict import assess_field
from texstat_cli.methods.correct.moving_window import moving_window
from texstat_cli.methods.correct.picture import CorrectedPicture, Survey
from texstat_cli.methods.correct.tiles import fit_tiles
from texstat_cli.methods.prepare.light.estimate import Lighting
from texstat_cli.methods.prepare.light.remove import Correction, corrected, in_turn, undoing
from texstat_cli.methods.prepare.light.shared import Blocks, measure_blocks
from texstat_cli.methods.prepare.specimen import Specimen
from texstat_cli.results.correct import CorrectResult, Drift, OwnLight, Shading
from texstat_cli.settings.assess import AssessSettings
from texstat_cli.settings.correct import CorrectSettings


class Plan(NamedTuple):
    """A correction, and what `CorrectResult` says of where it came from."""

    correction: Correction
    changed: bool
    shading: Shading | None = None
    light: OwnLight | None = None
    tile_periods: tuple[float | None, ...] | None = None


def shading_blocks(specimen: Specimen) -> Blocks:
    """Measure a field for a shared shading; raise `InputError` if it is segmented or too small."""
    _require_grey(specimen.field)
    return measure_blocks(specimen)


def flatten(
    specimen: Specimen,
    samples: Pixels,
    chosen: tuple[int, ...],
    settings: CorrectSettings,
    shading: Shading | None = None,
) -> tuple[CorrectResult, Pixels]:
    """Correct the picture that a field came from. What lies outside the field stays as it is."""
    field = specimen.field
    _require_grey(field)
    before = _drift(specimen)
    plan = _plan(specimen, settings, shading)
    picture = CorrectedPicture(field, samples, chosen, plan.correction)
    dtype = np.dtype(settings.dtype or samples.dtype)
    may_clip = dtype.kind != "f" and (plan.changed or dtype != samples.dtype)
    survey = picture.survey(dtype if may_clip else None)
    if settings.dtype is None:
        dtype = _wide_enough(dtype, survey, is_colour=samples.shape[-1] >= len(LUMINANCE))
    held = survey.held if survey.held is not None and survey.held.dtype == dtype else None
    after = (
        _drift(Specimen(_after(field, plan.correction, held, chosen))) if plan.changed else before
    )
    result = CorrectResult(
        changed=plan.changed,
        dtype=dtype.name,
        clipped=survey.clipped,
        before=before,
        after=after,
        shading=plan.shading,
        brightness=survey.brightness,
        gain=survey.gain,
        light=plan.light,
        tile_periods=plan.tile_periods,
        left_out=field.left_out,
    )
    if held is not None:
        return result, held
    exact = picture.rows() if plan.changed else samples
    return result, mapped(exact, lambda band: as_type(band, dtype))


def _plan(specimen: Specimen, settings: CorrectSettings, shading: Shading | None) -> Plan:
    field = specimen.field
    if settings.method == "local":
        return Plan(moving_window(field, settings), changed=True)
    if shading is not None:
        _require_fit(shading, field)
        return Plan(undoing(shading, field), not shading.is_flat, shading)
    periods, by_tile = fit_tiles(field) if settings.tiles else (None, None)
    lighting = (Specimen(corrected(field, by_tile)) if by_tile else specimen).light
    shading = Shading.flat(field.shape, field.depth) if lighting.doubtful else lighting.shading
    smooth = undoing(shading, field)
    return Plan(
        correction=in_turn(by_tile, smooth) if by_tile else smooth,
        changed=by_tile is not None or not shading.is_flat,
        shading=shading,
        light=_light(lighting),
        tile_periods=periods,
    )


def _after(
    field: Field, correction: Correction, held: Array | None, chosen: tuple[int, ...]
) -> Field:
    """A type that was asked for may clip much of the picture, so that is judged before it does."""
    if held is None or len(chosen) > 1 or held.dtype.name != field.depth:
        return corrected(field, correction)
    return replace(field, values=held[field.box][..., chosen[0]], colour=None)


def _light(lighting: Lighting) -> OwnLight:
    if lighting.shading.is_flat:
        return "even"
    if lighting.doubtful:
        return "doubtful"
    return "separable" if lighting.separable else "assumed"


def _wide_enough(dtype: np.dtype[Any], survey: Survey, *, is_colour: bool) -> np.dtype[Any]:
    """8-bit colour widens to 16 bits at the same levels: few programs open colour in floats."""
    if is_colour and dtype == np.uint8:
        return np.dtype(np.uint16) if survey.too_bright > MOST_CLIPPED else dtype
    return np.dtype(np.float32) if survey.clipped > MOST_CLIPPED else dtype


def _require_grey(field: Field) -> None:
    labels = labels_of(field)
    if labels is not None and len(labels) > 1:
        raise InputError(
            f"is segmented ({len(labels)} labels), and labels have no shading. "
            "Correct the grey image instead."
        )


def _require_fit(shading: Shading, field: Field) -> None:
    if shading.shape != field.shape:
        raise InputError(
            f"is {describe_shape(field.shape)}, "
            f"but the shading field is for {describe_shape(shading.shape)}."
        )
    if shading.dtype != field.depth:
        raise InputError(
            f"is {field.depth}, "
            f"but the shading field is in the grey levels of {shading.dtype} images."
        )


def _drift(specimen: Specimen) -> Drift:
    found = assess_field(specimen, AssessSettings(grey=True))
    return Drift(
        found.verdict, tuple(found.failures), *(one.drift for one in found.checks.values())
    )
