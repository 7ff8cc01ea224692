"""Short and slow series, and results that no seed changes."""

import numpy as np
import pytest
from scipy import ndimage, signal

from texstat_cli import scan, synth
from texstat_cli.methods.scan.series.changes import find_changes


@pytest.mark.parametrize("length", [12, 20, 30, 80])
def test_a_huge_step_is_found_in_a_short_series(rng, length):
    for at in (4, length // 2):
        result = scan(rng.normal(size=length) + 100 * (np.arange(length) >= at))
        assert [point.index for point in result.changepoints] == [at - 1]


def test_slow_series_fail_no_more_than_alpha_says(rng):
    runs = signal.lfilter([1], [1, -0.8], rng.normal(size=(150, 160)))[:, 100:]
    assert sum(find_changes(run, 0.05).p_value < 0.05 for run in runs) <= 11


def test_no_seed_changes_a_series_mixture_or_its_verdict(rng):
    values = rng.normal(size=100) + (np.arange(100) > 28)
    first, second = (scan(values, seed=seed) for seed in (1, 2))
    assert first.p_value == second.p_value
    assert first.mixture.means == pytest.approx(second.mixture.means)
    # No term settles on a lone value.
    assert np.sqrt(first.mixture.variances.min()) > 0.2 * values.std()


def test_priebes_anomalies_do_not_hide_each_other():
    made = synth("priebe", 384, seed=1)
    found = scan(made.image, method="borrowed").labels > 0
    assert len(np.unique(ndimage.label(made.anomalies)[0][found])) - 1 >= 3


@pytest.mark.parametrize("length", [20, 24, 50])
def test_a_step_of_ten_deviations_is_hardly_ever_missed(rng, length):
    series = rng.normal(size=(60, length)) + 10 * (np.arange(length) >= length // 2)
    assert sum(find_changes(values, 0.01).p_value >= 0.01 for values in series) <= 1
