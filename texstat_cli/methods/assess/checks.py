"""The three checks, each from its channels' evidence to a verdict with a size and a place."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from texstat_cli.engine.arrays import Array
from texstat_cli.methods.assess.drift import Evidence, excess_variance
from texstat_cli.methods.assess.modes import Modes
from texstat_cli.methods.assess.places import locate
from texstat_cli.methods.assess.spectrum import Spectrum
from texstat_cli.methods.distributions import any_of
from texstat_cli.results.assess import SLIGHT, STRONG, Check, Strength
from texstat_cli.settings import AssessSettings

# Added to the variance of a log spectrum. Squares and products of pixels have heavier tails than a normal
# variate; these hold the false alarms at alpha over the textures in docs/validation.md.
MEAN_ERROR, VARIANCE_ERROR, STRUCTURE_ERROR = 0.004, 0.012, 0.025
# Neighbouring scales see much the same, so their findings count as this share of as many independent ones.
DISTINCT_SCALES = 0.65


@dataclass(frozen=True)
class Finding:
    """One quantity's drift. `chance` is the mean square that one mode has by chance, in drift's units."""

    quantity: str
    evidence: Evidence
    drift: float
    chance: float
    trend: Array
    modes: Modes


def judge(name: str, findings: Sequence[Finding], settings: AssessSettings, checks: int) -> Check:
    """The check fails if any of its findings is both significant and over the tolerance."""
    trials = checks * max(1, len(findings) * (DISTINCT_SCALES if name == "structure" else 1))
    alpha, tolerance = settings.alpha, (settings.tolerance or {}).get(name, 0)

    def p_value(finding: Finding) -> float:
        return any_of(finding.evidence.p_value, trials)

    significant = [finding for finding in findings if p_value(finding) < alpha]
    worst = max(significant, key=lambda f: f.drift) if significant else min(findings, key=p_value)
    failed = bool(significant) and (worst.drift > tolerance or tolerance == 0)
    trend = np.where(
        worst.modes.pixels > 0, worst.modes.expand(np.concatenate([[0], worst.trend[1:]])), np.nan
    )
    faintest = max(findings, key=lambda finding: finding.chance)
    return Check(
        verdict="nonstationary" if failed else "stationary",
        p_value=min(map(p_value, findings)),
        drift=worst.drift,
        detectable=math.sqrt(faintest.evidence.detectable_power(alpha / trials) * faintest.chance),
        tolerated=bool(significant) and not failed,
        strength=_strength(name, worst.drift) if significant else None,
        quantity=worst.quantity,
        place=locate(trend) if significant else None,
        trend=trend,
    )


def _strength(name: str, drift: float) -> Strength:
    return "slight" if drift < SLIGHT[name] else "moderate" if drift < STRONG[name] else "strong"


def scalar_finding(
    quantity: str, trend: Array, spectrum: Spectrum, unit: float, modes: Modes
) -> Finding:
    error = {"contrast": VARIANCE_ERROR, "coarseness": STRUCTURE_ERROR}.get(quantity, MEAN_ERROR)
    chance = float(spectrum.tested.mean())
    drift = math.sqrt(max(0, excess_variance(trend, chance, modes))) / unit
    return Finding(
        quantity,
        Evidence.of(trend[None], [spectrum], error),
        drift,
        chance / modes.total / unit**2,
        trend / unit,
        modes,
    )


def shape_finding(
    trend: Array, spectra: Sequence[Spectrum], typical: Array, modes: Modes
) -> Finding:
    """A change along the mean shape is one of elongation; across it, the features turn."""
    chances = [float(spectrum.tested.mean()) for spectrum in spectra]
    excess = sum(
        excess_variance(row, chance, modes) for row, chance in zip(trend, chances, strict=True)
    )
    main = np.linalg.eigh(trend[:, 1:] @ trend[:, 1:].T)[1][:, -1]
    stretched = (main @ typical) ** 2 > 0.5 * typical @ typical
    sign = math.copysign(1, main @ typical if stretched else main[np.abs(main).argmax()])
    return Finding(
        "elongation" if stretched else "direction",
        Evidence.of(trend, spectra, STRUCTURE_ERROR),
        math.sqrt(max(0, excess)),
        float(np.mean(chances)) / modes.total,
        sign * main @ trend,
        modes,
    )
