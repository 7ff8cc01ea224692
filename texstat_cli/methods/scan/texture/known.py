"""What known-good images supply to the default scan."""

from __future__ import annotations

from dataclasses import dataclass

from texstat_cli.methods.scan.texture.maps import Norm
from texstat_cli.results.scan import Peaks


@dataclass(frozen=True)
class Known:
    """The norm of the good images, and what their own score is like under it.

    Attributes
    ----------
    norm, channels, means
        The norm, which is for so many channels, and for energies over these means.
    peaks
        The highest of the score.
    clusters, level
        Its most massive clusters, and the level that they are taken above.
    has_parts
        Whether any good image has a large part, which is then no defect.
    """

    norm: Norm
    channels: int
    means: list[float]
    peaks: Peaks
    clusters: Peaks
    level: float
    has_parts: bool
