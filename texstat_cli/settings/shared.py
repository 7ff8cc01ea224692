"""Options that several commands have."""

from typing import Literal

from texstat_cli.settings import parsers
from texstat_cli.settings.option import BETWEEN_0_AND_1, Check, at_least, choice, option

SampleType = Literal["uint8", "uint16", "float32"]
AlphaFor = Literal["image", "batch"]

ALPHA = 0.01


def alpha_option() -> float:
    """Declare `--alpha`."""
    return option(
        ALPHA, parsers.SHARE, "Chance of a false alarm.", check=BETWEEN_0_AND_1, metavar="P"
    )


def alpha_for_option() -> AlphaFor:
    """Declare `--alpha-for`."""
    return choice(
        "image",
        AlphaFor,
        "Whether alpha holds for each image, or for the whole run.",
        group="Batches",
    )


def fit_option() -> tuple[int, int] | None:
    """Declare `--fit`."""
    return option(
        None,
        parsers.RANGE,
        "Block sides to fit the slopes over.",
        check=Check(lambda fit: 2 <= fit[0] < fit[1], "be LOW:HIGH, with 2 <= LOW < HIGH"),
        default_help="1/16 to 1/4 of the shorter side",
    )


def seed_option() -> int:
    """Declare `--seed`."""
    return option(0, parsers.INTEGER, "Seed of the random numbers.", check=at_least(0))
