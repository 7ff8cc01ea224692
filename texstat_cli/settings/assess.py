"""The options of `assess`."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal, get_args

from texstat_cli.settings import parsers
from texstat_cli.settings.measure import (
    IS_LIMIT,
    LIMITS,
    MEASUREMENT,
    Axis,
    Limits,
    MeasureSettings,
)
from texstat_cli.settings.option import (
    BETWEEN_0_AND_1,
    Check,
    Settings,
    choice,
    flag,
    option,
    require,
    require_choice,
)
from texstat_cli.settings.shared import AlphaFor, alpha_for_option, alpha_option, fit_option
from texstat_cli.units import parse_length

Rule = Literal["test", "slope"]
PoolBy = Literal["folder"]
CheckName = Literal["mean", "variance", "structure"]

CHECKS: tuple[CheckName, ...] = get_args(CheckName)


def _tolerance(text: str) -> dict[str, float]:
    if "=" not in text:
        return dict.fromkeys(CHECKS, parsers.share(text))
    pairs = (item.split("=") for item in parsers.items(text))
    return {name.strip(): parsers.share(value) for name, value in pairs}


def _size(text: str) -> float | str:
    return text if text[-1:].isalpha() else parsers.finite(text)


def _is_size(size: float | str) -> bool:
    return 0 < (parse_length(size) if isinstance(size, str) else size) < math.inf


def _are_drifts(tolerance: Mapping[str, float]) -> bool:
    return all(0 <= drift < math.inf for drift in tolerance.values())


@dataclass(frozen=True, kw_only=True)
class AssessSettings(MeasureSettings):
    """How one field is judged and measured. `tolerance` is None until the user states one."""

    alpha: float = alpha_option()
    tolerance: Mapping[str, float] | None = option(
        None,
        parsers.Parser("DRIFT", _tolerance, "0.15 or mean=0.15,structure=0.05"),
        "Drift that is acceptable: 0.15, or mean=0.15,structure=0.05. 0 is the pure test.",
        check=Check(_are_drifts, "be 0 or more"),
        default_help="any that would not change a measurement",
    )
    checks: tuple[CheckName, ...] = option(
        CHECKS,
        parsers.Parser("NAMES", parsers.items, "mean,variance"),
        "Any of mean,variance,structure.",
        check=Check(bool, "name at least one check"),
        default_help="all",
    )
    rule: Rule = choice("test", Rule, "The calibrated test, or the rule of Blanc et al. on slopes.")
    fit: tuple[int, int] | None = fit_option()
    precision: float | None = option(
        None,
        parsers.SHARE,
        "Say how much to image for this relative precision, such as 2%.",
        check=BETWEEN_0_AND_1,
        group=MEASUREMENT,
    )
    profile: Axis | None = choice(
        None, Axis, "Give the fraction or the mean along this axis.", group=MEASUREMENT
    )
    limit: Limits | None = option(
        None,
        LIMITS,
        "Fail unless the fraction of --phase, or the mean, is shown to lie within these.",
        check=IS_LIMIT,
        group=MEASUREMENT,
    )
    max_size: float | str | None = option(
        None,
        parsers.Parser("LENGTH", _size, "40 or 60um"),
        "Fail if an object of --phase is wider than this: in pixels, or with a unit.",
        check=Check(_is_size, "be a positive length, such as 40 or 60um"),
        group=MEASUREMENT,
    )
    diagnose: bool = flag(
        "Name the stochastic, harmonic and evanescent components.", group=MEASUREMENT
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        tolerance = self.tolerance or {}
        for name in (*self.checks, *tolerance):
            require_choice("a check", name, CHECKS)
        require(
            self.limit is None or not self.segments or self.phase is not None,
            "Say with --phase which phase the limit is for. Pores are dark, so usually 0.",
        )
        require(
            self.max_size is None or self.phase is not None,
            "Say with --phase which phase's objects the size is for.",
        )
        if self.rule == "slope":
            require(
                set(self.checks) != {"structure"},
                "The slope rule judges the mean and variance only.",
            )
            require(not any(tolerance.values()), "The slope rule takes no tolerance.")


@dataclass(frozen=True, kw_only=True)
class AssessBatchSettings(Settings):
    """What `assess` does across its inputs."""

    pool: bool = flag("Combine the inputs as fields of one specimen.", group=MEASUREMENT)
    pool_by: PoolBy | None = choice(
        None, PoolBy, "Pool the fields of each folder, as one lot.", group=MEASUREMENT
    )
    alpha_for: AlphaFor = alpha_for_option()
    allow_inconclusive: bool = flag(
        "Do not exit with 1 for an image that is too small to judge.", group="Batches"
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        require(not (self.pool and self.pool_by), "Give --pool or --pool-by, not both.")
