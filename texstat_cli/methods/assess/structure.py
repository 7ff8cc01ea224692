"""The structure check: do the features' size and shape drift? Blanc et al. leave this as future work.

Size is gradient energy against the variance, and shape is the traceless part of the structure tensor against
the energy: in an image, about the log of the elongation. Gain cancels from both.
"""

from __future__ import annotations

import functools
import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from texstat_cli.engine.arrays import Array
from texstat_cli.engine.differences import axis_pairs
from texstat_cli.methods.assess.channels import Detrended, average
from texstat_cli.methods.assess.checks import Finding, scalar_finding, shape_finding
from texstat_cli.methods.assess.drift import Split
from texstat_cli.methods.assess.modes import Modes, modes_of
from texstat_cli.methods.assess.spectrum import fit_spectra

# The finest scale counts if differences could be taken over the first share of the pixels. As all scales are
# judged over the same cells, the others need the second.
LEAST_COVERAGE = (0.1, 0.55, 0.55)
# The fitted variance that divides the channels is kept above this share of its mean.
LEAST_VARIANCE = 0.1


@dataclass(frozen=True)
class Scale:
    """Relative changes in the features' size, then in each component of their `typical` shape."""

    grids: Array
    typical: Array


def structure_findings(parts: Sequence[Detrended], whole: Modes) -> list[Finding]:
    """A segmented image has one part for each phase; their sum does not depend on the labels' values."""
    squares, gradients = np.sum([part.squares for part in parts], 0), parts[0].cells.gradients
    usable = [
        i for i, scale in enumerate(gradients) if average(scale.share, whole) >= LEAST_COVERAGE[i]
    ]
    if not usable or (variance := average(squares, whole)) <= 0:
        return []
    # Cells at the border have no differences. Left in as zeros, they would spread every ridge.
    modes = modes_of(
        parts[0].cells,
        whole.pixels * functools.reduce(np.minimum, (gradients[i].share for i in usable)),
    )
    # Once they are relative to the variance, single precision is ample, and twice as fast.
    modes, squares = modes.single, (squares / variance).astype(np.float32)
    level = np.maximum(modes.expand(modes.project(squares[None]))[0], LEAST_VARIANCE)
    squares, weights = squares / level, modes.pixels / modes.total
    tensors = (
        functools.reduce(np.add, (_tensor(part, i, variance) for part in parts)) / level
        for i in usable
    )
    scales = [scale for tensor in tensors if (scale := _at_scale(tensor, squares, weights.ravel()))]
    if not scales or not modes.suffice:
        return []
    split = Split.of(np.concatenate([scale.grids for scale in scales]), modes)
    spectra, size, findings = fit_spectra(split.reference, modes), len(scales[0].grids), []
    for first, scale in zip(range(0, len(spectra), size), scales, strict=True):
        findings.append(scalar_finding("coarseness", split.trend[first], spectra[first], 1, modes))
        if size > 1:
            rest = slice(first + 1, first + size)
            findings.append(shape_finding(split.trend[rest], spectra[rest], scale.typical, modes))
    return findings


def _at_scale(tensor: Array, squares: Array, weights: Array) -> Scale | None:
    flat = tensor.reshape(len(tensor), -1)
    energy = np.array([a == b for a, b in axis_pairs(squares.ndim)], np.float32) @ flat
    mean_energy, mean_square = energy @ weights, squares.ravel() @ weights
    if min(mean_energy, mean_square) <= 1e-9:
        return None
    size = squares.ravel() / (2 * mean_square) - energy / (2 * mean_energy)
    traceless = _traceless(squares.ndim).astype(np.float32) / mean_energy @ flat
    typical = traceless @ weights
    shape = traceless - np.outer(typical / mean_energy, energy)
    # Along its principal axes the shape's components are uncorrelated, so that their evidence adds.
    turn = np.linalg.eigh(np.einsum("ai,bi->ab", shape * weights, shape))[1].T
    return Scale(np.vstack([size, turn @ shape]).reshape(-1, *squares.shape), turn @ typical)


def _tensor(part: Detrended, scale: int, unit: float) -> Array:
    """Mean products of differences, less what the trend in the mean adds to them."""
    gradients = part.cells.gradients[scale]
    steps = [
        (2 * bins / unit**0.5 * slope).astype(np.float32)
        for bins, slope in zip(gradients.bins, part.slopes, strict=True)
    ]
    tensor = (gradients.products * (1 / unit / np.maximum(gradients.count, 1))).astype(np.float32)
    for products, (a, b) in zip(tensor, axis_pairs(len(steps)), strict=True):
        products -= steps[a] * steps[b]
    return np.asarray(tensor)


def _traceless(ndim: int) -> Array:
    """Rows that take a tensor, listed as `axis_pairs` does, to coordinates that rotate rigidly."""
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
