"""How much drift would change a measurement: what fails when no tolerance is stated."""

from __future__ import annotations

import math

from texstat_cli.methods.assess.findings import Finding
from texstat_cli.results.assess import Quantity

# Of the light, in standard deviations of the texture. Nearly every microscope has 0.15 to 0.5.
LIGHTING_LIMIT = 0.8
# Of the material. A phase's is relative to its fraction, so 0.125 is a ramp from 16% to 24%. A
# histogram's peak gets more, as nobody has checked its threshold. The rest are in units of drift.
# Direction changes no fraction.
MATERIAL_LIMITS: dict[Quantity, float] = {
    "brightness": 0.37,
    "colour": 0.37,
    "phase": 0.125,
    "peak": 0.16,
    "contrast": 0.15,
    "coarseness": 0.12,
    "elongation": 0.12,
    "direction": math.inf,
}


def severity(finding: Finding) -> float:
    """Weigh a drift in the material against its limit.

    One standard error comes off first: a drift that is only just significant owes much to chance.
    """
    size = max(0, finding.drift - math.sqrt(finding.chance))
    if finding.is_fraction:
        size *= finding.unit / min(finding.level, 1 - finding.level)
    return size / MATERIAL_LIMITS[finding.quantity]
