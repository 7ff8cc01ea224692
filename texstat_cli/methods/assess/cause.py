"""Part a drift in the mean into the light's share and the material's."""

from __future__ import annotations

import itertools
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from texstat_cli.engine.arrays import Array
from texstat_cli.engine.cells import summarise
from texstat_cli.engine.field import Field
from texstat_cli.engine.windows import Stretched
from texstat_cli.methods.assess.channels import Channel, channels_of, indicator
from texstat_cli.methods.assess.findings import Finding, find_drift
from texstat_cli.methods.assess.limits import LIGHTING_LIMIT, severity
from texstat_cli.methods.assess.modes import Modes
from texstat_cli.methods.assess.spectrum import fit_spectra
from texstat_cli.methods.assess.texture import Texture, fit_textures
from texstat_cli.methods.lighting import (
    Lighting,
    estimate_lighting,
    evenly_lit_sample,
    remove_lighting,
)
from texstat_cli.methods.segment.mixture import separate_phases
from texstat_cli.results.assess import Quantity
from texstat_cli.settings.assess import AssessSettings

# Peaks are phases if they are this many times their summed spreads apart. Between closer ones,
# any light that is left would move pixels from one to the other.
SEPARATION = 3.0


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
    """Estimate the light on a grey or colour channel, and test what it leaves.

    Parameters
    ----------
    texture
        The channel.
    whole
        The drift in its mean.

    Returns
    -------
    Shares
    """
    channel = texture.channel
    modes = texture.modes
    lighting = estimate_lighting(channel.field)
    means = channel.cells.centre + texture.detrended.means
    offset, gain = _at_cells(lighting, modes)
    evenly_lit = (means - offset) / gain
    coefficients = modes.split(evenly_lit[None])
    (spectrum,) = fit_spectra(coefficients.comparison, modes)
    trend = coefficients.trend[0]
    left = find_drift(whole.quantity, trend, spectrum, modes, level=whole.level, unit=whole.unit)

    effect = offset + gain * whole.level
    drift = float(np.sqrt(modes.average((effect - modes.average(effect)) ** 2))) / whole.unit
    peaks = _peak_findings(channel, lighting, modes)
    # With no light to remove, the drift is the material's as it stands.
    material = whole if lighting.shading.is_flat else left
    return Shares(whole, lighting, drift, drift / LIGHTING_LIMIT, [material, *peaks])


def contrast_under_even_light(texture: Texture, lighting: Lighting) -> Finding | None:
    """Test the contrast, less what it owes to a light that multiplies the image.

    Parameters
    ----------
    texture
        The grey levels.
    lighting
        Their light. Only its brightness counts: a change of contrast alone is not light.

    Returns
    -------
    Finding or None
        None if the grey levels are not positive, so that no gain can be told from them.
    """
    offset, gain = _at_cells(lighting, texture.modes)
    brightness = offset + gain * texture.mean
    if brightness.min() <= 0 or texture.mean <= 0:
        return None
    return texture.contrast_finding(texture.detrended.squares * (texture.mean / brightness) ** 2)


def threshold_shares(
    source: Thresholded, whole: Finding, labels: Array, settings: AssessSettings, modes: Modes
) -> Shares:
    """Cut the grey field again under even light, to see whether its phases still drift.

    Parameters
    ----------
    source
        The grey field, and the cut.
    whole
        The worst drift in a phase's fraction.
    labels, settings, modes
        Those that it was found with.

    Returns
    -------
    Shares
    """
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


def _peak_findings(channel: Channel, lighting: Lighting, modes: Modes) -> list[Finding]:
    """Test the fraction under each separate peak: a doubled porosity hardly moves the mean."""
    mixture = separate_phases(evenly_lit_sample(channel.field, lighting))
    if mixture is None or mixture.separation < SEPARATION:
        return []
    field = remove_lighting(channel.field, lighting)
    ends = channel.ends
    bounds = [-np.inf, *mixture.thresholds, np.inf]
    names = [ends[0], *["middle"] * (len(bounds) - 3), ends[1]]
    peaks = [
        _peak(field, low, high, (name, name))
        for (low, high), name in zip(itertools.pairwise(bounds), names, strict=True)
        if len(names) > 2
    ]
    return _fraction_findings("peak", peaks or [_peak(field, bounds[1], np.inf, ends)], modes)


def _peak(field: Field, low: float, high: float, ends: tuple[str, str]) -> Channel:
    members = indicator(field, lambda band: np.asarray((band > low) & (band <= high)))
    return Channel(members, summarise(members, constant=True), ends)


def _fraction_findings(quantity: Quantity, phases: list[Channel], modes: Modes) -> list[Finding]:
    varying = [phase for phase in phases if not phase.is_constant]
    if not varying:
        return []
    return [texture.mean_finding(quantity) for texture in fit_textures(varying, modes)[0]]
