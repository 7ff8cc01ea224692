"""Find what the good images lack, at the rate at which they differ from each other."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from texstat_cli.engine.arrays import Array
from texstat_cli.engine.boxes import whole_box
from texstat_cli.engine.morphology import closed, pieces_of
from texstat_cli.methods.scan.calibration import Tail, reference_tail
from texstat_cli.methods.scan.findings import Findings, Outline, Question
from texstat_cli.methods.scan.grids import at_pixels, filled
from texstat_cli.methods.scan.reference.memory import distances
from texstat_cli.methods.scan.reference.points import STEP, describe
from texstat_cli.methods.scan.search import LARGE
from texstat_cli.methods.scan.texture.calibrate import has_sign
from texstat_cli.methods.scan.texture.detector import TextureDetector, finished
from texstat_cli.methods.scan.texture.features import features_of
from texstat_cli.methods.scan.texture.flatten import flatten
from texstat_cli.methods.scan.texture.outline import sharpened
from texstat_cli.methods.scan.tiles import NARROWEST, Picture
from texstat_cli.results.scan import Memory, Peaks
from texstat_cli.settings.shared import ALPHA

# The least scale of the tail of the good images' log scores.
LEAST_SCALE = 0.03
# A region is outlined where its score is over this share of the threshold, and of its own peak.
SKIRT = 0.85
HALF_HEIGHT = 0.6


@dataclass(frozen=True)
class MemoryDetector:
    """`plain` is the detector that would serve without a reference."""

    memory: Memory
    plain: TextureDetector
    reach: int = NARROWEST
    step: int = TextureDetector.step

    def examine(self, picture: Picture, question: Question) -> tuple[Findings, Array]:
        """On a plain texture, add the plain scan, so that a reference hides nothing from it."""
        if not self.memory.is_plain:
            return self._unlike(picture, question)
        question = replace(question, trials=2 * question.trials)
        own, own_score = self.plain.examine(picture, question)
        unlike, score = self._unlike(picture, question)
        # Which side of a split is wrong, only the good images can say.
        kept = [one for one in own.outlines if one.area < LARGE * score.size or not unlike.outlines]
        more = [one for one in unlike.outlines if not any(map(one.shared_area, kept))]
        for outline in kept:
            np.maximum(score[outline.box], own_score[outline.box], out=score[outline.box])
        return Findings(kept + more, min(own.count, unlike.count), phase=own.phase), score

    def _unlike(self, picture: Picture, question: Question) -> tuple[Findings, Array]:
        """Outline what is further from the good images than they are from each other."""
        tile = describe(picture)
        grid = distances(tile, self.memory)
        tail = held_out_tail(self.memory.held_out, picture.kept().size * question.trials)
        threshold = math.exp(tail.height(question.limit))
        score = at_pixels(grid / threshold, STEP, whole_box(picture.values.shape), (STEP - 1) / 2)

        def count(peak: float) -> float:
            height = math.log(peak * threshold + 1e-30)
            below = max(tail.foot - height, 0) / tail.scale
            return float(tail.count(np.array(height))) * (1 + below)

        if score.max() <= 1:
            return Findings([], count(float(score.max()))), score
        features = features_of(flatten(picture))
        numbers, _ = pieces_of((score > SKIRT) & features.valid)
        outlines = []
        for number in np.unique(numbers[(score > 1) & features.valid]):
            piece = Outline(whole_box(score.shape), numbers == number, 0).trimmed()
            heights = score[piece.box] * piece.mask
            peak = float(heights.max())
            ground = Outline(
                piece.box, filled(closed(heights > HALF_HEIGHT * peak, STEP)), count(peak)
            )
            if has_sign(ground, features, self.plain.sign):
                outlines.append(finished(*sharpened(ground, features), picture, score, 1))
        return Findings(outlines, min((one.count for one in outlines), default=count(1))), score


def held_out_tail(held_out: Sequence[Peaks], area: float) -> Tail:
    """Fit a tail to the higher half of the good images' log scores, for a part of this `area`."""
    heights = np.log(sorted((h for peaks in held_out for h in peaks.heights), reverse=True) or [1])
    higher = heights[: len(heights) // 2 + 1]
    good = Peaks(tuple(higher), sum(peaks.area for peaks in held_out))
    # Lines differ in how much their parts vary, so no prior may pull their own scale down.
    own_scale = float((higher - higher[-1]).sum()) / max(len(higher) - 1, 1)
    return reference_tail(good, area, max(own_scale, LEAST_SCALE))


def standing_out(memory: Memory) -> list[int]:
    """List the good images that the others would fail."""
    suspects = []
    for index, own in enumerate(memory.held_out):
        others = memory.held_out[:index] + memory.held_out[index + 1 :]
        counts = held_out_tail(others, own.area).count(np.log(own.heights))
        suspects += [index] if len(others) > 1 and (counts < ALPHA).any() else []
    return suspects
