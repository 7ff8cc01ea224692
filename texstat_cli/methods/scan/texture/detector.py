"""The stages in a row, on one picture."""

import math
from dataclasses import dataclass, replace

import numpy as np

from texstat_cli.engine.arrays import NEGLIGIBLE, Array
from texstat_cli.engine.boxes import widened
from texstat_cli.engine.morphology import grown
from texstat_cli.methods.scan import traits
from texstat_cli.methods.scan.findings import Findings, Outline, Question
from texstat_cli.methods.scan.grids import is_slender
from texstat_cli.methods.scan.texture.calibrate import Evidence, has_sign, judge
from texstat_cli.methods.scan.texture.features import LEVELS, Features, features_of
from texstat_cli.methods.scan.texture.flatten import flatten
from texstat_cli.methods.scan.texture.maps import departure_maps, score_of
from texstat_cli.methods.scan.texture.outline import MARGIN, Kind, outlined, sharpened
from texstat_cli.methods.scan.texture.parts import large_parts
from texstat_cli.methods.scan.tiles import NARROWEST, Picture
from texstat_cli.results.scan import SIGNIFICANT_SCORE

# Peaks, clusters and large parts share alpha. The last two mostly find what the first does.
TESTS = 1.5


@dataclass(frozen=True)
class TextureDetector:
    """`sign` is -1 to seek only dark defects, and 1 for bright. `window` is a Gaussian's sigma."""

    sign: int = 0
    window: float | None = None
    levelled: bool = True
    reach: int = NARROWEST
    step: int = 2 ** (LEVELS - 1)

    def examine(self, picture: Picture, question: Question) -> tuple[Findings, Array]:
        """Find, outline and describe the defects of one picture."""
        trials = question.trials * TESTS
        limit = question.limit / trials
        features = self._features(picture, question.settled)
        parts = large_parts(features, limit) if question.settled is None else []
        parts = [part for part in parts if has_sign(part, features, self.sign)]
        settled = np.zeros_like(features.valid) if question.settled is None else question.settled
        for part in parts:
            settled[part.box] |= part.mask
        if parts:
            features = self._features(picture, settled)
        maps = departure_maps(features, features.valid & ~settled, self.sign, self.window)
        score = score_of(maps, features)
        judgement = judge(Evidence(score, features, maps, settled, self.sign), limit)
        score *= SIGNIFICANT_SCORE / judgement.threshold
        np.maximum(score, SIGNIFICANT_SCORE, out=score, where=settled)
        found = [sharpened(part, features) for part in parts]
        found += [outlined(ground, features, maps) for ground in judgement.grounds]
        outlines = [
            finished(outline, kind, picture, score, trials)
            for outline, kind in found
            if outline.area
        ]
        least = min([judgement.count, *(part.count for part in parts)])
        return Findings(outlines, least * trials, phase=judgement.phase), score

    def _features(self, picture: Picture, settled: Array | None) -> Features:
        return features_of(flatten(picture, levelled=self.levelled, settled=settled))


@dataclass(frozen=True)
class PartDetector:
    """Only the coarsest scale, for the methods that have none of their own."""

    reach: int = 0
    step: int = 1

    def examine(self, picture: Picture, question: Question) -> tuple[Findings, Array]:
        """Find the large parts of a `picture` that answer the `question`. They have no score."""
        parts = large_parts(features_of(flatten(picture)), question.limit / question.trials)
        score = np.full(picture.values.shape, np.nan, np.float32)
        outlines = [finished(part, "texture", picture, score, question.trials) for part in parts]
        least = min((outline.count for outline in outlines), default=math.inf)
        return Findings(outlines, least), score


def finished(
    outline: Outline, kind: Kind, picture: Picture, score: Array, trials: float
) -> Outline:
    """Describe an outline. If it was found by its extent, raise its score to say so."""
    outline = outline.trimmed()
    near = score[outline.box]
    near[outline.mask] *= max(1, SIGNIFICANT_SCORE / (float(near[outline.mask].max()) + NEGLIGIBLE))
    return replace(
        outline,
        count=outline.count * trials,
        peak=float(near[outline.mask].max()),
        differs=described(outline, kind, picture),
        is_sharp=kind == "tone",
    )


def described(outline: Outline, kind: Kind, picture: Picture) -> tuple[str, ...]:
    """Compare a region's traits with those of the ring round it, so that shading does not enter."""
    box = widened(outline.box, MARGIN, picture.values.shape)
    near = picture.crop(box)
    inside = outline.over(box)
    ring = grown(inside, MARGIN) & ~inside & near.known
    if not ring.any():
        return ("other texture",)
    unit = float(near.kept().std(dtype=float)) or 1.0
    centre = float(near.values[ring].mean(dtype=float))
    own, rest = (
        traits.traits(traits.moments(near, part, centre, unit).sum((1, 2)), centre, unit)
        for part in (inside, ring)
    )
    changes = traits.clarity(own - rest, math.exp(rest[traits.CONTRAST]))
    if kind == "texture":
        return traits.words_for(changes)
    changes[traits.STRUCTURE] = 0
    words = traits.words_for(changes)
    if is_slender(inside):
        return ("bright line" if changes[traits.BRIGHTNESS] > 0 else "dark line",)
    return words
