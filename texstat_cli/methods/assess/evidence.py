"""Gather each check's findings, and what the light explains of them."""

import math
from dataclasses import dataclass, replace

import numpy as np

from texstat_cli.methods.assess.cause import (
    Shares,
    Thresholded,
    grey_shares,
    peak_findings,
    threshold_shares,
)
from texstat_cli.methods.assess.channels import Channels
from texstat_cli.methods.assess.drift import Finding, severity
from texstat_cli.methods.assess.structure import structure_findings
from texstat_cli.methods.assess.texture import Texture
from texstat_cli.methods.distributions import any_of
from texstat_cli.methods.prepare.specimen import Specimen
from texstat_cli.settings.assess import AssessSettings

# Under this p-value the contrast drifts, and the structure's channels are divided by its trend.
CONTRAST_DRIFTS = 1e-3
# A colour's drift is measured in at least this share of the grey level: JPEG leaves faint tints.
FAINTEST_COLOUR = 0.1


@dataclass(frozen=True)
class Evidence:
    """One check's `findings`, and how many `trials` share alpha over all checks.

    The mean has the light's and the material's `shares`, and the contrast the drift of its `gain`.
    """

    findings: list[Finding]
    trials: int
    shares: tuple[Shares, ...] = ()
    gain: float = 0.0

    def p_value(self, finding: Finding) -> float:
        """Allow for the other tests, by Šidák's rule."""
        return any_of(finding.test.p_value, self.trials)

    def detectable(self, finding: Finding, alpha: float) -> float:
        """Give the drift that would have been found nine times in ten."""
        return math.sqrt(finding.test.detectable_power(alpha / self.trials) * finding.chance)

    def significant(self, findings: list[Finding], alpha: float) -> list[Finding]:
        """Keep the findings whose p-values are under alpha."""
        return [finding for finding in findings if self.p_value(finding) < alpha]


def find_evidence(
    channels: Channels,
    textures: list[Texture],
    colours: list[Texture],
    contrast: Finding | None,
    settings: AssessSettings,
) -> dict[str, Evidence]:
    """Test the mean, the variance and the structure."""
    if channels.labels is None:
        # A faint tint is weighed against the whole texture, not against its own small variance.
        variance = sum(texture.variance for texture in (*textures, *colours))
        variance = max(variance, (FAINTEST_COLOUR * textures[0].mean) ** 2)
        mean = [textures[0].mean_finding("brightness")]
        mean += [colour.mean_finding("colour", variance) for colour in colours]
    else:
        mean = [texture.mean_finding("phase") for texture in textures]
    variance_findings = [] if contrast is None else [contrast]
    # The contrast of phases follows from their fractions.
    drifts = any(each.test.p_value < CONTRAST_DRIFTS for each in variance_findings or mean)
    parts = [texture.detrended for texture in textures]
    findings = {
        "mean": mean,
        "variance": variance_findings,
        "structure": structure_findings(parts, textures[0].modes, contrast_drifts=drifts),
    }
    made = {name: found for name, found in findings.items() if found and name in settings.checks}
    return {name: Evidence(found, len(made) * len(found)) for name, found in made.items()}


def find_shares(
    mean: Evidence,
    channels: Channels,
    textures: list[Texture],
    source: Thresholded | Specimen,
    settings: AssessSettings,
) -> tuple[Shares, ...]:
    """Estimate the light, but only on channels whose mean drifts."""
    drifting = [
        (texture, finding)
        for texture, finding in zip(textures, mean.findings, strict=True)
        if mean.p_value(finding) < settings.alpha
    ]
    modes = textures[0].modes
    if not drifting or modes.ndim == 1:
        return ()
    if isinstance(source, Thresholded):
        worst = max((finding for _, finding in drifting), key=severity)
        return (threshold_shares(source, worst, np.array(channels.labels), settings, modes),)
    if channels.labels is not None:
        return ()
    grey = [pair for pair in drifting if pair[1].quantity == "brightness"]
    colours = [pair for pair in drifting if pair[1].quantity == "colour"]
    colours.sort(key=lambda pair: -pair[1].drift)
    shares = [grey_shares(source, *pair) for pair in grey]
    # A colour difference has a shading of its own: a tint.
    shares += [grey_shares(Specimen(one.channel.field), one, drift) for one, drift in colours[:1]]
    material = [*shares[0].material, *peak_findings(source, textures[0])]
    return (replace(shares[0], material=material), *shares[1:])
