"""The equations and Table I of Blanc et al. 2008."""

import tracemalloc

import numpy as np
import pytest

from texstat_cli import TexstatError, curve, synth


def test_equation_3_block_means_of_white_noise_vary_as_one_over_n(rng):
    result = curve(rng.normal(0, 3, (1024, 1024)), sides=[4, 16], sampling="disjoint")
    assert result.var_mean == pytest.approx([9 / 16, 9 / 256], rel=0.07)


@pytest.mark.parametrize(
    ("draw", "variance", "fourth"), [("standard_normal", 1, 3), ("random", 1 / 12, 1 / 80)]
)
def test_equation_9_block_variances_of_independent_pixels(rng, draw, variance, fourth):
    result = curve(getattr(rng, draw)((1024, 1024)), sides=[3, 8], sampling="disjoint")
    wanted = 2 * variance**2 / (result.n - 1) + (fourth - 3 * variance**2) / result.n
    assert result.var_variance == pytest.approx(wanted, rel=0.04)


def test_equation_11_large_blocks_vary_as_the_integral_range_over_n(smooth):
    result = curve(smooth((2048, 2048), 1), sides=[64])
    assert result.var_mean[0] == pytest.approx(4 * np.pi / 64**2, rel=0.1)


def test_equations_14_and_15_a_harmonic():
    fx, fy, a = 0.0731, 0.0417, 2.0
    y, x = np.ogrid[:1500, :1500]
    result = curve(
        a * np.sin(2 * np.pi * (fx * x + fy * y)), sides=[182, 226, 306], sampling="random"
    )
    side = np.sqrt(result.n)

    def kernel(f):
        return (np.sin(np.pi * f * side) / np.sin(np.pi * f) / side) ** 2

    assert result.var_mean == pytest.approx(a**2 / 2 * kernel(fx) * kernel(fy), rel=0.05)
    assert result.var_variance == pytest.approx(a**4 / 8 * kernel(2 * fx) * kernel(2 * fy), rel=0.1)


@pytest.mark.parametrize("mu", [0, 1])
def test_equations_17_and_18_an_evanescent_process(rng, mu):
    f, side = 0.0731, 31
    wave = np.sin(2 * np.pi * f * np.arange(15 * side))[:, None] * rng.normal(mu, 1, 600 * side)
    result = curve(wave, sides=[side], sampling="disjoint")
    # With one phase for the whole image, mu² is not divided by the side as the paper has it.
    kernel = (np.sin(np.pi * f * side) / np.sin(np.pi * f) / side) ** 2
    assert result.var_mean[0] == pytest.approx((mu**2 + 1 / side) * kernel / 2, rel=0.15)
    assert result.var_variance[0] == pytest.approx((1 + 2 * mu**2) / (2 * side), rel=0.15)


@pytest.mark.parametrize(
    ("model", "parameters", "slopes"),
    [
        ("autoregressive", {}, (-1, -1)),
        ("harmonic", {"angle": 0}, (-1, -1)),
        ("harmonic", {"angle": 35}, (-2, -2)),
        ("evanescent", {}, (-1.5, -0.5)),
    ],
)
def test_table_1(model, parameters, slopes):
    periods = (
        {} if model == "autoregressive" else {"period": period}
        for period in np.linspace(8.3, 21, 31)
    )
    found = [
        curve(synth(model, seed=i, dtype="float32", **parameters, **p).image)
        for i, p in enumerate(periods)
    ]
    assert np.median([(r.mean.slope, r.variance.slope) for r in found], 0) == pytest.approx(
        slopes, abs=0.25
    )


@pytest.mark.parametrize("sampling", ["overlapping", "disjoint"])
def test_the_slopes_standard_error_is_its_scatter_between_images(rng, sampling):
    found = [curve(rng.normal(size=(256, 256)), sampling=sampling).mean for _ in range(120)]
    assert np.mean([s.standard_error for s in found]) == pytest.approx(
        np.std([s.slope for s in found]), rel=0.35
    )


def test_equation_5_predicts_the_closed_form_of_an_autoregressive_field():
    result = curve(
        synth("autoregressive", 1024, rho=0.5, dtype="float32").image,
        sides=[2, 5, 16],
        predict=True,
    )
    wanted = [
        np.mean(0.5 ** np.abs(np.subtract.outer(np.arange(s), np.arange(s)))) ** 2
        for s in (2, 5, 16)
    ]
    assert [point.predicted_var_mean for point in result.curve] == pytest.approx(wanted, rel=0.06)


def test_random_blocks_follow_their_seed(smooth):
    image = smooth()
    first, again, other = (curve(image, sampling="random", seed=seed) for seed in (1, 1, 2))
    assert first == again != other


@pytest.mark.parametrize(
    ("shape", "limits"),
    [((4000,), (-1, -1)), ((64, 64), (-1, -0.5)), ((24, 24, 24), (-2 / 3, -1 / 3))],
)
def test_the_limits_depend_on_the_dimension(smooth, shape, limits):
    result = curve(smooth(shape))
    assert (result.mean.limit, result.variance.limit) == pytest.approx(limits)


def test_blocks_larger_than_the_image_are_refused(smooth):
    with pytest.raises(TexstatError, match="too small for blocks of side 300"):
        curve(smooth(), sides=[4, 300])


def test_a_long_strip_is_measured_in_bounded_memory_and_still_rightly(rng):
    strip = rng.integers(0, 256, (400_000, 8), np.uint8)
    tracemalloc.start()
    (point,) = curve(strip, sides=[2], no_crop=True).curve
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert point.var_mean == pytest.approx(strip.var() / 4, rel=0.01)
    assert peak < 100 * 2**20


def test_a_large_slab_is_fitted_over_multiples_of_one_side(rng):
    result = curve(rng.integers(0, 256, (64, 512, 256), np.uint8), no_crop=True)
    assert [point.side for point in result.curve if point.side >= 4] == [4, 8, 12, 16]
    assert result.mean.slope == pytest.approx(-1, abs=0.03)
