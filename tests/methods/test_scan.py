"""The default scan, on defects whose outline is known and on textures that have none."""

import numpy as np
import pytest
from scipy import ndimage

from texstat_cli import TexstatError, scan, synth
from texstat_cli.methods.scan import search, tiles
from texstat_cli.methods.scan.findings import Findings, Outline

SHAPE = (320, 384)
Y, X = np.ogrid[:320, :384]


def disc(row, column, radius):
    return np.hypot(Y - row, X - column) < radius


DISC = disc(140, 220, 34)


def overlap(first, second):
    return (first & second).sum() / (first | second).sum()


def alarms(images, **options):
    return sum(bool(scan(image, alpha=0.05, **options).regions) for image in images)


@pytest.mark.parametrize("method", ["texture", "borrowed"])
def test_clean_textures_get_a_region_about_as_often_as_alpha_says(method):
    models = ("gaussian", "discs", "grains", "wold")
    images = (synth(model, 256, seed=seed).image for model in models for seed in range(12))
    assert alarms(images, method=method) <= 5


def test_a_period_that_the_edge_cuts_off_is_no_defect(rng):
    waves = (np.sin(X * step + Y * tilt) for step in (0.3, 0.4, 0.5, 0.6) for tilt in (0, 0.3))
    assert alarms(wave + 0.35 * rng.normal(size=SHAPE) for wave in waves) <= 1


def test_upright_stripes_leave_no_ridge_along_the_edge(rng):
    # Cut where they cross their mean, stripes leave the most behind in a coarse level.
    waves = (np.sin(2 * np.pi * X / period) for period in np.linspace(11, 21, 12))
    assert alarms(wave + 0.35 * rng.normal(size=SHAPE) for wave in waves) <= 1


def test_priebes_scan_expects_stripes_to_vary_but_finds_a_lone_one(smooth):
    stripes = (synth("evanescent", SHAPE, seed=seed, noise=0.3).image for seed in range(16))
    assert alarms(stripes, method="borrowed") <= 3
    assert scan(smooth(SHAPE) + 3 * (abs(Y - 100) < 10), method="borrowed").labels[100, 200]


def test_a_band_of_stripes_is_no_large_part(rng):
    stripes = (rng.normal(size=384) * np.sin(0.55 * Y) for _ in range(12))
    assert alarms(image + 0.25 * rng.normal(size=SHAPE) for image in stripes) <= 2


@pytest.mark.parametrize(
    ("word", "paint"),
    [
        ("darker", lambda smooth: smooth(SHAPE) - 1.5),
        ("more contrast", lambda smooth: 2 * smooth(SHAPE)),
        ("more contrast", lambda smooth: 4 * smooth(SHAPE)),
        ("less contrast", lambda smooth: 0.3 * smooth(SHAPE)),
        ("coarser", lambda smooth: smooth(SHAPE, 3.5)),
        ("finer", lambda smooth: smooth(SHAPE, 0.7)),
    ],
)
def test_a_planted_disc_is_outlined_and_described(smooth, word, paint):
    result = scan(np.where(DISC, paint(smooth), smooth(SHAPE)), pixel_size=2e-6)
    (region,) = result.regions
    assert word in region.differs
    assert overlap(result.labels == 1, DISC) > 0.6
    assert region.area == (result.labels == 1).sum()
    assert region.centroid == pytest.approx(ndimage.center_of_mass(result.labels))
    (box,) = ndimage.find_objects(result.labels)
    assert region.box == tuple((side.start, side.stop) for side in box)
    assert region.peak == result.score[result.labels == 1].max() > 1
    assert region.physical.area == pytest.approx(4e-12 * region.area, abs=0)


