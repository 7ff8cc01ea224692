import itertools

import numpy as np
import pytest
from scipy import ndimage

from texstat_cli import TexstatError, assess, pool, synth
from texstat_cli.engine import rows
from texstat_cli.engine.field import Band, Field
from texstat_cli.engine.filters import denoised
from texstat_cli.methods.prepare.phases import classify
from texstat_cli.methods.prepare.phases.histogram import otsu_cuts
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
    assert tuple(otsu_cuts(bins, counts, 3)) == best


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
    assert found(imaged(levels, 2)).record.smoothing < noisy.record.smoothing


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


def test_a_lone_pore_in_a_plain_matrix_is_one(imaged):
    truth = np.hypot(*np.mgrid[-100:156, -100:156]) > 12
    assert abs(error(found(imaged(np.where(truth, 180, 80))), truth)) < 0.03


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
    assert np.array_equal(dark.field.values, bright.field.values)
    assert np.array_equal(dark.field.values == 255, ~mask)


@pytest.mark.parametrize("shape", [(300, 200), (50, 48, 40)])
def test_bands_give_what_the_whole_does(pores, imaged, monkeypatch, shape):
    levels = np.where(pores(0.2, shape, 4), 40, np.where(pores(0.4, shape, 4), 120, 200))
    field = Field(imaged(levels, 20), ~pores(0.05, shape))
    classifier = classify.Classifier((80, 160), (40, 120, 200), smoothing=1.0, edge=2)
    whole = classify.classify(field, classifier)
    monkeypatch.setattr(rows, "BAND_PIXELS", 2**12)
    monkeypatch.setattr(classify, "IN_MEMORY", 0)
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


POROSITY = {"threshold": "auto", "phase": 0}


def dense(smooth, imaged):
    return imaged(180 + 3 * smooth((384, 384), 3), 4)


@pytest.mark.parametrize("threshold", ["auto", "auto:3", 110])
def test_a_flawless_field_has_no_pores_and_an_upper_bound(smooth, imaged, threshold):
    result = assess(dense(smooth, imaged), threshold=threshold, phase=0, limit=":1%")
    (phase,) = result.phases
    assert (phase.fraction, result.verdict, result.limit.verdict) == (0, "stationary", "within")
    assert phase.interval == pytest.approx((0, 3 / 1000), abs=1e-4)


def test_the_upper_bound_falls_as_flawless_fields_are_pooled(smooth, imaged):
    pooled = pool([assess(dense(smooth, imaged), **POROSITY) for _ in range(5)], limit=":0.1%")
    assert pooled.phases[0].interval == pytest.approx((0, 3 / 5000), abs=1e-4)
    assert pooled.limit.verdict == "within"


def test_a_label_image_without_the_phase_has_none_of_it(pores):
    assert assess(np.full((200, 200), 255, np.uint8), phase=0).phases[0].fraction == 0
    assert assess(1 + pores(), phase=0).phases[0].fraction == 0
    with pytest.raises(TexstatError, match="no phase 1"):
        assess(255 * pores(), phase=1)


def test_a_field_that_is_all_void_is_not_flawless(imaged):
    assert assess(imaged(np.full((200, 200), 40), 2), **POROSITY).phases[0].fraction == 1


def test_a_level_for_another_bit_depth_does_not_pass_as_no_pores(pores, imaged):
    with pytest.raises(TexstatError, match="own grey scale"):
        assess(16 * imaged(np.where(pores(), 40, 180)).astype(np.uint16), threshold=110, phase=0)


def test_an_etched_texture_is_inconclusive_even_if_it_drifts(smooth, imaged):
    etched = 150 + 18 * smooth((384, 384), 3) * np.linspace(0.5, 1.5, 384)
    result = assess(imaged(etched), **POROSITY, limit=":100%")
    assert (result.verdict, result.limit.verdict) == ("inconclusive", "undecided")
    assert "--examples" in result.reason


@pytest.mark.parametrize(("size", "verdict"), [(4, "outside"), (12, "undecided")])
def test_black_specks_do_not_take_phase_0_from_grey_pores(
    texstat, folder, pores, imaged, size, verdict
):
    """Specks with a peak of their own may be what the user means, and blurred ones have none."""
    grey = pores(0.05, (512, 512), 4)
    specks = np.hypot(*(np.mgrid[:512, :512] % (16 * size) - 8 * size)) < size / 2
    folder("lot", [imaged(np.where(specks, 5, np.where(grey, 100, 180)))])
    words = ("--threshold", "auto", "--phase", 0, "--limit", ":2%", "--format", "json")
    (result,) = texstat("assess", "lot", *words).results
    assert result["phases"][0]["fraction"] == pytest.approx(np.mean(grey | specks), rel=0.15)
    assert result["limit"]["verdict"] == verdict
    assert ("--threshold auto:3" in " ".join(result["warnings"])) == (verdict == "undecided")


def test_the_interval_of_an_overexposed_field_covers_its_pores(pores, imaged):
    dark = pores(0.06, (512, 512))
    result = assess(imaged(np.where(dark, 40, 420), 3, 1.5), **POROSITY)
    assert result.segmentation.clipped
    assert (
        result.phases[0].fraction < 0.8 * dark.mean() < dark.mean() < result.phases[0].interval[1]
    )


def test_a_broad_skewed_phase_is_not_cut_through_its_middle(pores, imaged, smooth):
    ground = pores(0.3, (512, 512), 8)
    powder = 70 + 55 * np.exp(0.6 * smooth((512, 512), 4))
    assert abs(error(found(imaged(np.where(ground, 25, powder), 2)), ~ground)) < 0.05


def test_blue_resin_is_a_phase_beside_a_mineral_as_bright(texstat, folder, pores, imaged):
    resin = pores(0.2, size=5)
    kind = np.where(resin, 0, 1 + pores(0.7, size=5))
    colours = np.array([[70, 150, 205], [165, 135, 100], [228, 225, 215]])
    folder("lot", [imaged(colours[kind])])
    (result,) = texstat("assess", "lot", "--threshold", "auto:3", "--format", "json").results
    blue = min(result["phases"], key=lambda phase: phase["colour"])
    assert blue["fraction"] == pytest.approx(resin.mean(), rel=0.05)
    assert "It is blue" in texstat("assess", "lot", "--threshold", "auto:3").out


def test_sharp_phases_are_filtered_no_more_than_keeps_their_corners(imaged):
    truth = synth("discs", 1024, fraction=0.2, radius=6).image
    truth = truth > truth.min()
    seen = assess(imaged(np.where(truth, 60, 170), 8), threshold="auto", phase=0).phases[0]
    solid = 1 - truth.mean()
    boolean_model = np.pi * 6 * (1 - solid) / (-2 * solid * np.log(solid))
    assert seen.intercept.length == pytest.approx(boolean_model, rel=0.025)
