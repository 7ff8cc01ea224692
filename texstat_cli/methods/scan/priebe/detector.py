"""Priebe's scans: each window's density against the whole image's (section 3.2)."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from texstat_cli.engine.arrays import NEGLIGIBLE, Array, squared_norms
from texstat_cli.engine.boxes import whole_box
from texstat_cli.engine.field import Field
from texstat_cli.engine.opencv import cv2
from texstat_cli.engine.rows import spans
from texstat_cli.engine.threads import in_threads
from texstat_cli.methods.scan.calibration import highest, own_tail, reference_tail
from texstat_cli.methods.scan.findings import Findings, Outline, Question
from texstat_cli.methods.scan.grids import at_pixels, blurred, scattered
from texstat_cli.methods.scan.peaks import Peak, find_peaks
from texstat_cli.methods.scan.priebe import regional
from texstat_cli.methods.scan.priebe.mixture import overlap
from texstat_cli.methods.scan.priebe.model import Model, local_errors
from texstat_cli.methods.scan.texture.detector import described
from texstat_cli.methods.scan.tiles import Picture
from texstat_cli.results.scan import Peaks, Regional, Statistic

WINDOW = 11
# One window is too small a sample for a faint, wide anomaly, so neighbours' estimates are
# averaged too, with these standard deviations in windows.
POOLED = (0.5, 1.2)
# Two particles in a window give four times the ISE of one. A root undoes that, and grows with the
# mixture's skewness, up to a limit: it is the square root by the time 3% of pixels are bright.
ROOT_GROWTH = 0.22
MOST_SKEWED = 6.0
# On clean textures, the scale of the peaks' tail is this share of its foot, times the root of
# that skewness.
USUAL_SCALE = 0.2
# Stripes that cross this share of the picture give one peak each, and so few peaks have a low
# foot. Their scale is at least the map's upper quartile.
CROSSING = 0.9
# So many peaks are set aside. A Markov field has many anomalies, which would trace the tail.
SUSPECTS = 15
# The maps are so alike that together they are worth this many tests.
MAPS_WORTH = 2
# Once a picture has failed, lower peaks are outlined too, while this share of them may be chance.
FALSE_SHARE = 0.1
# Windows in one step of EM: with fewer, threads wait for the interpreter.
CHUNK = 8192
# A window needs this share of its pixels, or it would stand out for being small.
LEAST_VALID = 0.8


class ErrorMap(NamedTuple):
    """The root of each window's ISE, free of its unit, with a point every `step` pixels."""

    name: str
    values: Array
    searched: Array
    step: int

    @property
    def area(self) -> float:
        """The number of pixels that were searched."""
        return float(np.count_nonzero(self.searched) * self.step**2)

    def peaks(self) -> list[Peak]:
        """Find its peaks. It is a square, so their ground is taken from its square root."""
        found = find_peaks(np.sqrt(self.values), self.searched)
        return [replace(peak, height=peak.height**2) for peak in found]

    def is_crossed_by(self, peak: Peak) -> bool:
        """Say whether the ground of a `peak` runs from side to side."""
        return bool(np.any(np.divide(peak.ground.shape, self.values.shape) >= CROSSING))