@pytest.mark.parametrize(
    "truth", [disc(150, 200, 7), disc(150, 200, 50), disc(150, 200, 90), disc(4, 200, 14)]
)
@pytest.mark.parametrize(("level", "word"), [(-6, "darker"), (6, "brighter")])
def test_the_area_of_a_pore_or_a_chip_is_a_measurement(smooth, truth, level, word):
    (region,) = scan(np.where(truth, level, smooth(SHAPE, 2))).regions
    assert region.area == pytest.approx(truth.sum(), rel=0.05)
    assert region.differs == (word,)


def test_a_stain_that_differs_in_hue_alone_is_found(smooth, rng):
    tint = np.where(DISC, 1, -1)[..., None] * np.array([10, -3.15, -10])
    result = scan(128 + 20 * smooth(SHAPE)[..., None] + tint + rng.normal(size=(*SHAPE, 3)))
    assert [region.differs for region in result.regions] == [("other colour",)]
    assert overlap(result.labels > 0, DISC) > 0.95


def test_rounding_in_the_colour_of_a_grey_picture_is_no_stain(smooth):
    picture = np.repeat(128 + 30 * smooth(SHAPE)[..., None], 3, 2)
    picture[DISC, 0] += 0.1
    assert scan(picture).regions == ()


def test_a_negative_a_gain_and_a_flip_change_nothing(smooth):
    image = smooth(SHAPE, 2) - 1.5 * disc(140, 220, 22)
    plain = scan(image)
    for changed in (-image, 1e-9 * image, 1e6 + 50 * image):
        assert scan(changed).score == pytest.approx(plain.score, abs=0.01)
    flipped = scan(image[::-1].T)
    assert np.log(flipped.p_value) == pytest.approx(np.log(plain.p_value), rel=0.25)
    assert overlap(flipped.labels.T[::-1] > 0, plain.labels > 0) > 0.8


def test_polarity_leaves_out_the_other_kind(smooth):
    dark = disc(100, 100, 10)
    bright = disc(200, 280, 10)
    image = smooth(SHAPE) + 6 * bright - 6 * dark
    for polarity, truth in (("dark", dark), ("bright", bright), ("both", dark | bright)):
        assert overlap(scan(image, polarity=polarity).labels > 0, truth) > 0.9


def test_hot_pixels_are_no_defects_and_hide_none(smooth, rng):
    image = smooth(SHAPE, 2) - 6 * disc(150, 200, 7)
    image[10::40, 20::40] = 100
    assert overlap(scan(image).labels > 0, disc(150, 200, 7)) > 0.9


@pytest.mark.parametrize("count", [1, 4, 10, 25])
def test_like_defects_do_not_hide_each_other(smooth, count):
    centres = np.zeros((640, 640), bool)
    rows, columns = np.divmod(np.arange(count), 5)
    centres[70 + 120 * rows, 70 + 120 * columns] = True
    pores = ndimage.distance_transform_edt(~centres) < 6
    assert len(scan(np.where(pores, -6, smooth((640, 640), 2))).regions) == count


def test_so_many_as_to_be_a_phase_are_counted_and_one_that_is_larger_still_stands_out(rng):
    pores = np.hypot(Y % 40 - 20, X % 48 - 24) < 4
    result = scan(rng.normal(size=SHAPE) - 15 * pores)
    assert (result.verdict, result.phase.count) == ("homogeneous", 64)
    assert result.phase.share == pytest.approx(pores.mean(), rel=0.1)
    assert scan(rng.normal(size=SHAPE) - 15 * (pores | DISC)).labels[140, 220] == 1


def test_two_particles_of_a_sparse_phase_that_touch_are_no_defect(rng):
    spots = (ndimage.distance_transform_edt(rng.random((384, 384)) > 4e-4) <= 4 for _ in range(20))
    assert alarms(spots, no_crop=True) <= 1


def test_a_chance_gap_between_particles_is_no_plain_patch():
    options = {"fraction": 0.3, "radius": 7}
    assert alarms(synth("discs", 256, seed=seed, **options).image for seed in range(20)) <= 4


def test_what_rounding_leaves_of_the_finest_pattern_is_no_line():
    assert scan((X + Y) % 2 * 1.0).regions == ()


