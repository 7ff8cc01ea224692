"""What every Python function shares with the others, and with the command line."""

import inspect

import numpy as np
import pytest
import tifffile

import texstat_cli
from texstat_cli import TexstatError, assess, compare, correct, curve, pool, read, scan, synth
from texstat_cli.results import plain
from texstat_cli.settings.assess import AssessSettings
from texstat_cli.settings.compare import CompareSettings
from texstat_cli.settings.correct import CorrectSettings
from texstat_cli.settings.curve import CurveSettings
from texstat_cli.settings.scan import ScanSettings
from texstat_cli.settings.synth import SynthSettings

ANALYSES = [curve, assess, scan, correct]


@pytest.fixture
def colour(smooth):
    channels = [120 + 15 * smooth(), 100 + 15 * smooth(), 60 + 10 * smooth()]
    return np.rint(np.stack(channels, -1)).astype(np.uint8)


@pytest.fixture
def framed(smooth):
    return np.pad(np.rint(128 + 20 * smooth()).astype(np.uint8), 16)


@pytest.mark.parametrize(
    ("function", "settings"),
    [
        (curve, CurveSettings),
        (assess, AssessSettings),
        (scan, ScanSettings),
        (correct, CorrectSettings),
        (compare, CompareSettings),
        (synth, SynthSettings),
    ],
)
def test_every_option_is_a_keyword_with_the_same_default(function, settings):
    keywords = inspect.signature(function).parameters
    for name, declared in settings.options().items():
        assert keywords[name].default == declared.default, name


@pytest.mark.parametrize("name", texstat_cli.__all__)
def test_every_public_name_documents_its_parameters(name):
    public = getattr(texstat_cli, name)
    assert public.__name__ == name
    if inspect.isfunction(public):
        documented = public.__doc__.partition("Parameters\n")[2]
        assert all(keyword in documented for keyword in inspect.signature(public).parameters)


@pytest.mark.parametrize("function", ANALYSES)
def test_python_and_the_command_line_leave_out_the_same_frame(texstat, framed, function):
    tifffile.imwrite("a.tif", framed)
    result = function(framed)
    assert sum(part.share for part in result.left_out) == pytest.approx(
        1 - (256 / 288) ** 2, abs=0.04
    )
    words = (function.__name__, "a.tif", "--out", "out", "--overwrite")
    assert plain(result).items() <= texstat(*words, "--format", "json").results[0].items()
    assert "Left out" in texstat(*words).out


@pytest.mark.parametrize("options", [{"no_crop": True}, {"mask": np.ones((288, 288))}])
def test_a_mask_or_no_crop_switches_the_search_off(framed, options):
    result = assess(framed, **options)
    assert result.left_out == ()
    assert result.estimate.mean == pytest.approx(framed.mean())


def test_a_colour_array_is_read_as_its_file_is(here, colour):
    tifffile.imwrite("a.tif", colour)
    result = assess(colour)
    assert plain(result) == plain(assess(read("a.tif")))
    assert result.estimate.mean == pytest.approx(np.mean(colour @ [0.299, 0.587, 0.114]))


def test_transparent_and_hidden_pixels_of_a_colour_array_are_left_out(colour):
    opaque = np.tri(256, dtype=bool)
    with_alpha = np.dstack([colour, 255 * opaque.astype(np.uint8)])
    masked = np.ma.array(colour, mask=np.dstack([~opaque] * 3))
    for image in (with_alpha, masked):
        assert assess(image).estimate.pixels == opaque.sum()


def test_correct_returns_colour_and_keeps_alpha(colour):
    shaded = np.rint(colour * np.linspace(0.7, 1.2, 256)[:, None]).astype(np.uint8)
    image = correct(np.dstack([shaded, np.full((256, 256), 200, np.uint8)])).image
    assert (image.shape, image.dtype) == ((256, 256, 4), np.uint8)
    for side in (image[:, :64], image[:, -64:]):
        assert side.mean((0, 1)) == pytest.approx([114, 95, 57, 200], rel=0.04)


def test_one_colour_image_is_not_taken_for_a_list_of_images(colour):
    with pytest.raises(TexstatError, match="not one image"):
        texstat_cli.shared_field(colour)


def test_pool_refuses_8_bit_with_16_bit_images(smooth):
    eight = np.rint(128 + 20 * smooth()).astype(np.uint8)
    sixteen = np.rint(30000 + 5000 * smooth()).astype(np.uint16)
    with pytest.raises(TexstatError, match="cannot be pooled"):
        pool([assess(eight), assess(sixteen)])


def test_a_pixel_size_may_have_a_unit_and_a_wrong_one_is_refused(smooth):
    image = smooth()
    assert assess(image, pixel_size="0.5um").estimate == assess(image, pixel_size=5e-7).estimate
    for wrong in ("0.5", "small", ["1um", "2um"], -1, (1, 2, 3)):
        with pytest.raises(TexstatError, match=r"pixel.size"):
            assess(image, pixel_size=wrong)


def test_an_array_of_colour_labels_is_searched_as_its_file_is(smooth):
    colours = np.array([(200, 40, 40), (40, 40, 200)], np.uint8)[(smooth((768, 1024), 4) > 0.5) * 1]
    colours[690:740, 820:1000] = 255
    colours[720:728, 840:980] = 0
    assert len(texstat_cli.assess(colours).phases) == 2


@pytest.mark.parametrize("gain", [np.float32(3e37), np.float32(1e-40), 1e-310, 1e40])
@pytest.mark.parametrize("function", ["assess", "scan", "correct"])
def test_floats_of_an_extreme_scale_are_refused_in_words(smooth, function, gain):
    with pytest.raises(texstat_cli.TexstatError, match=r"vast values|power of ten"):
        getattr(texstat_cli, function)(smooth().astype(type(gain)) * gain)


def test_a_mask_may_cover_a_data_bar_too(smooth, tmp_path):
    image = np.rint(20000 + 1000 * smooth()).astype(np.uint16)
    record = (
        "[Scan]\nPixelWidth=1e-6\nPixelHeight=1e-6\n[Image]\nResolutionX=256\nResolutionY=200\n"
    )
    tifffile.imwrite(tmp_path / "a.tif", image, extratags=[(34682, "s", 0, record, True)])
    mask = np.broadcast_to(np.arange(256) < 128, image.shape)
    assert assess(tmp_path / "a.tif", mask=mask).estimate.pixels == 200 * 128
