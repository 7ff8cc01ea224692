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
    assert result.score[wrong].mean() > 2 * result.score[:, 200:].mean()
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
    assert (tmp_path / "good.json").stat().st_size < 4.5e6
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
