"""Stage 2: maps of how far each place departs from the norm, and their sum, the score."""

import math

import numpy as np

from texstat_cli.engine.arrays import Array
from texstat_cli.engine.opencv import cv2
from texstat_cli.engine.robust import quantile
from texstat_cli.methods.scan.grids import blurred, halved, scattered
from texstat_cli.methods.scan.texture.features import (
    ENERGY_LEVEL,
    FILTERED,
    LEVELS,
    Features,
    Level,
    log_energies,
)
from texstat_cli.methods.scan.texture.lines import line_strengths
from texstat_cli.methods.scan.texture.norm import fit_typical

# The standard deviation of every window, in points of its level: 1.5 to 24 pixels.
WINDOW = 1.5
# Each family's weight in the score, and its levels.
FAMILIES = {
    "lines": (2.0, range(FILTERED)),
    "colour": (1.0, range(LEVELS)),
    "energies": (1.5, range(ENERGY_LEVEL, LEVELS)),
}
# Wide windows are few and are all that sees a faint patch, so they count this many times.
WIDE = 1.5
# A map's unit is the value that this share of it lies under. Clean texture often reaches a few.
ORDINARY = 0.7
ORDINARY_PEAK = 3.0
# A map counts as log(1 + map / KNEE), so that several that agree outrank one extreme.
KNEE = 12.0
# A period averages out faster than noise does. A window's mean is taken to vary by at least this
# share of what white noise would give, and a map's unit to be no less than this either.
LEAST_NOISE = 0.3

Key = tuple[str, int]


def _distances(vectors: Array, sample: Array, least_variance: float) -> Array:
    """Give the squared Mahalanobis distances from the typical part of a sample."""
    model = fit_typical(vectors.reshape(-1, vectors.shape[-1])[sample], least_variance)
    return _in_units(model.distances(vectors), sample)


def _in_units(values: Array, sample: Array) -> Array:
    values *= 1 / max(float(quantile(values.take(sample), ORDINARY)), LEAST_NOISE)
    return values


def departure_maps(
    features: Features, ordinary: Array, sign: int = 0, window: float | None = None
) -> dict[Key, Array]:
    """Measure the squared departure from the norm in lines, colour and energies, at each level."""
    maps = {}
    energies = features.energies
    for index, level in enumerate(features.levels):
        sample = scattered(ordinary[:: level.step, :: level.step])
        # A camera and a JPEG keep colour at half the resolution.
        smooth = blurred(level.channels if index else level.channels[..., :1], WINDOW)
        if index in _levels("lines", None):
            luminance = np.ascontiguousarray(smooth[..., 0])
            strength, _ = line_strengths(luminance, level.line_trust, sample, sign)
            lines = _in_units(np.square(strength), sample)
            maps["lines", index] = _held_at_edges(lines, level)
        if index in _levels("colour", window):
            white_noise = 1 / (4 * math.pi * (WINDOW * level.step) ** 2)
            colour = _distances(smooth, sample, LEAST_NOISE * white_noise)
            if sign:
                colour *= sign * smooth[..., 0] > 0
            maps["colour", index] = _held_at_edges(colour, level)
        if index in _levels("energies", window):
            logs = log_energies(energies, WINDOW)
            maps["energies", index] = _distances(logs, sample, 1e-5)
        if index >= ENERGY_LEVEL:
            energies = halved(energies)
    return maps


def _levels(family: str, window: float | None) -> list[int]:
    levels = list(FAMILIES[family][1])
    if window is None:
        return levels
    return [min(levels, key=lambda index: abs(index - math.log2(window / WINDOW)))]


def _held_at_edges(values: Array, level: Level) -> Array:
    """A period that an edge cuts off leaves a ridge, so what is over the ordinary fades there."""
    near = level.near_edge
    excess = np.maximum(values.take(near) - ORDINARY_PEAK, 0)
    values.put(near, values.take(near) - excess * (1 - level.trust.take(near) ** 2))
    return values


def score_of(maps: dict[Key, Array], features: Features) -> Array:
    """Combine the maps: the weighted mean of log(1 + map / KNEE)."""
    weights = {
        (family, index): FAMILIES[family][0]
        * (WIDE if index > ENERGY_LEVEL and family != "lines" else 1)
        for family, index in maps
    }
    score: Array = np.zeros_like(features.levels[-1].trust)
    for index, level in reversed(list(enumerate(features.levels))):
        if score.shape != level.trust.shape:
            score = cv2.pyrUp(score, dstsize=level.trust.shape[::-1])
        for key in [key for key in maps if key[1] == index]:
            term = maps[key] * (1 / KNEE)
            np.log(np.add(term, 1, out=term), out=term)
            cv2.scaleAdd(term, weights[key] / sum(weights.values()), score, dst=score)
    return score
