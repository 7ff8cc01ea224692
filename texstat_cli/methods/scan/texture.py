"""The default detector: Priebe's global model and each window's departure from it, on local structure."""

from __future__ import annotations

import itertools
import math
from dataclasses import dataclass

import cv2
import numpy as np

from texstat_cli.engine.arrays import Array
from texstat_cli.methods.scan import bank
from texstat_cli.methods.scan.background import quadratic_terms, standardised
from texstat_cli.methods.scan.bank import Level
from texstat_cli.methods.scan.evidence import (
    Departure,
    Survey,
    blurred,
    centre_and_spread,
    depth_inside,
)

# Standard deviations, in pixels, of the Gaussian windows over grey levels and over structure.
GREY_WINDOWS, STRUCTURE_WINDOWS = (4.0, 9.0, 18.0), (6.0, 12.0, 24.0)
# Cracks, pores and scratches are mostly dark, so a bright line's squared response counts for this much.
BRIGHT = 0.75
# Added to the eigenvalues of the energies' correlation, and to each energy as a share of its mean: a mix of
# energies that hardly varies, or a flat patch of a segmented image, must not dominate.
SHRINKAGE, ENERGY_FLOOR = 0.1, 0.3
# The model is fitted to the most typical share of the windows, so that an anomaly does not explain itself.
TYPICAL = 0.85
# Squared z-scores of a smooth normal field have peaks with a tail of scale 2; a little more allows for its fit.
NORMAL_TAIL = 2.2
# The shares of each kind of map that hold some tens of separate peaks.
LINE_SHARE, GREY_SHARE, WINDOW_SHARE = 0.02, 0.25, 0.2
# Identical particles give peaks of one height, and a tail of none. It is taken to be at least this share of them.
LEAST_TAIL, STRUCTURE_TAIL = 0.15, 0.25
# In the heat map each departure counts as log(1 + z² / this), so that several that agree outrank one extreme.
KNEE = 4.0


