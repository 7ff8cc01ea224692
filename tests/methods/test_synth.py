import numpy as np
import pytest
from scipy import stats

from texstat_cli import TexstatError, Texture, synth
from texstat_cli.settings.textures import MODELS

SHAPES = {1: (200_000,), 2: (500, 600), 3: (70, 72, 74)}


def fields(model, shape=SHAPES[2], count=4, **options):
    return [synth(model, shape, seed=seed, dtype="float32", **options) for seed in range(count)]


def covariance(made, lag, axis=-1):
    images = [np.moveaxis(one.image - one.truth.mean, axis, 0) for one in made]
    return np.mean([np.mean(image[lag:] * image[: len(image) - lag]) for image in images])


@pytest.mark.parametrize(
    ("model", "ndim"), [(name, n) for name, model in MODELS.items() for n in model.dimensions]
)
def test_the_stated_mean_and_variance_are_the_processs(model, ndim):
    made = fields(
        model,
        SHAPES[ndim],
        **{"priebe": {"anomaly": 0.2}, "grains": {"diameter": 6}}.get(model, {}),
    )
    truth = made[0].truth
    assert np.mean([one.image for one in made]) == pytest.approx(truth.mean, abs=0.05)
    assert covariance(made, 0) == pytest.approx(truth.standard_deviation**2, rel=0.08)


def disc_covariance(lag, radius=6, fraction=0.3):
    disc = np.hypot(*np.mgrid[-30:31, -30:31]) <= radius
    union = (disc | np.roll(disc, lag, 1)).sum() / disc.sum()
    return 4 * ((1 - fraction) ** union - (1 - fraction) ** 2)


def two_phase_covariance(lag):
    cut, rho = stats.norm.ppf(0.3), np.exp(-((lag / 4) ** 2))
    return 4 * (stats.multivariate_normal(cov=[[1, rho], [rho, 1]]).cdf([cut, cut]) - 0.09)


@pytest.mark.parametrize(
    ("model", "options", "axis", "closed_form"),
    [
        ("white", {}, 1, lambda h: 0),
        ("autoregressive", {"rho": 0.8}, 0, lambda h: 0.8**h),
        ("harmonic", {"period": 10, "angle": 60}, 1, lambda h: np.cos(np.pi * h / 10)),
        ("evanescent", {"period": 10}, 1, lambda h: np.cos(np.pi * h / 5)),
        ("evanescent", {}, 0, lambda h: 0.6**h),
        (
            "wold",
            {"period": 10},
            0,
            lambda h: (2 * 0.6**h + np.cos(2 * np.pi * h * np.sin(np.radians(55)) / 16)) / 3,
        ),
        ("gaussian", {}, 1, lambda h: np.exp(-((h / 4) ** 2))),
        ("gaussian", {"covariance": "exponential"}, 0, lambda h: np.exp(-h / 4)),
        ("gaussian", {"covariance": "matern"}, 0, lambda h: (1 + 0.5366 * h) * np.exp(-0.5366 * h)),
        ("gaussian", {"anisotropy": 2, "angle": 90}, 0, lambda h: np.exp(-((h / 8) ** 2))),
        ("two-phase", {}, 1, two_phase_covariance),
        ("discs", {}, 1, disc_covariance),
        ("fibres", {"length": 20, "scatter": 0}, 1, lambda h: 4 * (0.7 ** (1 + h / 21) - 0.49)),
        ("grains", {"shape": SHAPES[1], "diameter": 8}, 0, lambda h: (1 + h / 8) * np.exp(-h / 4)),
        ("priebe", {"anomaly": 0.2}, 1, lambda h: {1: 0.4}.get(h, 0)),
    ],
)
def test_covariances_are_their_closed_forms(model, options, axis, closed_form):
    made = fields(model, **options)
    lags = (1, 4, 7)
    assert [covariance(made, lag, axis) for lag in lags] == pytest.approx(
        list(map(closed_form, lags)), abs=0.06
    )


def test_the_angle_is_anticlockwise_on_the_screen():
    image = synth("gaussian", anisotropy=4, angle=45, dtype="float32").image
    assert (
        np.mean(image[:-5, 5:] * image[5:, :-5])
        > 0.6
        > 0.2
        > np.mean(image[5:, 5:] * image[:-5, :-5])
    )


def test_a_seed_gives_the_same_pixels_and_an_index_others():
    first, again, other = (synth("grains", 64, seed=3, index=index).image for index in (0, 0, 1))
    assert (first == again).all()
    assert (first != other).any()


def test_the_trend_is_what_was_put_on_the_plain_texture():
    plain, added, scaled = (
        synth("white", 64, dtype="float32", contrast=2, **more)
        for more in ({}, {"trend": "patch"}, {"trend": "ramp", "trend_in": "contrast"})
    )
    assert added.image == pytest.approx(plain.image + added.trend, abs=1e-5)
    assert added.trend.std() == pytest.approx(0.3 * 2)
    assert scaled.image == pytest.approx(plain.image * scaled.trend, abs=1e-5)


def test_anomalies_differ_exactly_inside_their_mask():
    plain, planted = (
        synth("white", dtype="float32", **more)
        for more in ({}, {"second": Texture("gaussian"), "anomalies": 2})
    )
    assert ((plain.image != planted.image) == planted.anomalies).all()
    assert planted.anomalies.sum() == pytest.approx(2 * np.pi * 24**2, rel=0.02)


def test_priebes_anomalies_are_sparse_and_darker_by_the_papers_amount():
    made = fields("priebe", (384, 384), 6)
    assert 0.005 < np.mean([one.anomalies for one in made]) < 0.08
    spread = np.sqrt((0.2 * 5 + 0.8 * (4 + 9 / 16) - 1.2**2) / 5)
    assert np.concatenate([one.image[one.anomalies] for one in made]).mean() == pytest.approx(
        -0.8 / spread, abs=0.08
    )


@pytest.mark.parametrize(
    ("model", "options", "cause"),
    [
        ("discs", {"rho": 1}, "no parameter"),
        ("wold", {"size": (9, 9, 9)}, "dimensions"),
        ("white", {"anomalies": 1}, "second"),
        ("white", {"size": 10**5}, "limit"),
    ],
)
def test_a_wrong_call_names_its_cause(model, options, cause):
    with pytest.raises(TexstatError, match=cause):
        synth(model, **options)
