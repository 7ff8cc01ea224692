import itertools

import numpy as np
import pytest
from scipy import ndimage

from texstat_cli import TexstatError, assess
from texstat_cli.engine import rows
from texstat_cli.engine.field import Band, Field
from texstat_cli.methods.prepare.phases import classify
from texstat_cli.methods.prepare.phases.filters import denoised
from texstat_cli.methods.prepare.phases.histogram import class_means
from texstat_cli.methods.prepare.phases.stages import segment
from texstat_cli.methods.prepare.specimen import Specimen
from texstat_cli.settings.measure import ThresholdRule


def found(image, threshold="auto", mask=None):
    return segment(Specimen(Field(image, mask)), ThresholdRule.of(threshold))


def error(segmented, truth, phase=0):
    return np.mean(segmented.field.values == phase) / np.mean(truth == phase) - 1


def test_otsus_classes_are_the_best_of_all_divisions(rng):
    counts = rng.integers(1, 50, 12).astype(float)
    bins = np.arange(12)

    def means(cuts):
        return [np.average(part, weights=counts[part]) for part in np.split(bins, cuts)]

    def within(cuts):
        parts = zip(np.split(bins, cuts), means(cuts), strict=True)
        return sum(counts[part] @ (part - mean) ** 2 for part, mean in parts)

    best = min(itertools.combinations(range(1, 12), 2), key=within)
    assert class_means(counts, 3) == pytest.approx(means(best))


def test_otsus_threshold_is_the_best_of_all_levels(pores, imaged):
    image = imaged(np.where(pores(), 80, 180), 20)

    def between(level):
        dark = image <= level
        return dark.mean() * (~dark).mean() * (image[dark].mean() - image[~dark].mean()) ** 2

    assert found(image, "otsu").record.thresholds == (max(range(90, 170), key=between),)


def test_a_rare_phase_in_noise_is_found_where_otsu_owns_up(pores, imaged):
    truth = ~pores(0.005, (512, 512), 4)
    image = imaged(np.where(truth, 180, 80), 14)
    assert abs(error(found(image), truth)) < 0.08
    otsu = assess(image, threshold="otsu").phases[0]
    assert otsu.fraction > 0.3
    assert otsu.interval[0] < 0.005


def test_rare_pores_are_not_lost_to_the_skew_of_their_matrix(pores, imaged, smooth):
    truth = ~pores(0.004, (512, 512))
    matrix = 170 + 14 * np.tanh(smooth((512, 512), 3) - 0.7)
    assert abs(error(found(imaged(np.where(truth, matrix, 40), 3)), truth)) < 0.1


@pytest.mark.parametrize("shape", [(20000,), (384, 384), (64, 64, 64)])
def test_noise_is_filtered_only_as_far_as_needed(pores, imaged, shape):
    truth = ~pores(0.25, shape, 12 if len(shape) == 1 else 4)
    levels = np.where(truth, 150, 110)
    noisy = found(imaged(levels, 16))
    assert abs(error(noisy, truth)) < 0.04
    assert np.mean(noisy.field.values == truth) > 0.95
    assert found(imaged(levels, 2)).record.smoothing == 0


def test_the_filter_shrinks_a_pore_far_less_than_a_gaussian():
    radius = np.hypot(*np.mgrid[-30:31, -30:31])
    pore = 1.0 * (radius <= 9)
    twiced = pore.sum() - np.sum(denoised(Band(pore, None), 3.5) > 0.5)
    gaussian = pore.sum() - np.sum(ndimage.gaussian_filter(pore, 3.5) > 0.5)
    assert abs(twiced) < gaussian / 3


def test_small_blurred_pores_keep_their_area(pores, imaged):
    truth = ~pores(0.02, (512, 512), 2)
    image = imaged(np.where(truth, 180, 80))
    assert np.mean(image <= 130) / np.mean(~truth) < 0.9
    assert abs(error(found(image), truth)) < 0.06


@pytest.mark.parametrize(("blur", "size"), [(0.8, 4), (1.5, 8), (2.5, 14)])
def test_edges_from_dark_to_bright_are_not_the_middle_phase(pores, imaged, blur, size):
    shape = (512, 512)
    truth = np.where(pores(0.15, shape, size), 0, 2 - pores(0.2, shape, size))
    segmented = found(imaged(np.take([40, 120, 200], truth), 4, blur), "auto:3")
    assert [error(segmented, truth, phase) for phase in range(3)] == pytest.approx(
        [0] * 3, abs=0.04
    )


def test_a_vignette_is_taken_out_first(pores, imaged):
    truth = ~pores(0.3, (384, 384), 4)
    y, x = np.mgrid[-1:1:384j, -1:1:384j]
    segmented = found(imaged(np.where(truth, 170, 120) * (1 - 0.18 * (x**2 + y**2))))
    assert np.mean(segmented.field.values == truth) > 0.98


def test_phases_of_one_luminance_are_told_apart_by_colour(pores, imaged):
    tinted = pores(0.3, size=5)
    colours = 160 + np.where(tinted, 1, -1)[..., None] * np.array([30, -9.455, -30])
    two = assess(imaged(colours), threshold="auto")
    assert min(p.fraction for p in two.phases) == pytest.approx(tinted.mean(), abs=0.005)
    dark = pores(0.2)
    colours[dark] = 50
    darkest, *others = assess(imaged(colours), threshold="auto:3").phases
    assert darkest.fraction == pytest.approx(dark.mean(), abs=0.01)
    assert min(p.fraction for p in others) == pytest.approx(np.mean(tinted & ~dark), abs=0.01)


def test_one_speck_of_dirt_on_a_texture_is_no_phase(smooth, imaged):
    levels = 170 + 12 * smooth(sigma=4)
    levels[100:125, 100:125] = 30
    segmented = found(imaged(levels, 2))
    assert np.mean(segmented.field.values == 0) > 0.3
    assert not segmented.record.separate


