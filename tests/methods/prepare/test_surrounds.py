"""Resin, air, padding and frames are left out, and nothing of the specimen's own."""

import numpy as np
import pytest
import tifffile
from scipy import ndimage

from texstat_cli.engine.field import Field
from texstat_cli.engine.rows import Rows
from texstat_cli.methods.prepare.outline.search import find_specimen
from texstat_cli.report.views.specimen import left_out_sentence
from texstat_cli.results.specimen import LeftOut

Y, X = np.mgrid[:320, :400]
CORE = np.hypot(Y - 158, X - 203) < 150
BELOW = 90 + 6 * np.sin(X / 20) < Y
TURNED = (abs(X - 200 + 0.2 * (Y - 160)) < 170) & (abs(Y - 160 - 0.2 * (X - 200)) < 125)
STITCHED = (Y >= 80) | (X >= 100)


def assert_outlines(field, inside, kind, lost=0.07):
    assert [part.kind for part in field.left_out] == [kind]
    assert np.mean(field.mask[~inside]) <= 0.002
    assert np.mean(~field.mask[inside]) <= lost
    assert field.left_out[0].share == pytest.approx(np.mean(~field.mask), abs=0.01)


@pytest.mark.parametrize(
    ("inside", "level", "kind"),
    [
        (CORE, 80, "air"),
        (CORE, 245, "air"),
        (np.hypot(Y - 160, X - 200) < 205, 80, "air"),
        (
            np.hypot(Y - 160, X - 200) < 140 + 7 * np.sin(7 * np.arctan2(Y - 160, X - 200)),
            80,
            "air",
        ),
        (BELOW, 45, "resin"),
        (BELOW & BELOW[::-1], 45, "resin"),
        (0.3 * X + Y > 140, 45, "resin"),
    ],
    ids=[
        "core",
        "bright air",
        "cropped core",
        "wavy core",
        "surface",
        "sheet",
        "oblique",
    ],
)
def test_a_surround_is_left_out(studio, inside, level, kind):
    assert_outlines(studio.outlined(studio.mounted(inside, level)), inside, kind)


def test_resin_is_named_after_its_side(studio):
    picture = studio.mounted(BELOW, 45)
    sides = [studio.outlined(np.rot90(picture, turn)).left_out[0].sides for turn in range(4)]
    assert sides == [("top",), ("left",), ("bottom",), ("right",)]


def test_gain_and_offset_do_not_move_the_outline(studio):
    picture = studio.mounted(CORE, 80)
    scaled = picture * 16.0 - 2000
    assert np.array_equal(studio.outlined(scaled).mask, studio.outlined(picture).mask)


def test_mottled_resin_and_its_filler_are_left_out(studio):
    mottled = 40 + 10 * studio.smooth(3)
    filled = np.where(studio.pores(0.06, 1.5), 130, 45)
    for resin in (mottled, filled):
        assert_outlines(studio.outlined(studio.mounted(BELOW, resin)), BELOW, "resin")


def test_resin_is_told_from_a_blue_substrate_as_dark(studio):
    colours = np.array([[45, 45, 45], [220, 220, 220], [20, 35, 170]])
    layers = colours[BELOW.astype(int) + (Y > 150)]
    picture = studio.stored(layers + 8 * (BELOW * studio.smooth())[..., None])
    assert_outlines(studio.outlined(picture), BELOW, "resin")


def test_no_blurred_rim_is_left(studio):
    rising = ndimage.gaussian_filter(CORE.astype(float), 2)
    picture = studio.stored(rising * studio.grey() + studio.rng.normal(15, 3, CORE.shape))
    assert rising[studio.outlined(picture).mask].min() > 0.85


@pytest.mark.parametrize("fraction", [0.05, 0.3, 0.7])
def test_open_pores_stay_in_a_segmented_core(studio, fraction):
    """A mere flood from the border would lose them, and a closing alone favours the solid."""
    errors = []
    for _ in range(6):
        pores = studio.pores(fraction)
        mask = studio.outlined((CORE & ~pores).astype(np.uint8)).mask
        assert not mask[~CORE].any()
        errors.append(pores[mask].mean() / pores[CORE].mean() - 1)
    assert abs(np.mean(errors)) < 0.01


def test_a_void_that_opens_to_the_air_stays_in_its_core(studio):
    void = np.hypot(Y - 158, X - 340) < 16
    assert studio.outlined(CORE & ~void & ~studio.pores(0.3)).mask[158, 325:345].all()


@pytest.mark.parametrize("level", [0, 128, 255])
@pytest.mark.parametrize("inside", [TURNED, STITCHED], ids=["turned", "stitched"])
def test_padding_of_any_level_is_left_out(studio, inside, level):
    picture = np.where(inside, studio.grey(), level).astype(np.uint8)
    assert_outlines(studio.outlined(picture), inside, "padding", lost=0.03)


