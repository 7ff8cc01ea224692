"""Known-good parts supply the norm and the threshold."""

import numpy as np
import pytest

from texstat_cli import TexstatError, load_reference, make_reference, save_reference, scan, synth
from texstat_cli.methods.scan.reference.pixels import unpacked

Y, X = np.ogrid[:256, :256]
DISC = np.hypot(Y - 100, X - 150) < 25


@pytest.mark.parametrize("method", ["texture", "borrowed"])
def test_a_saved_reference_catches_a_defect_and_a_difference_all_over(smooth, tmp_path, method):
    save_reference(make_reference([smooth() for _ in range(6)], method=method), tmp_path / "g.json")
    reference = load_reference(tmp_path / "g.json")
    assert sum(bool(scan(smooth(), reference=reference).regions) for _ in range(8)) <= 1
    coarser = scan(smooth(sigma=1.9), reference=reference)
    assert ("coarser all over",) in [region.differs for region in coarser.regions]
    (region,) = scan(smooth() - 3 * DISC, reference=reference).regions
    assert region.centroid == pytest.approx((100, 150), abs=4)


def test_what_every_good_part_has_is_no_defect(smooth):
    def part():
        return smooth() - 6 * (np.hypot(Y - 60, X - 60) < 6)

    assert scan(part()).regions
    assert not scan(part(), reference=make_reference([part() for _ in range(8)])).regions


def test_the_good_parts_say_which_side_of_a_part_is_wrong(smooth):
    reference = make_reference([smooth() for _ in range(4)])
    wrong = np.broadcast_to(X < 170, (256, 256))
    result = scan(np.where(wrong, smooth(sigma=(1, 4)), smooth()), reference=reference)
    assert result.score[wrong].mean() > 1 > result.score[:, 200:].mean()
    assert result.labels[128, 60]


def test_a_layer_that_every_good_part_has_is_no_defect(smooth):
    def part():
        return np.where(X < 100, smooth(sigma=(0.7, 3)), smooth())

    assert scan(part()).regions
    assert not scan(part(), reference=make_reference([part() for _ in range(6)])).regions


def test_a_part_of_another_hue_all_over_is_found(smooth):
    def part(red):
        return (
            100
            + 10 * smooth()[..., None]
            + np.array([red, -0.315 * red, -red])
            + smooth((256, 256, 3))
        )

    (region,) = scan(part(15), reference=make_reference([part(5) for _ in range(4)])).regions
    assert region.differs == ("other colour all over",)


def test_a_reference_keeps_true_pixels_within_a_few_megabytes(rng, tmp_path):
    images = [rng.integers(0, 2**16, (700, 900), np.uint16) for _ in range(5)]
    save_reference(make_reference(images), tmp_path / "good.json")
    assert (tmp_path / "good.json").stat().st_size < 4.2e6 + 0.7e6  # the pixels, and the memory
    kept = unpacked(load_reference(tmp_path / "good.json").pixels)
    assert len(kept) == 4
    assert (kept[1].values == images[1][36:663, 136:763]).all()


def test_a_reference_of_another_depth_or_magnification_is_refused(smooth):
    reference = make_reference([smooth()], pixel_size=1e-6)
    with pytest.raises(TexstatError, match="bit depth"):
        scan(synth("white").image, reference=reference)
    with pytest.raises(TexstatError, match="magnification"):
        scan(smooth(), pixel_size=2e-6, reference=reference)


@pytest.mark.parametrize(("made", "asked"), [("borrowed", "texture"), ("texture", "local")])
def test_a_method_that_contradicts_the_reference_is_an_error(smooth, made, asked):
    with pytest.raises(TexstatError, match=f"made with method {made}, not {asked}"):
        scan(smooth(), reference=make_reference([smooth()], method=made), method=asked)


@pytest.mark.parametrize(("method", "width"), [("texture", 1500), ("borrowed", 256)])
def test_the_overview_accepts_a_layer_that_every_good_part_has(smooth, method, width):
    shape = (256, width)

    def part():
        return np.where(Y < 100, smooth(shape, sigma=(1, 6)) + 3, smooth(shape))

    def large(result):
        return [region for region in result.regions if region.area > 0.1 * 256 * width]

    assert large(scan(part(), method=method))
    reference = make_reference([part() for _ in range(4)], method=method)
    assert not large(scan(part(), reference=reference))


@pytest.mark.parametrize("degrees", [5, 10, 20])
def test_a_brushed_part_may_lie_askew(degrees):
    def part(angle, seed):
        return synth("gaussian", 256, length=2, anisotropy=6, angle=angle, seed=seed).image

    reference = make_reference([part(0, seed) for seed in range(10)])
    assert (
        sum(bool(scan(part(degrees, seed), reference=reference).regions) for seed in range(10, 16))
        <= 1
    )
    assert scan(part(90, 20), reference=reference).regions


def test_highlights_that_vary_do_not_hide_a_crack(smooth, rng):
    def part():
        spot = np.hypot(Y - rng.uniform(40, 216), X - rng.uniform(40, 216)) < 10
        return smooth() + rng.uniform(2, 30) * spot

    reference = make_reference([part() for _ in range(16)])
    crack = np.broadcast_to(np.abs(X - 128) < 2, (256, 256))
    assert scan(part() - 12 * crack, reference=reference).labels[crack].astype(bool).mean() > 0.7


def test_alpha_is_the_rate_among_good_parts(smooth):
    reference = make_reference([smooth((128, 128)) for _ in range(30)])
    flagged = [scan(smooth((128, 128)), reference=reference, alpha=0.2).regions for _ in range(100)]
    assert 6 <= sum(map(bool, flagged)) <= 35


def test_a_bad_part_among_the_good_is_named_with_the_least_rate(texstat, save, smooth):
    for index in range(12):
        save(f"good/{index}.tif", smooth() - 8 * DISC * (index == 7))
    out = texstat("scan", "--reference", "good", "--save-reference", "good.json").out
    assert "may be bad parts: good/7.tif." in out
    assert "12 good images cannot show a rate of false alarms under 8%" in out


def test_a_batch_that_mostly_fails_is_sent_to_a_reference(texstat, save, smooth):
    for index in range(6):
        save(f"parts/{index}.tif", smooth() - 8 * DISC)
    assert "--reference" in texstat("scan", "parts").out
    assert "--reference" not in texstat("scan", "parts", "--reference", "parts").out


def test_a_region_has_its_greatest_width(smooth):
    bar = (np.abs(Y - 100) < 15) & (np.abs(X - 150) < 40)
    (region,) = scan(smooth() - 20 * bar, pixel_size=2e-6).regions
    assert region.width == pytest.approx(np.hypot(29, 79), abs=1.5)
    assert region.physical.width == pytest.approx(2e-6 * region.width)


def test_a_patch_of_another_texture_is_found_as_it_is_without_a_reference(smooth):
    reference = make_reference([smooth() for _ in range(10)])
    part = np.where(np.hypot(Y - 100, X - 150) < 36, smooth(sigma=3), smooth())
    assert scan(part, reference=reference).labels[100, 150]
