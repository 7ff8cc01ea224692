"""What the user chose, checked once. The fields' defaults are the product's defaults."""

from __future__ import annotations

import math
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import Literal, get_args

from texstat_cli.errors import SettingsError

Sampling = Literal["overlapping", "disjoint", "random"]
Rule = Literal["test", "slope"]
CheckName = Literal["mean", "variance", "structure"]
ScanMethod = Literal["texture", "borrowed", "local"]
Feature = Literal["grey", "cv"]
CorrectMethod = Literal["auto", "local"]
SampleType = Literal["uint8", "uint16", "float32"]

CHECKS: tuple[CheckName, ...] = get_args(CheckName)
ALPHA = 0.01


def require(condition: object, message: str) -> None:
    if not condition:
        raise SettingsError(message)


def require_choice(name: str, value: object, choices: Collection[str]) -> None:
    require(
        value in choices, f"{name} must be one of {', '.join(map(repr, choices))}, not {value!r}."
    )


def _require_alpha(alpha: float) -> None:
    require(0 < alpha < 1, f"alpha must lie between 0 and 1, not {alpha}.")


def _require_fit(fit: tuple[int, int] | None) -> None:
    require(fit is None or 2 <= fit[0] < fit[1], "fit must be LOW:HIGH, with 2 <= LOW < HIGH.")


@dataclass(frozen=True)
class ReadSettings:
    """How a file becomes a field."""

    mask: str | None = None
    ignore_value: float | None = None
    ignore_below: float | None = None
    channel: str | None = None
    column: str | None = None
    decimal: str | None = None
    crop: tuple[tuple[int | None, int | None], ...] | None = None
    no_crop: bool = False
    pixel_size: tuple[float, ...] | None = None
    slices: bool = False


@dataclass(frozen=True)
class CurveSettings:
    sides: tuple[int, ...] | None = None
    sampling: Sampling = "overlapping"
    fit: tuple[int, int] | None = None
    predict: bool = False
    seed: int = 0

    def __post_init__(self) -> None:
        require_choice("sampling", self.sampling, get_args(Sampling))
        require(
            self.sides is None or min(self.sides, default=0) >= 2, "sides must be 2 pixels or more."
        )
        require(self.seed >= 0, "seed must not be negative.")
        _require_fit(self.fit)


@dataclass(frozen=True)
class AssessSettings:
    alpha: float = ALPHA
    tolerance: Mapping[str, float] = field(default_factory=dict)
    checks: tuple[CheckName, ...] = CHECKS
    rule: Rule = "test"
    fit: tuple[int, int] | None = None
    threshold: float | Literal["otsu"] | None = None
    phase: float | None = None
    grey: bool = False
    precision: float | None = None
    diagnose: bool = False

    def __post_init__(self) -> None:
        _require_alpha(self.alpha)
        _require_fit(self.fit)
        require_choice("rule", self.rule, get_args(Rule))
        require(self.checks, "checks must name at least one check.")
        for name in (*self.checks, *self.tolerance):
            require_choice("a check", name, CHECKS)
        require(
            all(0 <= d < math.inf for d in self.tolerance.values()), "tolerance must be 0 or more."
        )
        require(
            self.precision is None
            or (not isinstance(self.precision, str) and 0 < self.precision < 1),
            "precision must be a number between 0 and 1 (100%).",
        )
        if isinstance(self.threshold, str):
            require(
                self.threshold == "otsu",
                f"threshold must be a number or otsu, not {self.threshold!r}.",
            )
        segmenting = self.phase is not None or self.threshold is not None
        require(not (self.grey and segmenting), "grey cannot be combined with phase or threshold.")
        if self.rule == "slope":
            require(
                set(self.checks) != {"structure"},
                "The slope rule judges the mean and variance only.",
            )
            require(not any(self.tolerance.values()), "The slope rule takes no tolerance.")


@dataclass(frozen=True)
class ScanSettings:
    alpha: float = ALPHA
    method: ScanMethod = "texture"
    feature: Feature = "grey"
    window: int | None = None
    stride: int | None = None
    min_area: int = 0
    keep_shading: bool = False
    seed: int = 0

    def __post_init__(self) -> None:
        _require_alpha(self.alpha)
        require_choice("method", self.method, get_args(ScanMethod))
        require_choice("feature", self.feature, get_args(Feature))
        require(self.window is None or self.window >= 3, "window must be 3 pixels or more.")
        require(self.stride is None or self.stride >= 1, "stride must be 1 pixel or more.")
        require(self.min_area >= 0, "min-area must not be negative.")
        require(self.seed >= 0, "seed must not be negative.")


@dataclass(frozen=True)
class CorrectSettings:
    method: CorrectMethod = "auto"
    window: int | None = None
    rescale: bool = False
    dtype: SampleType | None = None

    def __post_init__(self) -> None:
        require_choice("method", self.method, get_args(CorrectMethod))
        if self.dtype is not None:
            require_choice("dtype", self.dtype, get_args(SampleType))
        require(self.window is None or self.window >= 3, "window must be 3 pixels or more.")
        uses_window = self.window is not None or self.rescale
        require(
            self.method == "local" or not uses_window, "window and rescale belong to method local."
        )
