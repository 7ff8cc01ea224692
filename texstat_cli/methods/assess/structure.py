"""The structure check: do the features' size and shape drift? Blanc et al. leave it for later.

Size is gradient energy against the variance. Shape is the traceless part of the structure tensor
against the energy: in an image, about the log of the elongation. Gain cancels from both.
"""

import functools
import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from texstat_cli.engine.arrays import NEGLIGIBLE, Array
from texstat_cli.engine.cells import axis_pairs
from texstat_cli.methods.assess.drift import Finding, excess_power, f_test, find_drift
from texstat_cli.methods.assess.modes import Modes, modes_of
from texstat_cli.methods.assess.spectrum import Spectrum, fit_spectra
from texstat_cli.methods.assess.texture import Detrended

# Each scale counts if differences could be taken over this share of the pixels. All are judged
# over the same cells, so a coarse one must not take too many from the finest.
LEAST_COVERAGE = (0.1, 0.55, 0.55)
# The fitted variance that divides the channels is kept above this share of its mean.
LEAST_VARIANCE = 0.1


class Scale(NamedTuple):
    """Relative changes in the features' size, then in each component of their `typical` shape."""

    grids: Array
    typical: Array


def structure_findings(
    parts: Sequence[Detrended], whole: Modes, *, contrast_drifts: bool
) -> list[Finding]:
    """Test the features' size and shape, at up to three scales."""
    gradients = parts[0].cells.gradients
    usable = [
        index
        for index, scale in enumerate(gradients)
        if whole.average(scale.share) >= LEAST_COVERAGE[index]
    ]
    squares = np.sum([part.squares for part in parts], 0)
    variance = whole.average(squares)
    if not usable or variance <= 0:
        return []

    # Cells at the border have no differences. Left in as zeros, they would spread every ridge.
    covered = functools.reduce(np.minimum, (gradients[index].share for index in usable))
    # Once the channels are relative to the variance, single precision is ample, and twice as fast.
    modes = modes_of(parts[0].cells, whole.pixels * covered).single
    squares = (squares / variance).astype(np.float32)
    level = _variance_trend(squares, modes) if contrast_drifts else np.ones(1, np.float32)
    weights = modes.pixels.ravel() / modes.total
    scales = []
    for index in usable:
        tensor = functools.reduce(np.add, (_tensor(part, index, variance) for part in parts))
        if scale := _at_scale(tensor / level, squares / level, weights):
            scales.append(scale)
    if not scales or not modes.suffice:
        return []
    return _findings(scales, modes)


def _variance_trend(squares: Array, modes: Modes) -> Array:
    return np.asarray(np.maximum(modes.expand(modes.project(squares[None]))[0], LEAST_VARIANCE))


def _findings(scales: list[Scale], modes: Modes) -> list[Finding]:
    coefficients = modes.split(np.concatenate([scale.grids for scale in scales]))
    spectra = fit_spectra(coefficients.comparison, modes)
    channels = len(scales[0].grids)
    findings = []
    for number, scale in enumerate(scales):
        own = slice(number * channels, (number + 1) * channels)
        trend = coefficients.trend[own]
        size, *shape = spectra[own]
        findings.append(find_drift("coarseness", trend[0], size, modes))
        if shape:
            findings.append(_shape_finding(trend[1:], shape, scale.typical, modes))
    return findings


def _shape_finding(trend: Array, spectra: list[Spectrum], typical: Array, modes: Modes) -> Finding:
    """Name a change in shape elongation if most of it is in its strength, and else direction."""
    main = np.linalg.eigh(trend[:, 1:] @ trend[:, 1:].T)[1][:, -1]
    changes = modes.expand(trend * (np.arange(trend.shape[1]) > 0))
    strength = np.linalg.norm(changes.T + typical, axis=-1).T
    stretched = modes.spread(strength) ** 2 > 2 / 3 * modes.average((changes**2).sum(0))
    positive = main @ typical if stretched else main[np.abs(main).argmax()]
    return Finding(
        quantity="elongation" if stretched else "direction",
        test=f_test(trend, spectra),
        drift=math.sqrt(sum(map(excess_power, trend, spectra, strict=True)) / modes.total),
        chance=float(np.mean([spectrum.tested for spectrum in spectra])) / modes.total,
        trend=math.copysign(1, positive) * main @ trend,
        modes=modes,
    )


def _at_scale(tensor: Array, squares: Array, weights: Array) -> Scale | None:
    flat = tensor.reshape(len(tensor), -1)
    trace = np.array([first == second for first, second in axis_pairs(squares.ndim)], np.float32)
    energy = trace @ flat
    mean_energy = energy @ weights
    mean_square = squares.ravel() @ weights
    if min(mean_energy, mean_square) <= NEGLIGIBLE:
        return None
    size = squares.ravel() / (2 * mean_square) - energy / (2 * mean_energy)
    traceless = _traceless(squares.ndim).astype(np.float32) / mean_energy @ flat
    typical = traceless @ weights
    shape = traceless - np.outer(typical / mean_energy, energy)
    # Along its principal axes the shape's components are uncorrelated, so their evidence adds.
    turn = np.linalg.eigh(np.einsum("ai,bi->ab", shape * weights, shape))[1].T
    return Scale(np.vstack([size, turn @ shape]).reshape(-1, *squares.shape), turn @ typical)


def _tensor(part: Detrended, scale: int, variance: float) -> Array:
    """Average the products of differences, less what the trend in the mean adds to them."""
    gradients = part.cells.gradients[scale]
    steps = [
        (2 * bins / math.sqrt(variance) * slope).astype(np.float32)
        for bins, slope in zip(gradients.bins, part.slopes, strict=True)
    ]
    weights = 1 / variance / np.maximum(gradients.count, 1)
    tensor = (gradients.products * weights).astype(np.float32)
    for products, (first, second) in zip(tensor, axis_pairs(len(steps)), strict=True):
        products -= steps[first] * steps[second]
    return np.asarray(tensor)


def _traceless(ndim: int) -> Array:
    """Give rows that take a tensor, listed as `axis_pairs`, to coordinates that rotate rigidly."""
    if ndim == 1:
        return np.empty((0, 1))
    if ndim == 2:
        return np.array([[-1.0, 0, 1], [0, 2, 0]])
    third = 1 / math.sqrt(3)
    rows: Array = np.array(
        [
            [0, 0, 0, -1, 0, 1],
            [2 * third, 0, 0, -third, 0, -third],
            [0, 2, 0, 0, 0, 0],
            [0, 0, 2, 0, 0, 0],
            [0, 0, 0, 0, 2, 0],
        ]
    )
    return 1.5 * rows