def test_a_lone_pore_in_a_plain_matrix_is_one(imaged):
    truth = np.hypot(*np.mgrid[-100:156, -100:156]) > 12
    assert abs(error(found(imaged(np.where(truth, 180, 80))), truth)) < 0.03


@pytest.mark.parametrize("noise", [0, 5])
def test_nothing_but_noise_is_refused(imaged, noise):
    with pytest.raises(TexstatError, match="only one phase"):
        found(imaged(np.full((200, 200), 100), noise))


@pytest.mark.parametrize(
    "change", [lambda v: 257 * v.astype(np.uint16), lambda v: 1e-9 * v, lambda v: v + 1e9]
)
def test_the_grey_scale_does_not_matter(pores, imaged, change):
    image = imaged(np.where(pores(), 80, 180))
    assert np.mean(found(change(image)).field.values == found(image).field.values) > 0.995


def test_masked_pixels_touch_nothing(pores, imaged):
    image = imaged(np.where(pores(size=4), 110, 150), 16)
    mask = np.hypot(*np.mgrid[-128:128, -128:128]) < 120
    dark, bright = (found(np.where(mask, image, fill), mask=mask) for fill in (0, 255))
    assert dark.record.smoothing > 0
    assert np.array_equal(dark.picture()[:], bright.picture()[:])
    assert np.array_equal(dark.picture()[:] == 255, ~mask)


@pytest.mark.parametrize("shape", [(300, 200), (50, 48, 40)])
def test_bands_give_what_the_whole_does(pores, imaged, monkeypatch, shape):
    levels = np.where(pores(0.2, shape, 4), 40, np.where(pores(0.4, shape, 4), 120, 200))
    field = Field(imaged(levels, 20), ~pores(0.05, shape))
    classifier = classify.Classifier((80, 160), (40, 120, 200), smoothing=1.0, edge=2)
    whole = classify.classify(field, classifier)
    monkeypatch.setattr(rows, "BAND_PIXELS", 2**12)
    monkeypatch.setattr(classify, "MOST_KEPT", 0)
    lazy = classify.classify(field, classifier)
    assert isinstance(lazy.values, rows.Rows)
    assert np.array_equal(rows.whole(lazy.values), whole.values)
    assert np.array_equal(rows.whole(lazy.mask), field.mask)


def test_a_large_field_is_calibrated_on_tiles(pores, imaged):
    truth = np.tile(~pores(0.1, (300, 350)), (4, 4))
    assert abs(error(found(imaged(np.where(truth, 180, 80))), truth)) < 0.02


def test_given_levels_count_the_thresholds_below(rng):
    image = rng.integers(0, 200, (64, 64)).astype(np.uint8)
    segmented = found(image, (60, 130.5))
    assert np.array_equal(segmented.field.values, np.digitize(image, [60, 130.5], right=True))
    assert segmented.doubts is None


def test_doubt_is_slight_on_a_clean_image_and_covers_an_unclear_one(pores, imaged, smooth):
    truth = pores(0.3, (512, 512), 4)
    clean = assess(imaged(np.where(truth, 80, 180)), threshold="auto").phases[0]
    assert max(clean.doubt) < 0.01
    etched = np.where(truth, 120, 140) + 9 * smooth((512, 512), 2)
    unclear = assess(imaged(etched, 2), threshold="auto", phase=0)
    (phase,) = unclear.phases
    assert phase.interval[0] < truth.mean() < phase.sampling_interval[0]
    assert unclear.estimate.interval == phase.interval


def test_noise_alone_is_not_doubt(pores, imaged):
    image = imaged(np.where(pores(0.005, (512, 512), 4), 80, 180), 14)
    assert max(found(image).doubts[0]) < 0.003


@pytest.mark.parametrize("threshold", ["auto:1", "auto:7", "best", [130, 60], [], np.nan])
def test_a_threshold_that_means_nothing_is_refused(threshold):
    with pytest.raises(TexstatError, match="threshold must"):
        assess(np.eye(50), threshold=threshold)


@pytest.mark.parametrize("solids", [(160, 205), (130, 240)])
def test_rare_pores_are_phase_0_beside_two_solid_phases(pores, imaged, solids):
    dark = pores(0.02, (400, 400), 4)
    image = imaged(np.where(dark, 25, np.where(pores(0.4, (400, 400), 6), *solids)))
    result = assess(image, threshold="auto")
    assert result.phases[0].fraction == pytest.approx(dark.mean(), rel=0.15)
    assert result.segmentation.peaks == 3


def test_hot_pixels_are_not_a_phase(pores, imaged, rng):
    dark = pores(0.1)
    image = 16 * imaged(np.where(dark, 40, 190)).astype(np.uint16)
    image[tuple(rng.integers(0, 256, (2, 30)))] = 65535
    result = assess(image, threshold="auto")
    assert result.phases[0].fraction == pytest.approx(dark.mean(), rel=0.05)


def test_the_doubt_covers_pores_with_bright_rims(pores, imaged):
    dark = pores(0.05, (512, 512), 2.5)
    rims = 110 * np.exp(-ndimage.distance_transform_edt(~dark) / 2.5)
    phase = assess(imaged(np.where(dark, 30, 120 + rims), blur=1), threshold="auto").phases[0]
    assert phase.fraction < dark.mean() < phase.fraction + phase.doubt[1]


def test_a_texture_with_no_phases_does_not_pass_as_half_pores(smooth, imaged):
    result = assess(imaged(190 + 5 * smooth((512, 512), 3)), threshold="auto")
    assert result.verdict == "inconclusive"
    assert "no pores" in result.reason
