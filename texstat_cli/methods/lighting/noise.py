"""The material's part in what is measured along the links, for generalised least squares."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from texstat_cli.engine.arrays import Array
from texstat_cli.methods.lighting.grid import Grid
from texstat_cli.methods.lighting.robust import median

# The links' own variance is at least this share of the blocks', so that a missed step stays local.
LEAST_WANDER = 0.06
# A patchy material wanders further than runs of a few links show, by up to this factor.
WANDER_ALLOWANCE = 4.0
MOST_ROUGH = 0.95
# So many unbroken runs of this many links tell a coarse texture from a wandering one.
LONG_RUN = 5
FEWEST_LONG_RUNS = 200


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
        """Weigh quantities measured along the links by the inverse of the noise's covariance."""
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


def estimate_noise(
    grid: Grid, left: Array, variance: Array, used: Array, floor: float, caution: float = 1.0
) -> Noise:
    """Split the residuals' variance between the blocks and the links, by their variogram.

    Summed along a run of links, the blocks' errors cancel but for the two at its ends, and the
    links' own errors add up.
    """
    scores = used * left / np.sqrt(grid.sums(variance))
    single = float(scores @ scores) / max(int(used.sum()), 1) or 1e-12
    double = _variogram(grid, scores, used, 2, 1) or 2 * single
    rough = float(np.clip(double / single - 1, 0, MOST_ROUGH))
    own = (1 - rough) * single
    wander = (1 + (WANDER_ALLOWANCE - 1) * rough) * rough * single
    long = _variogram(grid, scores, used, LONG_RUN, FEWEST_LONG_RUNS)
    growth = max(long - double, 0) / (LONG_RUN - 2)
    if long and WANDER_ALLOWANCE * growth < wander:
        # The variogram levels off: neighbouring blocks are alike, but the material goes nowhere.
        wander = WANDER_ALLOWANCE * growth
        own = max(own, (1 + rough) * double - 2 * growth)
    block_variance = own * variance + floor**2
    link_variance = caution * grid.sums(wander * variance + LEAST_WANDER * block_variance / 2)
    typical = single * median(variance)
    whiteness = 1 - rough * typical / (typical + floor**2)
    return Noise(grid, block_variance, used / link_variance, whiteness)


def _variogram(grid: Grid, scores: Array, used: Array, run: int, fewest: int) -> float:
    """The mean squared sum over unbroken runs of links; 0 if there are too few such runs."""
    sums = []
    layouts = zip(grid.by_axis(scores), grid.by_axis(used), strict=True)
    for axis, (links, counted) in enumerate(layouts):
        if links.shape[axis] >= run:
            unbroken = sliding_window_view(counted, run, axis).all(-1)
            sums += sliding_window_view(links, run, axis).sum(-1)[unbroken].tolist()
    return float(np.mean(np.square(sums))) if len(sums) >= fewest else 0.0
