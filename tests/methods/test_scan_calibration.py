"""The calibration against exponential peaks, whose chances are known."""

import numpy as np
import pytest
from scipy import ndimage

from texstat_cli.methods.scan.calibration import clearest_gap, own_tail, reference_tail
from texstat_cli.methods.scan.peaks import find_peaks
from texstat_cli.methods.scan.reference.detector import held_out_tail
from texstat_cli.methods.scan.texture.lines import line_strengths
from texstat_cli.methods.scan.texture.norm import fit_normal
from texstat_cli.results.scan import Peaks


def draws(rng, count=2000):
    return -np.sort(-rng.exponential(size=(count, 200)), axis=1)


def test_the_count_of_the_highest_peak_is_its_p_value(rng):
    counts = np.array([own_tail(heights, 0.7).count(heights[0]) for heights in draws(rng)])
    assert np.mean(counts < 0.05) == pytest.approx(0.05, abs=0.02)


def test_the_gaps_together_spend_little_of_alpha(rng):
    assert np.mean([clearest_gap(heights, 0.7)[1] < 0.05 for heights in draws(rng, 500)]) < 0.015


def test_the_threshold_is_the_height_with_that_count(rng):
    tail = own_tail(draws(rng, 1)[0], 0.7)
    assert tail.count(tail.height(0.01)) == pytest.approx(0.01)


def test_a_reference_scales_with_the_area_searched(rng):
    good = Peaks(tuple(draws(rng, 1)[0]), 1000)
    small, large = (reference_tail(good, area, 0.7).count(9.0) for area in (100, 400))
    assert large == pytest.approx(4 * small)


def test_references_of_twenty_varied_parts_have_alpha_as_their_rate(rng):
    def true_rate(log_scores):
        tail = held_out_tail([Peaks((score,), 1) for score in np.exp(log_scores)], 1)
        return np.exp(-tail.height(0.1) / 0.1)

    rates = np.array(list(map(true_rate, rng.exponential(0.1, (1000, 20)))))
    assert rates.mean() == pytest.approx(0.1, abs=0.01)


def test_a_rough_plateau_is_one_peak(rng):
    values = ndimage.gaussian_filter(rng.normal(size=(100, 100)), 2).astype(np.float32)
    values[20:70, 30:80] += 5
    first, second, *_ = find_peaks(values, np.ones(values.shape, bool))
    assert first.ground.sum() == 50 * 50
    assert second.height < 1


def test_a_mix_of_features_that_hardly_varies_does_not_dominate(rng):
    twins = rng.normal(size=(5000, 1)) + 0.01 * rng.normal(size=(5000, 2))
    apart, together = fit_normal(twins).distances(np.array([[0.2, -0.2], [2, 2]]))
    assert apart < together


def test_a_period_that_cancels_along_a_line_does_not_shrink_its_spread():
    # Points 3 apart sum a period of 6 to nothing, in every direction near the horizontal.
    rows, columns = np.ogrid[:96, :96]
    wave = np.float32(np.sin(2 * np.pi * columns / 6) * np.sin(rows / 2))
    sample = np.ravel_multi_index(np.mgrid[30:66, 30:66].reshape(2, -1), wave.shape)
    _, spreads = line_strengths(wave, np.ones_like(wave), sample, 0)
    assert spreads[0] > 0.1 * np.median(spreads)
