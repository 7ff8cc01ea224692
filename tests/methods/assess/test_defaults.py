"""With no tolerance, a check fails on drift that would change a measurement, and says why."""

import re

import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view
from scipy import ndimage, special

from texstat_cli import assess, synth
from texstat_cli.methods.assess.regions import locate

SHAPE = (384, 512)
Y = np.linspace(-1, 1, SHAPE[0])[:, None]
X = np.linspace(-1, 1, SHAPE[1])


def vignetted(image, drift):
    bowl = -(X**2) - Y**2
    return image * (1 + drift * image.std() / image.mean() * (bowl - bowl.mean()) / bowl.std())


@pytest.fixture
def pores(smooth):
    """True in a fraction that runs from the top to the bottom."""

    def make(top, bottom, shape=SHAPE):
        return smooth(shape) < special.ndtri(np.linspace(top, bottom, shape[0]))[:, None]

    return make


@pytest.fixture
def imaged(rng):
    def make(dark):
        return ndimage.gaussian_filter(180 - 100.0 * dark, 0.7) + rng.normal(0, 5, dark.shape)

    return make


@pytest.fixture
def grey(smooth):
    return 128 + 20 * smooth(SHAPE)


def test_a_mild_vignette_passes_and_is_called_lighting(grey):
    result = assess(vignetted(grey, 0.35))
    assert (result.verdict, result.mean.tolerated) == ("stationary", True)
    assert (result.mean.cause, result.lighting.strength) == ("lighting", "slight")
    assert result.lighting.drift == pytest.approx(0.35, abs=0.05)


@pytest.mark.parametrize("tolerance", [0, 0.2])
def test_a_stated_tolerance_bounds_the_lighting_too(grey, tolerance):
    assert assess(vignetted(grey, 0.35), tolerance=tolerance).verdict == "nonstationary"


def test_strong_shading_fails_as_lighting_with_its_range_in_grey_levels(grey):
    mean = assess(grey + 40 * X).mean
    assert (mean.verdict, mean.cause) == ("nonstationary", "lighting")
    # The blocks at each end are centred a twelfth of the way in.
    assert mean.range == pytest.approx((128 - 40 * 5 / 6, 128 + 40 * 5 / 6), abs=4)


def test_an_even_image_has_no_cause(grey):
    result = assess(grey)
    assert (result.mean.cause, result.lighting.strength) == (None, "even")


def test_the_gain_of_a_vignette_is_not_a_drift_in_contrast(pores, rng):
    image = np.where(pores(0.5, 0.5), 40, 200) + rng.normal(0, 4, SHAPE)
    result = assess(vignetted(image, 0.35))
    assert result.variance.drift > 0.18
    assert (result.variance.verdict, result.mean.cause) == ("stationary", "lighting")


def test_contrast_that_drifts_alone_is_not_excused_as_lighting(smooth):
    result = assess(vignetted(128 + 20 * smooth(SHAPE) * (1 + 0.6 * X), 0.3))
    assert result.variance.verdict == "nonstationary"


@pytest.mark.parametrize(("top", "bottom"), [(0.02, 0.1), (0.15, 0.3)])
def test_graded_porosity_under_a_vignette_is_the_material(pores, imaged, top, bottom):
    dark = pores(top, bottom)
    mean = assess(vignetted(imaged(dark), 0.3)).mean
    assert (mean.verdict, mean.cause, mean.phase) == ("nonstationary", "material", "dark")
    blocks = sliding_window_view(dark, (76, 104))[::4, ::4].mean((2, 3))
    assert mean.phase_range == pytest.approx((blocks.min(), blocks.max()), abs=0.015)
    assert (mean.place.lowest.split()[0], mean.place.highest.split()[0]) == ("top", "bottom")


def test_graded_porosity_is_found_where_noise_merges_the_peaks(smooth, rng):
    dark = smooth(SHAPE, 2.5) < special.ndtri(np.linspace(0.1, 0.35, SHAPE[0]))[:, None]
    mean = assess(rng.normal(np.where(dark, 110, 150), 13)).mean
    assert (mean.verdict, mean.cause, mean.phase) == ("nonstationary", "material", "dark")