@dataclass(frozen=True)
class WindowDetector:
    """`step` is the stride, and `good` are the peaks of known-good images.

    With `local`, each window has a mixture of its own: the paper's comparator.
    """

    model: Model
    window: int
    step: int
    local: bool = False
    good: Mapping[str, Peaks] | None = None

    @property
    def reach(self) -> int:
        """How far a pixel is felt."""
        return 4 * self.window

    def examine(self, picture: Picture, question: Question) -> tuple[Findings, Array]:
        """Give the significant peaks of a `picture`, Priebe's T, and the ISE at every pixel."""
        measured, full = self._measured(picture)
        score = self._score(self._errors(measured) * full, full, picture)
        maps = self._maps(measured, full)
        trials = question.trials * MAPS_WORTH
        judged = [self._judged(errors, (self.good or {}).get(errors.name)) for errors in maps]
        least = trials * min((count for peaks in judged for _, count in peaks), default=math.inf)
        found = [
            peak.outline(errors.step, score.shape, count * trials, (self.window - 1) / 2)
            for errors, peaks in zip(maps, judged, strict=True)
            for rank, (peak, count) in enumerate(peaks, 1)
            if count * trials < question.limit
            or (least < question.limit and count * question.trials < FALSE_SHARE * rank)
        ]
        statistic = None if self.local else self._diameter(measured, full, question.trials)
        return Findings(_one_each(found, picture, score), least, statistic), score

    def peaks(self, picture: Picture) -> list[tuple[str, Peaks]]:
        """Give the highest peaks of each map of a known-good `picture`, by the map's name."""
        return [
            (errors.name, highest(errors.peaks(), errors.area))
            for errors in self._maps(*self._measured(picture))
        ]

    def table(self, field: Field) -> Regional | None:
        """Give Tables 1 and 2 for the windows of a `field`, if it is an image and they are few."""
        tops, lefts = (range(0, length - self.window + 1, self.step) for length in field.shape[-2:])
        if field.ndim != 2 or not 2 <= len(tops) * len(lefts) <= regional.MOST_REGIONS:
            return None
        bins = self.model.bins(*field.everything())
        histograms, full = over_windows(bins, self.model, self.window, self.step, np.asarray)
        names = [
            f"x{field.origin[1] + lefts[column]} y{field.origin[0] + tops[row]}"
            for row, column in np.argwhere(full)
        ]
        return regional.compare(names, histograms[full], self.model) if len(names) > 1 else None

    def _measured(self, picture: Picture) -> tuple[Array, Array]:
        """Each window's coordinates, or its local ISE; and whether it has enough pixels."""

        def measure(histograms: Array) -> Array:
            if self.local:
                return local_errors(histograms, self.model)[:, None]
            return self.model.coordinates(self.model.weights(histograms))

        bins = self.model.bins(picture.values, picture.valid)
        return over_windows(bins, self.model, self.window, self.step, measure)

    def _errors(self, measured: Array) -> Array:
        return measured[..., 0] if self.local else squared_norms(measured)

    def _score(self, errors: Array, full: Array, picture: Picture) -> Array:
        offset = (self.window - 1) / 2
        score = at_pixels(errors, self.step, whole_box(picture.values.shape), offset)
        nearest = [
            np.clip(np.rint((np.arange(length) - offset) / self.step).astype(int) + 1, 0, count + 1)
            for length, count in zip(score.shape, full.shape, strict=True)
        ]
        score[~np.pad(full, 1)[np.ix_(*nearest)]] = np.nan
        return score

    def _maps(self, measured: Array, full: Array) -> list[ErrorMap]:
        maps = [ErrorMap("ISE", self._rooted(self._errors(measured) * full), full, self.step)]
        thinning = max(1, self.window // (3 * self.step))
        step = self.step * thinning
        full = full[::thinning, ::thinning]
        points = np.asarray(measured[::thinning, ::thinning] * full[..., None], np.float32)
        for reach in POOLED:
            means = blurred(points, reach * self.window / step, zero_beyond=True)
            maps.append(ErrorMap(f"ISE {reach:g}", self._rooted(self._errors(means)), full, step))
        return maps

    @property
    def _sparsity(self) -> float:
        return min(max(1.0, abs(self.model.skewness)), MOST_SKEWED)

    def _rooted(self, errors: Array) -> Array:
        unit = overlap(self.model.mixture, self.model.mixture).mean()
        return np.asarray(
            (errors / unit) ** (1 / (1 + ROOT_GROWTH * (self._sparsity - 1))), np.float32
        )

    def _judged(self, errors: ErrorMap, good: Peaks | None) -> list[tuple[Peak, float]]:
        peaks = errors.peaks()
        if not peaks:
            return []
        heights = np.array([peak.height for peak in peaks])
        foot = own_tail(heights, 1.0, SUSPECTS).foot
        usual = USUAL_SCALE * math.sqrt(self._sparsity) * foot
        quartile = float(np.quantile(errors.values.ravel()[scattered(errors.searched)], 0.75))

        def counts(scale: float) -> Array:
            if good and good.heights:
                return reference_tail(good, errors.area, scale).count(heights)
            return own_tail(heights, scale, SUSPECTS).count(heights)

        is_stripe = [errors.is_crossed_by(peak) for peak in peaks]
        judged = np.where(is_stripe, counts(max(usual, quartile)), counts(usual))
        return list(zip(peaks, judged.tolist(), strict=True))

    def _diameter(self, points: Array, full: Array, trials: float) -> Statistic | None:
        """T is the highest peak of the map of each window's ISE to the more ordinary end of T."""
        if not full.any():
            return None
        first, second = farthest_pair(points[full])
        pole = min(first, second, key=np.linalg.norm)
        errors = ErrorMap("T", self._rooted(squared_norms(points - pole) * full), full, self.step)
        least = min((count for _, count in self._judged(errors, None)), default=math.inf)
        return Statistic(float(squared_norms(first - second)), -math.expm1(-trials * least))


def _one_each(outlines: list[Outline], picture: Picture, score: Array) -> list[Outline]:
    """An anomaly shows in several maps. Keep its most significant outline, and describe it."""
    kept: list[Outline] = []
    for outline in sorted(outlines, key=lambda outline: outline.count):
        scored = replace(outline, mask=outline.mask & ~np.isnan(score[outline.box]))
        if scored.area and not any(scored.shared_area(other) for other in kept):
            peak = float(score[scored.box][scored.mask].max())
            kept.append(replace(scored, peak=peak, differs=described(scored, "texture", picture)))
    return kept


def over_windows(
    bins: Array, model: Model, window: int, stride: int, measure: Callable[[Array], Array]
) -> tuple[Array, Array]:
    """Apply a function to the histogram of every window."""
    size = len(model.centres) + 1
    width = bins.shape[1]
    tops, lefts = (np.arange(0, length - window + 1, stride) for length in bins.shape)
    keys = bins * width + np.arange(width)

    def along_row(top: int) -> Array:
        columns = np.bincount(keys[top : top + window].ravel(), minlength=size * width)
        grid = columns.reshape(size, width).astype(np.float32)
        sums = cv2.boxFilter(grid, -1, (window, 1), anchor=(0, 0), normalize=False)
        return np.asarray(sums[:, : lefts[-1] + 1 : stride])

    def in_rows(span: tuple[int, int]) -> tuple[Array, Array]:
        counts = np.concatenate([along_row(top) for top in tops[slice(*span)]], 1)
        return measure(counts[:-1].T), counts[-1] <= (1 - LEAST_VALID) * window**2

    chunks = in_threads(in_rows, spans(len(tops), max(1, CHUNK // len(lefts))))
    measured, full = map(np.concatenate, zip(*chunks, strict=True))
    return measured.reshape(len(tops), len(lefts), -1), full.reshape(len(tops), len(lefts))


def farthest_pair(points: Array) -> tuple[Array, Array]:
    """Find the two points that lie farthest apart, exactly."""
    radii = np.sqrt(squared_norms(points))
    best = -1.0
    pair = (points[0], points[0])
    while len(points):
        outer = int(radii.argmax())
        distances = np.sqrt(squared_norms(points - points[outer]))
        if distances.max() > best:
            best = float(distances.max())
            pair = (points[outer], points[distances.argmax()])
        # By the triangle inequality, neither can those beside the point just tried.
        kept = (radii + radii[outer] > best) & (
            distances + distances.max() > best * (1 + NEGLIGIBLE)
        )
        points = points[kept]
        radii = radii[kept]
    return pair
