"""How like the examples a picture is, and on which grey scale it is most so."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from texstat_cli.engine.arrays import Array, least_squared_distances
from texstat_cli.methods.prepare.examples.features import Description, Scale
from texstat_cli.methods.prepare.specimen import Specimen

# So many of the examples' pixels are remembered, and so many of a picture's held against them.
REMEMBERED = 2000
TRIED = 500
# A picture's own grey scale spans all but this share of its pixels at each end.
TAIL = 0.01


def own_scale(specimen: Specimen) -> Scale:
    """Give the middle and the length of a picture's range of grey levels."""
    low, high = np.quantile(specimen.sample.values[specimen.sample.known], [TAIL, 1 - TAIL])
    return float(low + high) / 2, float(high - low) or 1.0


class Memory(NamedTuple):
    """Some pixels' features over their `spread`, and the `usual` distance of others from them."""

    points: Array
    spread: Array
    usual: float = 1.0

    @classmethod
    def of(cls, samples: Sequence[Array]) -> Memory:
        """Remember the first of each sample's pixels, and try the last against them."""
        half = min(sample.shape[1] for sample in samples) // 2
        kept = np.hstack([one[:, : min(REMEMBERED // len(samples), half)] for one in samples])
        spread = kept.std(1, keepdims=True) + 1e-6
        others = np.hstack([one[:, -min(TRIED // len(samples) + 1, half) :] for one in samples])
        return cls(kept / spread, spread, cls(kept / spread, spread).strangeness(others) or 1.0)

    def strangeness(self, features: Array) -> float:
        """Measure the mean distance to the nearest remembered pixel, over what is usual."""
        points = features[:, :TRIED] / self.spread
        squares = least_squared_distances(points.T, self.points.T)
        return float(np.sqrt(np.maximum(squares, 0)).mean()) / self.usual

    def likeliest_scale(
        self, specimen: Specimen, sample: Array, description: Description
    ) -> tuple[Scale, float]:
        """Choose the examples' grey scale or the picture's own, and give its strangeness then.

        Its own follows a change of exposure, but would stretch the noise of a flawless field.
        """
        scales = [(description.centre, description.unit), own_scale(specimen)]
        strangeness = [self.strangeness(description.rescaled(sample, scale)) for scale in scales]
        return scales[int(np.argmin(strangeness))], min(strangeness)