def test_a_phase_is_judged_against_its_own_fraction(pores):
    slight, doubled = (assess(pores(f, f + 0.04, (1024, 1024))).mean for f in (0.28, 0.02))
    assert (slight.tolerated, doubled.verdict) == (True, "nonstationary")


def test_the_range_is_that_of_the_rarer_phase_in_real_blocks(pores):
    dark = pores(0.1, 0.4, (384, 384))
    check = assess(~dark).mean
    blocks = sliding_window_view(dark, (76, 76))[::4, ::4].mean((2, 3))
    assert check.quantity == "phase 0"
    assert check.range == pytest.approx((blocks.min(), blocks.max()))
    assert check.range == (np.nanmin(check.values), np.nanmax(check.values))


def test_a_drift_must_clear_its_limit_by_its_own_error(pores):
    """The true drift is 0.12 of the fraction, just under the limit of 0.125."""
    found = [assess(pores(0.158, 0.242), checks="mean").verdict for _ in range(40)]
    assert found.count("nonstationary") < 10


def test_a_threshold_that_the_light_has_moved_is_blamed_on_the_light(smooth, imaged):
    image = imaged(smooth(SHAPE) < -0.8) * (1 + 0.3 * X)
    mean = assess(image, threshold=130).mean
    assert (mean.verdict, mean.cause) == ("nonstationary", "lighting")


@pytest.mark.parametrize(("bottom", "verdict"), [(0.2, "stationary"), (0.7, "nonstationary")])
def test_phases_that_differ_only_in_hue_are_judged(grey, pores, bottom, verdict):
    tint = np.where(pores(0.2, bottom), 1, -1)[..., None] * np.array([30, -9.455, -30])
    assert assess(grey[..., None] + tint).verdict == verdict


def test_a_faint_colour_cast_passes(grey):
    assert assess(grey[..., None] + X[:, None] * np.array([4, 0, -4])).verdict == "stationary"


@pytest.mark.parametrize("contrast", [0, 0.6])
@pytest.mark.parametrize("place", [(100, 200), (0, 0)])
def test_one_hot_pixel_changes_nothing(smooth, contrast, place):
    image = (1000 + 30 * smooth(SHAPE) * (1 + contrast * X)).astype(np.uint16)
    clean = assess(image)
    image[place] = 65535
    hot = assess(image)
    assert (hot.verdict, hot.left_out[0].kind) == (clean.verdict, "hot pixels")
    assert hot.variance.drift == pytest.approx(clean.variance.drift, abs=1e-3)


def test_rare_bright_particles_are_not_hot_pixels(grey):
    grey[50:53, 50:53] = 5000
    assert assess(grey).left_out == ()


def test_a_few_fibres_on_a_fine_texture_are_inconclusive(smooth):
    fibres = np.hypot((X * 1.5) % 1 - 0.5, (Y * 1.2) % 1 - 0.5) < 0.35
    result = assess(3 * fibres + smooth(SHAPE, 1), no_crop=True)
    assert result.estimate.ranges_in_view > 50
    assert (result.verdict, result.p_value) == ("inconclusive", None)


def test_a_few_grains_that_differ_only_in_colour_are_inconclusive(grey):
    tint = 25 * synth("grains", SHAPE, diameter=80, level=0, contrast=1, dtype="float32").image
    image = grey[..., None] + tint[..., None] * np.array([1, -0.315, -1])
    assert assess(image, no_crop=True).verdict == "inconclusive"


def test_the_outlines_of_a_few_grains_are_inconclusive(rng):
    def outlines(seed):
        grains = synth("grains", SHAPE, diameter=170, dtype="float32", seed=seed).image
        return rng.normal(150 - 60.0 * (ndimage.morphological_gradient(grains, 3) > 0), 2)

    verdicts = [assess(outlines(seed), no_crop=True).verdict for seed in range(6)]
    assert verdicts.count("stationary") <= 1


@pytest.mark.parametrize("tilt", [0, 0.4])
def test_a_layer_is_not_excused_as_one_large_feature(smooth, tilt):
    layer = np.abs(Y + tilt * X - 0.2) < 0.07
    mean = assess(smooth(SHAPE, 1) + 8 * layer, no_crop=True).mean
    assert (mean.verdict, mean.cause) == ("nonstationary", "material")


