"""The autocovariance by FFT, and the curve that it predicts (Blanc et al. 2008, equation 5)."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from texstat_cli.engine.arrays import Array, outer, ratio, transform
from texstat_cli.engine.field import Field
from texstat_cli.errors import InputError

# The transform needs the whole field, padded: about 2 GiB at this size.
MOST_PIXELS = 2**26


def autocovariance(field: Field, reach: int) -> Array:
    """Covariances at lags from -reach to reach along each axis, each averaged over the pairs it has."""
    from scipy import fft

    if field.size > MOST_PIXELS:
        raise InputError(
            f"has over {MOST_PIXELS:,} pixels: too many for --predict. Choose a part with --crop."
        )
    values, valid = field.centred(0, field.shape[0], np.float64)
    values -= values.sum() / (field.size if valid is None else valid.sum())
    size = [fft.next_fast_len(length + reach, real=True) for length in field.shape]
    lags = np.arange(-reach, reach + 1)

    def correlate(array: Array) -> Array:
        spectrum = fft.rfftn(array, size, workers=-1)
        spectrum *= spectrum.conj()
        return np.asarray(
            fft.irfftn(spectrum, size, overwrite_x=True, workers=-1)[np.ix_(*[lags] * field.ndim)]
        )

    if valid is None:
        return correlate(values) / outer(length - np.abs(lags) for length in field.shape)
    return ratio(correlate(values * valid), np.rint(correlate(valid.astype(float))))


def predicted_variances(field: Field, sides: Sequence[int]) -> list[float | None]:
    """The variance of a block's mean: the covariances, weighted by the pairs that the block has at each lag."""
    reach = max(sides) - 1
    covariance, distance = autocovariance(field, reach), np.abs(np.arange(-reach, reach + 1))
    weights = (np.maximum(side - distance, 0)[None] / side**2 for side in sides)
    return [transform(covariance, [weight] * field.ndim).item() for weight in weights]
