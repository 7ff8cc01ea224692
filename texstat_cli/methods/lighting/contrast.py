"""A smooth drift in contrast that the brightness does not share, as stray light gives."""

from __future__ import annotations

import numpy as np

from texstat_cli.methods.lighting.basis import Family
from texstat_cli.methods.lighting.registration import Registration
from texstat_cli.methods.lighting.regression import (
    log_evidence,
    posterior_covariance,
    relevant_scales,
)
from texstat_cli.methods.lighting.scene import Scene
from texstat_cli.methods.lighting.stiff import StiffFit
from texstat_cli.methods.lighting.surface import Surface, link_terms

# The material can do this too. So the texture must be all but free of steps and of patches,
LEAST_CLEAR = 0.85
LEAST_WHITENESS = 0.7
# and the drift in log contrast must be plain, in nats, and large, in RMS.
LEAST_EVIDENCE = 20.0
LEAST_DRIFT = 0.1
# A gain scales the blocks' standard deviations as it does the peaks, to within this share.
MOST_DISAGREEMENT = 0.3


def find_contrast(scene: Scene, found: Registration, stiff: StiffFit) -> Surface | None:
    """Fit a quadratic to the stretches that the light's own gain leaves."""
    noise = stiff.stretch_noise
    if found.share(noise.link_precision > 0) < LEAST_CLEAR or noise.whiteness < LEAST_WHITENESS:
        return None
    terms, families = link_terms(found.grid, Family.QUADRATIC)
    _, stretches = stiff.surface.unexplained(found)
    products = noise.products(np.column_stack([stretches, terms]))
    normal = products[1:, 1:]
    target = products[0, 1:]
    scales = relevant_scales(normal, target, families)
    weights = posterior_covariance(normal, scales) @ target
    surface = Surface(found.grid, Family.QUADRATIC, weights, scales)
    seen = found.seen
    log_gain = surface.at_blocks[seen] - surface.at_blocks[seen].mean()
    if log_evidence(normal, target, scales) < LEAST_EVIDENCE or log_gain.std() < LEAST_DRIFT:
        return None
    _, spreads = scene.deviations(scene.values)
    log_spreads = np.log(spreads) - stiff.surface.coupling * stiff.surface.at_blocks
    slope = np.mean(log_spreads[seen] * log_gain) / log_gain.var()
    return surface if abs(slope - 1) < MOST_DISAGREEMENT else None
