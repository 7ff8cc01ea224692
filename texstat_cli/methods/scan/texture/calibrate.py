"""Stage 3: which peaks of the score are significant, by their height or by their mass.

A long crack or a wide void among pores is no higher than they, but larger. The square root of its
mass, the score's excess over a level, has a nearly exponential tail too.
"""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from texstat_cli.engine.arrays import NEGLIGIBLE, Array
from texstat_cli.engine.boxes import whole_box
from texstat_cli.engine.morphology import grown
from texstat_cli.engine.opencv import cv2
from texstat_cli.engine.robust import quantile
from texstat_cli.methods.scan.calibration import SUSPECTS, TRACING, clearest_gap, own_tail
from texstat_cli.methods.scan.findings import Outline
from texstat_cli.methods.scan.grids import at_pixels, scattered
from texstat_cli.methods.scan.peaks import DIP, Peak, find_peaks
from texstat_cli.methods.scan.texture.features import FILTERED, Features
from texstat_cli.methods.scan.texture.maps import Key
from texstat_cli.methods.scan.texture.outline import MARGIN, outlined
from texstat_cli.results.scan import Phase

# The score is smooth enough to be searched on every second pixel.
STEP = 2
# The scale of the tail of the score's peaks on clean textures.
USUAL_SCALE = 0.022
# Like particles give high peaks of one height, and two that touch are no defect. The scale is at
# least this share of the height of the tail's foot.
LEAST_SCALE = 0.1
# Like features are a phase if there are this many, over this share of the picture.
PHASE_COUNT = 16
PHASE_SHARE = 0.01
# Clusters are where the score is among its highest share, and above what clean textures often have.
CLUSTERED = 0.1
LEAST_LEVEL = 0.16
# The scale of the tail of the masses' square roots, on clean textures.
USUAL_MASS_SCALE = 1.8


def has_sign(ground: Outline, features: Features, sign: int) -> bool:
    """Say whether a `ground` in the `features` is as dark (`sign` -1) or bright (1) as asked."""
    luminance = features.flat.channels[ground.box][..., 0]
    return bool(sign * luminance[ground.mask].sum() >= 0)


