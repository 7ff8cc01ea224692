"""Are there enough features in view to judge the field by?"""

import math
from typing import NamedTuple

import numpy as np

from texstat_cli.methods.assess.evidence import Evidence
from texstat_cli.methods.assess.texture import Texture

# Equation 11 of Blanc et al. needs about 100 integral ranges (Lantuéjoul 1991). The test holds its
# level down to half that.
FEWEST_RANGES = 50
# An image or a volume also needs this many features, counted over these shares of the variance.
FEWEST_FEATURES = 225
SHARES = (1 / 8, 1 / 4)
# A few large grains that show only as thin outlines hold little of the variance. They leave the
# structure check unable to see a drift of this size.
BLIND = 0.3
FEW_OUTLINES = (
    "too small for its texture: it holds only a few grains or outlines. Take a wider field"
)


class Shortfall(NamedTuple):
    """Too few of `what` are in view: `found`, where `needed` are.

    If `testable`, there are enough integral ranges for the test to hold its level.
    """

    what: str
    found: float
    needed: int
    testable: bool

    def reason(self, ndim: int) -> str:
        """Say what is missing, and what to do."""
        # Detrending flatters the count in so small a field, so aim well past the limit.
        times = math.ceil((3 * self.needed / max(self.found, 1)) ** (1 / ndim))
        larger = "wider" if ndim > 1 else "longer"
        return (
            f"too small for its texture: it holds about {max(1, int(self.found))} {self.what}, "
            f"and {self.needed} are needed. To be safe, take a field {times} times {larger}"
        )


def shortfall(textures: list[Texture], colours: list[Texture]) -> Shortfall | None:
    """Count what is in view, both as integral ranges and as features."""
    ranges = min(texture.ranges_in_view for texture in textures)
    if ranges < FEWEST_RANGES:
        return Shortfall("integral ranges (independent samples)", ranges, FEWEST_RANGES, False)
    if textures[0].modes.ndim == 1:
        return None
    features = count_features(textures + colours)
    if features < FEWEST_FEATURES:
        return Shortfall("independent patches", features, FEWEST_FEATURES, True)
    return None


def is_blind(structure: Evidence | None, alpha: float) -> bool:
    """Say whether the structure check could have missed even a gross change, at most scales."""
    if structure is None:
        return False
    return bool(
        np.median([structure.detectable(each, alpha) for each in structure.findings]) > BLIND
    )


def count_features(textures: list[Texture]) -> float:
    """Count features as k / s, where the k slowest modes hold a share s of the variance.

    For independent patches that is their number. Integral ranges, which look only at S(0),
    overcount features that are evenly spaced or that lie on a fine texture.
    """
    power = sum(texture.detrended.coefficients.comparison[0] ** 2 for texture in textures)
    variance = sum(texture.detrended.variance for texture in textures)
    modes = textures[0].modes
    held = np.cumsum(power) / modes.total
    counts = [math.inf]
    for share in SHARES:
        needed = int(np.searchsorted(held, share * variance))
        if needed < len(held):
            counts.append((needed + 1) / share)
    return min(counts)
