"""The rule of Blanc et al. (section IV.C): a stationary field's curves fall fast enough."""

from __future__ import annotations

from collections.abc import Collection

from texstat_cli.results.assess import Check
from texstat_cli.results.curve import CurveResult, Slope

# The paper gives no margin. These shares of its limits (-0.8 and -0.5 in an image) give its
# verdicts.
MEAN_SHARE = 0.8
VARIANCE_SHARE = 1.0
# A series' variance has the limit -1, which its stationary slope falls on either side of.
STEEPEST = -0.8


def slope_checks(curve: CurveResult, names: Collection[str]) -> dict[str, Check]:
    """Fail the mean or the variance if its curve's slope is above the limit."""
    both = {
        "mean": _check(curve.mean, MEAN_SHARE),
        "variance": _check(curve.variance, VARIANCE_SHARE),
    }
    return {name: check for name, check in both.items() if name in names}


def _check(fitted: Slope, share: float) -> Check:
    if fitted.slope is None:
        return Check("inconclusive")
    limit = max(share * fitted.limit, STEEPEST)
    return Check(
        "stationary" if fitted.slope <= limit else "nonstationary",
        reason=f"the limit is {limit:.2f}",
    )
