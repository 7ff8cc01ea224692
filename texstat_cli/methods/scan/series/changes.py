"""The changes in a series: in level or in spread, over long stretches or in a short burst."""

import itertools
import math
from dataclasses import dataclass, replace

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from texstat_cli.engine.arrays import NEGLIGIBLE, TINY, Array
from texstat_cli.methods.distributions import NORMAL, any_of, f_tail
from texstat_cli.methods.scan.calibration import clearest_gap, own_tail
from texstat_cli.methods.scan.peaks import find_peaks
from texstat_cli.methods.scan.series.segments import BLOCKS, SHORTEST, find_breaks

# A burst too short for the blocks is sought in the means of 8, 32, 128, ... values.
BURST_SIZES = 8 * 4 ** np.arange(7)
# The squared peaks of a normal series have an exponential tail of this scale.
NORMAL_TAIL = 2.0
# So many of the largest steps may be jumps or wild readings. The rest may have a tail as heavy as
# Student's with so many degrees of freedom.
SET_ASIDE = 4
JUMP_FREEDOM = 15
FEWEST_VALUES = 12


@dataclass(frozen=True)
class Changes:
    """New segments start at `breaks`. It is the mean of `values` that changes there.

    Those are the series itself, or, if `in_spread`, its distances from its median.
    """

    breaks: list[int]
    p_value: float
    values: Array
    in_spread: bool = False

    def segments(self) -> list[slice]:
        """Give the stretches between the breaks."""
        ends = [0, *self.breaks, len(self.values)]
        return [slice(start, stop) for start, stop in itertools.pairwise(ends)]

    def levels(self) -> Array:
        """Give each segment's mean, without the highest and the lowest tenth of its values."""
        ordered = [np.sort(self.values[segment]) for segment in self.segments()]
        return np.array(
            [part[len(part) // 10 : len(part) - len(part) // 10].mean() for part in ordered]
        )


def find_changes(values: Array, alpha: float) -> Changes:
    """Find the likeliest changes. They are sought in ranks, which a wild reading cannot move."""
    scores = _normal_scores(values)
    distances = np.abs(values - np.median(values))
    breaks, p_value = find_breaks(_normal_scores(distances))
    # The extremes of a slow series come in runs, more than an autoregression of them expects.
    spread = Changes(breaks, any_of(p_value, 2), distances, in_spread=True)
    found = [Changes(*find_breaks(scores), values), spread]
    sizes = BURST_SIZES[len(values) >= BURST_SIZES * BLOCKS].tolist()
    tests = len(found) + len(sizes)
    found += [Changes(*_bursts(scores, size, alpha / tests), values) for size in sizes]
    # This needs no share of alpha: chance seldom passes it where the ranks do not.
    abrupt = _abrupt(values, alpha)
    found.append(replace(abrupt, p_value=abrupt.p_value / tests))
    best = found[0]
    if any_of(best.p_value, tests) >= alpha:
        best = min(found, key=lambda changes: changes.p_value)
    best = replace(best, breaks=_refined(best))
    # Breaking ties may have made a break between equal levels.
    jumps = zip(best.breaks, np.diff(best.levels()), strict=True)
    breaks = [at for at, jump in jumps if jump] or best.breaks
    best = replace(best, breaks=breaks, p_value=any_of(best.p_value, tests))
    # A short pulse may be clearer in its distance from the median than in its rank.
    as_level = replace(best, values=values, in_spread=False)
    return as_level if 2 * np.ptp(as_level.levels()) > np.ptp(best.levels()) else best


def _abrupt(values: Array, alpha: float) -> Changes:
    """Find jumps that dwarf all other steps. In ranks, they pass for autocorrelation."""
    around = sliding_window_view(np.pad(values, SHORTEST - 1, "reflect"), 2 * SHORTEST - 1)
    steps = np.diff(values) ** 2
    # A step counts as far as the running median follows it.
    jumps = np.minimum(steps, 4 * np.diff(np.sort(around)[:, SHORTEST - 1]) ** 2)
    aside = min(SET_ASIDE, len(values) // FEWEST_VALUES)
    # Trimming a share q of normal steps leaves about (1 - q)⁴ of their mean square.
    usual = np.sort(steps)[:-aside].mean() / (1 - (aside - 1) / len(steps)) ** 4
    ratios = jumps / (usual + NEGLIGIBLE * jumps.max() + TINY)
    ratios[: SHORTEST - 1] = ratios[1 - SHORTEST :] = 0
    # Noise may have shortened the largest step. Level sides measure it better.
    before, after = np.split(values, [ratios.argmax() + 1])
    within = (before.var() * len(before) + after.var() * len(after)) / (len(values) - 2)
    by_levels = (before.mean() - after.mean()) ** 2 / (2 * within + NEGLIGIBLE * steps.max() + TINY)
    ratios[ratios.argmax()] = max(by_levels, ratios.max())
    breaks: list[int] = []
    counts = []
    freedom = min(len(steps) - aside, JUMP_FREEDOM)
    for at in np.argsort(-ratios)[:SET_ASIDE].tolist():
        counts.append(len(values) * f_tail(float(ratios[at]), 1, freedom))
        breaks += [at + 1] if not breaks or counts[-1] < alpha else []
    return Changes(sorted(breaks), -math.expm1(-counts[0]), values)


def _normal_scores(values: Array) -> Array:
    """Each value's rank as a normal quantile. Ties are broken at random, for the sake of counts."""
    shuffled = np.random.default_rng(0).permutation(len(values))
    quantiles = np.linspace(-6, 6, 500)
    table = list(map(NORMAL.cdf, quantiles))
    shares = (np.arange(len(values)) + 0.5) / len(values)
    scores = np.empty(len(values))
    scores[shuffled[np.argsort(values[shuffled])]] = np.interp(shares, table, quantiles)
    return scores


def _bursts(scores: Array, size: int, limit: float) -> tuple[list[int], float]:
    """The ends of the significant peaks of the squared block means, or of the highest peak."""
    means = scores[: len(scores) // size * size].reshape(1, -1, size).mean(2)
    squares = np.square((means - means.mean()) / (means.std() or 1)).astype(np.float32)
    peaks = find_peaks(squares, np.ones(squares.shape, bool))
    if not peaks:
        return [size], 1.0
    heights = np.array([peak.height for peak in peaks])
    counts = own_tail(heights, NORMAL_TAIL).count(heights)
    alike, count = clearest_gap(heights, NORMAL_TAIL)
    counts[:alike] = np.minimum(counts[:alike], count)
    ends = set()
    for peak in peaks[: max(1, int(np.count_nonzero(counts < limit)))]:
        blocks = peak.box[1].start + np.flatnonzero(peak.ground)
        ends |= {int(blocks[0]) * size, int(blocks[-1] + 1) * size}
    return sorted(ends - {0, len(scores)}), -math.expm1(-counts[0])


def _refined(changes: Changes) -> list[int]:
    """Move each break to the least-squares split of the two segments beside it."""
    ends = [0, *changes.breaks, len(changes.values)]
    for index in range(1, len(ends) - 1):
        start, middle, stop = ends[index - 1 : index + 2]
        pair = changes.values[start:stop]
        # Values are held within the range of the two sides' bulk, so that no outlier draws it.
        bulk = [np.quantile(side, (0.1, 0.9)) for side in np.split(pair, [middle - start])]
        held = np.clip(pair, np.min(bulk), np.max(bulk))
        rise = np.sign(held[middle - start :].mean() - held[: middle - start].mean())
        splits = np.arange(SHORTEST, len(pair) - SHORTEST + 1)
        sums = (held - held.mean()).cumsum()[splits - 1]
        if len(splits) and rise:
            contrasts = -rise * sums / np.sqrt(splits * (len(pair) - splits))
            ends[index] = start + int(splits[contrasts.argmax()])
    return ends[1:-1]
