from dataclasses import replace

import numpy as np
import pytest
from scipy import ndimage, special

from texstat_cli.engine.colour import luminance
from texstat_cli.engine.field import Field
from texstat_cli.engine.rows import Rows, whole
from texstat_cli.methods.prepare.light.noise import Noise
from texstat_cli.methods.prepare.light.registration import Grid
from texstat_cli.methods.prepare.light.remove import remove_lighting
from texstat_cli.methods.prepare.specimen import Specimen

SHAPE = (384, 448)
Y, X = np.meshgrid(*(np.linspace(-1, 1, length) for length in SHAPE), indexing="ij")
VIGNETTE = 1 - 0.16 * ((X - 0.2) ** 2 + (Y + 0.1) ** 2)
BLOT = np.exp(-8 * ((X - 0.2) ** 2 + Y**2))


def error(image, truth):
    """In standard deviations, after the best gain and offset."""
    return np.sqrt(1 - np.corrcoef(image.ravel(), truth.ravel())[0, 1] ** 2)


def estimate_lighting(field):
    return Specimen(field).light


def lit_evenly(image):
    specimen = Specimen(Field(image))
    return whole(remove_lighting(specimen.field, specimen.light).values)


def is_even(image):
    lighting = estimate_lighting(Field(image))
    return lighting.shading.is_flat and lighting.drift == 0


@pytest.fixture
def grey(smooth):
    return 128 + 20 * smooth(SHAPE, 1)


@pytest.fixture
def porous(smooth, rng):
    def make(fraction):
        levels = np.where(smooth(SHAPE, 2) < special.ndtri(fraction), 80.0, 180.0)
        return ndimage.gaussian_filter(levels, 0.8) + rng.normal(0, 5, SHAPE)

    return make


@pytest.fixture
def materials(grey, porous, smooth, rng):
    return {
        "layer": lambda: grey + 20 * (Y > 0.23),
        "oblique layer": lambda: grey + 20 * (X + Y > 0.2),
        "darker band": lambda: grey * np.where(abs(X - 0.1) < 0.3, 0.83, 1),
        "darker disc": lambda: grey * np.where(np.hypot(X, Y) < 0.4, 0.8, 1),
        "weld": lambda: 128 + (grey - 128) * np.where(X > 0.1, 1.4, 0.7),
        "graded porosity": lambda: porous(0.3 + 0.25 * Y),
        "coating": lambda: np.where(Y > 0.4, rng.normal(210, 4, SHAPE), porous(0.1)),
        "large particles": lambda: rng.normal(130 + 100 * (smooth(SHAPE, 18) > 0.4), 5),
    }


MATERIALS = [
    "layer",
    "oblique layer",
    "darker band",
    "darker disc",
    "weld",
    "graded porosity",
    "coating",
    "large particles",
]


@pytest.mark.parametrize("name", MATERIALS)
def test_the_material_is_not_light_and_a_vignette_over_it_is(materials, name):
    truth = materials[name]()
    assert is_even(truth)
    shaded = truth * VIGNETTE
    assert error(lit_evenly(shaded), truth) < 0.2 * error(shaded, truth)


def test_the_drift_is_the_rms_of_the_light_in_standard_deviations(grey):
    added = 20 * X
    assert estimate_lighting(Field(grey + added)).drift == pytest.approx(added.std() / 20, rel=0.06)


def test_phases_end_with_level_peaks_and_the_mean_is_kept(porous):
    truth = porous(0.3 + 0.2 * X)
    shaded = truth * VIGNETTE
    even = lit_evenly(shaded)
    for phase in (truth < 95, truth > 165):
        gains = [np.mean((even / truth)[phase & place]) for place in (X < -0.8, abs(X) < 0.2)]
        assert gains[0] == pytest.approx(gains[1], rel=0.02)
    assert even.mean() == pytest.approx(shaded.mean(), rel=0.003)


@pytest.mark.parametrize("added", [False, True])
def test_rare_pores_end_level_though_the_cameras_noise_is_not_scaled(smooth, rng, added):
    pores = smooth(SHAPE, 2) < -1.8
    truth = np.where(pores, 60.0, 190.0)
    shaded = truth + 150 * (VIGNETTE - 1) if added else truth * VIGNETTE
    even = lit_evenly(rng.normal(shaded, 5))
    levels = [even[pores & place].mean() for place in (VIGNETTE > 0.95, VIGNETTE < 0.8)]
    assert levels[0] == pytest.approx(levels[1], abs=2)


