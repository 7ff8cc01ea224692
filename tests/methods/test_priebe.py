"""Priebe 1996: borrowed strength against its definition, and the paper's examples."""

import numpy as np
import pytest
from scipy import spatial, stats

from texstat_cli import scan, synth
from texstat_cli.methods.scan.priebe.detector import farthest_pair


def densities(values, mixture):
    return stats.norm.pdf(np.reshape(values, (-1, 1)), mixture.means, np.sqrt(mixture.variances))


def plain_em(values, mixture):
    weights, terms = mixture.weights, densities(values, mixture)
    for _ in range(500):
        weights = weights * (terms / (terms @ weights)[:, None]).mean(0)
    return weights


def integrated_squared_error(first, second, mixture):
    grid = np.linspace(mixture.means.min() - 6, mixture.means.max() + 6, 3000)
    return np.trapezoid((densities(grid, mixture) @ (first - second)) ** 2, grid)


@pytest.mark.parametrize(("window", "stride"), [(11, 1), (9, 4)])
def test_the_score_is_equation_11_and_the_integral_by_quadrature(rng, window, stride):
    image = synth("priebe", 128, dtype="float32").image
    result = scan(image, method="borrowed", window=window, stride=stride)
    corners = stride * rng.integers(0, (128 - window) // stride, (40, 2))
    weights = [plain_em(image[y : y + window, x : x + window], result.mixture) for y, x in corners]
    exact = [
        integrated_squared_error(own, result.mixture.weights, result.mixture) for own in weights
    ]
    assert np.linalg.norm(result.score[*(corners + window // 2).T] - exact) < 0.04 * np.linalg.norm(
        exact
    )
    assert np.isnan(result.score[0]).all()


def test_the_mixture_fits_a_normal_field_with_more_terms_than_it_needs(rng):
    mixture = scan(rng.normal(100, 5, (128, 128)), method="borrowed").mixture
    grid = np.linspace(85, 115, 50)
    assert len(mixture.weights) >= 4
    assert densities(grid, mixture) @ mixture.weights == pytest.approx(
        stats.norm.pdf(grid, 100, 5), abs=0.008
    )


@pytest.mark.parametrize(
    "spoil", [lambda x: x > 0.5, lambda x: np.clip(200 + 90 * x, 0, 255).astype(np.uint8)]
)
def test_binary_and_saturated_images_have_a_mixture_with_their_mean(smooth, spoil):
    image = spoil(smooth())
    result = scan(image, method="borrowed")
    assert result.mixture.weights @ result.mixture.means == pytest.approx(image.mean(), rel=0.03)
    assert np.isfinite(result.score[8:-8, 8:-8]).all()


def test_figure_2_borrowed_strength_ranks_the_anomalies_above_local_likelihood():
    made = synth("priebe", 256, seed=1, sweeps=20, dtype="float32")

    def hits(method):
        score = np.nan_to_num(scan(made.image, method=method, stride=2).score)
        return made.anomalies.ravel()[np.argsort(-score.ravel())[: made.anomalies.sum()]].mean()

    assert hits("borrowed") > max(0.5, hits("local"))


def test_two_sparse_particles_that_touch_are_no_region():
    images = (synth("discs", 256, fraction=0.02, radius=3, seed=seed).image for seed in range(20))
    assert sum(bool(scan(image, method="borrowed", alpha=0.05).regions) for image in images) <= 2


def test_t_is_the_largest_of_all_distances(rng):
    points = rng.standard_t(4, (1500, 5))
    assert np.linalg.norm(np.subtract(*farthest_pair(points))) == pytest.approx(
        spatial.distance.pdist(points).max()
    )


def test_the_users_regions_get_tables_1_and_2(smooth):
    labels = np.kron([[1, 2, 3], [4, 5, 0]], np.ones((100, 100), int))
    image = smooth(labels.shape, 1) + 0.5 * (labels == 4)
    result = scan(image, method="borrowed", regions=labels)
    table, own = (
        result.regional,
        [plain_em(image[labels == label], result.mixture) for label in (1, 4)],
    )
    assert (table.names, table.most_isolated, result.verdict) == (
        tuple("12345"),
        "4",
        "nonhomogeneous",
    )
    assert table.similarity[0, 3] == pytest.approx(
        integrated_squared_error(*own, result.mixture), rel=0.05
    )
    assert result.statistic.value == table.similarity.max()
    assert scan(smooth(labels.shape, 1), method="borrowed", regions=labels).statistic.p_value > 0.05


def test_the_coefficient_of_variation_sees_roughness_and_not_gain(smooth):
    disc = np.hypot(*np.ogrid[-128:128, -128:128]) < 25
    image = (10 + smooth(sigma=0.6) * (1 + disc)) * np.linspace(1, 3, 256)
    assert scan(image, method="borrowed", feature="cv").labels[128, 128] == 1
