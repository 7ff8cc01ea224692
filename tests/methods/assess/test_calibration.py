"""Each correction of the calibrated test, on a field where it is needed."""

import numpy as np
import pytest
from scipy import special

from texstat_cli import assess, synth
from texstat_cli.engine.cells import summarise
from texstat_cli.engine.field import Field
from texstat_cli.methods.assess.modes import modes_of
from texstat_cli.methods.assess.ridges import DIRECTIONS, Ridges

PIXELS = np.arange(256)
X = np.linspace(-1, 1, 256)
Y = X[:, None]


def pure(image, **options):
    return assess(image, tolerance=0, alpha=0.05, no_crop=True, **options)


def alarms(images, check):
    """The share that one check fails at alpha 0.05."""
    return np.mean([pure(image, checks=check).verdict == "nonstationary" for image in images])


def integral_range(images):
    return np.median([pure(image, checks="mean").estimate.integral_range for image in images])


def test_harmonic_clipping_keeps_a_wave_out_of_the_integral_range(rng):
    centres = (PIXELS + 0.5) / 256
    wave = 0.5 * np.outer(np.cos(8 * np.pi * centres), np.cos(9 * np.pi * centres))
    found = integral_range(rng.standard_normal((256, 256)) + wave for _ in range(10))
    assert found == pytest.approx(1 / (1 + wave.var()), rel=0.2)


def test_the_shrinking_ellipse_follows_an_elongated_texture_in_noise(smooth, rng):
    images = (smooth(sigma=(1, 8)) + rng.normal(0, 1.5, (256, 256)) for _ in range(20))
    assert integral_range(images) == pytest.approx((4 * np.pi * 8 + 2.25) / 3.25, rel=0.25)


def test_the_guard_keeps_a_sharp_patch_from_passing_for_a_coarse_texture(smooth):
    patch = 4 * (np.hypot(X, Y - 0.2) < 0.5)
    assert integral_range(smooth() + patch for _ in range(10)) < 6 * 4 * np.pi * 1.5**2


def test_the_priors_steady_the_fit_to_a_short_series(rng):
    found = [pure(values, checks="mean").estimate for values in rng.standard_normal((100, 40))]
    assert np.std(np.log([estimate.integral_range for estimate in found])) < 0.5


def test_the_cusp_allowance_sees_a_second_coarser_scale(smooth):
    images = (smooth(sigma=1) + 0.25 * smooth(sigma=7) for _ in range(40))
    truth = 4 * np.pi * (1 + 0.25**2 * 49) / (1 + 0.25**2)
    assert integral_range(images) > 0.58 * truth


def test_ridges_hold_the_level_on_stripes(smooth):
    assert alarms((smooth() + 0.5 * smooth((256,))[:, None] for _ in range(30)), "mean") < 0.15


def test_shared_ridges_find_faint_stripes_in_the_structure():
    images = (synth("wold", 256, angle=45, seed=seed).image for seed in range(80))
    assert alarms(images, "structure") < 0.22


def test_ridge_spill_allows_for_stripes_that_are_not_quite_even(smooth, rng):
    def stripes():
        strength = 1 + 0.01 * smooth(sigma=30)
        return smooth((256,), 0.8)[:, None] * strength + rng.normal(0, 0.02, (256, 256))

    assert alarms((stripes() for _ in range(15)), "mean") < 0.25


def test_satterthwaites_count_is_that_of_simulated_oblique_stripes(smooth):
    modes = modes_of(summarise(Field(smooth((64, 64)))))
    ridge = Ridges.along((DIRECTIONS // 2,), modes)
    diagonal = np.add.outer(PIXELS[:64], PIXELS[:64])
    stripes = np.array([smooth((127,), 1)[diagonal] for _ in range(1500)])
    tested = modes.project(stripes)[:, 1 : 1 + len(modes.tested)]
    statistic = (tested**2 / tested.var(0)).mean(1)
    counted = ridge.independent_modes(np.ones(1), ridge.slow[0, 1:])
    assert counted == pytest.approx(2 / statistic.var(), rel=0.3)


def test_step_following_keeps_a_step_in_the_mean_out_of_the_variance(smooth):
    assert alarms((smooth() + 3 * (X + 0.6 * Y > 0.2) for _ in range(10)), "variance") < 0.3


def test_the_trends_slope_is_not_taken_for_structure(smooth):
    assert alarms((smooth(sigma=2) + 25 * (X**2 + Y**2) for _ in range(12)), "structure") < 0.5


def test_coverage_weights_leave_out_cells_that_have_no_differences(smooth, rng):
    def speckled():
        image = smooth()
        image[:, :60][rng.random((256, 60)) < 0.1] = np.nan
        return image

    assert alarms((speckled() for _ in range(10)), "structure") < 0.3


def test_dividing_by_the_contrast_holds_the_structures_level(smooth):
    assert alarms((smooth() * np.exp(1.3 * X) for _ in range(100)), "structure") < 0.09


def test_the_variance_that_detrending_takes_is_put_back(smooth):
    found = [pure(smooth((48, 48), 2), checks="mean").estimate for _ in range(100)]
    assert np.mean([each.standard_deviation**2 for each in found]) == pytest.approx(1, abs=0.1)


def test_a_significant_drift_on_stripes_is_never_of_size_zero(smooth):
    images = (0.3 * smooth() + smooth((256,))[:, None] + 0.04 * X for _ in range(20))
    checks = [pure(image, checks="mean").mean for image in images]
    assert min(check.drift for check in checks if check.verdict == "nonstationary") > 0


def test_thin_strips_hold_the_level(smooth):
    found = [pure(smooth((8, 5000), 2)).verdict != "stationary" for _ in range(100)]
    assert np.mean(found) < 0.09


def test_strongly_correlated_series_hold_the_level():
    series = (synth("autoregressive", (4000,), rho=0.97, seed=seed).image for seed in range(200))
    assert np.mean([pure(values).verdict == "nonstationary" for values in series]) < 0.09


def test_intervals_cover_a_rare_phase_of_few_features_on_both_sides(smooth):
    """Both the allowance for unequal features and the lopsided interval are needed."""
    fields = (smooth((96, 96), 4) > 1.3 for _ in range(300))
    low, high = np.transpose([pure(field, checks="mean").phases[1].interval for field in fields])
    truth = special.ndtr(-1.3)
    assert max(np.mean(low > truth), np.mean(high < truth)) < 0.035
