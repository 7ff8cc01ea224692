"""The links that cross an edge of a layer, a weld or a large feature. Light has no step."""

from __future__ import annotations

import numpy as np

from texstat_cli.engine.arrays import Array, along
from texstat_cli.methods.lighting.grid import AHEAD, BEHIND, Grid
from texstat_cli.methods.lighting.robust import residuals, robust_residuals, robust_spread

# A link this many standard errors out is dropped, but counts as less towards a line of them.
OUTLYING = 5.0
MOST_SAY = 3.5
# A coarse texture may raise the threshold by this factor.
MOST_ALLOWANCE = 1.3
ROUNDS = 3
# Edges that would leave under this share of the links are the texture's own.
LEAST_LEFT = 0.3
# The quietest third of normal scores lie within 0.43. An axis runs across bands if its own lie
# further out than that, and this many times as far as another axis's.
QUIET_SHARE = 1 / 3
QUIET_SCORE = 0.43
BANDED = 2.2


def find_steps(
    grid: Grid, changes: Array, terms: Array, variance: Array, floor: float, threshold: float
) -> tuple[Array, Array, Array]:
    """Find lines of links that change by more than a smooth surface does."""
    known = np.isfinite(variance)
    left = robust_residuals(changes, terms, 1 / variance)
    steps = np.zeros_like(known)
    for _ in range(ROUNDS):
        smooth = known & ~steps
        factor = robust_spread((left / np.sqrt(variance))[smooth]) ** 2
        error = np.sqrt(np.where(known, variance, 0) * factor + floor**2)
        scores = known * left / error
        along_lines = _line_scores(grid, np.clip(scores, -MOST_SAY, MOST_SAY))
        allowance = np.clip(robust_spread(along_lines[smooth]), 1, MOST_ALLOWANCE)
        found = known & _widened(grid, np.abs(along_lines) > threshold * allowance)
        outliers = np.abs(scores) > OUTLYING
        if np.count_nonzero(known & ~found) < LEAST_LEFT * np.count_nonzero(known):
            break
        settled = np.array_equal(found, steps)
        steps = found
        left = residuals(changes, terms, (known & ~steps & ~outliers) / error**2)
        if settled:
            break
    return left, steps | _across_bands(grid, scores, known), outliers


def _across_bands(grid: Grid, scores: Array, known: Array) -> Array:
    """All the links of an axis that crosses fine bands: those that escaped would make a ramp."""
    counted = grid.by_axis(known)
    quiet = []
    for links, kept in zip(grid.by_axis(scores), counted, strict=True):
        sizes = np.sort(np.abs(links[kept]))
        quiet.append(sizes[int(QUIET_SHARE * sizes.size)] if sizes.size else np.inf)
    limit = max(BANDED * min(quiet), QUIET_SCORE)
    banded = [kept.ravel() & (size > limit) for kept, size in zip(counted, quiet, strict=True)]
    return np.concatenate(banded)


def _line_scores(grid: Grid, scores: Array) -> Array:
    """The change across a whole block, in which a step may lie, averaged along the step."""
    parts = []
    for axis, links in enumerate(grid.by_axis(scores)):
        across = links.copy()
        across[along(axis, BEHIND)] += links[along(axis, AHEAD)]
        count = _sideways_sums(np.ones(links.shape), axis)
        parts.append((_sideways_sums(across, axis) / np.sqrt(count)).ravel())
    return np.concatenate(parts)


def _widened(grid: Grid, marked: Array) -> Array:
    """Every link that had a part in a marked line score."""
    parts = []
    for axis, links in enumerate(grid.by_axis(marked)):
        both = links.copy()
        both[along(axis, AHEAD)] |= links[along(axis, BEHIND)]
        parts.append(_sideways_sums(both, axis).ravel())
    return np.concatenate(parts)


def _sideways_sums(links: Array, axis: int) -> Array:
    """Each link, plus those that run beside it."""
    for other in range(links.ndim):
        if other != axis:
            sums = links.copy()
            sums[along(other, BEHIND)] += links[along(other, AHEAD)]
            sums[along(other, AHEAD)] += links[along(other, BEHIND)]
            links = sums
    return links
