"""A field's sample on a standard scale, and how well a light accounts for its histogram."""

from dataclasses import dataclass, replace

import numpy as np

from texstat_cli.engine.arrays import Array
from texstat_cli.methods.prepare.light.surface import FEWEST_BLOCKS_ALONG
from texstat_cli.methods.prepare.sample import MOST_IN_BLOCK, Sample

BINS = 128
# This share of the values at each end may be hot or dead pixels.
EXTREME = 0.001


@dataclass(frozen=True)
class Scene:
    """The known `values` of a sample, in standard deviations (`spread`) from their `mean`.

    `quantum` is the gap between grey levels. `couplings` are those of a light that is added, of a
    lamp, and of a lamp in a negative.
    """

    sample: Sample
    values: Array
    mean: float
    spread: float
    quantum: float
    couplings: tuple[float, ...]

    def under_even_light(self, offset: Array, gain: Array) -> Array:
        """Take a light, given at nodes, out of the values."""
        return np.asarray(
            (self.values - self.sample.at_points(offset)) / self.sample.at_points(gain)
        )

    def entropy(self, offset: Array, gain: Array) -> float:
        """Measure the histogram's entropy once a light is out, in the units that were observed."""
        width = max(np.ptp(self.values) / BINS, self.quantum)
        even = self.under_even_light(offset, gain) / width
        # A kernel of three bins hides the comb of whole grey levels.
        counts = np.convolve(
            np.bincount(np.clip(even + 2 * BINS, 0, 4 * BINS).astype(int)), [1, 2, 1]
        )
        shares = counts[counts > 0] / counts.sum()
        return float(np.log(self.sample.at_points(gain)).mean() - shares @ np.log(shares))


def standardised(sample: Sample, depth: str) -> Scene | None:
    """Take out a sample's mean and standard deviation, if it has pixels and grey levels enough."""
    ordered = np.sort(sample.values[sample.known])
    if ordered.size < MOST_IN_BLOCK or max(sample.blocks) < FEWEST_BLOCKS_ALONG:
        return None
    # A pixel at the detector's limit stays put, whatever the light does.
    low, high = ordered[[int(EXTREME * ordered.size), -1 - int(EXTREME * ordered.size)]]
    sample = replace(sample, known=sample.known & (low < sample.values) & (sample.values < high))
    ordered = ordered[(low < ordered) & (ordered < high)]
    gaps = np.diff(ordered)
    if ordered.size < MOST_IN_BLOCK or not gaps.any():
        return None

    mean = float(ordered.mean())
    spread = float(ordered.std())
    couplings = [0.0]
    if low >= 0:
        couplings.append(spread / max(mean, spread))
    if depth == "uint8":
        couplings.append(-spread / max(np.iinfo(depth).max - mean, spread))
    return Scene(
        sample=sample,
        values=(sample.values[sample.known] - mean) / spread,
        mean=mean,
        spread=spread,
        quantum=float(np.median(gaps[gaps > 0])) / spread,
        couplings=tuple(couplings),
    )
