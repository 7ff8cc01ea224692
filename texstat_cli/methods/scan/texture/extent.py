"""Stage 3, second test: a long crack or a wide void among pores is no higher than they, but larger.

Its evidence is its cluster's mass: the score's excess over a level, summed over a connected piece.
The square root of that has a nearly exponential tail, like the height of a peak.
"""

from __future__ import annotations

import numpy as np

from texstat_cli.engine.arrays import Array
from texstat_cli.engine.opencv import cv2
from texstat_cli.engine.robust import quantile
from texstat_cli.methods.scan.calibration import SUSPECTS, TRACING, own_tail
from texstat_cli.methods.scan.grids import scattered
from texstat_cli.methods.scan.peaks import DIP, Peak

# Clusters are where the score is among its highest share, and above what clean textures often have.
CLUSTERED = 0.1
LEAST_LEVEL = 0.16
# The scale of the tail of the masses' square roots, on clean textures.
USUAL_MASS_SCALE = 1.8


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
        typical = np.average(own, weights=np.maximum(own - level, 0) + 1e-12)
        row, column = divmod(int(own.argmax()), width)
        ground = (own > DIP * typical) & (own > 0)
        clusters.append(Peak(float(masses[index]) ** 0.5, (top + row, left + column), box, ground))
    return clusters


def cluster_counts(clusters: list[Peak]) -> Array:
    """Count, for each cluster, how many as massive a clean picture would have."""
    heights = np.array([cluster.height for cluster in clusters])
    # The level itself is the foot of the tail where clusters are few.
    return own_tail(np.append(heights, 0), USUAL_MASS_SCALE).count(heights)
