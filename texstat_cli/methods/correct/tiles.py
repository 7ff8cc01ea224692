"""The shading that repeats in each tile of a stitched mosaic."""

from __future__ import annotations

import functools

import numpy as np

from texstat_cli.engine.arrays import Array, outer, ratio
from texstat_cli.engine.field import Field
from texstat_cli.errors import InputError
from texstat_cli.methods.correct.folding import Fold, fold_profile
from texstat_cli.methods.prepare.light.remove import Correction

# The coupling's prior standard deviation: black lies some three deviations or more from the mean.
COUPLING_SCALE = 0.3
# The black level lies at least this many standard deviations from the mean.
NEAREST_BLACK = 1.5


def fit_tiles(field: Field) -> tuple[tuple[float | None, ...], Correction | None]:
    """Find a periodic pattern in the mean along each axis, and the gain that goes with it.

    The gain is the product over the axes of 1 + k p(x), about a black level of mean - 1 / k,
    where p is the pattern. A lens's vignette is such a product to within a few parts in 1000.
    """
    if field.ndim == 1:
        raise InputError("is a series, and only an image or a volume has tiles.")
    profiles = _profiles(field)
    folds = [fold_profile(means, pixels > 0) for pixels, means, _ in profiles]
    periods = tuple(fold.period if fold else None for fold in folds)
    if not any(folds):
        return periods, None
    pixels, means, variances = profiles[0]
    level = field.centre + float(np.average(means, weights=pixels))
    spread = float(np.sqrt(np.average(variances, weights=pixels)))
    contrasts = [variances for *_, variances in profiles]
    coupling = _coupling(folds, contrasts, spread) if spread else 0.0
    exact = np.result_type(field.values.dtype, np.float32)
    patterns = [
        fold.pattern(length) if fold else np.zeros(length)
        for fold, length in zip(folds, field.shape, strict=True)
    ]

    def compounded(first: Array, second: Array) -> Array:
        """The p for which 1 + k p is the product of theirs."""
        return np.asarray(np.add.outer(first, second) + coupling * outer([first, second]))

    down = patterns[0].astype(exact)
    across = functools.reduce(compounded, patterns[1:]).astype(exact)

    def correction(start: int, stop: int) -> tuple[Array, Array]:
        pattern = compounded(down[start:stop], across)
        factor = 1 / (1 + coupling * pattern)
        return factor, (coupling * level - 1) * pattern * factor

    return periods, correction


def _profiles(field: Field) -> list[tuple[Array, Array, Array]]:
    """Along each axis, each slice's valid pixels, its mean less the centre, and its variance."""
    axes = range(field.ndim)
    totals = [np.zeros((3, length)) for length in field.shape]

    def sums(start: int, stop: int) -> tuple[slice, list[Array]]:
        values, valid = field.centred(start, stop)
        parts = (np.ones(values.shape, bool) if valid is None else valid, values, values**2)
        others = [tuple(other for other in axes if other != axis) for axis in axes]
        found = [np.array([part.sum(summed, float) for part in parts]) for summed in others]
        return slice(start, stop), found

    for rows, found in field.sweep(sums):
        totals[0][:, rows] = found[0]
        for total, part in zip(totals[1:], found[1:], strict=True):
            total += part
    profiles = []
    for pixels, total, squares in totals:
        means = ratio(total, pixels)
        profiles.append((pixels, means, np.maximum(ratio(squares, pixels) - means**2, 0)))
    return profiles


def _coupling(folds: list[Fold | None], variances: list[Array], spread: float) -> float:
    """k, in 1 / grey levels: the slope of the log contrast on the pattern, shrunk towards 0."""
    score = 0.0
    precision = (spread / COUPLING_SCALE) ** 2
    deepest = 0.0
    for fold, variance in zip(folds, variances, strict=True):
        if fold:
            log_contrast = np.log(np.where(variance > 0, variance, spread**2)) / 2
            slope, weight = fold.regress(log_contrast, variance > 0)
            score += slope * weight
            precision += weight
            deepest = max(deepest, float(np.abs(fold.waves).sum()))
    most = 1 / (NEAREST_BLACK * max(spread, deepest))
    return float(np.clip(score / precision, -most, most))
