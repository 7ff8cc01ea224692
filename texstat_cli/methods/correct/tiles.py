"""The shading that repeats in each tile of a stitched mosaic: a bowl and a ramp along each axis."""

import functools
from typing import NamedTuple

import numpy as np

from texstat_cli.engine.arrays import NEGLIGIBLE, Array, Shape, cube_side
from texstat_cli.engine.field import Field
from texstat_cli.engine.robust import noise_level
from texstat_cli.engine.sampling import points_at, spaced
from texstat_cli.errors import InputError
from texstat_cli.methods.prepare.light.remove import Correction

# A mosaic has at least this many tiles along an axis, each of this many pixels, and of points.
FEWEST_TILES = 2.5
SMALLEST_TILE = 48
# A profile is taken over at most so many pixels of each line.
POINTS_ACROSS = 1024
# Periods and seams are tried in up to so many steps to a tile, and so many periods at every seam.
RESOLUTION = 256
# The squared standard errors that make a pattern. Real micrographs seldom give as many by chance.
EVIDENCE = 42.0
# Its fundamental has this share of them, and so have its overtones. A plain wave has not.
LEAST_SHARE = 0.02


class Tiling(NamedTuple):
    """bowl (u² - 1/3) + ramp u, where u runs from -1 to 1 between a `seam` and the next."""

    evidence: float
    period: float
    seam: float
    bowl: float
    ramp: float

    def pattern(self, length: int) -> Array:
        """Give its value at each point."""
        u = 2 * ((np.arange(length) - self.seam) / self.period % 1) - 1
        return np.asarray(self.bowl * (u**2 - 1 / 3) + self.ramp * u)


def fit_tiles(field: Field) -> tuple[tuple[float | None, ...], Correction | None]:
    """Find the tiles along each axis, and divide by their light. Values about 0 lose it instead."""
    if field.ndim == 1:
        raise InputError("is a series, and only an image or a volume has tiles.")
    periods = []
    patterns = []
    is_gain = field.glimpse.min() >= 0 < field.centre
    for axis, length in enumerate(field.shape):
        found = [
            (find_tiling(one, SMALLEST_TILE), np.nanmean(one)) for one in _profiles(field, axis)
        ]
        tiling, level = max(found, key=lambda pair: pair[0].evidence if pair[0] else 0)
        pattern = tiling.pattern(length) if tiling else np.zeros(length)
        periods.append(tiling.period if tiling else None)
        patterns.append((pattern / (level if is_gain and level else 1)).astype(np.float32))

    def correction(start: int, stop: int) -> tuple[Array, Array]:
        light = functools.reduce(np.add.outer, [patterns[0][start:stop], *patterns[1:]])
        if is_gain:
            return 1 / np.maximum(1 + light, 1 / 4), np.zeros_like(light)
        return np.ones_like(light), -light

    return tuple(periods), correction if any(periods) else None


def _profiles(field: Field, axis: int) -> list[Array]:
    """Take each line's quartiles, which the shares of its phases move less than its mean."""
    across = cube_side(POINTS_ACROSS, field.ndim - 1)
    indices = [spaced(0, length, across) for length in field.shape]
    indices[axis] = np.arange(field.shape[axis])
    points = points_at(field, indices)
    lines = np.moveaxis(np.where(points.known, points.values, np.nan), axis, 0)
    lines = np.sort(lines.reshape(len(lines), -1))
    ranks = np.outer(np.isfinite(lines).sum(1), [1, 2, 3]) // 4
    return list(np.take_along_axis(lines, ranks, 1).T)


