"""The options of `synth`, apart from each model's own parameters."""

import math
import os
import re
from dataclasses import dataclass
from typing import Literal

from texstat_cli.settings import parsers
from texstat_cli.settings.option import Check, Settings, at_least, choice, option, require
from texstat_cli.settings.shared import SampleType, seed_option
from texstat_cli.settings.textures import MODELS, Texture

Trend = Literal["ramp", "vignette", "step", "patch"]
TrendIn = Literal["mean", "contrast", "texture"]
FileType = Literal["tif", "png", "npy"]

# A texture is made whole, in float32, with its transforms: about 8 GiB at this size.
MOST_PIXELS = 2**28
DEFAULT_SIDE = 512
TRENDS = "Trends and anomalies"

# The square of anything larger would overflow a float32.
AMOUNT = Check(lambda value: 0 <= value < 1e18, "lie between 0 and 1e18")
SIGNED_AMOUNT = Check(lambda value: abs(value) < 1e18, "lie between -1e18 and 1e18")


def _texture(text: str) -> Texture:
    model, *assignments = re.split(r"[,\s]+", text)
    parameters: dict[str, float | str] = {}
    for assignment in assignments:
        name, value = assignment.split("=")
        parameters[name] = value if value.isalpha() else parsers.finite(value)
    return Texture(model, parameters)


def _size(text: str) -> tuple[int, ...]:
    """People put the width first, and arrays put it last."""
    return tuple(int(side) for side in reversed(re.split("[x×]", text.lower())))


@dataclass(frozen=True, kw_only=True)
class SynthSettings(Settings):
    """How one image is made."""

    texture: Texture
    shape: tuple[int, ...] = (DEFAULT_SIDE, DEFAULT_SIDE)
    dtype: SampleType = choice("uint8", SampleType, "Type of the pixels.")
    seed: int = seed_option()
    level: float | None = option(
        None,
        parsers.NUMBER,
        "Grey level at the middle of the texture.",
        check=SIGNED_AMOUNT,
        default_help="mid-grey",
    )
    contrast: float | None = option(
        None,
        parsers.NUMBER,
        "Standard deviation, or half the step between two phases.",
        check=AMOUNT,
        default_help="24 of 255",
    )
    blur: float = option(0.0, parsers.NUMBER, "Gaussian blur, in pixels.", check=AMOUNT)
    noise: float = option(
        0.0, parsers.NUMBER, "White noise, in standard deviations of the texture.", check=AMOUNT
    )
    trend: Trend | None = choice(None, Trend, "Shape of a slow trend.", group=TRENDS)
    trend_in: TrendIn = choice(
        "mean", TrendIn, "What follows it. texture fades to --second.", group=TRENDS
    )
    drift: float = option(
        0.3, parsers.NUMBER, "Its size, as assess reports it.", check=SIGNED_AMOUNT, group=TRENDS
    )
    second: Texture | None = option(
        None,
        parsers.Parser("TEXTURE", _texture, "gaussian,length=8"),
        "Another texture, such as gaussian,length=8.",
        group=TRENDS,
    )
    anomalies: int = option(
        0, parsers.INTEGER, "Plant this many discs of --second.", check=AMOUNT, group=TRENDS
    )
    anomaly_radius: float = option(
        24.0, parsers.NUMBER, "Their radius, in pixels.", check=AMOUNT, group=TRENDS
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        self._check_shape()
        changes_trend = self.trend_in != "mean" or self.drift != SynthSettings.drift
        require(self.trend or not changes_trend, "trend-in and drift need a trend.")
        uses_second = self.anomalies > 0 or self.trend_in == "texture"
        require(
            uses_second == (self.second is not None),
            "A second texture goes with anomalies, or with a trend in the texture.",
        )
        require(
            self.second is None or len(self.shape) == 2, "A second texture needs two dimensions."
        )

    def _check_shape(self) -> None:
        for texture in filter(None, (self.texture, self.second)):
            dimensions = MODELS[texture.model].dimensions
            listed = " or ".join(map(str, dimensions))
            require(
                len(self.shape) in dimensions, f"{texture.model} exists in {listed} dimensions."
            )
        require(min(self.shape) >= 4, "size must be at least 4 along each axis.")
        require(
            math.prod(self.shape) <= MOST_PIXELS,
            f"size is over the limit of {MOST_PIXELS:,} pixels.",
        )


@dataclass(frozen=True, kw_only=True)
class SynthBatchSettings(Settings):
    """How many images are made, how large they are, and what their files are called."""

    size: tuple[int, ...] = option(
        (DEFAULT_SIDE,),
        parsers.Parser("SIZE", _size, "512 or 640x480"),
        "A side, or WIDTHxHEIGHT, or WIDTHxHEIGHTxDEPTH.",
        default_help=str(DEFAULT_SIDE),
    )
    dimensions: int | None = option(
        None,
        parsers.INTEGER,
        "With one side: a series, a square or a cube.",
        check=Check(lambda count: 1 <= count <= 3, "be 1, 2 or 3"),
        metavar="1|2|3",
        default_help="2",
    )
    count: int = option(1, parsers.INTEGER, "How many images.", check=at_least(1))
    name: str | None = option(
        None,
        parsers.TEXT,
        "Start of the file names.",
        check=Check(lambda name: os.path.basename(name) == name, "have no folder in it"),
        default_help="the model",
        group="Output",
    )
    type: FileType | None = choice(
        None, FileType, "File type.", default_help="tif, or npy for a series", group="Output"
    )

    @property
    def shape(self) -> tuple[int, ...]:
        """The shape of each array."""
        if len(self.size) == 1:
            return self.size * (self.dimensions or 2)
        return self.size

    def __post_init__(self) -> None:
        super().__post_init__()
        require(self.dimensions in (None, len(self.shape)), "--size and --dimensions disagree.")
