"""The options of `scan`."""

from dataclasses import dataclass
from typing import Literal

from texstat_cli.settings import parsers
from texstat_cli.settings.option import Settings, at_least, choice, ends_in, flag, option, require
from texstat_cli.settings.shared import AlphaFor, alpha_for_option, alpha_option, seed_option

ScanMethod = Literal["texture", "borrowed", "local"]
Feature = Literal["grey", "cv"]
Polarity = Literal["both", "dark", "bright"]

PRIEBE = "Priebe's methods"


@dataclass(frozen=True, kw_only=True)
class ScanSettings(Settings):
    """How one field is searched."""

    alpha: float = alpha_option()
    method: ScanMethod | None = choice(
        None,
        ScanMethod,
        "Local structure, borrowed strength, or local likelihood.",
        default_help="texture, or the reference's",
        group=PRIEBE,
        per_command=True,
    )
    feature: Feature | None = choice(
        None,
        Feature,
        "Grey levels, or their local coefficient of variation.",
        default_help="grey, or the reference's",
        group=PRIEBE,
    )
    polarity: Polarity = choice(
        "both", Polarity, "Seek only what is darker, or only what is brighter, than the rest."
    )
    window: int | None = option(
        None,
        parsers.INTEGER,
        "Side of the window.",
        check=at_least(3, "pixels"),
        default_help="several; 11 for Priebe's methods",
        per_command=True,
    )
    stride: int | None = option(
        None,
        parsers.INTEGER,
        "Step between windows.",
        check=at_least(1, "pixel"),
        default_help="a third of the window",
        group=PRIEBE,
    )
    min_area: int = option(
        0, parsers.INTEGER, "Drop smaller regions.", check=at_least(0), metavar="PIXELS"
    )
    keep_shading: bool = flag("Leave slow shading in the image.")
    seed: int = seed_option()

    @property
    def is_priebe(self) -> bool:
        """Whether the method is one of the paper's."""
        return self.method in ("borrowed", "local")


@dataclass(frozen=True, kw_only=True)
class ScanBatchSettings(Settings):
    """What `scan` does across its inputs, and the other files that it reads and writes."""

    reference: str | None = option(
        None, parsers.PATH, "Known-good images, or a saved reference, to compare with."
    )
    save_reference: str | None = option(
        None,
        parsers.PATH,
        "Keep the reference in a .json file.",
        check=ends_in(".json"),
        metavar="FILE",
    )
    regions: str | None = option(
        None,
        parsers.PATH,
        "A label image, or a folder of them: compare its regions with each other.",
        group=PRIEBE,
    )
    alpha_for: AlphaFor = alpha_for_option()

    def __post_init__(self) -> None:
        super().__post_init__()
        require(
            self.reference or not self.save_reference,
            "--save-reference needs --reference, the known-good images.",
        )
