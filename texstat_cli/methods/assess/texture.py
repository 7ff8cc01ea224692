"""A channel as a slow trend on a stationary texture, and the drift in its mean and contrast."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace

import numpy as np

from texstat_cli.methods.assess.channels import Channel
from texstat_cli.methods.assess.detrend import Detrended, detrend
from texstat_cli.methods.assess.findings import Finding, find_drift
from texstat_cli.methods.assess.modes import Modes
from texstat_cli.methods.assess.spectrum import Spectrum, fine_spectrum, fit_spectra
from texstat_cli.results.assess import Quantity


@dataclass(frozen=True)
class Texture:
    """A channel, what its trend leaves, and the spectrum of that."""

    channel: Channel
    detrended: Detrended
    spectrum: Spectrum
    modes: Modes

    @property
    def mean(self) -> float:
        """The mean of the valid pixels."""
        return self.channel.cells.centre + self.modes.average(self.detrended.means)

    @property
    def variance(self) -> float:
        """The variance about the trend, with the share that detrending took by chance put back."""
        taken = float(self.spectrum.tested.mean()) * len(self.modes.basis) / self.modes.total
        return self.detrended.variance + taken

    @property
    def ranges_in_view(self) -> float:
        """N over the integral range, which is S(0) over the variance (Blanc, equations 10-11)."""
        return self.modes.total * self.variance / self.spectrum.zero

    def against_fine_scales(self) -> Texture:
        """Let a coarse pattern count as drift, and not as part of the texture."""
        comparison = self.detrended.coefficients.comparison[0]
        return replace(self, spectrum=fine_spectrum(comparison, self.modes))

    def mean_finding(self, quantity: Quantity, variance: float | None = None) -> Finding:
        """Test the mean. Its drift is in units of the root of `variance`, or else of its own."""
        trend = self.detrended.coefficients.trend[0]
        unit = math.sqrt(variance or self.variance)
        finding = find_drift(quantity, trend, self.spectrum, self.modes, level=self.mean, unit=unit)
        finding = replace(finding, cells=self.channel.cells.centre + self.detrended.means)
        if not finding.is_fraction:
            return finding
        rest, own = self.channel.ends
        if finding.level <= 0.5 or rest == own:
            return replace(finding, phase=own)
        # Of two phases, people measure the rarer.
        others = 1 - self.channel.cells.centre - self.detrended.means
        return replace(finding, phase=rest, level=1 - self.mean, trend=-finding.trend, cells=others)


def fit_textures(
    channels: list[Channel], modes: Modes, *, contrast: bool = False
) -> tuple[list[Texture], Finding | None]:
    """Detrend channels, and fit all their spectra in one go."""
    parts = [detrend(channel.cells, modes) for channel in channels]
    rows = [part.coefficients.comparison for part in parts]
    squares = modes.split(parts[0].squares[None])
    spectra = fit_spectra(np.vstack(rows + [squares.comparison] * contrast), modes)
    textures = [Texture(*each, modes) for each in zip(channels, parts, spectra, strict=False)]
    if not contrast:
        return textures, None
    # The standard deviation drifts by half as much as the squared residuals do.
    level = textures[0].variance
    found = find_drift("contrast", squares.trend[0], spectra[-1], modes, level, 2 * level)
    return textures, replace(found, cells=parts[0].squares)
