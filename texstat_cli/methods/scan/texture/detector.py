"""The stages in a row, on one picture."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace

import numpy as np

from texstat_cli.engine.arrays import Array
from texstat_cli.engine.boxes import whole_box
from texstat_cli.methods.scan.calibration import highest
from texstat_cli.methods.scan.findings import Findings, Outline, Question
from texstat_cli.methods.scan.texture.calibrate import Evidence, has_sign, judge
from texstat_cli.methods.scan.texture.describe import described
from texstat_cli.methods.scan.texture.features import LEVELS, Features, features_of
from texstat_cli.methods.scan.texture.flatten import flatten, side_by_side
from texstat_cli.methods.scan.texture.known import Known
from texstat_cli.methods.scan.texture.maps import Norm, departure_maps, score_of
from texstat_cli.methods.scan.texture.outline import Kind, outlined, sharpened
from texstat_cli.methods.scan.texture.parts import large_parts
from texstat_cli.methods.scan.tiles import NARROWEST, Picture
from texstat_cli.results.scan import SIGNIFICANT_SCORE


@dataclass(frozen=True)
class TextureDetector:
    """`sign` is -1 to seek only dark defects, and 1 for bright. `window` is a Gaussian's sigma."""

    sign: int = 0
    window: float | None = None
    levelled: bool = True
    known: Known | None = None
    reach: int = NARROWEST
    step: int = 2 ** (LEVELS - 1)

    def examine(self, picture: Picture, question: Question) -> tuple[Findings, Array]:
        """Find, outline and describe the defects of one picture."""
        known = self.known
        limit = question.limit / question.trials
        features = self._features(picture, question.settled)
        parts = self._parts(features, limit) if question.settled is None else []
        settled = np.zeros_like(features.valid) if question.settled is None else question.settled
        for part in parts:
            settled[part.box] |= part.mask
        if parts:
            features = self._features(picture, settled)
        norm = known.norm if known else Norm()
        maps = departure_maps(features, norm, features.valid & ~settled, self.sign, self.window)
        score = score_of(maps, features)
        judgement = judge(Evidence(score, features, maps, settled, self.sign), limit, known)
        score *= SIGNIFICANT_SCORE / judgement.threshold
        np.maximum(score, SIGNIFICANT_SCORE, out=score, where=settled)
        found = [sharpened(part, features) for part in parts]
        found += [outlined(ground, features, maps) for ground in judgement.grounds]
        outlines = [
            _finished(outline, kind, picture, score, question.trials)
            for outline, kind in found
            if outline.area
        ]
        least = min([judgement.count, *(part.count for part in parts)])
        return Findings(outlines, least * question.trials, phase=judgement.phase), score

    def learn(self, pictures: list[Picture], *, has_parts: bool) -> Known | None:
        """Fit the norm to known-good images, and find their peaks."""
        if not pictures:
            return None
        channels = 3 if all(picture.colour is not None for picture in pictures) else 1
        flats = [
            flatten(picture, levelled=self.levelled, channels=channels) for picture in pictures
        ]
        flat = side_by_side(flats, NARROWEST)
        features = features_of(flat)
        norm = Norm()
        maps = departure_maps(features, norm, flat.valid, self.sign, self.window)
        nothing = np.zeros_like(flat.valid)
        evidence = Evidence(score_of(maps, features), features, maps, nothing, self.sign)
        peaks = highest(evidence.peaks(), evidence.area)
        if not peaks.heights:
            return None
        level = evidence.level()
        clusters = highest(evidence.clusters(level), evidence.area)
        return Known(norm, channels, features.means, peaks, clusters, level, has_parts)

    def _features(self, picture: Picture, settled: Array | None) -> Features:
        channels = self.known.channels if self.known else None
        flat = flatten(picture, levelled=self.levelled, channels=channels, settled=settled)
        return features_of(flat, self.known.means if self.known else None)

    def _parts(self, features: Features, limit: float) -> list[Outline]:
        """The large parts: the smaller side of a split, or the one less like the good images."""
        if self.known and self.known.has_parts:
            return []
        parts = large_parts(features, limit)
        if self.known and parts:
            maps = departure_maps(features, self.known.norm, features.valid, self.sign, self.window)
            score = score_of(maps, features)
            box = whole_box(score.shape)
            inside = np.logical_or.reduce([part.over(box) for part in parts])
            rest = features.valid & ~inside
            if np.median(score[rest]) > np.median(score[inside]):
                parts = [Outline(box, rest, min(part.count for part in parts))]
        return [part for part in parts if has_sign(part, features, self.sign)]


@dataclass(frozen=True)
class PartDetector:
    """Only the coarsest scale, for the methods that have none of their own."""

    reach: int = 0
    step: int = 1

    def examine(self, picture: Picture, question: Question) -> tuple[Findings, Array]:
        """Find the large parts of a `picture` that answer the `question`. They have no score."""
        parts = large_parts(features_of(flatten(picture)), question.limit / question.trials)
        score = np.full(picture.values.shape, np.nan, np.float32)
        outlines = [_finished(part, "texture", picture, score, question.trials) for part in parts]
        least = min((outline.count for outline in outlines), default=math.inf)
        return Findings(outlines, least), score


def _finished(
    outline: Outline, kind: Kind, picture: Picture, score: Array, trials: float
) -> Outline:
    """Describe an outline. If it was found by its extent, raise its score to say so."""
    outline = outline.trimmed()
    near = score[outline.box]
    near[outline.mask] *= max(1, SIGNIFICANT_SCORE / (float(near[outline.mask].max()) + 1e-6))
    return replace(
        outline,
        count=outline.count * trials,
        peak=float(near[outline.mask].max()),
        differs=described(outline, kind, picture),
        is_sharp=kind == "tone",
    )
