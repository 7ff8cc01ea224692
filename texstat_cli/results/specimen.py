"""Places in a picture, and what was found around the specimen or drawn on it."""

from dataclasses import dataclass
from typing import Literal

Kind = Literal[
    "frame",
    "padding",
    "resin",
    "air",
    "data bar",
    "scale bar",
    "legend",
    "blank lines",
    "hot pixels",
]


@dataclass(frozen=True)
class LeftOut:
    """One thing that is not specimen.

    Attributes
    ----------
    kind
        What it was taken for.
    share
        Its share of the field's pixels.
    sides
        The sides of the picture that it lies along: top, bottom, left or right, and in a volume
        front (the first slice) or back.
    """

    kind: Kind
    share: float
    sides: tuple[str, ...] = ()


@dataclass(frozen=True)
class Place:
    """Where a trend is highest and lowest, in words, and the axis along which it changes most."""

    highest: str
    lowest: str
    axis: str
