"""A channel as a slow trend on a stationary texture, and the drift in its mean and contrast."""

import math
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from texstat_cli.engine.arrays import Array, ratio, transform
from texstat_cli.engine.cells import Cells
from texstat_cli.methods.assess.channels import Channel
from texstat_cli.methods.assess.drift import Finding, find_drift
from texstat_cli.methods.assess.modes import Coefficients, Modes
from texstat_cli.methods.assess.spectrum import Spectrum, fine_spectrum, fit_spectra
from texstat_cli.results.assess import Quantity

# Step following: the trend has a step if the power falls by this ratio both from it to so many
# nearest modes, and from them to the next.
STEP_RATIO = 3.0
NEAR_MODES = 32
# It is then followed with a blur of this share of the field, which leaves only a thin line.
STEP_BLUR = 0.015


class Detrended(NamedTuple):
    """A field less the slow trend in its mean.

    `variance` is the pixels' about the trend, `squares` each cell's, and `slopes` are the trend's.
    """

    cells: Cells
    means: Array
    coefficients: Coefficients
    variance: float
    squares: Array
    slopes: tuple[Array, ...]


def detrend(cells: Cells, modes: Modes) -> Detrended:
    """Project the cells' means on the trend's basis, and find the squared residuals."""
    means = cells.sums.means
    within = ratio(cells.sums.deviations, modes.pixels)
    coefficients = modes.split(means[None])
    trend = modes.expand(coefficients.trend)[0]
    squares = within + (means - trend) ** 2
    variance = modes.average(squares)
    if _has_step(coefficients):
        trend = trend + _blurred(means - trend, modes)
        squares = within + (means - trend) ** 2
    slopes = tuple(np.gradient(trend, side, axis=axis) for axis, side in enumerate(cells.side))
    return Detrended(cells, means, coefficients, variance, squares, slopes)


def _has_step(coefficients: Coefficients) -> bool:
    power = coefficients.comparison[0] ** 2
    if len(power) < 4 * NEAR_MODES:
        return False
    slow = (coefficients.trend[0, 1:] ** 2).mean()
    near = power[:NEAR_MODES].mean()
    far = power[2 * NEAR_MODES : 8 * NEAR_MODES].mean()
    return bool(slow > STEP_RATIO * near and near > STEP_RATIO * far)


def _blurred(grid: Array, modes: Modes) -> Array:
    kernels = [
        np.exp(-0.5 * (np.subtract.outer(centres, centres) / STEP_BLUR) ** 2)
        for centres in modes.positions
    ]
    return ratio(transform(grid * modes.pixels, kernels), transform(modes.pixels, kernels))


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
