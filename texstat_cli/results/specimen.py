"""What was found around the specimen, or drawn on it."""

from __future__ import annotations

from dataclasses import dataclass


@dataclass(frozen=True)
class LeftOut:
    """One thing that is not specimen, and its `share` of the frame's pixels."""

    kind: str
    share: float