def test_padding_is_found_in_a_jpeg(studio):
    assert_outlines(studio.outlined(studio.jpeg(studio.porous() * TURNED)), TURNED, "padding")


def test_air_is_found_within_a_reconstruction_circle(studio):
    inside = np.hypot(Y - 158, X - 203) < 115
    field = studio.outlined(studio.mounted(inside, 80) * CORE)
    assert [part.kind for part in field.left_out] == ["padding", "air"]
    assert not field.mask[~inside].any()
    assert field.mask[inside].mean() > 0.9


@pytest.mark.parametrize("thickness", [1, 2, 30])
@pytest.mark.parametrize("level", [0, 255])
@pytest.mark.parametrize("lossy", [False, True])
def test_a_frame_is_cut_to_the_pixel(studio, thickness, level, lossy):
    picture = np.pad(studio.porous(), thickness, constant_values=level)
    field = studio.outlined(studio.jpeg(picture) if lossy else picture)
    assert_outlines(field, np.pad(np.ones(studio.shape, bool), thickness), "frame", lost=0)


def test_frames_within_frames(studio):
    picture = np.pad(np.pad(studio.porous(), 2), 12, constant_values=255)
    assert np.array_equal(studio.outlined(picture).mask, np.pad(Y >= 0, 14))


def test_a_white_margin_round_a_white_matrix(studio):
    picture = np.pad(~studio.pores(), 20, constant_values=True)
    assert_outlines(studio.outlined(picture), np.pad(Y >= 0, 20), "frame", lost=0.01)


@pytest.mark.parametrize("axis", range(3))
def test_a_leaning_cylinder_along_any_axis(studio, axis):
    z, y, x = np.ogrid[:48, :100, :110]
    inside = np.moveaxis(np.hypot(y - 50, x - 50 - 0.2 * z) < 45, 0, axis)
    pores = studio.pores(0.2, 1.2, inside.shape)
    field = studio.outlined((inside & ~pores).astype(np.uint8))
    assert_outlines(field, inside, "air", lost=0.17)
    assert pores[field.mask].mean() == pytest.approx(pores[inside].mean(), rel=0.03)


def test_a_blank_slice_stays_in_sight(studio):
    inside = np.broadcast_to(CORE[::4, ::4], (40, 80, 100))
    cylinder = studio.grey(inside.shape) * inside
    cylinder[7] = 0
    assert studio.outlined(cylinder).mask[7, 40, 50]
    block = studio.grey((40, 80, 100))
    block[0] = 0
    assert studio.outlined(block).left_out == ()


OWN = {
    "sparse pores": lambda s: s.porous(0.01),
    "a pore cut by the edge": lambda s: s.mounted(np.hypot(Y, X - 200) > 70, 80),
    "a chip at a corner": lambda s: s.mounted(np.hypot(Y, X) > 70, 45),
    "voids at every corner": lambda s: s.mounted(
        np.hypot(abs(Y - 160) - 160, abs(X - 200) - 200) > 80, 45
    ),
    "a saturated matrix": lambda s: s.imaged(np.where(s.pores(0.05, 3), 40, 420)),
    "a black chip": lambda s: s.grey() * (np.hypot(Y, X) > 60),
    "a plain bright layer": lambda s: s.mounted(BELOW, 220),
    "a saturated layer": lambda s: np.where(BELOW, s.porous(), 255),
    "a layer less dark than the pores": lambda s: s.mounted(BELOW, 115),
    "a dark layer with a texture": lambda s: s.stored(s.grey() + np.where(BELOW, 50, -50)),
    "a pore-free layer": lambda s: s.pores() & BELOW,
    "a vignette": lambda s: s.stored(s.grey() * (1 - ((X - 200) ** 2 + (Y - 160) ** 2) / 8e4)),
    "large particles": lambda s: s.imaged(np.where(s.pores(0.35, 14), 230, 60)),
    "one plain particle": lambda s: s.imaged(np.where(CORE, 200, 60)),
    "stripes": lambda s: s.imaged(128 - 60 * np.cos((Y - 3) / 4)),
    "dark edges": lambda s: s.imaged(np.where(abs(Y - 159.5) < 156, s.grey(), 20), noise=3),
    "a clipped slope": lambda s: s.stored(2 * (X + Y) - 200 + s.smooth()),
    "white noise": lambda s: s.rng.standard_normal(s.shape),
    "one level": lambda s: np.zeros(s.shape),
    "no values": lambda s: np.full(s.shape, np.nan),
}


@pytest.mark.parametrize("name", OWN)
def test_the_specimen_keeps_what_is_its_own(studio, name):
    field = studio.outlined(OWN[name](studio))
    assert field.outlined
    assert field.left_out == ()
    assert field.mask is None