def test_a_soft_lump_is_the_materials(grey):
    lumpy = grey + 40 * np.exp(-30 * (X**2 + Y**2))
    assert error(lit_evenly(lumpy), lumpy) < 0.1


def test_only_distinct_peaks_are_separable(grey, porous):
    found = [estimate_lighting(Field(image * VIGNETTE)) for image in (grey, porous(0.3))]
    assert [lighting.separable for lighting in found] == [False, True]


def test_a_negative_and_a_flipped_copy_give_the_same_light(porous):
    image = np.rint(porous(0.2) * VIGNETTE).astype(np.uint8)
    even = lit_evenly(image)
    assert 255 - lit_evenly(255 - image) == pytest.approx(even, abs=0.1)
    assert lit_evenly(image[::-1, ::-1])[::-1, ::-1] == pytest.approx(even, abs=0.5)


def test_hot_pixels_do_not_move_it(grey):
    image = np.rint(grey * VIGNETTE).astype(np.uint16)
    hot = image.copy()
    hot[::61, ::59] = 65535
    drifts = [estimate_lighting(Field(values)).drift for values in (image, hot)]
    assert drifts[1] == pytest.approx(drifts[0], rel=0.02)


def test_masked_and_missing_pixels_have_no_say(grey):
    inside = np.hypot(X, Y) < 0.95
    masked = estimate_lighting(Field(np.where(inside, grey * VIGNETTE, 300 * X), inside))
    missing = np.where(inside, grey * VIGNETTE, np.nan)
    assert np.array_equal(masked.shading.offset, estimate_lighting(Field(missing)).shading.offset)
    assert error(lit_evenly(missing)[inside], grey[inside]) < 0.06


def test_a_saturated_phase_does_not_pin_the_light(smooth, grey):
    matrix = smooth(SHAPE, 3) < 0.3
    shaded = np.where(matrix, grey * VIGNETTE, 255)
    assert error(lit_evenly(shaded)[matrix], grey[matrix]) < 0.07


def test_few_grey_levels_do_not_lock_the_shifts_to_whole_numbers(smooth):
    truth = 40 + smooth(SHAPE, 1)
    rounding = error(np.rint(truth), truth)
    assert error(lit_evenly(np.rint(truth + 0.7 * X)), truth) < 1.05 * rounding


def test_blocks_rich_in_different_phases_are_not_paired_peak_to_peak(smooth, rng):
    truth = rng.normal(np.where(smooth(SHAPE, 9) > 0, 180, 80), 5)
    assert error(lit_evenly(truth * VIGNETTE), truth) < 0.03


def test_a_step_in_contrast_is_no_gain_of_the_ramp_across_it(smooth):
    truth = 128 + smooth(SHAPE, 1) * np.where(X > 0.1, 25, 14)
    assert error(lit_evenly(truth * (1 + 0.15 * X)), truth) < 0.04


def test_a_step_that_dims_the_contrast_too_is_no_shadow(smooth, porous):
    band = (128 + 20 * smooth(SHAPE, 1.8)) * np.where(abs(X - 0.1) < 0.3, 0.83, 1)
    stairs = porous(0.1) * (1 + 0.05 * np.floor(2 * Y))
    assert is_even(band)
    assert is_even(stairs)


def test_layers_of_unlike_skewness_do_not_hide_the_light(smooth):
    skewed = 12 * np.exp(0.6 * smooth(SHAPE, 1))
    truth = np.where(Y > 0, 88 + skewed, 128 - skewed)
    assert error(lit_evenly(truth * (1 - 0.2 * Y)), truth) < 0.05


def test_a_period_near_the_sampling_step_does_not_beat_into_shading(rng):
    rows, columns = np.ogrid[:1024, :1024]
    waves = np.sin(2 * np.pi * rows / 4.01) + np.sin(2 * np.pi * columns / 3.99)
    assert is_even(waves + rng.normal(0, 0.5, waves.shape))


