"""The options of `curve`."""

from dataclasses import dataclass
from typing import Literal

from texstat_cli.settings import parsers
from texstat_cli.settings.option import Check, Settings, choice, flag, option
from texstat_cli.settings.shared import fit_option, seed_option

Sampling = Literal["overlapping", "disjoint", "random"]

SIDES = parsers.Parser("SIDES", lambda text: tuple(map(int, parsers.items(text))), "2,4,8")


@dataclass(frozen=True, kw_only=True)
class CurveSettings(Settings):
    """How one field's curves are measured."""

    sides: tuple[int, ...] | None = option(
        None,
        SIDES,
        "Block sides, such as 2,4,8.",
        check=Check(lambda sides: min(sides, default=0) >= 2, "be 2 pixels or more"),
        default_help="2 to a quarter of the image",
    )
    sampling: Sampling = choice("overlapping", Sampling, "How the blocks are laid.")
    fit: tuple[int, int] | None = fit_option()
    predict: bool = flag("Add the curve that the autocovariance predicts.")
    correlation: bool = flag("Add the two-point correlation, averaged over directions.")
    seed: int = seed_option()