@dataclass(frozen=True)
class Evidence:
    """A score, and what it was made from. `settled` marks the large parts that are known."""

    score: Array
    features: Features
    maps: dict[Key, Array]
    settled: Array
    sign: int

    @cached_property
    def area(self) -> float:
        """The number of pixels that are searched."""
        return float(np.count_nonzero(self.features.valid))

    @cached_property
    def _grid(self) -> Array:
        return np.where(self.features.valid[::STEP, ::STEP], self.score[::STEP, ::STEP], 0)

    @cached_property
    def _is_open(self) -> Array:
        """A large part's own peaks, and those of its border, tell nothing of the rest."""
        near = grown(self.settled[::STEP, ::STEP], MARGIN // 2 // STEP)
        return np.asarray(self.features.valid[::STEP, ::STEP] & ~near)

    def peaks(self) -> list[Peak]:
        """Find the peaks that are sought, the highest first."""
        return self._sought(find_peaks(self._grid, self.features.valid[::STEP, ::STEP]))

    def level(self) -> float:
        """Choose the level above which the score forms clusters."""
        return cluster_level(self._grid, self._is_open)

    def clusters(self, level: float) -> list[Peak]:
        """Find the clusters above a `level` that are sought, the most massive first."""
        coarse = self.features.levels[FILTERED - 1]
        trust = at_pixels(coarse.trust, coarse.step / STEP, whole_box(self._grid.shape))
        return self._sought(find_clusters(self._grid, level, trust))

    def ground(self, peak: Peak, count: float = math.inf) -> Outline:
        """Give the ground of a `peak` in pixels, with its `count`."""
        return peak.outline(STEP, self.score.shape, count)

    def _sought(self, peaks: list[Peak]) -> list[Peak]:
        return [
            peak
            for peak in peaks
            if self._is_open[peak.place]
            and (not self.sign or has_sign(self.ground(peak), self.features, self.sign))
        ]


@dataclass(frozen=True)
class Judgement:
    """The significant `grounds`, the least count of all, and the height that is significant."""

    grounds: list[Outline]
    count: float
    threshold: float
    phase: Phase | None


def judge(evidence: Evidence, limit: float) -> Judgement:
    """Judge peaks and clusters by the tail of the others."""
    peaks = evidence.peaks()
    counts, threshold, phase = _by_height(peaks, evidence, limit)
    grounds = _significant(peaks, counts, evidence, limit)
    clusters = evidence.clusters(evidence.level())
    # What is large is mostly high too, so this test needs only a small share of alpha.
    mass_counts = 2 * cluster_counts(clusters)
    wide = _significant(clusters, mass_counts, evidence, limit)
    grounds += [ground for ground in wide if not _is_explained(ground, grounds, evidence.score)]
    return Judgement(grounds, float(min([*counts, *mass_counts, math.inf])), threshold, phase)


def _significant(
    peaks: list[Peak], counts: Array, evidence: Evidence, limit: float
) -> list[Outline]:
    pairs = zip(peaks, counts.tolist(), strict=True)
    return [evidence.ground(peak, count) for peak, count in pairs if count < limit]


def _is_explained(cluster: Outline, grounds: list[Outline], score: Array) -> bool:
    rest = cluster.without(grounds)
    squares = np.square(score[cluster.box])
    return bool(2 * squares[rest].sum() < squares[cluster.mask].sum())


def _by_height(
    peaks: list[Peak], evidence: Evidence, limit: float
) -> tuple[Array, float, Phase | None]:
    """Peaks that stand clear of the rest together are all significant, unless they are a phase."""
    heights = np.array([peak.height for peak in peaks])
    if not peaks:
        return heights, 1.0, None
    tail = own_tail(heights, max(USUAL_SCALE, LEAST_SCALE * own_tail(heights, USUAL_SCALE).foot))
    counts = tail.count(heights)
    threshold = tail.height(limit)
    alike, count = clearest_gap(heights, USUAL_SCALE)
    phase = _phase(peaks[:alike], evidence) if count < limit else None
    if count < limit and not phase:
        counts[:alike] = np.minimum(counts[:alike], count)
        threshold = min(threshold, float(heights[alike - 1 : alike + 1].mean()))
    return counts, threshold, phase


def _phase(alike: list[Peak], evidence: Evidence) -> Phase | None:
    """Their share is from the median of some of their areas: one far larger is no part of them."""
    if len(alike) < PHASE_COUNT:
        return None
    measured = (evidence.ground(peak) for peak in alike[:: math.ceil(len(alike) / PHASE_COUNT)])
    areas = [outlined(ground, evidence.features, evidence.maps)[0].area for ground in measured]
    share = len(alike) * float(np.median(areas)) / evidence.area
    return Phase(len(alike), min(share, 1.0)) if share > PHASE_SHARE else None


def cluster_level(score: Array, ordinary: Array) -> float:
    """Choose the level above which a `score` forms clusters, from its `ordinary` points."""
    return max(float(quantile(score.ravel()[scattered(ordinary)], 1 - CLUSTERED)), LEAST_LEVEL)


def find_clusters(score: Array, level: float, trust: Array) -> list[Peak]:
    """Find the most massive clusters of a score."""
    is_high = score > level
    count, pieces, stats, _ = cv2.connectedComponentsWithStats(is_high.astype(np.uint8))
    labels: Array = pieces
    masses = np.bincount(labels[is_high], trust[is_high] * (score[is_high] / level - 1), count)[1:]
    clusters = []
    for index in np.argsort(-masses)[: SUSPECTS + TRACING + 1].tolist():
        left, top, width, height = stats[index + 1, :4].tolist()
        box = (slice(top, top + height), slice(left, left + width))
        own = np.where(labels[box] == index + 1, score[box], 0)
        typical = np.average(own, weights=np.maximum(own - level, 0) + NEGLIGIBLE)
        row, column = divmod(int(own.argmax()), width)
        ground = (own > DIP * typical) & (own > 0)
        clusters.append(Peak(float(masses[index]) ** 0.5, (top + row, left + column), box, ground))
    return clusters


def cluster_counts(clusters: list[Peak]) -> Array:
    """Count, for each cluster, how many as massive a clean picture would have."""
    heights = np.array([cluster.height for cluster in clusters])
    # The level itself is the foot of the tail where clusters are few.
    return own_tail(np.append(heights, 0), USUAL_MASS_SCALE).count(heights)