def test_a_peak_that_only_widens_is_no_gain(rng):
    noisier = rng.normal(np.where(rng.random(SHAPE) < 0.02, 80, 180), 4 + 2 * X)
    assert is_even(noisier)


def test_a_gradient_in_phases_too_fine_to_part_is_material(rng):
    bright = rng.random(SHAPE) < 0.5 - 0.42 * Y
    assert is_even(ndimage.gaussian_filter(100.0 + 80 * bright, 0.9) + rng.normal(0, 6, SHAPE))


@pytest.mark.parametrize("sigma", [1, 4, 10])
def test_a_stationary_texture_has_no_light_beyond_doubt(smooth, sigma):
    found = [estimate_lighting(Field(smooth(SHAPE, sigma))) for _ in range(6)]
    assert all(lighting.shading.is_flat or lighting.doubtful for lighting in found)


def test_mild_light_shows_on_a_coarse_texture(smooth):
    drifts = [estimate_lighting(Field(smooth(SHAPE, 7) + 0.7 * X)).drift for _ in range(6)]
    assert sum(drift == pytest.approx(0.4, abs=0.2) for drift in drifts) >= 5


def test_bands_are_not_light(rng):
    for period in range(20, 34):
        bands = np.sin(2 * np.pi * np.arange(SHAPE[1]) / period) + rng.normal(0, 0.4, SHAPE)
        lighting = estimate_lighting(Field(bands))
        assert lighting.doubtful or lighting.drift < 0.1


@pytest.mark.parametrize("shape", [(6000,), (8, 6000), (6000, 8), (40, 48, 56), (3, 200, 200)])
def test_series_strips_and_volumes(smooth, shape):
    truth = smooth(shape, 0.8)
    longest = int(np.argmax(shape))
    ramp = np.linspace(-2, 2, shape[longest]).reshape(-1, *[1] * (len(shape) - longest - 1))
    assert error(lit_evenly(truth + ramp), truth) < 0.08


@pytest.mark.parametrize("shape", [(2,), (40,), (2, 2), (9, 9), (17, 17), (3, 3, 3), (2, 150)])
def test_too_few_pixels_give_even_light(rng, shape):
    assert is_even(rng.normal(size=shape))


def test_constant_and_two_valued_fields_have_even_light(smooth):
    assert is_even(np.full(SHAPE, 7, np.uint8))
    assert is_even(smooth(SHAPE) > X)


def test_lazy_rows_give_the_same_light_as_an_array(smooth):
    image = smooth((1500, 800), 1) + np.linspace(0, 2, 800)
    lazy = Rows(image.shape, image.dtype, lambda start, stop: image[start:stop])
    offsets = [estimate_lighting(Field(values)).shading.offset for values in (image, lazy)]
    assert offsets[0].any()
    assert np.array_equal(*offsets)


def test_colour_keeps_its_hue_and_its_luminance_is_the_field(grey):
    tint = np.array([1.2, 1.0, 0.6])
    colour = (grey * VIGNETTE)[..., None] * tint
    field = Field(luminance(colour), colour=colour)
    even = remove_lighting(field, estimate_lighting(field))
    corrected = whole(even.colour)
    assert np.allclose(luminance(corrected), whole(even.values))
    assert np.allclose(corrected / corrected[..., 1:2], tint)


def test_the_noises_products_are_those_of_its_dense_covariance(rng):
    grid = Grid((3, 4, 2))
    links = len(grid.first)
    noise = Noise(grid, rng.uniform(0.5, 2, grid.size), rng.uniform(0.5, 2, links))
    differences = np.eye(grid.size)[grid.second] - np.eye(grid.size)[grid.first]
    covariance = differences * noise.block_variance @ differences.T
    covariance += np.diag(1 / noise.link_precision)
    columns = rng.normal(size=(links, 3))
    assert noise.products(columns) == pytest.approx(
        columns.T @ np.linalg.solve(covariance, columns)
    )
    cut = replace(noise, link_precision=np.r_[0, noise.link_precision[1:]])
    expected = columns[1:].T @ np.linalg.solve(covariance[1:, 1:], columns[1:])
    assert cut.products(columns) == pytest.approx(expected)
