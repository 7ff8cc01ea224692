"""The material's part in what is measured along the links, for generalised least squares."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from texstat_cli.engine.arrays import Array, along
from texstat_cli.methods.lighting.grid import AHEAD, BEHIND, Grid
from texstat_cli.methods.lighting.robust import median

# The links' own variance is at least this share of the blocks', so that a missed step stays local.
LEAST_WANDER = 0.06
# A rough material wanders further than its links show: by this factor, if it is all rough.
ROUGH_ALLOWANCE = 4.0
LEAST_WHITE = 0.05


@dataclass(frozen=True)
class Noise:
    """Each block has an error of its own, and each link adds one that lasts, as in a random walk.

    Attributes
    ----------
    grid : Grid
        The blocks and their links.
    block_variance, link_precision : Array
        Of those two errors. A link that is not used has no precision.
    whiteness : float
        The blocks' share of the variance: 1 for a fine, even texture, and near 0 for a patchy one.
    """

    grid: Grid
    block_variance: Array
    link_precision: Array
    whiteness: float

    def products(self, columns: Array) -> Array:
        """Weigh quantities measured along the links by the inverse of the noise's covariance.

        Parameters
        ----------
        columns
            X: a row for each link.

        Returns
        -------
        Array
            X' (D S D' + W^-1)^-1 X, by Woodbury's identity. D takes differences, S holds the
            blocks' variances and W the links' precisions.
        """
        grid = self.grid
        precision = self.link_precision
        degree = np.bincount(grid.first, precision, grid.size)
        degree += np.bincount(grid.second, precision, grid.size)
        system = np.diag(1 / self.block_variance + degree)
        system[grid.first, grid.second] = -precision
        system[grid.second, grid.first] = -precision
        weighted = columns * precision[:, None]
        gathered = grid.gathered(weighted)
        return np.asarray(columns.T @ weighted - gathered.T @ np.linalg.solve(system, gathered))


def estimate_noise(grid: Grid, left: Array, variance: Array, used: Array, floor: float) -> Noise:
    """Split the residuals' variance between the blocks and the links, by their moments.

    Successive links share a block, so block errors alone would correlate them by -1/2.

    Parameters
    ----------
    grid
        The links.
    left
        What a smooth surface leaves along each.
    variance
        Of each block, but for a common factor.
    used
        The links that count.
    floor
        An error that every block has, however sharp its peaks.

    Returns
    -------
    Noise
    """
    scores = used * left / np.sqrt(grid.sums(variance))
    factor = float(scores @ scores) / max(np.count_nonzero(used), 1)
    covariance = _mean_lagged_product(grid, scores, used)
    white = float(np.clip(-2 * covariance / (factor or 1), LEAST_WHITE, 1))
    rough = 1 - white
    block_variance = white * factor * variance + floor**2
    wander = rough * (1 + (ROUGH_ALLOWANCE - 1) * rough) * factor * grid.sums(variance)
    link_variance = wander + LEAST_WANDER * grid.sums(block_variance) / 2
    typical = factor * median(variance)
    whiteness = 1 - rough * typical / (typical + floor**2)
    return Noise(grid, block_variance, used / link_variance, whiteness)


def _mean_lagged_product(grid: Grid, scores: Array, used: Array) -> float:
    def total(values: Array) -> float:
        return sum(
            float((links[along(axis, BEHIND)] * links[along(axis, AHEAD)]).sum())
            for axis, links in enumerate(grid.by_axis(values))
        )

    return total(scores) / max(total(used), 1)
