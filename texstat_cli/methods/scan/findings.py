"""What a detector is asked, and what it answers."""

import math
from dataclasses import dataclass, field, replace
from typing import Protocol

import numpy as np

from texstat_cli.engine.arrays import Array
from texstat_cli.engine.boxes import Box, box_round, common_box, out_of, shape_of, within
from texstat_cli.methods.scan.tiles import Picture
from texstat_cli.results.scan import Phase, Statistic


@dataclass(frozen=True)
class Outline:
    """`mask` covers `box`. A clean field would have `count` such finds, over the whole search.

    It `is_sharp` if it was cut between two tones, and so owes nothing to a window.
    """

    box: Box
    mask: Array
    count: float
    peak: float = math.nan
    differs: tuple[str, ...] = ()
    is_sharp: bool = False

    @property
    def area(self) -> int:
        """The number of pixels inside."""
        return int(np.count_nonzero(self.mask))

    def over(self, box: Box) -> Array:
        """Give the mask as it falls on another box."""
        mask = np.zeros(shape_of(box), bool)
        if common := common_box(self.box, box):
            mask[within(common, box)] = self.mask[within(common, self.box)]
        return mask

    def without(self, others: list[Outline]) -> Array:
        """Give the part of its mask that none of the others covers."""
        rest = self.mask.copy()
        for other in others:
            if common := common_box(self.box, other.box):
                rest[within(common, self.box)] &= ~other.over(common)
        return rest

    def shared_area(self, other: Outline) -> int:
        """Count the pixels that it shares with another."""
        common = common_box(self.box, other.box)
        return int(np.count_nonzero(self.over(common) & other.over(common))) if common else 0

    def trimmed(self) -> Outline:
        """Give it, if it has any pixel, with the smallest box."""
        inner = box_round(self.mask)
        return replace(self, box=out_of(inner, self.box), mask=self.mask[inner].copy())


@dataclass(frozen=True)
class Question:
    """A picture is one of `trials` in a search, in which a count under `limit` is significant.

    If it is a tile of a larger image, `settled` marks the pixels that lie in the large regions
    which the overview has found, and no others are sought.
    """

    limit: float
    trials: float = 1
    settled: Array | None = None


@dataclass(frozen=True)
class Findings:
    """`count` is how many finds as surprising as the most surprising a clean field would have."""

    outlines: list[Outline] = field(default_factory=list)
    count: float = math.inf
    statistic: Statistic | None = None
    phase: Phase | None = None


class Detector(Protocol):
    """A method of scanning one picture."""

    @property
    def reach(self) -> int:
        """How far a pixel is felt."""

    @property
    def step(self) -> int:
        """Tiles start at multiples of this."""

    def examine(self, picture: Picture, question: Question) -> tuple[Findings, Array]:
        """Give what is significant in a `picture`, and its score at every pixel."""