def find_tiling(profile: Array, shortest: float) -> Tiling | None:
    """Match the pattern to a profile's slopes at each period and seam, against noise."""
    slopes = np.nan_to_num(np.diff(profile))
    slopes -= slopes.mean()
    steps = min(RESOLUTION, max(len(profile) // 8, int(shortest)))
    size = steps * len(profile)
    fundamentals = np.arange(int(FEWEST_TILES * steps), int(size / shortest))
    # The edge of one layer must not pass for a seam.
    limit = 4 * noise_level(slopes)
    if not (fundamentals.size and limit):
        return None
    held = np.clip(slopes, -limit, limit)
    held -= held.mean()
    orders = np.arange(1, shortest // 2 + 1, dtype=int)
    bins = np.outer(fundamentals, orders)
    noise = _noise(held, bins / size)
    spectrum = np.fft.rfft(held, size)[bins]
    # The Fourier series of the two shapes, as slopes.
    to_slope = len(slopes) * np.expm1(2j * np.pi * bins / size) / (np.pi * orders)
    shapes = np.array([2 * to_slope / (np.pi * orders), 1j * to_slope])
    evidence, first, _ = _best_match(shapes, spectrum, noise, steps)
    if evidence < EVIDENCE:
        return None
    # Noise that rises with frequency draws the period out, so it is sought again under level noise.
    near = np.flatnonzero(np.abs(fundamentals - fundamentals[first]) < steps / 4)
    _, nearest, seam = _best_match(shapes[:, near], spectrum[near], noise[first], steps)
    best = near[nearest]
    weights = 2 * shapes[:, best].conj() / noise[first]
    information = (weights * shapes[:, best]).real
    turn = np.exp(2j * np.pi * orders * seam / steps)
    terms = (weights * np.fft.rfft(slopes, size)[bins[best]] * turn).real
    parts = np.add.reduceat([terms, information], [0, 1], -1)
    shares = (parts[0] ** 2 / parts[1]).sum(0)
    if shares.min() < LEAST_SHARE * shares.sum():
        return None
    period = size / float(fundamentals[best])
    return Tiling(evidence, period, period * seam / steps, *terms.sum(1) / information.sum(1))


def _best_match(shapes: Array, spectrum: Array, noise: Array, steps: int) -> tuple[float, int, int]:
    """Give the most evidence, and the indices of its period and its seam."""
    information = (2 * np.abs(shapes) ** 2 / noise).sum(-1, keepdims=True)
    matches = 2 * shapes.conj() * (spectrum / noise)
    # No seam gives more than if all the harmonics were in step.
    bounds = (np.abs(matches).sum(-1, keepdims=True) ** 2 / information).sum((0, 2))
    tried = np.argsort(bounds)[-RESOLUTION:]
    scores = np.fft.ifft(np.pad(matches[:, tried], ((0, 0), (0, 0), (1, 0))), steps, norm="forward")
    evidence = (scores.real**2 / information[:, tried]).sum(0)
    rank, seam = divmod(int(evidence.argmax()), steps)
    return float(evidence.max()), int(tried[rank]), seam


def _noise(slopes: Array, frequencies: Array) -> Array:
    """Fit the log periodogram by a cubic in the log frequency, which a few peaks hardly move."""
    power = np.abs(np.fft.rfft(slopes, 2 * len(slopes))[2:]) ** 2
    own = np.fft.rfftfreq(2 * len(slopes))[2:]
    cubic = np.polyfit(np.log(own), np.log(power + NEGLIGIBLE * power.mean()), 3, w=own**-0.25)
    return np.asarray(np.exp(np.polyval(cubic, np.log(frequencies)) + np.euler_gamma))


def tile_periods(means: Array, side: Shape) -> tuple[float, ...] | None:
    """Say whether an image's cells show tiles along both axes. A weave has oblique waves too."""
    if means.ndim != 2:
        return None
    centred = np.nan_to_num(means - np.nanmean(means))
    periods = []
    profiles = (centred.mean(1), centred.mean(0))
    for profile, pixels in zip(profiles, side, strict=True):
        tiling = find_tiling(profile, max(4, SMALLEST_TILE / pixels))
        if tiling is None:
            return None
        periods.append(tiling.period * pixels)
    oblique = np.abs(np.fft.rfft2(centred - profiles[0][:, None] - profiles[1], norm="forward"))
    is_plain = oblique.max() ** 2 < LEAST_SHARE * min(map(np.var, profiles))
    return tuple(periods) if is_plain else None