def test_a_patch_is_not_excused_as_one_large_feature(smooth):
    image = smooth(SHAPE, 1) + 8 * (np.hypot(X, Y) < 0.4)
    assert assess(image, no_crop=True).verdict == "nonstationary"


def test_many_stripes_are_not_layers(smooth):
    found = [assess(smooth((256, 256), 0.6) + 3 * smooth((256,), 2.5)) for _ in range(10)]
    assert "nonstationary" not in {result.verdict for result in found}


def test_a_few_smooth_waves_are_not_layers(smooth):
    assert {assess(smooth((160, 160), (12, 60))).verdict for _ in range(10)} == {"inconclusive"}


@pytest.mark.parametrize("height", [2, 10, 100])
def test_a_step_in_a_series_fails_however_high(rng, height):
    assert assess(rng.normal(height * (np.arange(300) > 100))).verdict == "nonstationary"


def test_a_series_gets_the_pure_test(rng):
    assert assess(rng.normal(np.linspace(0, 0.3, 20000))).verdict == "nonstationary"


def test_the_two_extremes_are_never_in_one_place():
    trend = np.zeros((12, 12))
    trend[-1, 0] = 1
    trend[-2, 1] = -1
    place = locate(trend)
    assert (place.highest, place.lowest) == ("bottom left", "elsewhere")


def test_the_terminal_gives_the_users_units_and_advises_correct_only_for_light(texstat, pores):
    np.save("graded.npy", ~pores(0.12, 0.36))
    np.save("shaded.npy", synth("grains", trend="vignette", drift=1.2, dtype="float32").image)
    graded, shaded = (
        " ".join(texstat("assess", f"{n}.npy").out.split()) for n in ("graded", "shaded")
    )
    assert re.search(r"Phase 0 runs from 1\d% at the top.* to 3\d% at the bottom", graded)
    assert ("texstat correct" in graded, "texstat correct" in shaded) == (False, True)


def test_one_agglomerate_leaves_a_field_unrepresentative(pores):
    lump = np.hypot(X + 0.6, Y + 0.6) < 0.2
    assert assess(pores(0.12, 0.12)).verdict == "stationary"
    result = assess(pores(0.12, 0.12) | lump)
    assert result.verdict != "stationary"


def test_a_thin_band_leaves_a_field_unrepresentative(grey):
    result = assess(grey + 22 * (np.abs(X + 0.3 * Y) < 0.04))
    assert (result.verdict, "one band" in result.reason) == ("inconclusive", True)


def test_a_cluster_is_placed(grey):
    result = assess(grey + 32 * (np.hypot(X + 0.6, Y + 0.6) < 0.2))
    assert (result.verdict, "one cluster (top left)" in result.reason) == ("inconclusive", True)


@pytest.mark.parametrize("angles", [(20, 60), (0, 90)])
def test_direction_alone_is_reported_and_fails_only_a_tolerance(angles):
    halves = [synth("gaussian", 384, length=2, anisotropy=3, angle=a, seed=a).image for a in angles]
    structure = assess(np.hstack(halves)).structure
    assert (structure.quantity, structure.tolerated) == ("direction", True)
    assert assess(np.hstack(halves), tolerance=0.1).verdict == "nonstationary"


def test_a_faint_tint_on_a_faint_texture_passes(smooth):
    tint = 2 * np.sign(X + 0 * Y)[..., None] * [1, -0.3, 0]
    assert assess(128 + 1.5 * smooth(SHAPE)[..., None] + tint).verdict == "stationary"


def test_two_layers_fail_although_their_pores_are_even(pores, rng):
    image = rng.normal(np.where(pores(0.1, 0.1), 20, np.where(Y > 0, 150, 220)), 4)
    assert assess(image).verdict == "nonstationary"
    assert assess(image, threshold=80, phase=0, limit=":20%").verdict == "nonstationary"


def test_a_deep_vignette_fails_however_high_the_contrast(smooth, rng):
    radius = np.hypot(*np.ogrid[-1:1:384j, -1:1:384j]) / np.sqrt(2)
    truth = rng.normal(np.where(smooth((384, 384)) > 0, 220, 30), 4)
    result = assess(truth * (1 - 0.8 * radius**2))
    assert (result.mean.verdict, result.mean.cause) == ("nonstationary", "lighting")