@pytest.mark.parametrize("method", ["texture", "borrowed"])
@pytest.mark.parametrize(("word", "sigma", "shift"), [("coarser", 4, 0), ("darker", 1.5, -3)])
def test_a_large_part_is_outlined_whole_even_under_shading(smooth, method, word, sigma, shift):
    part = (X > 170) & (Y > 60)
    image = np.where(part, smooth(SHAPE, sigma) + shift, smooth(SHAPE)) + Y / 200
    result = scan(image, method=method)
    assert word in result.regions[0].differs
    assert overlap(result.labels == 1, part) > 0.9


def test_a_weld_does_not_hide_a_pore_beside_it(smooth):
    image = np.where(Y > 200, smooth(SHAPE, 4), smooth(SHAPE)) - 6 * disc(80, 100, 7)
    labels = scan(image).labels
    assert {labels[80, 100], labels[300, 100]} == {1, 2}


def test_a_scratch_is_a_thin_dark_line_and_min_area_drops_it(smooth):
    scratch = (np.abs(Y - 0.5 * X - 60) < 1.1) & (np.abs(X - 190) < 70)
    image = smooth(SHAPE, 0.8) - 2.7 * scratch
    result = scan(image)
    assert [region.differs for region in result.regions] == [("dark line",)]
    assert overlap(result.labels > 0, scratch) > 0.45
    assert scan(image, min_area=2000).verdict == "homogeneous"


@pytest.mark.parametrize("trend", ["ramp", "vignette"])
def test_shading_raises_no_region(trend):
    options = {"trend": trend, "drift": 1.5, "dtype": "float32"}
    assert alarms(synth("gaussian", 320, seed=seed, **options).image for seed in range(4)) <= 1


def test_a_drift_in_tint_does_not_hide_a_faint_stain(smooth, rng):
    tint = 12 * X / 384 + 2 * disc(140, 220, 20) + smooth(SHAPE)
    picture = 128 + 20 * smooth(SHAPE)[..., None] + tint[..., None] * np.array([1, -0.315, -1])
    assert scan(picture).labels[140, 220] == 1


def test_a_mask_hides_what_is_under_it_and_raises_nothing(smooth):
    result = scan(np.where(DISC, 50, smooth(SHAPE)), mask=~DISC)
    assert result.regions == ()
    assert (np.isnan(result.score) == DISC).all()


def test_a_boolean_image_is_scanned(smooth):
    assert overlap(scan((smooth(SHAPE, 2) > 0.5) | DISC).labels > 0, DISC) > 0.6


@pytest.fixture
def small_tiles(monkeypatch):
    monkeypatch.setattr(tiles, "TILE", 400)


def test_a_region_across_a_seam_is_one_and_a_score_that_is_not_kept_is_the_same(
    smooth, small_tiles, monkeypatch
):
    truth = np.hypot(*np.ogrid[-350:350, -354:346]) < 40
    image = smooth((700, 700)) * (1 + truth)
    kept = scan(image)
    assert len(kept.regions) == 1
    assert overlap(kept.labels > 0, truth) > 0.6
    monkeypatch.setattr(search, "IN_MEMORY", 0)
    assert (scan(image).score == kept.score).all()


def test_a_part_that_fills_most_of_a_tile_is_not_taken_for_its_norm(smooth, small_tiles):
    truth = np.zeros((760, 760), bool)
    truth[:400, :370] = True
    result = scan(np.where(truth, smooth(truth.shape, 3) - 3, smooth(truth.shape)))
    assert len(result.regions) == 1
    assert overlap(result.labels > 0, truth) > 0.95


def test_a_volume_gives_one_region_through_its_slices(smooth):
    volume = smooth((10, 160, 160), 1)
    volume[3:7, 60:90, 70:100] -= 3
    (region,) = scan(volume).regions
    assert region.box[0] == (3, 7)
    assert region.centroid[1:] == pytest.approx((74.5, 84.5), abs=3)


