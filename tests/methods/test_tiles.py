import re

import numpy as np
import pytest
import tifffile

from texstat_cli import TexstatError, correct
from texstat_cli.engine.arrays import pool
from texstat_cli.methods.correct.tiles import tile_periods

SHAPE = (640, 768)
PERIODS = (91.4, 139.3)
ROWS, COLUMNS = np.ogrid[: SHAPE[0], : SHAPE[1]]
# Each runs from -1 to 1 across a tile. The mosaic was cropped, so no seam lies on its edge.
V = 2 * ((ROWS / PERIODS[0] + 0.3) % 1) - 1
U = 2 * ((COLUMNS / PERIODS[1] + 0.6) % 1) - 1
BOWLS = 1 - 0.12 * (U**2 + V**2)


def error(image, truth):
    return np.sqrt(1 - np.corrcoef(image.ravel(), truth.ravel())[0, 1] ** 2)


def seen(image):
    return tile_periods(pool(image, (8, 8)) / 64, (8, 8))


@pytest.fixture
def grey(smooth):
    return 128 + 20 * smooth(SHAPE, 1)


@pytest.mark.parametrize("shading", [BOWLS, 1 + 0.08 * U + 0.05 * V], ids=["bowls", "ramps"])
def test_the_periods_are_found_and_the_shading_removed(grey, shading):
    result = correct(grey * shading, tiles=True)
    assert result.tile_periods == pytest.approx(PERIODS, rel=0.01)
    assert error(result.image, grey) < 0.25 * error(grey * shading, grey)
    assert result.image.mean() == pytest.approx((grey * shading).mean(), rel=0.01)


def test_a_layer_stays_and_a_ramp_over_the_whole_mosaic_goes(grey):
    truth = grey + 30 * (ROWS > 370)
    shaded = truth * BOWLS * np.linspace(0.85, 1.15, SHAPE[1])
    assert error(correct(shaded, tiles=True).image, truth) < 0.07


def test_the_contrast_is_evened_too(smooth, rng):
    truth = rng.normal(np.where(smooth(SHAPE, 1) > 0, 200, 60), 3)
    even = correct(truth * BOWLS, tiles=True).image
    gaps = [
        even[place & (truth > 130)].mean() - even[place & (truth < 130)].mean()
        for place in (BOWLS < 0.85, BOWLS > 0.97)
    ]
    assert gaps[0] == pytest.approx(gaps[1], rel=0.02)


def test_masked_pixels_have_no_say(grey):
    inside = np.hypot(ROWS - 320, COLUMNS - 384) < 360
    result = correct(np.where(inside, grey * BOWLS, 1000), mask=inside, tiles=True)
    assert error(result.image[inside], grey[inside]) < 0.08


def test_a_single_row_of_tiles_has_one_period(grey):
    periods = correct((grey * (1 - 0.12 * U**2))[:150], tiles=True).tile_periods
    assert periods == (None, pytest.approx(PERIODS[1], rel=0.02))


def test_an_image_that_is_no_mosaic_is_unchanged(grey):
    result = correct(grey, tiles=True)
    assert (result.changed, result.tile_periods) == (False, (None, None))


def test_tiles_go_with_neither_a_series_nor_the_moving_window(grey):
    with pytest.raises(TexstatError, match="series"):
        correct(grey[0], tiles=True)
    with pytest.raises(TexstatError, match="method auto"):
        correct(grey, tiles=True, method="local")


def test_the_command_gives_the_size_of_a_tile(texstat, grey):
    tifffile.imwrite("mosaic.tif", (grey * BOWLS).astype(np.uint8))
    words = " ".join(texstat("correct", "mosaic.tif", "--tiles", "--out", "flat").out.split())
    wide, high = re.search(r"tiles (\S+) px wide and (\S+) px high", words).groups()
    assert (float(high), float(wide)) == pytest.approx(PERIODS, rel=0.01)


def test_cell_means_show_a_mosaic(grey):
    assert seen(grey * BOWLS) == pytest.approx(PERIODS, rel=0.05)


@pytest.mark.parametrize("period", [12, 64, 90.5])
def test_cell_means_show_no_mosaic_in_a_periodic_texture(grey, period):
    across = np.pi * COLUMNS / period
    down = np.pi * ROWS / period
    over = (COLUMNS // period + ROWS // period) % 2
    textures = [
        np.sin(2 * across) + np.sin(2 * down),
        np.where(over, abs(np.sin(across)), abs(np.sin(down))),
        np.hypot(COLUMNS % period - period / 2, ROWS % period - period / 2) < period / 3,
        0,
    ]
    assert [seen(grey + 40 * texture) for texture in textures] == [None] * 4


def test_a_few_tiles_of_a_coarse_material_have_their_own_period(smooth, rng):
    truth = rng.normal(np.where(smooth((384, 512), 5) > -0.5, 180, 60), 8)
    v, u = (2 * (np.arange(n) / period % 1) - 1 for n, period in ((384, 96), (512, 128)))
    result = correct(truth * (1 - 0.12 * (v[:, None] ** 2 + u**2)), tiles=True)
    assert result.tile_periods == pytest.approx((96, 128), rel=0.01)


def test_four_large_tiles_are_not_drawn_out(smooth):
    bowl = (2 * (np.arange(1024) / 256 % 1) - 1) ** 2
    mosaics = ((60 + 5 * smooth((1024, 1024))) * (1 - 0.15 * bowl) for _ in range(4))
    periods = [correct(mosaic, tiles=True).tile_periods[1] for mosaic in mosaics]
    assert np.mean(periods) == pytest.approx(256, rel=0.01)
