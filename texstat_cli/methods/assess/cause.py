"""Part a drift in the mean into the light's share and the material's."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from texstat_cli.engine.arrays import Array
from texstat_cli.engine.field import Field
from texstat_cli.engine.windows import Stretched
from texstat_cli.methods.assess.channels import Channel, channels_of
from texstat_cli.methods.assess.findings import Finding, find_drift
from texstat_cli.methods.assess.limits import LIGHTING_LIMIT, MATERIAL_LIMITS, severity
from texstat_cli.methods.assess.modes import Modes
from texstat_cli.methods.assess.parts import has_parts
from texstat_cli.methods.assess.peaks import (
    peak_channels,
    thresholds_between_peaks,
    with_clear_peaks,
)
from texstat_cli.methods.assess.spectrum import fine_spectrum, fit_spectra
from texstat_cli.methods.assess.texture import Texture, fit_textures
from texstat_cli.methods.lighting import (
    Lighting,
    estimate_lighting,
    evenly_lit_sample,
    remove_lighting,
)
from texstat_cli.results.assess import Quantity
from texstat_cli.results.correct import Shading
from texstat_cli.settings.assess import AssessSettings


@dataclass(frozen=True)
class Thresholded:
    """The grey field that a segmented one came from, and how it was cut into phases."""

    grey: Field
    cut: Callable[[Field], Field]


@dataclass(frozen=True)
class Shares:
    """What the light and the material each do to one channel.

    Attributes
    ----------
    whole
        The drift as it is seen.
    lighting, light_drift
        The light, and its drift in the units of `whole`.
    light_severity
        Over 1 if the light would change a measurement.
    material
        The drift that is left under even light: in the mean, and in the height of each peak.
    """

    whole: Finding
    lighting: Lighting
    light_drift: float
    light_severity: float
    material: list[Finding]


def grey_shares(texture: Texture, whole: Finding) -> Shares:
    """Estimate the light on a grey or colour channel, and test what it leaves."""
    modes = texture.modes
    field = with_clear_peaks(texture.channel.field)
    lighting = estimate_lighting(field)
    offset, gain = _at_cells(lighting, modes)
    effect = offset + gain * whole.level
    drift = math.sqrt(modes.average((effect - modes.average(effect)) ** 2)) / whole.unit
    light_severity = drift / LIGHTING_LIMIT
    material = [_mean_under_even_light(texture, whole, lighting)]

    evenly_lit = evenly_lit_sample(field, lighting)
    thresholds = thresholds_between_peaks(evenly_lit)
    if thresholds is not None:
        peaks = peak_channels(remove_lighting(field, lighting), thresholds, texture.channel.ends)
        material += _fraction_findings("peak", peaks, modes)
        no_light = replace(lighting, shading=Shading.flat(field.shape, field.depth))
        error = _fraction_error(evenly_lit_sample(field, no_light), evenly_lit, thresholds)
        light_severity = max(light_severity, error / MATERIAL_LIMITS["peak"])
    return Shares(whole, lighting, drift, light_severity, material)


def _mean_under_even_light(texture: Texture, whole: Finding, lighting: Lighting) -> Finding:
    cells = texture.channel.cells
    modes = texture.modes
    offset, gain = _at_cells(lighting, modes)
    means = (cells.centre + texture.detrended.means - offset) / gain
    coefficients = modes.split(means[None])
    if has_parts(cells):
        spectrum = fine_spectrum(coefficients.comparison[0], modes)
    else:
        (spectrum,) = fit_spectra(coefficients.comparison, modes)
    trend = coefficients.trend[0]
    return find_drift(whole.quantity, trend, spectrum, modes, level=whole.level, unit=whole.unit)


def _fraction_error(as_lit: Array, evenly_lit: Array, thresholds: Array) -> float:
    """Find the largest relative error that the light would give to a thresholded fraction."""
    seen, true = (
        np.bincount(np.searchsorted(thresholds, values), minlength=len(thresholds) + 1)
        for values in (as_lit, evenly_lit)
    )
    return float((np.abs(seen - true) / np.maximum(true, 1)).max())


def contrast_under_even_light(texture: Texture, lighting: Lighting) -> Finding | None:
    """Test the contrast, less what it owes to a light that multiplies the image."""
    offset, gain = _at_cells(lighting, texture.modes)
    brightness = offset + gain * texture.mean
    if brightness.min() <= 0 or texture.mean <= 0:
        return None
    return texture.contrast_finding(texture.detrended.squares * (texture.mean / brightness) ** 2)


def threshold_shares(
    source: Thresholded, whole: Finding, labels: Array, settings: AssessSettings, modes: Modes
) -> Shares:
    """Cut the grey field again under even light, to see whether its phases still drift."""
    lighting = estimate_lighting(source.grey)
    again = source.cut(remove_lighting(source.grey, lighting))
    phases = channels_of(again, replace(settings, checks=("mean",)), labels)
    material = _fraction_findings("phase", phases.tested, modes)
    left = max(map(severity, material), default=0)
    return Shares(whole, lighting, lighting.drift, severity(whole) - left, material)


def _at_cells(lighting: Lighting, modes: Modes) -> tuple[Array, Array]:
    shape = modes.pixels.shape
    offset = Stretched(lighting.shading.offset, shape).band(0, shape[0])
    gain = Stretched(lighting.shading.gain, shape).band(0, shape[0])
    return offset, gain


def _fraction_findings(quantity: Quantity, phases: list[Channel], modes: Modes) -> list[Finding]:
    varying = [phase for phase in phases if not phase.is_constant]
    if not varying:
        return []
    return [texture.mean_finding(quantity) for texture in fit_textures(varying, modes)[0]]
