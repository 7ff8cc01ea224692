"""The options of `correct`."""

from dataclasses import dataclass
from typing import Literal

from texstat_cli.settings import parsers
from texstat_cli.settings.option import Settings, at_least, choice, ends_in, flag, option, require
from texstat_cli.settings.shared import SampleType

CorrectMethod = Literal["auto", "local"]


@dataclass(frozen=True, kw_only=True)
class CorrectSettings(Settings):
    """How one field is corrected."""

    method: CorrectMethod = choice(
        "auto",
        CorrectMethod,
        "A smooth fitted shading, or the moving window of Blanc et al.",
        per_command=True,
    )
    tiles: bool = flag("Also remove the shading that repeats in each tile of a stitched mosaic.")
    window: int | None = option(
        None,
        parsers.INTEGER,
        "Side of the moving window.",
        check=at_least(3, "pixels"),
        default_help="101",
        per_command=True,
    )
    rescale: bool = flag(
        "With the moving window, rescale its variance to 0.8-1.2, as the paper does."
    )
    dtype: SampleType | None = choice(
        None,
        SampleType,
        "Type of the output.",
        default_help="the input's, or float32 if that would clip",
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        uses_window = self.window is not None or self.rescale
        require(
            self.method == "local" or not uses_window, "window and rescale belong to method local."
        )
        require(self.method == "auto" or not self.tiles, "tiles belongs to method auto.")


@dataclass(frozen=True, kw_only=True)
class CorrectBatchSettings(Settings):
    """Where the shading comes from, if not from each image alone."""

    shared: bool = flag("Fit one shading to all the inputs: the microscope's own illumination.")
    save_field: str | None = option(
        None,
        parsers.PATH,
        "Keep that shading for later images.",
        check=ends_in(".json"),
        metavar="FILE",
    )
    field: str | None = option(None, parsers.PATH, "Apply a shading kept earlier.", metavar="FILE")

    @property
    def fits_shading(self) -> bool:
        """Whether one shading is fitted before any input is corrected."""
        return self.shared or self.save_field is not None

    def __post_init__(self) -> None:
        super().__post_init__()
        require(
            not (self.fits_shading and self.field),
            "--field applies a kept shading, so it cannot go with --shared or --save-field.",
        )
