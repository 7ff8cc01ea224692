"""From a field to its verdict: channels, textures, evidence, causes, checks and estimates."""

import math
from dataclasses import replace
from typing import Any

import numpy as np

from texstat_cli.engine.arrays import Array
from texstat_cli.engine.field import describe_shape
from texstat_cli.errors import InputError
from texstat_cli.methods.assess.cause import Thresholded, evenly_lit_means
from texstat_cli.methods.assess.channels import Channel, Channels, channels_of
from texstat_cli.methods.assess.checks import judge, judge_light, slope_checks
from texstat_cli.methods.assess.drift import Finding
from texstat_cli.methods.assess.estimate import estimate_mean, estimate_phases
from texstat_cli.methods.assess.evidence import Evidence, find_evidence, find_shares
from texstat_cli.methods.assess.features import FEW_OUTLINES, is_blind, shortfall
from texstat_cli.methods.assess.modes import modes_of
from texstat_cli.methods.assess.parts import has_parts
from texstat_cli.methods.assess.regions import find_outlier
from texstat_cli.methods.assess.texture import Texture, fit_textures
from texstat_cli.methods.assess.wold import diagnose
from texstat_cli.methods.correct.tiles import tile_periods
from texstat_cli.methods.curve import curve_at, fit_range, fitted_sides
from texstat_cli.methods.prepare.specimen import Specimen
from texstat_cli.results.assess import AssessResult, Check, Grid, Light, Verdict
from texstat_cli.results.curve import CurveResult
from texstat_cli.settings.assess import CHECKS, AssessSettings
from texstat_cli.settings.curve import CurveSettings

# A phase's fraction in a block is skewed, so it must stand this many times as far out.
SKEWED = 1.3


def assess_field(
    specimen: Specimen,
    settings: AssessSettings,
    *,
    labels: Array | None = None,
    source: Thresholded | None = None,
) -> AssessResult:
    """Judge whether a field is stationary, and estimate its mean or its phases."""
    field = specimen.field
    channels = channels_of(field, settings, labels)
    whole = channels.whole
    modes = modes_of(whole.cells)
    if not modes.suffice:
        size = f"{round(modes.total)} in {describe_shape(field.shape)}"
        raise InputError(f"has too few pixels to assess ({size}).")
    grey = channels.labels is None
    others = [] if whole is channels.tested[0] else [whole]
    fitted, contrast = fit_textures(
        [*channels.tested, *channels.colours, *others], modes, contrast=grey
    )
    textures = fitted[: len(channels.tested)]
    colours = fitted[1:] if grey else []

    curve = _curve(whole, settings)
    made, lighting, reason = _judge(
        channels, textures, colours, contrast, curve, source or specimen, settings
    )
    checks = {name: made.get(name) or _skipped(name, settings) for name in CHECKS}
    p_values = [check.p_value for check in made.values() if check.p_value is not None]
    estimate = estimate_mean(fitted[-1 if others else 0], settings.precision)
    phases = None
    if channels.labels is not None:
        phases = estimate_phases(channels.labels, textures, settings.precision)
        if not others:
            estimate = replace(estimate, interval=phases[0].interval)
    means = np.where(modes.pixels > 0, whole.cells.centre + whole.cells.sums.means, np.nan)
    return AssessResult(
        verdict=_overall(made),
        p_value=min(p_values, default=None),
        reason=reason,
        mean=replace(checks["mean"], slope=curve.mean.slope),
        variance=replace(checks["variance"], slope=curve.variance.slope),
        structure=checks["structure"],
        lighting=lighting,
        tiles=tile_periods(means, whole.cells.side) if lighting else None,
        estimate=estimate,
        phases=phases,
        diagnosis=diagnose(whole.field) if settings.diagnose else None,
        grid=Grid(whole.field.origin, whole.cells.side, whole.field.shape),
        curve=curve,
        left_out=whole.field.left_out,
        cell_means=means,
    )


def with_grey_failures(
    result: AssessResult, grey: Specimen, settings: AssessSettings
) -> AssessResult:
    """Fail a segmented field on whatever but the light fails the picture that it came from.

    One phase can be even across layers that are plainly two materials.
    """
    at_defaults = settings.tolerance is None and settings.rule == "test"
    # The phases' own structure has been judged already.
    checks = tuple(name for name in settings.checks if name != "structure")
    if result.verdict == "nonstationary" or not (at_defaults and checks) or grey.field.ndim == 1:
        return result
    plain = assess_field(grey, AssessSettings(alpha=settings.alpha, checks=checks))
    failed: dict[str, Any] = {
        name: one for name, one in plain.failures.items() if one.cause != "lighting"
    }
    if not failed:
        return result
    return replace(result, **failed, verdict="nonstationary", p_value=plain.p_value, reason=None)