@dataclass(frozen=True)
class TextureDetector:
    window: int | None = None
    keep_shading: bool = False
    step: int = bank.COARSEST

    @property
    def reach(self) -> int:
        return max(56, self.window or 0)

    def __call__(self, values: Array, valid: Array | None) -> Survey:
        levels = bank.pyramid(
            standardised(values, valid, keep_shading=self.keep_shading),
            depth_inside(values.shape, valid),
        )
        own = None if self.window is None else (self.window / math.sqrt(12),)
        responses = [bank.lines(level) for level in levels]
        greys = [_grey(levels[1], sigma) for sigma in own or GREY_WINDOWS]
        energies = _energies(levels)
        structures = [
            self._structure(energies, levels[2], sigma) for sigma in own or STRUCTURE_WINDOWS
        ]
        pairs = itertools.pairwise(zip(levels, responses, strict=True))
        lines = [_lines(level, fine, coarse) for (level, fine), (_, coarse) in pairs]
        terms = [[dark, np.maximum(dark, bright)] for dark, bright in responses]
        terms[1] += [departure.values for departure in greys]
        terms[2] += [departure.values for departure in structures]
        return Survey([*lines, *greys, *structures], _heat(terms))

    def _structure(self, energies: Array, level: Level, sigma: float) -> Departure:
        """The Mahalanobis distance of each window's log energies from those of the typical windows."""
        weight = blurred(level.trust, sigma / level.step, cv2.BORDER_CONSTANT) + 1e-6
        pooled = blurred(energies, sigma / level.step, cv2.BORDER_CONSTANT) / weight[..., None]
        picks = tuple(indices[::2] for indices in level.sample)
        features = np.log(pooled + (ENERGY_FLOOR * pooled[picks].mean(0) + 1e-9))
        # Shading multiplies all the energies alike, so it adds one smooth surface to their logarithms.
        terms = quadratic_terms(weight.shape)[..., : 1 if self.keep_shading else 6]
        sample, at_sample, kept = (
            features[picks].astype(float),
            terms[picks].astype(float),
            np.s_[:],
        )
        for _ in range(3):
            surface = np.linalg.lstsq(at_sample[kept], sample[kept].mean(1), rcond=1e-4)[0]
            residuals = sample - (at_sample @ surface)[:, None]
            centre, spread = residuals[kept].mean(0), residuals[kept].std(0) + 1e-4
            scores = (residuals - centre) / spread
            strengths, axes = np.linalg.eigh(scores[kept].T @ scores[kept] / len(scores[kept]))
            whiten = axes / np.sqrt(strengths + SHRINKAGE)
            distances = ((scores @ whiten) ** 2).sum(1)
            kept = distances <= np.sort(distances)[int(TYPICAL * (len(distances) - 1))]
        features -= (terms @ surface.astype(np.float32))[..., None] + centre.astype(np.float32)
        white = features.reshape(weight.size, -1) @ (whiten / spread[:, None]).astype(np.float32)
        values = np.einsum("ij,ij->i", white, white).reshape(weight.shape) * weight**2
        values *= 2 / (np.sort(distances)[len(distances) // 2] + 1e-9)

        def profile(row: int, column: int) -> Array:
            """The change towards this peak's texture. Linear in the energies, it is half way on the edge."""
            direction = (whiten / spread[:, None]) @ white[row * weight.shape[1] + column]
            return np.asarray(
                np.maximum(np.expm1(features) @ direction.astype(np.float32) * weight, 0) ** 2
            )

        searched = level.depth > 1.5 * sigma + 2 * bank.COARSEST
        return Departure(
            f"structure {sigma:.0f}",
            values,
            searched,
            level.step,
            WINDOW_SHARE,
            STRUCTURE_TAIL,
            profile=profile,
        )


def _lines(level: Level, fine: tuple[Array, Array], coarse: tuple[Array, Array]) -> Departure:
    """A real line shows at two neighbouring scales. Only at the finest is it long enough to be judged by mass."""
    dark, bright = (
        near + cv2.pyrUp(far, dstsize=near.shape[::-1])
        for near, far in zip(fine, coarse, strict=True)
    )
    values, searched = np.maximum(dark, BRIGHT * bright) / 2, level.depth > 6 + 12 * level.step
    return Departure(
        f"line {level.step}",
        values,
        searched,
        level.step,
        LINE_SHARE,
        LEAST_TAIL,
        thin=True,
        by_mass=level.step == 1,
    )


def _grey(level: Level, sigma: float) -> Departure:
    means = blurred(level.values * level.trust, sigma / level.step, cv2.BORDER_CONSTANT)
    centre, spread = centre_and_spread(means[level.sample])
    # Away from the outliers, plain moments measure the spread twice as well as quantiles do.
    reach = round(2 * sigma / level.step) + 1
    outlying = cv2.dilate(
        (np.abs(means - centre) > 3.5 * spread).astype(np.uint8), np.ones((reach, reach), np.uint8)
    )
    if (calm := outlying[level.sample] == 0).mean() > 0.7:
        centre, spread = (
            float(means[level.sample][calm].mean()),
            float(means[level.sample][calm].std()),
        )
    # A periodic texture averages out faster than noise does, but not at the border.
    spread = max(spread, 1.5 / (math.sqrt(4 * math.pi) * sigma))
    pixels = level.values[level.sample] - level.values[level.sample].mean()
    # A window over sparse particles is skewed by about this much. Wilson and Hilferty's cube root undoes it.
    skew = float(4 / 3 * np.mean(pixels**3) * spread / (np.mean(pixels**2) ** 2 + 1e-12))
    z = (means - centre) * (math.copysign(1, skew) / spread)
    values = (
        np.where(
            z > 0, 6 * z / 2 / (1 + (root := np.cbrt(1 + abs(skew) / 2 * np.abs(z))) + root**2), z
        )
        ** 2
    )
    return Departure(
        f"grey {sigma:.0f}",
        values,
        level.depth > 2 * sigma + bank.COARSEST,
        level.step,
        GREY_SHARE,
        LEAST_TAIL,
        NORMAL_TAIL,
    )


def _energies(levels: list[Level]) -> Array:
    """Those of every level, on the grid of the third."""
    grid, maps = levels[2], []
    for level in levels:
        for energy in bank.energies(level):
            for _ in range(round(math.log2(grid.step / level.step))):
                energy = cv2.pyrDown(energy)
            maps.append(
                cv2.pyrUp(energy, dstsize=grid.values.shape[::-1])
                if level.step > grid.step
                else energy
            )
    return np.asarray(cv2.merge(maps) * grid.trust[..., None])


def _heat(terms: list[list[Array]]) -> Array:
    """Summed from the coarsest level to the finest."""
    total = None
    for maps in reversed(terms):
        own = sum(np.log1p(values * (1 / KNEE)) for values in maps)
        assert isinstance(own, np.ndarray)
        total = own if total is None else own + cv2.pyrUp(total, dstsize=own.shape[::-1])
    return np.asarray(total)
