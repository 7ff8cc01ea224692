"""Changes in a series, where they were put."""

import numpy as np
import pytest
from scipy import ndimage, signal

from texstat_cli import scan
from texstat_cli.methods.scan.series.changes import find_changes

TIME = np.arange(300)


def places(result):
    return [change.index + 1 for change in result.changepoints]


@pytest.mark.parametrize(
    ("length", "shift", "factor", "word"),
    [(100, 2.5, 1, "lower"), (2000, 1, 1, "lower"), (2000, 0, 2.5, "less spread")],
)
def test_a_changepoint_is_found_where_it_was_put(rng, length, shift, factor, word):
    series = rng.normal(size=length)
    split = int(0.3 * length)
    series[split:] = shift + factor * series[split:]
    result = scan(series)
    assert result.changepoint.index == pytest.approx(split - 1, abs=length / 100)
    assert [region.differs for region in result.regions] == [(word,)]
    assert len(result.regional.names) == 9


@pytest.mark.parametrize("ends", [[120, 180], [120, 127], [80, 120, 200, 240]])
def test_both_ends_of_each_pulse_are_found(rng, ends):
    result = scan(rng.normal(size=300) + 20 * (np.searchsorted(ends, TIME, "right") % 2))
    assert places(result) == ends
    assert [end for region in result.regions for end in region.box[0]] == ends
    assert {region.differs for region in result.regions} == {("higher",)}


def test_a_step_without_noise_is_one_change():
    assert places(scan(1.0 * (TIME >= 100))) == [100]


def test_one_wild_reading_is_no_change_and_hides_none(rng):
    noise = np.where(TIME == 50, -999, rng.normal(size=300))
    assert places(scan(noise)) == []
    result = scan(noise + 4 * (TIME >= 100))
    assert places(result) == [100]
    assert result.mixture.variances @ result.mixture.weights < 2


def test_a_short_burst_in_a_long_series_is_found(rng):
    series = signal.lfilter([0.8], [1, -0.6], rng.normal(size=200_000))
    series[70_003:70_043] += 20
    assert places(scan(series)) == [70_003, 70_043]


@pytest.mark.parametrize(
    "correlate",
    [lambda x: signal.lfilter([1], [1, -0.8], x), lambda x: ndimage.gaussian_filter1d(x, 2)],
)
def test_a_correlated_series_changes_no_more_often_than_alpha_says(rng, correlate):
    p_values = [find_changes(correlate(rng.normal(size=120))[60:], 0.2).p_value for _ in range(50)]
    assert np.mean(np.array(p_values) < 0.2) < 0.35


def test_one_event_in_a_series_of_counts_is_no_change():
    assert places(scan(1 * (TIME == 50))) == []


def test_a_steady_drift_does_not_pass(rng):
    assert scan(TIME / 30 + rng.normal(size=300)).verdict == "nonhomogeneous"
