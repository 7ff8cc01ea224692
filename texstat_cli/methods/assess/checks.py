"""From a check's evidence to its verdict, with a size, a place and a cause."""

import math
from collections.abc import Collection
from dataclasses import replace

import numpy as np

from texstat_cli.engine.arrays import Array
from texstat_cli.methods.assess.drift import LIGHTING_LIMIT, Finding, severity
from texstat_cli.methods.assess.evidence import Evidence
from texstat_cli.methods.assess.regions import block_means, locate
from texstat_cli.results.assess import SLIGHT, STRONG, Cause, Check, Light, Strength
from texstat_cli.results.curve import CurveResult, Slope

# A fainter light than this, in standard deviations of the texture, cannot be seen.
EVEN_LIGHT = 0.05
# Blanc et al. (section IV.C) give no margin. These shares of its limits (-0.8 and -0.5 in an image)
# give its verdicts.
MEAN_SHARE = 0.8
VARIANCE_SHARE = 1.0
# A series' variance has the limit -1, which its stationary slope falls on either side of.
STEEPEST = -0.8


def judge(name: str, evidence: Evidence, alpha: float, tolerance: float | None) -> Check:
    """Fail a check if its drift is both significant and too large."""
    significant = evidence.significant(evidence.findings, alpha)
    likeliest = min(evidence.findings, key=evidence.p_value)
    largest = max(significant, key=lambda finding: finding.drift, default=likeliest)
    noisiest = max(evidence.findings, key=lambda finding: finding.chance)
    check = Check(
        verdict="stationary",
        p_value=evidence.p_value(likeliest),
        drift=largest.drift,
        detectable=evidence.detectable(noisiest, alpha),
    )
    if not significant:
        return _described(check, likeliest, evidence.findings[0], placed=False)

    blamed, cause, harm = _blame(evidence, significant, alpha)
    failed = harm > 1 if tolerance is None else largest.drift >= tolerance
    if name == "structure" and (not failed or tolerance is not None):
        blamed = largest
    check = replace(
        check,
        verdict="nonstationary" if failed else "stationary",
        tolerated=not failed,
        strength=_strength(name, largest.drift),
        cause=cause if name == "mean" else None,
    )
    return _described(check, blamed, evidence.findings[0], placed=True)


def judge_light(mean: Evidence) -> Light:
    """Say how uneven the light is."""
    worst = max(mean.shares, key=lambda share: share.light_drift, default=None)
    if worst is None:
        return Light("even", 0.0, separable=False)
    light = Light("even", worst.light_drift, worst.lighting.separable)
    if worst.light_severity > 1 or worst.light_drift > LIGHTING_LIMIT:
        return replace(light, strength="strong")
    return replace(light, strength="slight") if light.drift > EVEN_LIGHT else light


def _blame(
    evidence: Evidence, significant: list[Finding], alpha: float
) -> tuple[Finding, Cause, float]:
    """Find the drift that matters most, its cause, and its size over its limit."""
    worst = max(significant, key=severity)
    if not evidence.shares:
        own = math.sqrt(max(worst.drift**2 - evidence.gain**2, 0))
        return worst, "material", severity(replace(worst, drift=own))

    light = max(evidence.shares, key=lambda share: share.light_severity)
    left = [finding for share in evidence.shares for finding in share.material]
    material = max(evidence.significant(left, alpha), key=severity, default=None)
    of_material = 0 if material is None else severity(material)
    # A threshold that the light has moved has already changed the measurement.
    harm = severity(worst) if worst.quantity == "phase" else max(light.light_severity, of_material)
    if material is not None and of_material > light.light_severity:
        return material, "material", harm
    return light.whole, "material" if light.lighting.shading.is_flat else "lighting", harm


def _described(check: Check, finding: Finding, first: Finding, *, placed: bool) -> Check:
    """Add what drifts and where. `first` is the grey levels' finding, in a field that has them."""
    values = _values(finding)
    trend = finding.trend_map()
    in_grey_levels = finding.quantity in ("colour", "peak")
    return replace(
        check,
        quantity=f"phase {finding.phase}" if finding.is_fraction else finding.quantity,
        place=locate(trend if values is None else values) if placed else None,
        range=_range(_values(first) if in_grey_levels else values),
        phase=finding.phase,
        phase_range=_range(values) if finding.is_fraction else None,
        trend=trend,
        values=values,
    )


def _values(finding: Finding) -> Array | None:
    """Give the grey level, the fraction or the standard deviation of a block about each cell."""
    if finding.cells is None or finding.quantity == "colour":
        return None
    means = block_means(finding.cells, finding.modes.pixels)
    if finding.is_fraction:
        return np.asarray(np.clip(means, 0, 1))
    return np.asarray(np.sqrt(np.abs(means)) if finding.quantity == "contrast" else means)


def _range(values: Array | None) -> tuple[float, float] | None:
    return None if values is None else (float(np.nanmin(values)), float(np.nanmax(values)))


def _strength(name: str, drift: float) -> Strength:
    if drift < SLIGHT[name]:
        return "slight"
    return "moderate" if drift < STRONG[name] else "strong"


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
