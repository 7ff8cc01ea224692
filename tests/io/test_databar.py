import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont

from texstat_cli import assess

HEIGHT, WIDTH = 437, 640


@pytest.fixture
def rows_kept(path, read):
    def rows_kept(bottom, kind, level=110):
        texture = (
            np.random.default_rng(1)
            .normal(level, level / 4, (HEIGHT, WIDTH))
            .clip(0, 255)
            .astype(np.uint8)
        )
        Image.fromarray(np.vstack([texture, bottom])).save(path, kind, quality=80)
        return len(read(path).values)

    return rows_kept


def bar(paper, ruled):
    image = Image.new("L", (WIDTH, 43), paper)
    draw, ink = ImageDraw.Draw(image), 255 - paper
    draw.text((10, 18), "SEI  15kV   WD 10mm   x1,000    10 um", ink, ImageFont.load_default(14))
    draw.rectangle((450, 20, 560, 24), ink)
    if ruled:
        draw.rectangle((0, 0, WIDTH - 1, 42), outline=ink)
    return np.array(image)


@pytest.mark.parametrize("kind", ["png", "jpeg"])
@pytest.mark.parametrize("paper", [0, 255])
@pytest.mark.parametrize("ruled", [False, True])
def test_a_lettered_bar_is_cut_at_its_top_edge(rows_kept, kind, paper, ruled):
    assert rows_kept(bar(paper, ruled), kind) == HEIGHT


@pytest.mark.parametrize("below", [0, 12, 70])
@pytest.mark.parametrize("ruled", [False, True])
def test_a_bar_is_in_left_out_even_if_it_floats(texstat, rng, ruled, below):
    picture = rng.normal(70, 15, (HEIGHT + 43, WIDTH)).clip(0).astype(np.uint8)
    picture[HEIGHT - below :][:43] = bar(255, ruled)
    Image.fromarray(picture).save("sem.jpg", quality=85)
    (result,) = texstat("assess", "sem.jpg", "--format", "json").results
    assert [part["kind"] for part in result["left_out"]] == ["data bar"]
    assert result["left_out"][0]["share"] == pytest.approx(43 / 480, abs=0.005)
    assert result["estimate"]["mean"] == pytest.approx(picture[:300].mean(), abs=0.3)


def test_a_nearly_transparent_shadow_is_left_out(texstat, rng):
    grey = np.pad(rng.normal(150, 15, (200, 200)).astype(np.uint8), (0, 20))
    alpha = np.pad(np.full((200, 200), 255, np.uint8), (0, 20), "linear_ramp") // 3
    alpha[:200, :200] = 255
    picture = np.dstack([grey, grey, grey, alpha])
    Image.fromarray(picture).save("slide.png")
    (result,) = texstat("assess", "slide.png", "--format", "json").results
    assert result["estimate"]["pixels"] == assess(picture).estimate.pixels == 200 * 200


def test_a_black_bar_is_found_under_a_dark_picture(rows_kept):
    assert rows_kept(bar(0, False), "png", level=12) == HEIGHT


@pytest.mark.parametrize("kind", ["png", "jpeg"])
@pytest.mark.parametrize("spread", [0, 4])
@pytest.mark.parametrize(("count", "radius"), [(0, 0), (12, 5), (100, 3), (400, 1)])
def test_a_dark_layer_is_kept_even_if_clipped_and_full_of_particles(
    rows_kept, kind, spread, count, radius
):
    rng = np.random.default_rng(2)
    layer = Image.fromarray(rng.normal(0, spread, (70, WIDTH)).clip(0).astype(np.uint8))
    for centre in rng.random((count, 2)) * layer.size:
        ImageDraw.Draw(layer).circle(tuple(centre), radius, 255)
    assert rows_kept(np.array(layer), kind) == HEIGHT + 70