def _judge(
    channels: Channels,
    textures: list[Texture],
    colours: list[Texture],
    contrast: Finding | None,
    curve: CurveResult,
    source: Thresholded | Specimen,
    settings: AssessSettings,
) -> tuple[dict[str, Check], Light | None, str | None]:
    """Make the checks, and give the light and any reason that they are inconclusive."""
    textures = [texture for texture in textures if not texture.channel.is_constant]
    if not textures:
        return {"mean": Check("stationary", p_value=1.0, drift=0.0)}, None, None
    ndim = textures[0].modes.ndim
    missing = shortfall(textures, colours)
    parted = missing is not None and any(has_parts(each.channel.cells) for each in textures)
    if parted:
        textures = [texture.against_fine_scales() for texture in textures]
    evidence = find_evidence(channels, textures, colours, contrast, settings)
    if not evidence:
        why = _skipped(settings.checks[0], settings).reason
        raise InputError(f"allows none of the chosen checks: {why}.")

    # Too few features never pass. They can still fail a stated tolerance, if the test holds.
    can_fail = missing is None or parted or (missing.testable and settings.tolerance is not None)
    lighting = None
    if can_fail and settings.rule == "test" and "mean" in evidence:
        shares = find_shares(evidence["mean"], channels, textures + colours, source, settings)
        evidence["mean"] = replace(evidence["mean"], shares=shares)
        if "variance" in evidence and shares and shares[0].whole.quantity == "brightness":
            gain = float(shares[0].lighting.shading.gain.std())
            evidence["variance"] = replace(evidence["variance"], gain=gain)
        if ndim > 1 and (channels.labels is None or isinstance(source, Thresholded)):
            lighting = judge_light(evidence["mean"])

    if settings.rule == "slope":
        made = slope_checks(curve, evidence)
    else:
        made = {
            name: judge(name, found, settings.alpha, _tolerance(name, settings, ndim))
            for name, found in evidence.items()
        }
    verdict = _overall(made)
    withheld = {name: _withheld(check) for name, check in made.items()}
    if missing is not None and not (can_fail and verdict == "nonstationary"):
        return withheld, None, missing.reason(ndim)
    if verdict == "stationary" and ndim > 1 and settings.tolerance is None:
        if channels.labels is None and is_blind(evidence.get("structure"), settings.alpha):
            return withheld, None, FEW_OUTLINES
        tested = settings.rule == "test" and "mean" in made
        if tested and (outlier := _outlier(textures, evidence["mean"])):
            return made | {"mean": withheld["mean"]}, lighting, outlier
    reason = "too small for a slope to be fitted" if verdict == "inconclusive" else None
    return made, lighting, reason


def _outlier(textures: list[Texture], mean: Evidence) -> str | None:
    """Say which one cluster or band, if any, leaves the field unrepresentative."""
    skew = SKEWED if mean.findings[0].is_fraction else 1
    lit = [share.specimen for share in mean.shares if share.whole.quantity == "brightness"]
    for texture in textures:
        means = evenly_lit_means(lit[0], texture) if lit else texture.detrended.means
        if found := find_outlier(
            means / (skew * math.sqrt(texture.variance)), texture.modes.pixels
        ):
            return (
                f"not representative: {found} stands far out from the rest. Pool more fields, "
                "or take a wider one"
            )
    return None


def _tolerance(name: str, settings: AssessSettings, ndim: int) -> float | None:
    """Give a series, which has no lighting and no phases to measure, the pure test."""
    if settings.tolerance is None:
        return 0.0 if ndim == 1 else None
    return settings.tolerance.get(name, 0.0)


def _withheld(check: Check) -> Check:
    return Check("inconclusive", drift=check.drift, range=check.range, trend=check.trend)


def _overall(made: dict[str, Check]) -> Verdict:
    verdicts = {check.verdict for check in made.values()}
    if "nonstationary" in verdicts:
        return "nonstationary"
    return "stationary" if verdicts == {"stationary"} else "inconclusive"


def _skipped(name: str, settings: AssessSettings) -> Check:
    if name not in settings.checks:
        return Check("skipped", reason="not chosen")
    if name == "variance":
        return Check("skipped", reason="its variance follows from its phase fractions")
    if settings.rule == "slope":
        return Check("skipped", reason="not part of the slope rule")
    return Check("skipped", reason="too few neighbouring pixels differ")


def _curve(whole: Channel, settings: AssessSettings) -> CurveResult:
    shape = whole.field.shape
    chosen = CurveSettings(fit=settings.fit)
    sides = fitted_sides(shape, settings.fit)
    return curve_at(whole.field, sides, fit_range(shape, chosen), chosen, whole.cells)
