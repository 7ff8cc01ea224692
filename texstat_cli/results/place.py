"""A place in a picture, in words."""

from __future__ import annotations

from dataclasses import dataclass


@dataclass(frozen=True)
class Place:
    """Where a trend is highest and lowest, in words, and the axis along which it changes most."""

    highest: str
    lowest: str
    axis: str
