"""What the pictures show, and that a figure draws it where it belongs."""

import io
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image

import texstat_cli as texstat
from texstat_cli.engine.field import Field
from texstat_cli.engine.preview import block_maxima, preview
from texstat_cli.report.plots.figure import encoded
from texstat_cli.report.plots.svg import chart_svg
from texstat_cli.report.sheets.assess import assess_sheet
from texstat_cli.report.sheets.axes import scales_of
from texstat_cli.report.sheets.curve import curve_charts
from texstat_cli.report.sheets.panels import Chart, Line, Sheet
from texstat_cli.report.sheets.photos import LEFT_OUT, picture, rgb
from texstat_cli.report.sheets.scan import scan_sheet
from texstat_cli.report.thumbnails import thumbnails


def assessed(field, **options):
    return assess_sheet(texstat.assess(field, **options), field).panels


def scanned(field):
    result = texstat.scan(field)
    return scan_sheet(result, field, result.score, result.labels).panels


def redness(raster):
    return raster.pixels[..., 0].astype(int) - raster.pixels[..., 2]


def test_previews_are_the_means_and_maxima_of_blocks(rng):
    values = rng.random((10, 11))
    valid = rng.random(values.shape) > 0.2
    valid[:3, :3] = False
    means = preview(Field(values, valid), 4)
    maxima = block_maxima(np.where(valid, values, np.nan), 4)
    for y, x in np.ndindex(4, 4):
        block = np.s_[3 * y : 3 * y + 3, 3 * x : 3 * x + 3]
        kept = values[block][valid[block]]
        wanted = (kept.mean(), kept.max()) if kept.size else (np.nan, np.nan)
        assert (means[y, x], maxima[y, x]) == pytest.approx(wanted, nan_ok=True)


def test_a_photo_keeps_its_colours_and_hatches_what_was_left_out(rng):
    colour = rng.integers(0, 256, (40, 60, 3), np.uint8)
    specimen = np.ones((40, 60), bool)
    specimen[:10] = False
    shown = picture(Field(colour.mean(2), specimen, colour=colour, stored_type="uint8"))
    assert np.array_equal((shown.pixels != colour).any(2), ~specimen)
    assert shown.legend == [LEFT_OUT]


def test_what_was_left_out_does_not_set_the_grey_scale(smooth):
    values = smooth((64, 64))
    values[:8] = np.inf
    values[8:16] = 1e6
    shown = picture(Field(values, values < 100)).pixels[16:]
    assert (shown.min(), shown.max()) == (0, 255)


def test_a_phase_rarer_than_the_saturated_share_is_seen():
    labels = np.full((200, 200), 7, np.uint8)
    labels[50, 50:53] = 3
    assert np.array_equal(picture(Field(labels)).pixels[..., 0] == 0, labels == 3)


@pytest.mark.parametrize("shape", [(2, 2), (3, 40_000), (40_000, 3), (2, 3, 5000), (2,), (5000,)])
def test_any_shape_can_be_drawn(rng, shape):
    sheet = Sheet("", [picture(Field(rng.random(shape)))])
    assert max(Image.open(io.BytesIO(encoded(sheet, "x", "png"))).size) < 2000
    (thumbnail,) = thumbnails(sheet)
    assert 80 <= thumbnail["width"] <= 1000


def test_the_worst_check_comes_first_and_is_red_where_it_is_highest(smooth):
    values = 100 + smooth() * np.linspace(0.4, 1.6, 256)[:, None]
    _, worst, *_ = assessed(Field(values))
    assert worst.title.startswith("Variance FAILS")
    assert redness(worst)[-10:].mean() > 50 > -50 > redness(worst)[:10].mean()


def test_a_map_of_a_phase_is_keyed_in_its_own_percentages(rng):
    pores = rng.random((256, 256)) < np.linspace(0.1, 0.4, 256)
    _, worst, *_ = assessed(Field(pores.view(np.uint8)), phase=1)
    ends = [float(label.removesuffix("%")) for label in worst.key.ticks.values()]
    assert ends == pytest.approx([10, 40], abs=2)


