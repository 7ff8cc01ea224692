import numpy as np
import pytest
from scipy import ndimage

from texstat_cli import TexstatError, load_reference, make_reference, save_reference, scan, synth
from texstat_cli.methods.scan import pieces, search

SHAPE = (320, 384)
Y, X = np.ogrid[:320, :384]
DISC = np.hypot(Y - 140, X - 220) < 34


def overlap(first, second):
    return (first & second).sum() / (first | second).sum()


@pytest.mark.parametrize("method", ["texture", "borrowed"])
def test_clean_textures_get_a_region_about_as_often_as_alpha_says(method):
    images = (
        synth(model, 256, seed=seed).image
        for model in ("gaussian", "discs", "grains", "wold")
        for seed in range(20)
    )
    assert (
        np.mean([bool(scan(image, alpha=0.05, method=method).regions) for image in images]) < 0.12
    )


@pytest.mark.parametrize(
    ("word", "paint"),
    [
        ("darker", lambda smooth: smooth(SHAPE) - 1.5),
        ("more contrast", lambda smooth: 2 * smooth(SHAPE)),
        ("coarser", lambda smooth: smooth(SHAPE, 3.5)),
        ("finer", lambda smooth: smooth(SHAPE, 0.7)),
    ],
)
def test_a_planted_disc_is_outlined_and_described(smooth, word, paint):
    result = scan(np.where(DISC, paint(smooth), smooth(SHAPE)), pixel_size=2e-6)
    (region,) = result.regions
    assert word in region.differs
    assert overlap(result.labels == 1, DISC) > 0.5
    assert region.area == (result.labels == 1).sum()
    assert region.centroid == pytest.approx(ndimage.center_of_mass(result.labels))
    assert region.box == tuple(
        (side.start, side.stop) for side in ndimage.find_objects(result.labels)[0]
    )
    assert region.peak == result.score[result.labels == 1].max()
    assert region.physical.area == pytest.approx(4e-12 * region.area, abs=0)


def test_many_like_defects_do_not_hide_each_other(smooth):
    spots = np.tile(np.hypot(*np.ogrid[-64:64, -64:64]) < 8, (2, 4))
    assert len(scan(smooth((512, 512), 1) - 4 * np.pad(spots, ((128, 128), (0, 0)))).regions) == 8


@pytest.mark.parametrize("method", ["texture", "borrowed"])
@pytest.mark.parametrize(("word", "sigma", "shift"), [("coarser", 4, 0), ("darker", 1.5, -3)])
def test_a_large_part_is_outlined_whole_even_under_shading(smooth, method, word, sigma, shift):
    part = (X > 170) & (Y > 60)
    result = scan(
        np.where(part, smooth(SHAPE, sigma) + shift, smooth(SHAPE)) + Y / 200, method=method
    )
    assert word in result.regions[0].differs
    assert overlap(result.labels == 1, part) > 0.85


def test_one_defect_is_not_a_difference_all_over(smooth):
    assert (
        len(
            scan(
                smooth(SHAPE) - 4 * DISC,
                reference=make_reference([smooth(SHAPE) for _ in range(5)]),
            ).regions
        )
        == 1
    )


def test_a_scratch_is_a_thin_dark_line_and_min_area_drops_it(smooth):
    scratch = (np.abs(Y - 0.5 * X - 60) < 1.1) & (np.abs(X - 190) < 70)
    image = smooth(SHAPE, 0.8) - 3 * scratch
    result = scan(image)
    assert [region.differs for region in result.regions] == [("dark line",)]
    assert overlap(result.labels > 0, scratch) > 0.35
    assert scan(image, min_area=2000).verdict == "homogeneous"


@pytest.mark.parametrize("trend", ["ramp", "vignette", "patch"])
def test_shading_raises_no_region(trend):
    shaded = [
        synth("gaussian", 384, seed=seed, trend=trend, drift=0.7, dtype="float32").image
        for seed in range(5)
    ]
    assert sum(bool(scan(image).regions) for image in shaded) <= 1


def test_a_mask_hides_what_is_under_it_and_raises_nothing(smooth):
    result = scan(np.where(DISC, 50, smooth(SHAPE)), mask=~DISC)
    assert result.regions == ()
    assert (np.isnan(result.score) == DISC).all()


def test_a_mosaic_gives_one_region_across_a_seam_and_the_same_map_when_it_is_not_kept(
    smooth, monkeypatch
):
    monkeypatch.setattr(pieces, "TILE", 400)
    truth = np.hypot(*np.ogrid[-350:350, -354:346]) < 40
    image = smooth((700, 700)) * (1 + truth)
    kept = scan(image)
    assert len(kept.regions) == 1
    assert overlap(kept.labels > 0, truth) > 0.6
    monkeypatch.setattr(search, "MOST_KEPT", 0)
    assert (scan(image).score == kept.score).all()


def test_a_volume_gives_one_region_through_its_slices(smooth):
    volume = smooth((10, 160, 160), 1)
    volume[3:7, 60:90, 70:100] -= 3
    (region,) = scan(volume).regions
    assert region.box[0] == (3, 7)
    assert region.centroid[1:] == pytest.approx((74.5, 84.5), abs=3)


@pytest.mark.parametrize("method", ["texture", "borrowed"])
def test_a_saved_reference_catches_a_part_that_differs_all_over(smooth, tmp_path, method):
    save_reference(
        make_reference([smooth() for _ in range(6)], method=method), tmp_path / "good.json"
    )
    reference = load_reference(tmp_path / "good.json")
    assert sum(bool(scan(smooth(), reference=reference).regions) for _ in range(10)) <= 1
    assert ("coarser all over",) in [
        region.differs for region in scan(smooth(sigma=1.9), reference=reference).regions
    ]
    assert scan(smooth(SHAPE) - 3 * DISC, reference=reference).labels[140, 220] == 1


def test_a_reference_of_another_depth_or_magnification_is_refused(smooth):
    reference = make_reference([smooth()], pixel_size=1e-6)
    with pytest.raises(TexstatError, match="bit depth"):
        scan(synth("white").image, reference=reference)
    with pytest.raises(TexstatError, match="magnification"):
        scan(smooth(), pixel_size=2e-6, reference=reference)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"window": 300}, "window of 300"),
        ({"feature": "cv"}, "below zero"),
        ({"stride": 2}, "stride"),
    ],
)
def test_a_wrong_call_names_its_cause(smooth, options, cause):
    with pytest.raises(TexstatError, match=cause):
        scan(smooth(), **options)


def test_a_constant_image_is_refused():
    with pytest.raises(TexstatError, match="constant"):
        scan(np.ones((100, 100)))
