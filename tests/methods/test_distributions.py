import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from texstat_cli.methods.distributions import Clipped, f_critical, f_tail, t_critical


@given(st.floats(0.01, 80), st.floats(1, 100), st.floats(1, 1e5))
def test_the_f_tail_is_scipys(f, top, bottom):
    assert f_tail(f, top, bottom) == pytest.approx(stats.f.sf(f, top, bottom), rel=1e-6, abs=1e-290)


@given(st.floats(1e-10, 0.9), st.floats(1, 100), st.floats(1, 1e4))
def test_critical_values_are_scipys(tail, top, bottom):
    assert stats.f.sf(f_critical(tail, top, bottom), top, bottom) == pytest.approx(tail, rel=1e-4)
    assert t_critical(0.05, bottom) == pytest.approx(stats.t.isf(0.025, bottom), rel=1e-5)


@pytest.mark.parametrize("limit", [4, 5, 10])
def test_a_clipped_power_has_the_moments_of_a_sample(rng, limit):
    powers = rng.standard_normal(10**6) ** 2
    clipped = Clipped.at(limit)
    slope = (np.minimum(1.01 * powers, limit) - np.minimum(powers, limit)).mean() / 0.01
    found = np.minimum(powers, limit).mean(), np.minimum(powers, limit).var(), slope
    assert found == pytest.approx(clipped[1:], rel=0.01)
