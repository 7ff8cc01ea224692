"""The options that say what is measured, which `assess` and `compare` share."""

import itertools
import math
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from texstat_cli.settings import parsers
from texstat_cli.settings.option import Check, Settings, flag, option, require

Threshold = float | str | Sequence[float]
Limits = str | tuple[float | None, float | None]
Axis = Literal["x", "y", "z"]

MEASUREMENT = "Measurement"
MOST_PHASES = 6
MOST_THRESHOLDS = 11


class ThresholdRule(NamedTuple):
    """How to segment: at `given` levels, by Otsu's rule, or by finding so many `phases`."""

    method: Literal["given", "otsu", "auto"]
    phases: int = 2
    given: tuple[float, ...] = ()

    @classmethod
    def of(cls, threshold: Threshold) -> ThresholdRule:
        """Read the value of `--threshold`, or raise `ValueError`."""
        if not isinstance(threshold, str):
            levels = tuple(
                map(float, threshold if isinstance(threshold, Iterable) else [threshold])
            )
            rising = all(low < high for low, high in itertools.pairwise(levels))
            if rising and 0 < len(levels) <= MOST_THRESHOLDS and math.isfinite(sum(levels)):
                return cls("given", len(levels) + 1, levels)
        elif threshold == "otsu":
            return cls("otsu")
        elif re.fullmatch(f"auto(:[2-{MOST_PHASES}])?", threshold):
            return cls("auto", int(threshold.partition(":")[2] or 2))
        raise ValueError(threshold)


class Bounds(NamedTuple):
    """The ends of a limit. `percent` says that one was written with %, and `typed` as text."""

    low: float | None
    high: float | None
    percent: bool
    typed: bool

    @classmethod
    def of(cls, limit: Limits) -> Bounds:
        """Read the value of `--limit`, or raise `ValueError`."""
        if isinstance(limit, str):
            ends = [end.strip() for end in limit.split(":")]
            low, high = (parsers.share(end) if end else None for end in ends)
        else:
            low, high = limit
        stated = [end for end in (low, high) if end is not None]
        if not stated or stated != sorted(stated) or not math.isfinite(sum(stated)):
            raise ValueError(limit)
        return cls(low, high, "%" in limit, isinstance(limit, str))


def _threshold(text: str) -> Threshold:
    if text.lower().startswith(("otsu", "auto")):
        return text.lower()
    levels = tuple(map(parsers.finite, parsers.items(text)))
    return levels if len(levels) > 1 else levels[0]


def _phase(text: str) -> float | str:
    return text.lower() if text.startswith("#") else parsers.finite(text)


LIMITS = parsers.Parser("LOW:HIGH", str, ":2%")
IS_LIMIT = Check(Bounds.of, "be LOW:HIGH, such as :2%, 1%:3% or 120:")


@dataclass(frozen=True, kw_only=True)
class MeasureSettings(Settings):
    """Whether a field is measured as grey levels or as phases, and as which."""

    threshold: Threshold | None = option(
        None,
        parsers.Parser("LEVELS", _threshold, "auto, auto:3, otsu, 128 or 60,130"),
        "Segment first: auto, auto:N for N phases, otsu, or your own levels, such as 60,130. "
        "Phases count from 0, darkest first.",
        check=Check(
            ThresholdRule.of,
            f"be auto, auto:2 to auto:{MOST_PHASES}, otsu, a number or rising numbers",
        ),
        group=MEASUREMENT,
    )
    examples: str | None = option(
        None,
        parsers.PATH,
        "Segment as this folder's pictures were, each beside its NAME.segmentation.tif.",
        metavar="DIR",
        group=MEASUREMENT,
    )
    unlabelled: int | None = option(
        None,
        parsers.INTEGER,
        "Another label that means unlabelled in the examples, as 255 does: 0 for napari's strokes.",
        metavar="LABEL",
        group=MEASUREMENT,
    )
    phase: float | str | None = option(
        None,
        parsers.Parser("LABEL", _phase, "1 or '#ff0000'"),
        "Judge and measure only this phase.",
        group=MEASUREMENT,
    )
    objects: bool = flag(
        "Count each phase's objects, and give their clustering and the largest.", group=MEASUREMENT
    )
    grey: bool = flag("Read an image with few levels as grey, not as labels.", group=MEASUREMENT)

    def __post_init__(self) -> None:
        super().__post_init__()
        measures_phases = self.phase is not None or self.segments
        require(
            not (self.grey and measures_phases),
            "grey cannot be combined with phase, threshold or examples.",
        )
        require(
            self.examples is None or self.threshold is None,
            "Give examples or a threshold, not both.",
        )
        rule = self.threshold_rule
        if rule is not None and self.phase is not None:
            require(
                self.phase in range(rule.phases),
                f"phase must be a number from 0 to {rule.phases - 1}, with this threshold.",
            )

    @property
    def segments(self) -> bool:
        """Whether grey levels are to be turned into phases."""
        return self.threshold is not None or self.examples is not None

    @property
    def threshold_rule(self) -> ThresholdRule | None:
        """How to segment, if at all."""
        return None if self.threshold is None else ThresholdRule.of(self.threshold)