@pytest.mark.parametrize("level", [0, 45])
@pytest.mark.parametrize(
    "void",
    [np.hypot(Y, X) < 200, X + Y < 220, (Y < 150) & (X < 200)],
    ids=["round", "chamfer", "square"],
)
def test_a_void_at_a_corner_is_specimen_and_doubtful(studio, void, level):
    field = studio.outlined(studio.mounted(~void, level))
    assert field.left_out == ()
    assert field.doubtful[0].sides[0] in ("top", "left")


def test_a_failure_over_something_doubtful_names_the_options(texstat, studio):
    tifffile.imwrite("void.tif", studio.mounted(np.hypot(Y, X) > 200, 45))
    done = texstat("assess", "void.tif", "--threshold", 130, "--phase", 0, "--limit", ":25%")
    assert done.status == 1
    assert "--mask or --crop" in " ".join((done.out + done.err).split())


def test_a_void_just_under_the_surface_is_not_resin(studio):
    void = np.hypot(Y - 125, X - 200) < 40
    assert studio.outlined(studio.mounted(BELOW & ~void, 45)).mask[void].mean() > 0.7


def test_a_missing_tile_is_padding_but_a_black_pore_is_not(studio):
    tile = (abs(Y - 150) < 40) & (abs(X - 180) < 50)
    assert_outlines(studio.outlined(studio.grey() * ~tile), ~tile, "padding")
    assert studio.outlined(studio.grey() * (np.hypot(Y - 150, X - 180) > 50)).left_out == ()


@pytest.mark.parametrize("level", [0, 255])
@pytest.mark.parametrize(
    "lines", [(Y % 130 > 127) | (X % 150 == 149), X == 77], ids=["seams", "column"]
)
def test_seams_and_dead_columns_are_left_out_to_the_pixel(studio, lines, level):
    picture = np.where(lines, level, studio.porous()).astype(np.uint8)
    for field in (studio.outlined(picture), find_specimen(streamed(picture, set()))):
        assert {part.kind for part in field.left_out} == {"blank lines"}
        assert np.array_equal(field.mask[:], ~lines)


def test_a_straight_crack_that_is_clipped_to_black_is_no_seam(studio):
    assert studio.outlined(studio.imaged(np.where(abs(Y - 100) < 3, -60, 150))).left_out == ()


def test_a_chip_is_kept_beside_resin(studio):
    field = studio.outlined(studio.mounted(BELOW & (np.hypot(Y - 320, X) > 50), 45))
    assert not field.mask[0].any()
    assert field.mask[-1].all()


def test_nothing_is_taken_from_small_coarse_pieces(studio):
    pieces = (studio.pores(share, 7, (110, 110)) for share in np.linspace(0.1, 0.9, 80))
    assert not any(studio.outlined(piece).left_out for piece in pieces)


def test_a_series_and_an_outlined_field_are_not_searched(studio):
    assert find_specimen(Field(np.pad(studio.rng.random(500), 100))).left_out == ()
    outlined = Field(studio.mounted(CORE, 80), outlined=True)
    assert find_specimen(outlined) is outlined


def test_missing_pixels_stay_missing(studio):
    given = X > 30
    field = find_specimen(Field(studio.mounted(BELOW, 45), given))
    assert not field.mask[~(BELOW & given)].any()
    assert field.mask[BELOW & given].mean() > 0.95


def streamed(picture, asked):
    def read(start, stop):
        asked.update(range(start, stop))
        return picture[start:stop]

    return Field(Rows(picture.shape, picture.dtype, read))


def test_a_large_streamed_field_gets_lazy_rows_with_no_rim(studio):
    y, x = np.ogrid[:1501, :1403]
    inside = (x < 1380 + y / 50) & (y > 100)
    picture = np.tile(studio.grey(), (5, 4))[:1501, :1403] * inside
    mask = find_specimen(streamed(picture, set())).mask
    assert isinstance(mask, Rows)
    banded = np.concatenate([mask[start : start + 77] for start in range(0, 1501, 77)])
    assert np.array_equal(banded, studio.outlined(picture).mask)
    assert np.mean(banded[~inside]) < 0.001
    assert np.mean(banded[inside]) > 0.99


def test_little_of_a_clean_streamed_field_is_read(studio):
    """Its top and bottom sixteenths, and a few rows between."""
    asked = set()
    find_specimen(streamed(studio.rng.integers(0, 4096, (2000, 600), np.uint16), asked))
    assert len(asked) < 2000 / 8 + 20


@pytest.mark.parametrize(
    ("left_out", "sentence"),
    [
        ([], ""),
        (
            [LeftOut("resin", 0.14, ("top",)), LeftOut("scale bar", 0.02)],
            "Left out: resin along the top (14%), and a scale bar.",
        ),
        ([LeftOut("frame", 0.07, ("top", "bottom", "left", "right"))], "Left out: a frame (7%)."),
        ([LeftOut("legend", 0.01)] * 2, "Left out: 2 legends."),
    ],
)
def test_the_sentence(left_out, sentence):
    assert left_out_sentence(left_out) == sentence
