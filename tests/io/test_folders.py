import numpy as np
import pytest
import tifffile
from numpy.testing import assert_array_equal
from PIL import Image

from texstat_cli import read
from texstat_cli.io.discover import discover
from texstat_cli.settings.reading import FolderSettings


@pytest.fixture
def volume(smooth):
    return np.rint(128 + 20 * smooth((24, 40, 48), 1)).astype(np.uint8)


@pytest.fixture
def slices(here):
    def save(folder, volume):
        (here / folder).mkdir(parents=True)
        for depth, section in enumerate(volume):
            Image.fromarray(section).save(here / folder / f"rec{depth}.png")
        return folder

    return save


def test_a_stack_is_in_natural_order(slices, volume, any_size):
    assert_array_equal(read(slices("ct", volume), stack=True).values, volume)


def test_a_stack_gives_the_result_of_its_volume(texstat, slices, volume, here):
    np.save("ct.npy", volume)
    options = ("--pixel-size", "2um,1um,1um", "--format", "json")
    (expected,) = texstat("curve", "ct.npy", *options).results
    slices("ct", volume)
    for inputs in (["ct"], ["ct/"], sorted(here.glob("ct/*"))):
        (result,) = texstat("curve", *inputs, "--stack", *options).results
        assert result | {"input": "ct.npy"} == expected


def test_each_folder_is_a_stack_and_is_corrected_into_one_file(texstat, slices, volume):
    slices("scans/a", volume)
    slices("scans/b.2", volume[:20])
    done = texstat("correct", "scans", "-r", "--stack", "--out", "out", "--format", "json")
    written = [result["outputs"]["image"] for result in done.results]
    assert [tifffile.imread(path).shape[0] for path in written] == [24, 20]


def test_a_stack_takes_a_folder_of_mask_slices(texstat, slices, volume):
    inside = np.arange(48) > np.arange(24)[:, None, None] + np.zeros((40, 1))
    words = (slices("ct", volume), "--stack", "--mask", slices("masks", inside))
    (result,) = texstat("assess", *words, "--format", "json").results
    assert result["estimate"]["mean"] == pytest.approx(volume[inside].mean())


def test_a_missing_slice_is_reported_and_an_odd_one_is_named(texstat, slices, volume, here):
    slices("ct", volume)
    (here / "ct/rec11.png").unlink()
    (result,) = texstat("curve", "ct", "--stack", "--format", "json").results
    assert "rec12.png follows rec10.png" in result["warnings"][0]
    Image.fromarray(volume[:, 0]).save("ct/rec_preview.png")
    done = texstat("curve", "ct", "--stack", "--format", "json")
    assert done.status == 2
    assert "rec_preview.png is 48 × 24 uint8" in done.results[0]["error"]
    assert texstat("curve", "ct", "--stack", "--exclude", "*preview*").status == 0


def test_an_image_that_is_not_read_is_named_until_it_is_converted(texstat, save, here):
    save("in/a.tif")
    (here / "in/b.dm3").write_bytes(b"\0\0\0\3")
    (here / "in/notes.docx").write_bytes(b"PK")
    done = texstat("curve", "in", "--format", "json")
    assert done.status == 2
    assert [bool(result["error"]) for result in done.results] == [False, True]
    assert "save it as TIFF" in done.results[1]["error"]
    save("in/b.tif")
    assert texstat("curve", "in").status == 0


def test_our_own_outputs_are_passed_over_but_a_users_segmentation_is_not(tmp_path):
    ours = ["a.segmentation.tif", "a.assess.json", "a.profile.png", "a.compare.png", "a.score.tif"]
    ours += ["a.phases.png", "comparison.png", "d.compare.json", "d.segmentation.tif"]
    ours += ["lots.png", "assess-summary.csv"]
    theirs = ["a.tif", "b.segmentation.tif", "c.labels.tif"]
    for name in [*ours, "a.labels.tif", *theirs]:
        (tmp_path / name).touch()
    assert [item.name for item in discover([str(tmp_path)], FolderSettings())] == theirs


def test_resume_notices_a_record_that_arrives_beside_a_picture(texstat, save, here):
    words = ("curve", save("a.tif"), "--out", "out", "--resume", "--format", "json")
    assert texstat(*words).results[0]["pixel_size"] is None
    (here / "a.hdr").write_text("PixelSizeX=1e-6\nPixelSizeY=1e-6\n")
    assert texstat(*words).results[0]["pixel_size"] == [1e-6, 1e-6]
