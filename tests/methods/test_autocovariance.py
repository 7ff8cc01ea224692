import itertools
import tracemalloc

import numpy as np
import pytest

from texstat_cli.engine.field import Field
from texstat_cli.engine.threads import THREADS
from texstat_cli.methods.autocovariance import predicted_variances


def by_every_pair(values, valid, side):
    """Equation 5, with each covariance from shifted copies."""
    deviations = np.where(valid, values - values[valid].mean(), np.nan)
    padded = np.pad(deviations, side, constant_values=np.nan)
    total = 0.0
    for lag in itertools.product(range(1 - side, side), repeat=values.ndim):
        products = padded * np.roll(padded, lag, tuple(range(values.ndim)))
        if np.isfinite(products).any():
            total += np.nanmean(products) * np.prod((side - np.abs(lag)) / side**2)
    return total


@pytest.mark.parametrize("shape", [(90,), (19, 23), (6, 40), (7, 9, 8)])
@pytest.mark.parametrize("masked", [False, True])
def test_the_prediction_is_the_sum_over_every_pair(smooth, rng, shape, masked):
    values = smooth(shape, 1)
    values += np.roll(values, (1,) * len(shape), tuple(range(len(shape))))  # an oblique grain
    valid = rng.random(shape) > (0.3 if masked else -1)
    sides = [1, 2, 6]
    predicted = predicted_variances(Field(values, valid if masked else None), sides)
    assert predicted == pytest.approx([by_every_pair(values, valid, s) for s in sides], rel=1e-4)


def test_lags_that_a_mask_leaves_no_pairs_for_add_nothing(smooth):
    values = smooth((30, 30))
    valid = np.zeros(values.shape, bool)
    valid[::5] = True
    (predicted,) = predicted_variances(Field(values, valid), [7])
    assert predicted == pytest.approx(by_every_pair(values, valid, 7), rel=1e-4)


@pytest.mark.parametrize("gain", [1e-30, 1e40])
def test_single_precision_does_not_limit_the_scale(smooth, gain):
    values = smooth((64, 64))
    plain = predicted_variances(Field(values), [4, 16])
    scaled = predicted_variances(Field(gain * (values + 1e6)), [4, 16])
    assert np.divide(scaled, gain**2) == pytest.approx(plain, rel=1e-4)


def test_it_holds_under_twelve_bytes_a_pixel(rng):
    field = Field(rng.integers(0, 256, (3000, 3000), np.uint8))
    predicted_variances(Field(field.values[:8]), [2])  # imports are not counted
    token = THREADS.set(1)
    tracemalloc.start()
    predicted_variances(field, [750])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    THREADS.reset(token)
    assert peak < 12 * field.size
