"""The pure test, with a tolerance of 0."""

import functools

import numpy as np
import pytest

import texstat_cli
from texstat_cli import TexstatError, synth

assess = functools.partial(texstat_cli.assess, tolerance=0)
RAMP = np.linspace(-1, 1, 256) * np.sqrt(3)


def failed(result):
    return {name for name, check in result.checks.items() if check.verdict == "nonstationary"}


def test_p_values_of_stationary_textures_are_no_smaller_than_uniform():
    models = ("autoregressive", "two-phase", "discs", "grains", "wold", "harmonic")
    images = (
        synth(model, (250, 310), seed=seed, noise=0.2 * (model == "harmonic")).image
        for model in models
        for seed in range(40)
    )
    p = np.array([assess(image).p_value for image in images], float)
    assert np.mean(np.isnan(p)) < 0.01
    assert np.mean(p < 0.05) < 0.085
    assert 0.2 < np.mean(p < 0.5) < 0.58


@pytest.mark.parametrize("trend", ["ramp", "vignette", "step", "patch"])
@pytest.mark.parametrize(
    ("trend_in", "drift", "check"), [("mean", 1.0, "mean"), ("contrast", 0.2, "variance")]
)
def test_figures_6_and_7_a_trend_is_blamed_on_its_own_moment(trend, trend_in, drift, check):
    result = assess(
        synth("autoregressive", trend=trend, trend_in=trend_in, drift=drift, dtype="float32").image
    )
    assert failed(result) == {check}
    assert result.checks[check].drift == pytest.approx(drift, rel=0.2)


def test_a_drift_is_placed_and_mapped(smooth):
    result = assess(smooth() + 0.5 * RAMP).mean
    assert (result.place.highest, result.place.lowest, result.place.axis, result.strength) == (
        "right",
        "left",
        "x",
        "strong",
    )
    assert np.corrcoef(result.trend.mean(0), RAMP[::4])[0, 1] > 0.98


@pytest.mark.parametrize(
    "change",
    [np.transpose, np.flipud, np.fliplr, lambda x: 3 * x + 1000, lambda x: 1e-20 * x, lambda x: -x],
)
def test_verdicts_survive_transposing_flipping_gain_and_offset(smooth, change):
    image = smooth((256, 320)) * (1 + 0.03 * RAMP[:, None]) + 0.06 * RAMP[:, None]
    before, after = assess(image), assess(change(image))
    for name, check in before.checks.items():
        assert after.checks[name].verdict == check.verdict
        assert (after.checks[name].p_value, after.checks[name].drift) == pytest.approx(
            (check.p_value, check.drift), rel=1e-3, abs=1e-6
        )


def test_a_drift_within_the_tolerance_passes_and_says_so(smooth):
    image = smooth() + 0.3 * RAMP
    assert assess(image, tolerance={"mean": 0.2}).verdict == "nonstationary"
    tolerant = assess(image, tolerance=0.4)
    assert (tolerant.verdict, tolerant.mean.tolerated) == ("stationary", True)


def test_the_detectable_drift_is_found_about_nine_times_in_ten(smooth):
    size = np.median([assess(smooth()).mean.detectable for _ in range(9)])
    assert (
        0.75
        < np.mean(
            [assess(smooth() + size * RAMP).mean.verdict == "nonstationary" for _ in range(80)]
        )
        < 0.99
    )


@pytest.mark.parametrize("rule", ["test", "slope"])
def test_an_image_too_small_for_its_texture_is_not_judged(smooth, rule):
    result = assess(smooth((160, 160), 24), rule=rule)
    assert (result.verdict, result.p_value) == ("inconclusive", None)
    assert "integral ranges" in result.reason


def test_the_slope_rule_rejects_a_trend_and_passes_a_harmonic():
    assert failed(assess(synth("autoregressive", trend="ramp").image, rule="slope")) == {"mean"}
    assert (
        assess(synth("harmonic", noise=0.01, dtype="float32").image, rule="slope").verdict
        == "stationary"
    )


@pytest.mark.parametrize(
    ("first", "second", "quantity"),
    [((1.5, 1.5), (2.2, 2.2), "coarseness"), ((1.6, 2.5), (1.1, 3.6), "elongation")],
)
def test_a_change_of_structure_is_named(smooth, first, second, quantity):
    share = np.linspace(0, 1, 384)
    result = assess(
        np.sqrt(1 - share) * smooth((384, 384), first) + np.sqrt(share) * smooth((384, 384), second)
    )
    assert (failed(result), result.structure.quantity) == ({"structure"}, quantity)
    assert "right" in result.structure.place.highest


def test_turning_fibres_are_named():
    left, right = (
        synth("gaussian", length=2, anisotropy=3, angle=a, seed=a).image for a in (20, 40)
    )
    assert assess(np.hstack([left[:, :256], right[:, :256]])).structure.quantity == "direction"


def test_only_the_chosen_checks_count(smooth):
    result = assess(smooth() + RAMP, checks=["variance"])
    assert (result.verdict, result.mean.verdict) == ("stationary", "skipped")


@pytest.mark.parametrize("outline", ["round", "ragged"])
def test_calibration_holds_under_a_mask(smooth, outline):
    inside = (
        np.hypot(*np.mgrid[-128:128, -128:128]) < 120
        if outline == "round"
        else smooth(sigma=14) > -0.5
    )
    found = [assess(np.where(inside, smooth(), 99), mask=inside, alpha=0.05) for _ in range(100)]
    assert np.mean([r.verdict != "stationary" for r in found]) < 0.11
    assert np.mean([r.estimate.interval[0] < 0 < r.estimate.interval[1] for r in found]) > 0.88
    assert assess(smooth() + 0.5 * RAMP, mask=inside).verdict == "nonstationary"


@pytest.mark.parametrize("axis", range(3))
def test_a_volume_says_along_which_axis_it_drifts(smooth, axis):
    result = assess(np.moveaxis(smooth((48, 56, 64), 1) + np.linspace(-1, 1, 64), -1, axis))
    assert (failed(result), result.mean.place.axis) == ({"mean"}, "zyx"[axis])


@pytest.mark.parametrize(
    "shape", [(60,), (12, 12), (2, 900), (900, 5), (8, 90, 90), (2, 64, 64), (9, 9, 9)]
)
def test_awkward_shapes_get_the_true_mean(rng, shape):
    values = rng.normal(5, 1, shape)
    assert assess(values).estimate.mean == pytest.approx(values.mean())


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"alpha": 5}, "alpha"),
        ({"checks": ["colour"]}, "colour"),
        ({"phase": 1}, "not segmented"),
        ({"threshold": 99}, "one side"),
    ],
)
def test_a_wrong_call_names_its_cause(smooth, options, cause):
    with pytest.raises(TexstatError, match=cause):
        assess(smooth(), **options)


def test_the_slope_rule_leaves_a_margin_for_the_variance_of_a_series(rng):
    found = [assess(values, rule="slope").variance for values in rng.standard_normal((60, 4096))]
    assert np.mean([check.verdict == "nonstationary" for check in found]) < 0.25


def test_a_chosen_phase_has_one_interval(smooth):
    result = assess(smooth() > 2, phase=1)
    assert result.estimate.interval == result.phases[0].interval


def test_long_labels_keep_their_own_names(smooth):
    result = assess(1_000_001 + (smooth() > 0))
    assert [phase.name for phase in result.phases] == ["1000001", "1000002"]
