"""Priebe's scans: each window's density, by borrowed strength or by local likelihood, against the whole image's."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace

import cv2
import numpy as np

from texstat_cli.engine.arrays import Array
from texstat_cli.engine.field import Field
from texstat_cli.engine.rows import spans
from texstat_cli.engine.threads import in_threads
from texstat_cli.methods.scan import regional
from texstat_cli.methods.scan.evidence import Departure, Survey, blurred
from texstat_cli.methods.scan.mixture import LEAST_SPREAD, Model, overlap
from texstat_cli.results.scan import Mixture, Regional

WINDOW = 11
# Windows in one step of EM: with fewer, threads wait for the interpreter.
CHUNK = 8192
# A window needs this share of its pixels, or it would stand out for being small.
LEAST_VALID = 0.8
# The share of a map that is split into peaks, and the least scale of their tail as a share of their height.
SHARE, LEAST_TAIL = 0.2, 0.15
# Two particles in a window give four times the ISE of one. This is a square root by the time 3% of pixels are bright.
ROOT_GROWTH, MOST_SKEWED = 0.22, 6.0
# Standard deviations, in windows, of the neighbourhoods that are averaged.
POOLED = (0.5, 1.2)
LOCAL_STEPS = 25


@dataclass(frozen=True)
class WindowDetector:
    """`step` is the stride. With `local`, each window has a mixture of its own: the paper's comparator."""

    model: Model
    window: int
    step: int
    local: bool = False

    @property
    def reach(self) -> int:
        return 4 * self.window

    def __call__(self, values: Array, valid: Array | None) -> Survey:
        def measure(histograms: Array) -> Array:
            if self.local:
                return local_errors(histograms, self.model)[:, None]
            return self.model.coordinates(self.model.weights(histograms))

        measured, full = self.over_windows(values, valid, measure)
        errors = (measured[..., 0] if self.local else _squared_norms(measured)) * full
        departure = self.departure("ISE", errors, full)
        score = departure.at_pixels(values.shape, errors.astype(np.float32))
        covered = [
            np.rint((np.arange(n) - departure.offset) / self.step).astype(int) for n in values.shape
        ]
        score[
            ~np.pad(full, 1)[
                np.ix_(
                    *(np.clip(k + 1, 0, n + 1) for k, n in zip(covered, full.shape, strict=True))
                )
            ]
        ] = np.nan
        # One window is too small a sample for a faint, wide anomaly, so neighbours' estimates are averaged too.
        pooled = [self._pooled(measured, full, reach) for reach in POOLED]
        return Survey(
            [departure, *pooled], score, None if self.local else self._diameter(measured, full)
        )

    def _pooled(self, measured: Array, full: Array, reach: float) -> Departure:
        thinning = max(1, self.window // (3 * self.step))
        measured, full = measured[::thinning, ::thinning], full[::thinning, ::thinning]
        sigma = reach * self.window / (self.step * thinning)
        means = blurred(
            np.asarray(measured * full[..., None], np.float32), sigma, cv2.BORDER_CONSTANT
        ).reshape(measured.shape)
        errors = means[..., 0] if self.local else _squared_norms(means)
        return replace(self.departure(f"ISE {reach:g}", errors, full), step=self.step * thinning)

    def departure(self, name: str, errors: Array, full: Array) -> Departure:
        """Free of the ISE's unit. Sparse particles give it a heavy tail, which a root undoes."""
        values = (errors / overlap(self.model.mixture, self.model.mixture).mean()).astype(
            np.float32
        )
        sparsity = min(max(1.0, abs(self.model.skewness)), MOST_SKEWED)
        tamed, offset = values ** (1 / (1 + ROOT_GROWTH * (sparsity - 1))), (self.window - 1) / 2
        return Departure(
            name,
            tamed,
            full,
            self.step,
            SHARE,
            LEAST_TAIL * sparsity**0.5,
            offset=offset,
            profile=lambda *_: values,
        )

    def over_windows(
        self, values: Array, valid: Array | None, measure: Callable[[Array], Array]
    ) -> tuple[Array, Array]:
        """`measure` of every window's histogram, and whether the window has enough valid pixels."""
        bins, size = self.model.bins(values, valid), len(self.model.centres) + 1
        tops, lefts = (np.arange(0, length - self.window + 1, self.step) for length in values.shape)
        keys = bins * values.shape[1] + np.arange(values.shape[1])

        def rows(span: tuple[int, int]) -> tuple[Array, Array]:
            histograms = []
            for top in tops[slice(*span)]:
                columns = np.bincount(
                    keys[top : top + self.window].ravel(), minlength=size * values.shape[1]
                )
                grid = columns.reshape(size, -1).astype(np.float32)
                sums = cv2.boxFilter(grid, -1, (self.window, 1), anchor=(0, 0), normalize=False)
                histograms.append(sums[:, : lefts[-1] + 1 : self.step])
            counts = np.concatenate(histograms, 1)
            return measure(counts[:-1].T), counts[-1] <= (1 - LEAST_VALID) * self.window**2

        measured, full = map(
            np.concatenate,
            zip(*in_threads(rows, spans(len(tops), max(1, CHUNK // len(lefts)))), strict=True),
        )
        return measured.reshape(len(tops), len(lefts), -1), full.reshape(len(tops), len(lefts))

    def table(self, field: Field) -> Regional | None:
        """Tables 1 and 2 for the windows of an image, if they are few."""
        tops, lefts = (range(0, length - self.window + 1, self.step) for length in field.shape[-2:])
        if field.ndim != 2 or not 2 <= len(tops) * len(lefts) <= regional.MOST_REGIONS:
            return None
        histograms, full = self.over_windows(*field.band(0, field.shape[0]), lambda counts: counts)
        names = [
            f"x{field.origin[1] + lefts[column]} y{field.origin[0] + tops[row]}"
            for row, column in np.argwhere(full)
        ]
        return regional.compare(names, histograms[full], self.model) if len(names) > 1 else None

    def _diameter(self, points: Array, full: Array) -> tuple[float, Departure] | None:
        """T, and every window's ISE to the more ordinary end of it: a map whose highest peak is T."""
        if not full.any():
            return None
        first, second = farthest_pair(points[full])
        pole = min(first, second, key=np.linalg.norm)
        return float(((first - second) ** 2).sum()), self.departure(
            "T", _squared_norms(points - pole) * full, full
        )


def _squared_norms(points: Array) -> Array:
    return np.asarray(np.einsum("...i,...i->...", points, points))


def farthest_pair(points: Array) -> tuple[Array, Array]:
    """Exact. Once one long pair is known, points near the origin cannot be in a longer one."""
    radii = np.sqrt(_squared_norms(points))
    best, pair = -1.0, (points[0], points[0])
    while len(points):
        outer = int(radii.argmax())
        distances = np.sqrt(_squared_norms(points - points[outer]))
        if distances.max() > best:
            best, pair = float(distances.max()), (points[outer], points[distances.argmax()])
        # By the triangle inequality, neither can those beside the point just tried.
        kept = (radii + radii[outer] > best) & (distances + distances.max() > best * (1 + 1e-6))
        points, radii = points[kept], radii[kept]
    return pair


def local_errors(histograms: Array, model: Model) -> Array:
    """The ISE to the global density of a mixture fitted freely to each histogram, from the global one."""
    whole = model.mixture
    centre = whole.weights @ whole.means
    unit = np.sqrt(whole.weights @ (whole.variances + (whole.means - centre) ** 2))
    powers = (((model.centres - centre) / unit) ** np.arange(3)[:, None]).astype(np.float32)
    scaled = Mixture(whole.weights, (whole.means - centre) / unit, whole.variances / unit**2)
    shares = (histograms / np.maximum(histograms.sum(1, keepdims=True), 1)).astype(np.float32)
    weights, means, variances = (
        np.tile(part.astype(np.float32)[:, None], len(shares)) for part in vars(scaled).values()
    )
    for _ in range(LOCAL_STEPS):
        # A log density is a quadratic in the value, so all of them are one matrix product.
        constant = np.log(weights) - 0.5 * (np.log(variances) + means**2 / variances)
        joint = (
            np.stack([constant, means / variances, -0.5 / variances], -1).reshape(-1, 3) @ powers
        )
        joint = np.exp(np.maximum(joint, -40, out=joint), out=joint).reshape(
            len(weights), *shares.shape
        )
        joint *= shares / joint.sum(0)
        weights, first, second = (joint.reshape(-1, shares.shape[1]) @ powers.T).T.reshape(
            3, *weights.shape
        )
        weights = weights + 1e-7
        means = first / weights
        variances = np.maximum(second / weights - means**2, LEAST_SPREAD**2)
    own = Mixture(weights.T, means.T, variances.T)

    def product(one: Mixture, other: Mixture) -> Array:
        return np.asarray(
            np.einsum("...i,...ij,...j->...", one.weights, overlap(one, other), other.weights)
        )

    return np.asarray(
        np.maximum(product(own, own) - 2 * product(own, scaled) + product(scaled, scaled), 0) / unit
    )
