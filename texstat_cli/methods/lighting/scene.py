"""A field's sample on a standard scale, to be measured under one light or another."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from texstat_cli.engine.arrays import Array
from texstat_cli.engine.field import Field
from texstat_cli.engine.windows import Stretched
from texstat_cli.methods.lighting.basis import FEWEST_BLOCKS_ALONG
from texstat_cli.methods.lighting.grid import Grid
from texstat_cli.methods.lighting.histograms import block_histograms
from texstat_cli.methods.lighting.registration import Registration, register
from texstat_cli.methods.lighting.sample import EXTREME, draw_sample

FEWEST_PIXELS = 256
# At most this share of the pixels may lie beyond the black level.
BEYOND_BLACK = 0.01
# A hot or dead pixel lies beyond the others by this share of their range.
HOT = 0.5


@dataclass(frozen=True)
class Scene:
    """The sample's valid pixels, in standard deviations from their mean.

    Attributes
    ----------
    grid : Grid
        The blocks.
    values, numbers : Array
        The pixels, and the block of each.
    valid : Array
        Which of the sample's strata they come from.
    mean, spread : float
        The grey level and the standard deviation that were taken out.
    quantum : float
        The gap between grey levels.
    couplings : tuple of float
        The least and the greatest coupling that keep the black level outside the histogram.
    """

    grid: Grid
    values: Array
    numbers: Array
    valid: Array
    mean: float
    spread: float
    quantum: float
    couplings: tuple[float, float]

    def at_pixels(self, nodes: Array) -> Array:
        """A surface, given at nodes that span the field, at each pixel."""
        return np.asarray(Stretched(nodes, self.valid.shape).band(0, len(self.valid))[self.valid])

    def block_means(self, at_pixels: Array) -> Array:
        """The mean in each block, and 0 in an empty one."""
        pixels = np.bincount(self.numbers, minlength=self.grid.size)
        return np.bincount(self.numbers, at_pixels, self.grid.size) / np.maximum(pixels, 1)

    def deviations(self, at_pixels: Array) -> tuple[Array, Array]:
        """Each pixel less its block's mean, and each block's standard deviation."""
        deviations = at_pixels - self.block_means(at_pixels)[self.numbers]
        return deviations, np.sqrt(self.block_means(deviations**2) + 1e-12)

    def register(self) -> Registration:
        """The shifts and stretches between the blocks."""
        histograms = block_histograms(self.values, self.numbers, self.grid.size, self.quantum)
        return register(histograms, self.grid)

    def register_under(self, offset: Array, gain: Array) -> Registration:
        """Measure with a light taken out, which sharpens the peaks, and add that light back."""
        grid = self.grid
        even = (self.values - self.at_pixels(offset)) / self.at_pixels(gain)
        left = replace(self, values=even).register()
        offset = Stretched(offset, grid.shape).band(0, grid.shape[0]).ravel()
        gain = Stretched(gain, grid.shape).band(0, grid.shape[0]).ravel()
        mean_gain = grid.sums(gain) / 2
        removed = grid.differences(offset) + grid.differences(gain) * left.level
        return replace(
            left,
            shift=mean_gain * left.shift + removed,
            level=mean_gain * left.level + grid.sums(offset) / 2,
            stretch=left.stretch + grid.differences(np.log(gain)),
            shift_variance=left.shift_variance * gain**2,
        )


def standardised(field: Field) -> Scene | None:
    """Sample a field, and take out its mean and its standard deviation."""
    sample = draw_sample(field)
    # A clipped pixel stays put, whatever the light does.
    valid = sample.valid & ~sample.clipped
    values = sample.values[valid]
    if values.size < FEWEST_PIXELS or max(sample.blocks) < FEWEST_BLOCKS_ALONG:
        return None
    ordered = np.sort(values)
    extreme = int(EXTREME * ordered.size)
    ordered = np.clip(ordered, ordered[extreme], ordered[-1 - extreme])
    beyond = int(BEYOND_BLACK * ordered.size)
    if ordered[beyond] == ordered[-1 - beyond]:
        return None
    mean = float(ordered.mean())
    spread = float(ordered.std())
    below = max((mean - ordered[beyond]) / spread, 1)
    above = max((ordered[-1 - beyond] - mean) / spread, 1)
    reach = HOT * (ordered[-1] - ordered[0])
    valid &= (ordered[0] - reach < sample.values) & (sample.values < ordered[-1] + reach)
    return Scene(
        grid=Grid(sample.blocks),
        values=(sample.values[valid] - mean) / spread,
        numbers=sample.block_numbers()[valid],
        valid=valid,
        mean=mean,
        spread=spread,
        quantum=sample.quantum / spread,
        couplings=(-1 / above, 1 / below),
    )
