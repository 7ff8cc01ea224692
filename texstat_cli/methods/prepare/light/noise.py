"""The material's part in the shifts: its steps, its grain, and its wandering."""

from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from texstat_cli.engine.arrays import Array, along
from texstat_cli.engine.robust import noise_level, residuals, robust_residuals
from texstat_cli.methods.prepare.light.registration import AHEAD, BEHIND, Grid, Registration

# No block's level is trusted to better than this, in standard deviations.
FLOOR = 0.02
# A line of links crosses a step if it stands out by so many standard errors; a lone link by more.
STEP = 3.0
OUTLYING = 5.0
# The links' own variance is at least this share of the blocks', so that a missed step stays local.
LEAST_WANDER = 0.01
MOST_ROUGH = 0.95
# Runs of this many links tell a coarse texture from one that wanders.
LONG_RUN = 5
# The links' variance is raised by this times the share of them that was cut, within 1 to 4 times.
CAUTION = 20
# A coarse texture may raise the threshold for a step by this factor.
MOST_ALLOWANCE = 1.3


@dataclass(frozen=True)
class Noise:
    """Each block has an error of its own, and each link adds one that lasts, as in a random walk.

    A link that crosses a step has no precision.
    """

    grid: Grid
    block_variance: Array
    link_precision: Array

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


def estimate_noise(found: Registration, terms: Array, *, flexible: bool) -> Noise:
    """Cut the links that cross steps, and part the rest's variance between blocks and links.

    Along a run of links the inner blocks' errors cancel, and the links' own errors add up.
    """
    grid = found.grid
    errors = np.sqrt(grid.sums(found.variance))
    used = found.known
    left = np.zeros_like(errors)
    left[used] = robust_residuals(found.shift[used], terms[used], errors[used])
    for _ in range(2):
        sharp = _less_running_median(grid, found.shift * found.known) if flexible else left
        factor = noise_level((sharp / errors)[used])
        used = found.known & ~_steps(
            grid, found.known * sharp / np.hypot(factor * errors, 3 * FLOOR)
        )
        left = residuals(found.shift, terms, used / errors**2)

    scores = np.where(used, left / errors, np.nan)
    one, two, many = (_variogram(grid, scores, run) for run in (1, 2, LONG_RUN))
    growth = np.fmin((many - two) / (LONG_RUN - 2), two - one)
    growth = float(np.clip(np.nan_to_num(growth, nan=one), 0, MOST_ROUGH * one))
    block_variance = max(one - growth, np.nan_to_num(two) - 2 * growth) * found.variance + FLOOR**2
    # Where many steps were cut, more were missed, and the material wanders further than it shows.
    caution = np.clip(CAUTION * (1 - used.sum() / found.known.sum()), 1, 4)
    wander = caution * (growth * found.variance + LEAST_WANDER * block_variance)
    return Noise(grid, block_variance, used / grid.sums(wander))


def _less_running_median(grid: Grid, shifts: Array) -> Array:
    """Leave what is sharp. A flexible surface would bend to a step, and hide it.

    A link is left out of its own median, or most would leave 0, and the rest would seem steps.
    """
    medians = []
    for axis, links in enumerate(grid.by_axis(shifts)):
        places = np.add.outer(np.arange(links.shape[axis]), [-2, -1, 1, 2])
        medians.append(np.median(links.take(places, axis, mode="clip"), axis + 1).ravel())
    return np.asarray(shifts - np.concatenate(medians))


def _variogram(grid: Grid, scores: Array, run: int) -> float:
    """Take the mean squared sum over unbroken runs of links; NaN if they are few."""
    sums = [
        sliding_window_view(links, run, axis).sum(-1).ravel()
        for axis, links in enumerate(grid.by_axis(scores))
        if links.shape[axis] >= run
    ]
    squares = np.concatenate([[], *sums]) ** 2
    squares = squares[~np.isnan(squares)]
    return float(squares.mean()) if len(squares) > run**2 else np.nan


def _steps(grid: Grid, scores: Array) -> Array:
    """Mark the links across the edge of a layer, a weld or a large feature. Light has no step."""
    marked = []
    for axis, links in enumerate(grid.by_axis(np.clip(scores, -STEP - 0.5, STEP + 0.5))):
        # A step may lie within a block, and so be shared by two links in a row.
        across = links.copy()
        across[along(axis, BEHIND)] += links[along(axis, AHEAD)]
        count = _sideways_sums(np.ones(links.shape), axis)
        lines = _sideways_sums(across, axis) / np.sqrt(count)
        steps = np.abs(lines) > STEP * np.clip(noise_level(lines), 1, MOST_ALLOWANCE)
        steps[along(axis, AHEAD)] |= steps[along(axis, BEHIND)].copy()
        marked.append(_sideways_sums(steps, axis).ravel())
    return np.asarray(np.concatenate(marked) | (np.abs(scores) > OUTLYING))


def _sideways_sums(links: Array, axis: int) -> Array:
    """Add to each link those that run beside it."""
    for other in range(links.ndim):
        if other != axis:
            sums = links.copy()
            sums[along(other, BEHIND)] += links[along(other, AHEAD)]
            sums[along(other, AHEAD)] += links[along(other, BEHIND)]
            links = sums
    return links
