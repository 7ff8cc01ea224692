import numpy as np
import pytest

from texstat_cli import assess, pool, synth


def covers(estimate, truth):
    return estimate.interval[0] <= truth <= estimate.interval[1]


@pytest.mark.parametrize("sigma", [(1.5, 1.5), (1, 8)])
def test_intervals_cover_and_the_ranges_are_the_closed_forms(smooth, sigma):
    found = [assess(smooth(sigma=sigma)).estimate for _ in range(100)]
    assert 0.89 <= np.mean([covers(estimate, 0) for estimate in found]) <= 0.995
    assert np.median([e.integral_range for e in found]) == pytest.approx(
        4 * np.pi * np.prod(sigma), rel=0.15
    )
    assert np.median([e.correlation_length for e in found], 0) == pytest.approx(
        2 * np.array(sigma), rel=0.08
    )


def test_ranges_come_in_metres_too(smooth):
    estimate = assess(smooth(), pixel_size=(2e-6, 1e-6)).estimate
    assert estimate.physical.integral_range == pytest.approx(2e-12 * estimate.integral_range, abs=0)
    assert estimate.physical.correlation_length == pytest.approx((6e-6, 3e-6), rel=0.1)


@pytest.mark.parametrize("levels", [(False, True), (0, 1), (0, 255), (0.25, 0.75)])
def test_a_binary_image_gives_its_fractions_and_no_variance_finding(smooth, levels):
    phase = smooth() > 0.5
    result = assess(np.array(levels)[phase.astype(int)])
    assert [p.label for p in result.phases] == list(levels)
    assert [p.fraction for p in result.phases] == pytest.approx([1 - phase.mean(), phase.mean()])
    assert result.variance.verdict == "skipped"


def test_labels_are_categories(smooth):
    phases = np.digitize(smooth(), [-0.5, 0.7])
    first, second = (assess(np.array(labels)[phases]) for labels in ([1, 2, 3], [200, 0, 7]))
    assert (first.mean.p_value, first.structure.p_value) == pytest.approx(
        (second.mean.p_value, second.structure.p_value), rel=1e-3
    )
    assert assess(phases, phase=2).estimate.mean == pytest.approx(np.mean(phases == 2))


def test_phases_that_trade_places_at_a_constant_mean_are_found(smooth):
    width = np.linspace(0.2, 1.5, 256)
    values = smooth()
    assert (
        assess(1 + (values > width).astype(int) - (values < -width)).mean.verdict == "nonstationary"
    )


def test_a_rare_phase_is_found_and_its_interval_stays_above_zero(smooth):
    labels = (smooth() > 0).astype(np.uint8)
    labels[3:8, 3:8] = 9
    rare = assess(labels).phases[-1]
    assert (rare.label, rare.fraction) == (9, pytest.approx(25 / 256**2))
    assert 0 < rare.interval[0] < rare.fraction


def test_otsu_parts_two_grey_phases(smooth, rng):
    phase = smooth() > 0.5
    result = assess(100 + 60 * phase + rng.normal(0, 5, phase.shape), threshold="otsu")
    assert 110 < result.threshold < 150
    assert result.phases[1].fraction == pytest.approx(phase.mean(), abs=1e-3)


def test_the_advised_size_delivers_the_precision():
    need = assess(synth("discs", 256, radius=3).image, precision=0.03).phases[1].required
    fractions = np.array(
        [np.mean(synth("discs", need.shape, radius=3, seed=s).image > 128) for s in range(300)]
    )
    assert need.fields > 1
    assert 0.88 < np.mean(np.abs(fractions / 0.3 - 1) < 0.03) < 0.995


@pytest.mark.parametrize("between", [0, 0.1])
def test_pooled_intervals_cover_whether_or_not_fields_differ(smooth, rng, between):
    fields = [
        assess(smooth((128, 128), 1) + rng.normal(0, between), checks=["mean"]) for _ in range(500)
    ]
    found = [pool(fields[i : i + 5], alpha=0.05) for i in range(0, 500, 5)]
    assert np.mean([covers(result.estimate, 0) for result in found]) > 0.88
    differ = np.mean([result.verdict == "inconsistent" for result in found])
    assert differ > 0.8 if between else differ < 0.11
    assert np.mean([result.shared_drift is not None for result in found]) < 0.04


def test_pooling_names_the_odd_field_and_the_microscope(smooth):
    lamp = 0.4 * np.linspace(1, -1, 256)[:, None]
    result = pool({name: assess(smooth() + lamp + 0.3 * (name == "d")) for name in "abcde"})
    assert (result.estimate.outliers, result.shared_drift.highest) == (("d",), "top")


def test_the_diagnosis_recovers_the_wold_sum():
    parts = assess(
        synth("wold", period=11, angle=20, dtype="float32").image, diagnose=True
    ).diagnosis
    found = {part.kind: part for part in parts}
    assert len(parts) == 3
    assert [part.share for part in parts] == pytest.approx([1 / 3] * 3, abs=0.08)
    assert (found["evanescent"].period, found["evanescent"].direction) == pytest.approx(
        (11, 20), abs=0.6
    )
    assert (found["harmonic"].period, found["harmonic"].direction) == pytest.approx(
        (17.6, 75), abs=0.6
    )


@pytest.mark.parametrize(
    "model", ["white", "autoregressive", "gaussian", "discs", "grains", "fibres"]
)
def test_the_diagnosis_invents_nothing(model):
    assert [part.kind for part in assess(synth(model).image, diagnose=True).diagnosis] == [
        "stochastic"
    ]