def test_a_map_lies_where_its_specimen_does(smooth):
    specimen = np.zeros((256, 256), bool)
    specimen[128:] = True
    values = smooth() + np.linspace(-4, 4, 256)
    _, worst, *_ = assessed(Field(values, specimen))
    coloured = np.abs(redness(worst)[:, -1]) > 50
    assert np.array_equal(coloured, np.arange(len(coloured)) >= len(coloured) / 2)


def test_a_drift_through_the_slices_is_shown_across_them(smooth):
    values = smooth((64, 48, 56), 1) + np.linspace(-2, 2, 64)[:, None, None]
    image, worst, *_ = assessed(Field(values))
    axis = [image.down.name, image.across.name].index("z")
    for shown in (image.pixels[..., 0], redness(worst)):
        along_z = shown.mean(1 - axis)
        assert np.corrcoef(along_z, np.arange(len(along_z)))[0, 1] > 0.9


def test_a_volume_is_shown_at_its_defect(smooth):
    values = smooth((24, 160, 160), 1)
    values[2:5, 100:115, 60:75] += 8
    image, score, close_up, *_ = scanned(Field(values).crop(np.s_[1:24, 10:160, 0:160]))
    assert image.title[-5:] in ("z = 2", "z = 3", "z = 4")
    assert image.pixels[90:105, 60:75].mean() > 180
    assert redness(score)[90:105, 60:75].mean() > 50
    assert close_up.down.start < 100 < 115 < close_up.down.stop


def test_a_series_shows_each_change(rng):
    values = rng.standard_normal(600)
    values[200:400] += 4
    series, *_ = scanned(Field(values))
    marks = [line.x[0] for line in series.lines if line.style == "dashed"]
    assert marks == pytest.approx([199.5, 399.5], abs=3)


def test_a_curve_has_numbered_and_named_axes(smooth):
    chart, _ = curve_charts(texstat.curve(smooth()))
    words = [element.text for element in ElementTree.fromstring(chart_svg(chart)) if element.text]
    assert {"pixels in a block", "variance of block means", "10¹", "10³"} <= set(words)


@pytest.mark.parametrize("values", [[3, 97], [-1e-9, 4e-9], [20001, 20003], [5, 5], [1e20, 3e20]])
def test_ticks_read_as_their_values(values):
    _, scale = scales_of(Chart(title="", x_label="", y_label="", lines=[Line([0, 1], values)]))
    assert 2 <= len(scale.ticks) <= 7
    read = [float(label.replace(",", "")) for label in scale.ticks.values()]
    assert read == pytest.approx(list(scale.ticks), rel=1e-9, abs=0)


def test_a_figure_draws_a_photo_the_right_way_up():
    colour = np.zeros((40, 40, 3), np.uint8)
    colour[:20, :20] = (255, 0, 0)
    colour[20:, 20:] = (0, 255, 0)
    sheet = Sheet("", [picture(Field(colour[..., 0], colour=colour))])
    drawn = np.asarray(Image.open(io.BytesIO(encoded(sheet, "x", "png"))))
    red, green = (np.argwhere((drawn == own).all(2)) for own in (colour[0, 0], colour[-1, -1]))
    assert (red.max(0) < green.min(0)).all()
    assert len(red) == pytest.approx(len(green), rel=0.02)


@pytest.mark.parametrize(("kind", "start"), [("pdf", b"%PDF"), ("svg", b"<?xml")])
def test_figures_come_as_vectors_too(smooth, kind, start):
    field = Field(smooth())
    assert encoded(assess_sheet(texstat.assess(field), field), "$x^$", kind).startswith(start)


def test_a_16_bit_colour_is_drawn_as_itself():
    assert rgb("#0000ffff8000").tolist() == [0, 255, 128]
