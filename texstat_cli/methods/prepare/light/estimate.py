"""Estimate the light that falls on a field: register, cut the steps, fit, and check."""

from dataclasses import dataclass, replace

import numpy as np

from texstat_cli.engine.arrays import Array, ratio
from texstat_cli.engine.field import Field
from texstat_cli.methods.prepare.light.noise import Noise, estimate_noise
from texstat_cli.methods.prepare.light.registration import Registration, register
from texstat_cli.methods.prepare.light.scene import Scene, standardised
from texstat_cli.methods.prepare.light.surface import Basis, regress
from texstat_cli.methods.prepare.sample import Sample
from texstat_cli.results.correct import Shading

FEWEST_LINKS = 7
# The evidence for a light that is enough, in nats.
ENOUGH = 5.0
# On one peak, a fall in skewness of this much towards the brighter blocks is the material's.
MIXING = 0.35
# Pixels on the edges between phases move a peak by less than this, as the phases' shares change.
LEAST_DRIFT = 0.04
# A coarse material can give this much evidence for a mild light; the second, if it has one peak.
CHANCE = 15.0
ONE_PEAK_CHANCE = 100.0
MILD = 0.6


@dataclass(frozen=True)
class Lighting:
    """The light on a field, and its `drift`: its RMS over that of the evenly lit texture.

    It is `separable` if the histogram's peaks told it from the material, and `doubtful` if it is
    so mild that it may be a coarse material's.
    """

    shading: Shading
    drift: float = 0.0
    separable: bool = False
    doubtful: bool = False


@dataclass(frozen=True)
class Fit:
    """A light at the nodes, in a scene's units, and what speaks for it."""

    offset: Array
    gain: Array
    evidence: float
    noise: Noise


def estimate_lighting(field: Field, sample: Sample) -> Lighting:
    """Find ramps and vignettes, and leave out layers, large features and graded phases."""
    even = Lighting(Shading.flat(field.shape, field.depth))
    scene = standardised(sample, field.depth)
    if scene is None:
        return even
    found = register(scene)
    even = replace(even, separable=found.separable)
    fit = fit_light(found, scene, Basis(sample.blocks))
    if fit is None:
        return even
    corrected = scene.under_even_light(fit.offset, fit.gain)
    drift = float((scene.values - corrected).std() / corrected.std())
    if drift < LEAST_DRIFT or (
        not found.separable and _skewness_fall(scene, corrected, fit.noise) > MIXING
    ):
        return even
    doubtful = drift < MILD and fit.evidence < (CHANCE if found.separable else ONE_PEAK_CHANCE)
    keeping_the_mean = replace(fit, offset=fit.offset + fit.gain * corrected.mean())
    return Lighting(
        in_grey_levels(keeping_the_mean, scene, even.shading), drift, found.separable, doubtful
    )


def _skewness_fall(scene: Scene, corrected: Array, noise: Noise) -> float:
    """Regress the blocks' skewness on a light, between steps, for its fall over two deviations.

    Light cannot change that shape. More of a bright phase, as in a decarburised layer, raises the
    level and lowers the skewness, even if the phases are too fine to make two peaks.
    """
    numbers = scene.sample.block_numbers()
    pixels = np.bincount(numbers, minlength=noise.grid.size)

    def block_means(values: Array) -> Array:
        return ratio(np.bincount(numbers, values, noise.grid.size), pixels)

    deviations = corrected - block_means(corrected)[numbers]
    scores = np.clip(ratio(deviations, np.sqrt(block_means(deviations**2))[numbers]), -3, 3)
    light = block_means(scene.values - corrected)
    used = noise.link_precision > 0
    climbs = noise.grid.differences(light)[used]
    falls = -noise.grid.differences(block_means(scores * scores * scores))[used]
    return float(2 * light[pixels > 0].std() * (falls @ climbs) / (climbs @ climbs or 1))


def fit_light(found: Registration, scene: Scene, basis: Basis) -> Fit | None:
    """Fit d = (1 + k level) dh to the shifts for each coupling k, and keep the least entropy."""
    if np.count_nonzero(found.known) < FEWEST_LINKS:
        return None
    shapes, families = basis.at_blocks
    terms = found.grid.differences(shapes)
    noise = estimate_noise(found, terms, flexible=basis.flexible)
    levered = [terms * (1 + coupling * found.level[:, None]) for coupling in scene.couplings]
    products = noise.products(np.column_stack([found.shift, *levered]))
    fits = []
    for number, coupling in enumerate(scene.couplings):
        own = [0, *(1 + number * len(families) + np.arange(len(families)))]
        weights, evidence = regress(products[np.ix_(own, own)], families)
        if evidence >= ENOUGH:
            light = basis.offset_and_gain(weights, coupling, found.seen)
            fits.append(Fit(*light, evidence, noise))
    return min(fits, key=lambda fit: scene.entropy(fit.offset, fit.gain), default=None)


def in_grey_levels(fit: Fit, scene: Scene, like: Shading) -> Shading:
    """Turn a fit into shading for the field of `like`."""
    return replace(
        like, offset=scene.mean * (1 - fit.gain) + scene.spread * fit.offset, gain=fit.gain
    )
