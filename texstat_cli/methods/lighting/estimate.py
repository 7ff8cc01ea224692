"""Estimate the light that falls on a field: register, cut the steps, fit, and check."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from texstat_cli.engine.arrays import Array
from texstat_cli.engine.field import Field
from texstat_cli.methods.lighting.black_level import phase_couplings
from texstat_cli.methods.lighting.contrast import find_contrast
from texstat_cli.methods.lighting.registration import Registration
from texstat_cli.methods.lighting.scene import Scene, standardised
from texstat_cli.methods.lighting.shadows import find_shadow
from texstat_cli.methods.lighting.stiff import StiffFit, fit_stiff
from texstat_cli.methods.lighting.surface import Surface, node_places
from texstat_cli.methods.lighting.vetoes import blurs_histogram, follows_mixing
from texstat_cli.results.correct import Shading

FEWEST_LINKS = 7
# Evidence, in nats, that is worth a closer look; that is enough; and that outweighs signs which
# layers can give under true light: a rise in entropy, and a change of shape at their edges.
PROMISING = 1.0
ENOUGH = 5.0
OVERWHELMING = 200.0
# Pixels on the edges between phases move a peak by less than this, as the phases' shares change.
LEAST_DRIFT = 0.04
# Chance in a coarse material can give this much evidence for a mild light, and chance in a patchy
# one, which is less white than PATCHY, that much.
CHANCE = 15.0
PATCHY_CHANCE = 100.0
PATCHY = 0.6
MILD = 0.6


@dataclass(frozen=True)
class Lighting:
    """The light on a field.

    Attributes
    ----------
    shading : Shading
        Its offset and gain; flat if the light is even.
    drift : float
        The RMS of its effect, over the standard deviation of the evenly lit texture.
    separable : bool
        Whether the histogram's peaks told it from the material. If not, a smooth gradient in the
        material would have looked the same.
    doubtful : bool
        Whether it is mild, and the material so coarse or patchy that it may be the material's.
    """

    shading: Shading
    drift: float
    separable: bool
    doubtful: bool = False


def estimate_lighting(field: Field, *, shadows: bool = True, contrast: bool = False) -> Lighting:
    """Find the smooth light on a field, and leave out layers, large features and gradients."""
    even = Lighting(Shading.flat(field.shape, field.depth), 0.0, False)
    scene = standardised(field)
    measured = scene and measure(scene)
    if not (scene and measured):
        return even
    found, stiff = measured
    nodes = node_places(field.ndim)
    seen = found.seen
    further_gain = np.ones([len(along) for along in nodes])
    shadow = find_shadow([scene], found, stiff, scene.couplings) if shadows else None
    log_contrast = find_contrast(scene, found, stiff) if contrast and not shadow else None
    surface = shadow or stiff.surface
    if log_contrast:
        further_gain = np.exp(log_contrast.levelled(nodes, seen))
        without = _without_contrast(found, surface, log_contrast)
        surface = fit_stiff(without, stiff.couplings, surface).surface
    if not _is_light(scene, found, stiff, surface):
        if not log_contrast:
            return replace(even, separable=found.separable)
        surface = replace(surface, coefficients=np.zeros_like(surface.coefficients))
    offset, gain = surface.offset_and_gain(nodes, seen)
    offset, drift = _keeping_the_mean(scene, offset, gain * further_gain)
    shading = in_grey_levels(offset, gain * further_gain, scene.mean, scene.spread, even.shading)
    patchy = stiff.shift_noise.whiteness < PATCHY and not found.separable
    doubtful = drift < MILD and surface.evidence < (PATCHY_CHANCE if patchy else CHANCE)
    return Lighting(shading, drift, found.separable, bool(doubtful and not log_contrast))


def measure(scene: Scene) -> tuple[Registration, StiffFit] | None:
    """Register the blocks and fit the stiff surface, a second time if light shows."""
    found = scene.register()
    if np.count_nonzero(found.known) < FEWEST_LINKS:
        return None
    stiff = fit_stiff(found, scene.couplings)
    if stiff.surface.evidence < PROMISING:
        return found, stiff
    nodes = node_places(len(scene.grid.shape))
    found = scene.register_under(*stiff.surface.offset_and_gain(nodes, found.seen))
    if np.count_nonzero(found.known) < FEWEST_LINKS:
        return None
    couplings = scene.couplings
    if found.separable:
        couplings = phase_couplings(scene, stiff.surface, found.seen)
    return found, fit_stiff(found, couplings, stiff.surface)


def in_grey_levels(
    offset: Array, gain: Array, mean: float, spread: float, like: Shading
) -> Shading:
    """A light that is in standard deviations from `mean`, as shading for the field of `like`."""
    return replace(like, offset=mean * (1 - gain) + spread * offset, gain=gain)


def _without_contrast(found: Registration, light: Surface, log_contrast: Surface) -> Registration:
    """A further gain moves each peak by its distance from the local level."""
    offset, _ = light.offset_and_gain(found.grid.centres(), found.seen)
    stretch = found.grid.differences(log_contrast.at_blocks)
    distance = found.level - found.grid.sums(offset.ravel()) / 2
    return replace(found, shift=found.shift - stretch * distance, stretch=found.stretch - stretch)


def _is_light(scene: Scene, found: Registration, stiff: StiffFit, surface: Surface) -> bool:
    seen = found.seen
    if surface.evidence < ENOUGH:
        return False
    offset, gain = surface.offset_and_gain(node_places(len(scene.grid.shape)), seen)
    gain = scene.at_pixels(gain)
    even = (scene.values - scene.at_pixels(offset)) / gain
    if _drift(scene, even) < LEAST_DRIFT:
        return False
    overwhelming = surface.evidence > OVERWHELMING
    if not overwhelming and blurs_histogram(scene, even, gain):
        return False
    used = stiff.shift_noise.link_precision > 0 if overwhelming else None
    return found.separable or not follows_mixing(scene, even, surface.at_blocks, seen, used)


def _keeping_the_mean(scene: Scene, offset: Array, gain: Array) -> tuple[Array, float]:
    """The offset that leaves the mean grey level as it is, and the drift."""
    even = (scene.values - scene.at_pixels(offset)) / scene.at_pixels(gain)
    return offset + gain * (even.mean() - scene.values.mean()), _drift(scene, even)


def _drift(scene: Scene, even: Array) -> float:
    return float((scene.values - even).std() / even.std())
