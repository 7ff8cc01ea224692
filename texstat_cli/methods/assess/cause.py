"""Part a drift in the mean into the light's share and the material's."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from texstat_cli.engine.arrays import Array, hat_weights, transform
from texstat_cli.engine.boxes import within
from texstat_cli.engine.cells import summarise
from texstat_cli.engine.field import Field
from texstat_cli.methods.assess.channels import Channel, channels_of
from texstat_cli.methods.assess.drift import (
    GAIN_LIMIT,
    LIGHTING_LIMIT,
    Finding,
    find_drift,
    severity,
)
from texstat_cli.methods.assess.modes import Modes
from texstat_cli.methods.assess.parts import has_parts
from texstat_cli.methods.assess.spectrum import fine_spectrum, fit_spectra
from texstat_cli.methods.assess.texture import Texture, fit_textures
from texstat_cli.methods.labels import phase_field
from texstat_cli.methods.prepare.light.estimate import Lighting
from texstat_cli.methods.prepare.phases.classify import classify
from texstat_cli.methods.prepare.specimen import Specimen
from texstat_cli.results.assess import Quantity
from texstat_cli.settings.assess import AssessSettings


class Thresholded(NamedTuple):
    """The grey field that a segmented one came from, and how it was cut into phases."""

    grey: Specimen
    cut: Callable[[Field], Field]


@dataclass(frozen=True)
class Shares:
    """What the light and the material each do to one channel.

    `whole` is the drift as it is seen, and `material` what is left under even light. The light's
    drift is in the units of `whole`, and its severity is over 1 if it would change a measurement.
    """

    whole: Finding
    lighting: Lighting
    light_drift: float
    light_severity: float
    material: list[Finding]
    specimen: Specimen


def grey_shares(specimen: Specimen, texture: Texture, whole: Finding) -> Shares:
    """Take the light from a grey or colour channel, and test what it leaves."""
    modes = texture.modes
    offset, gain = _at_cells(specimen, texture)
    effect = offset + gain * whole.level
    drift = modes.spread(effect) / whole.unit
    material = [_mean_under_even_light(specimen, texture, whole)]
    # Where the texture's own contrast is high, a strong light shows in its gain first.
    harm = max(drift / LIGHTING_LIMIT, modes.spread(gain) / GAIN_LIMIT)
    return Shares(whole, specimen.light, drift, harm, material, specimen)


def peak_findings(specimen: Specimen, texture: Texture) -> list[Finding]:
    """Test the fractions of any separate phases: a doubled porosity hardly moves the mean."""
    if not specimen.phases.separate or specimen.phases.plain:
        return []
    phases = classify(specimen.evenly_lit, specimen.phases.classifier)
    phases = phases.crop(within(texture.channel.field.box, phases.box))
    brighter = phase_field(phases, 1)
    channel = Channel(brighter, summarise(brighter, constant=True))
    return _fraction_findings("peak", [channel], texture.modes)


def evenly_lit_means(specimen: Specimen, texture: Texture) -> Array:
    """Give a channel's cell means as they would be under even light."""
    offset, gain = _at_cells(specimen, texture)
    return np.asarray((texture.channel.cells.centre + texture.detrended.means - offset) / gain)


def _mean_under_even_light(specimen: Specimen, texture: Texture, whole: Finding) -> Finding:
    cells = texture.channel.cells
    modes = texture.modes
    coefficients = modes.split(evenly_lit_means(specimen, texture)[None])
    if has_parts(cells):
        spectrum = fine_spectrum(coefficients.comparison[0], modes)
    else:
        (spectrum,) = fit_spectra(coefficients.comparison, modes)
    trend = coefficients.trend[0]
    left = find_drift(whole.quantity, trend, spectrum, modes, level=whole.level, unit=whole.unit)
    return replace(left, cells=whole.cells)


def threshold_shares(
    source: Thresholded, whole: Finding, labels: Array, settings: AssessSettings, modes: Modes
) -> Shares:
    """Cut the grey field again under even light, to see whether its phases still drift."""
    lighting = source.grey.light
    again = source.cut(source.grey.evenly_lit)
    phases = channels_of(again, replace(settings, checks=("mean",)), labels)
    material = _fraction_findings("phase", phases.tested, modes)
    left = max(map(severity, material), default=0)
    return Shares(whole, lighting, lighting.drift, severity(whole) - left, material, source.grey)


def _at_cells(specimen: Specimen, texture: Texture) -> tuple[Array, Array]:
    """Interpolate a specimen's offset and gain at the cells of a channel that was cut from it."""
    shading = specimen.light.shading
    box = within(texture.channel.field.box, specimen.field.box)
    weights = []
    for side, cell, length, nodes in zip(
        box, texture.channel.cells.side, shading.shape, shading.gain.shape, strict=True
    ):
        centres = np.arange(side.start, side.stop, cell) + cell / 2
        weights.append(hat_weights(centres / length * (nodes - 1), nodes))
    return transform(shading.offset, weights), transform(shading.gain, weights)


def _fraction_findings(quantity: Quantity, phases: list[Channel], modes: Modes) -> list[Finding]:
    varying = [phase for phase in phases if not phase.is_constant]
    if not varying:
        return []
    return [texture.mean_finding(quantity) for texture in fit_textures(varying, modes)[0]]
