"""Scale bars and legends are left out, and features that look like them are not."""

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont

INKS = {"black": (0, 0, 0), "white": (255, 255, 255), "red": (255, 0, 0)}


def drawn_on(picture, ink, *parts, corner=(270, 262)):
    """The picture with these parts of a scale bar, and where they are."""
    x, y = corner
    canvas = Image.fromarray(picture).convert("RGB")
    cover = Image.new("L", canvas.size)
    backing = INKS["black" if ink == "white" else "white"]
    for image, front, back in ((canvas, INKS[ink], backing), (cover, 255, 255)):
        pen = ImageDraw.Draw(image)
        if "box" in parts:
            pen.rectangle([x, y, x + 115, y + 46], back)
        if "bar" in parts:
            pen.rectangle([x + 10, y + 34, x + 105, y + 37], front)
        if "ticks" in parts:
            for end in (x + 10, x + 104):
                pen.rectangle([end, y + 29, end + 1, y + 42], front)
        if "text" in parts:
            pen.text((x + 25, y + 6), "200 um", front, ImageFont.load_default(20))
    return np.asarray(canvas if ink == "red" else canvas.convert("L")), np.asarray(cover) > 0


@pytest.mark.parametrize("lossy", [False, True])
@pytest.mark.parametrize("ink", INKS)
@pytest.mark.parametrize(
    ("parts", "kind"),
    [
        ("bar text", "scale bar"),
        ("bar ticks text", "scale bar"),
        ("box bar text", "scale bar"),
        ("bar", "scale bar"),
        ("box bar", "scale bar"),
        ("box text", "legend"),
        ("text", "legend"),
    ],
)
def test_what_is_drawn_is_covered_and_little_else(studio, parts, kind, ink, lossy):
    picture, cover = drawn_on(studio.porous(0.1), ink, *parts.split())
    field = studio.outlined(studio.jpeg(picture) if lossy else picture)
    assert [part.kind for part in field.left_out] == [kind]
    assert not field.mask[cover].any()
    assert field.left_out[0].share == pytest.approx(np.mean(~field.mask))
    assert field.left_out[0].share < 0.055


def test_a_black_bar_among_black_pores_needs_its_lettering(studio):
    segmented = np.where(studio.pores(0.03), 0, 255).astype(np.uint8)
    picture, cover = drawn_on(segmented, "black", "bar", "text")
    assert not studio.outlined(picture).mask[cover].any()
    assert studio.outlined(drawn_on(segmented, "black", "bar")[0]).left_out == ()


@pytest.mark.parametrize("level", [-30, 0, 40, 255])
@pytest.mark.parametrize("porosity", [0, 0.05])
def test_a_level_crack_near_a_corner_is_no_scale_bar(studio, level, porosity):
    levels = np.where(studio.pores(porosity), 80, 180)
    levels[290:295, 20:130] = level
    assert studio.outlined(studio.imaged(levels)).left_out == ()
    assert studio.outlined((levels == 180).astype(np.uint8) * 255).left_out == ()


def test_a_bar_on_resin_within_a_frame(studio):
    inside = np.broadcast_to(np.arange(320)[:, None] < 230, studio.shape)
    picture, _ = drawn_on(studio.mounted(inside, 45), "white", "bar", "text")
    field = studio.outlined(np.pad(picture, 5, constant_values=255))
    assert [part.kind for part in field.left_out] == ["frame", "resin", "scale bar"]
    assert not field.mask[~np.pad(inside, 5)].any()
    assert sum(part.share for part in field.left_out) == pytest.approx(
        np.mean(~field.mask), abs=0.005
    )


def test_a_bar_burnt_into_every_slice(studio):
    slices = [drawn_on(studio.grey(), "white", "bar", "text") for _ in range(4)]
    field = studio.outlined(np.stack([picture for picture, _ in slices]))
    assert not field.mask[:, slices[0][1]].any()
    assert field.mask.mean() > 0.96


def features(studio, draw):
    canvas = Image.new("L", studio.shape[::-1], 170)
    draw(ImageDraw.Draw(canvas))
    return studio.imaged(np.asarray(canvas))


def fibres(pen):
    for row in range(15, 320, 24):
        pen.line([20 + 7 * row % 300, row, 80 + 7 * row % 300, row], 30, 3)


LOOKALIKES = {
    "a crack": lambda pen: pen.line([0, 280, 60, 295, 160, 295, 260, 270], 20, 3),
    "level fibres": fibres,
    "a row of pores": lambda pen: [pen.circle((x, 295), 6, 10) for x in range(20, 120, 16)],
    "a row of streaks": lambda pen: [pen.line([x, 280, x, 300], 10, 2) for x in range(20, 80, 8)],
    "a square inclusion": lambda pen: pen.rectangle([20, 260, 60, 300], 255),
}


@pytest.mark.parametrize("name", LOOKALIKES)
def test_a_feature_is_no_overlay(studio, name):
    assert studio.outlined(features(studio, LOOKALIKES[name])).left_out == ()
