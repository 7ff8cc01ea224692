"""The options of `compare`."""

from dataclasses import dataclass

from texstat_cli.settings import parsers
from texstat_cli.settings.measure import MeasureSettings
from texstat_cli.settings.option import BETWEEN_0_AND_1, option, require
from texstat_cli.settings.shared import alpha_option


@dataclass(frozen=True, kw_only=True)
class CompareSettings(MeasureSettings):
    """How two specimens are measured and compared."""

    alpha: float = alpha_option()
    margin: float | None = option(
        None,
        parsers.SHARE,
        "Ask instead whether B is shown to lie within this share of A, such as 10%.",
        check=BETWEEN_0_AND_1,
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        require(self.margin is None or self.alpha < 0.5, "With a margin, alpha must be under 0.5.")