@pytest.mark.parametrize("left", [0, 0.03])
def test_a_blank_slice_is_a_region(smooth, left):
    volume = 128 + 20 * smooth((8, 96, 96))
    volume[5] *= left
    (region,) = scan(volume).regions
    assert (region.box[0], region.differs) == ((5, 6), ("blank slice",))


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"window": 300}, "window of 300"),
        ({"feature": "cv"}, "below zero"),
        ({"stride": 2}, "stride"),
        ({"method": "local", "polarity": "dark"}, "polarity"),
    ],
)
def test_a_wrong_call_names_its_cause(smooth, options, cause):
    with pytest.raises(TexstatError, match=cause):
        scan(smooth(), **options)


def test_a_constant_image_is_refused():
    with pytest.raises(TexstatError, match="constant"):
        scan(np.ones((100, 100)))


def test_a_pass_says_what_it_means(texstat, save):
    assert "No isolated defect found" in texstat("scan", save("a.tif")).out


@pytest.mark.parametrize(
    "flaw", [disc(150, 200, 35), np.abs(Y - 160 - 15 * np.sin(X / 20)) < 2.5], ids=["void", "crack"]
)
def test_a_void_or_a_crack_among_pores_of_its_own_tone_is_found_by_its_size(smooth, rng, flaw):
    dark = (smooth(SHAPE, 2) < -1.8) | flaw
    result = scan(ndimage.gaussian_filter(195 - 160.0 * dark, 0.8) + 5 * rng.normal(size=SHAPE))
    assert len(result.regions) == 1
    assert overlap(result.labels > 0, flaw) > 0.5
    assert result.regions[0].peak > 0.999


def test_the_specks_of_a_skewed_texture_are_no_defects(smooth):
    assert alarms(np.exp(0.9 * smooth((256, 256), 2)) for _ in range(20)) <= 2


def test_a_crack_is_followed_from_the_pore_that_it_starts_at(smooth):
    crack = (np.abs(Y - 160) < 1) & (X > 60) & (X < 300)
    labels = scan(np.where(crack | disc(160, 60, 12), -8, smooth(SHAPE, 1))).labels
    assert (labels[crack] == 1).mean() > 0.9


@pytest.mark.parametrize("side", [6, 40, 200])
@pytest.mark.parametrize("depth", [10, 300, 1e30])
def test_however_gross_a_square_is_its_area_is_its_own(rng, side, depth):
    image = rng.normal(size=(512, 512))
    image[150 : 150 + side, 120 : 120 + side] = -depth
    (region,) = scan(image).regions
    assert (region.area, region.differs[0]) == (pytest.approx(side**2, rel=0.06), "darker")


def test_a_small_defect_in_a_mosaic_is_outlined_by_its_tile_and_not_the_overview(rng, small_tiles):
    for side in (6, 10, 16):
        image = rng.uniform(size=(780, 780))
        image[201 : 201 + side, 301 : 301 + side] = -2.5
        assert [r.area for r in scan(image).regions] == pytest.approx([side**2], rel=0.12)


@pytest.mark.parametrize("side", [102, 150])
def test_a_square_over_the_corners_of_four_tiles_keeps_its_area(rng, small_tiles, side):
    image = rng.uniform(size=(780, 780))
    image[340 : 340 + side, 300 : 300 + side] = -2.5
    # The overview has blocks of 4 pixels, and is right to half of one.
    assert [r.area**0.5 for r in scan(image).regions] == pytest.approx([side], abs=2)


def test_scraps_that_crowd_one_corner_do_not_replace_the_overviews_region():
    def square(start, side):
        box = (slice(start, start + side),) * 2
        return Outline(box, np.ones((side, side), bool), count=1e-6)

    wide = square(0, 200)
    scraps = Findings([square(start, 4) for start in range(30, 60, 5)])
    gathered = search._gathered([scraps], Findings([wide]), [], blur=48)
    assert any(outline is wide for outline in gathered.outlines)
