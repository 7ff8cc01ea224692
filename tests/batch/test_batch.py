import json
import os

import numpy as np
import pytest
import tifffile
from PIL import Image

from texstat_cli.batch.names import stems
from texstat_cli.io.discover import Input


def inputs(done):
    return [result["input"] for result in done.results]


def test_folders_patterns_and_standard_input(texstat, spawn, save):
    for name in ("in/a.tif", "in/b_old.tif", "in/.hidden.tif", "in/deep/c.TIF", "in/skip/d.tif"):
        save(name)
    listed = ("curve", "in", "--format", "json")
    assert inputs(texstat(*listed)) == ["in/a.tif", "in/b_old.tif"]
    assert inputs(texstat(*listed, "-r", "--exclude", "*_old*", "--exclude", "skip")) == [
        "in/a.tif",
        "in/deep/c.TIF",
    ]
    assert inputs(texstat(*listed, "-r", "--include", "deep/*")) == ["in/deep/c.TIF"]
    for separator in (b"\n", b"\r\n", b"\0"):
        piped = spawn(
            "curve",
            "-",
            "--format",
            "jsonl",
            input=separator.join([b"in/b_old.tif", b"in/a.tif", b""]),
        )
        assert [json.loads(line)["input"] for line in piped.stdout.splitlines()] == [
            "in/b_old.tif",
            "in/a.tif",
        ]


@pytest.mark.parametrize("command", ["curve", "assess", "scan"])
def test_results_do_not_depend_on_jobs(spawn, save, smooth, command):
    save("in/a.tif", smooth((1500, 2200))), save("in/b.tif"), save("in/c.tif", ramp=1)
    one, many = (spawn(command, "in", "--format", "json", "--jobs", jobs).stdout for jobs in (1, 6))
    assert one == many != b""


def test_out_mirrors_the_tree_is_not_an_input_and_is_guarded(texstat, save, here):
    save("in/a.tif"), save("in/deep/a.tif")
    words = ("assess", "in", "-r", "--out", "in/out", "--format", "json")
    first = texstat(*words)
    assert [result["outputs"]["result"] for result in first.results] == [
        "in/out/a.assess.json",
        "in/out/deep/a.assess.json",
    ]
    assert len((here / "in/out/assess-summary.csv").read_text().splitlines()) == 3
    refused = texstat(*words)
    assert (refused.status, refused.out, "--overwrite" in refused.err) == (2, "", True)
    assert texstat(*words, "--overwrite").out == first.out


def test_namesakes_never_share_an_output():
    names = [
        "x/a.tif",
        "y/a.tif",
        "x/A.png",
        "z/x/a.tif",
        "b.tif",
        "b.slice0001.tif",
        "x/a_png.tif",
    ]
    found = stems([Input(name, os.path.basename(name)) for name in names])
    assert len({stem.lower() for stem in found}) == len(names)
    assert found[4:6] == ["b", "b_slice0001"]


def test_texstats_own_maps_and_figures_are_not_inputs(texstat, save):
    save("in/a.tif"), save("in/mine.labels.tif")
    for command in ("assess", "scan"):
        texstat(command, "in/a.tif", "--out", "in", "--plot")
    assert inputs(texstat("curve", "in", "--format", "json")) == ["in/a.tif", "in/mine.labels.tif"]


def test_alpha_for_the_batch_is_divided_among_its_pictures(texstat, save, smooth):
    save("in/a.tif"), save("in/t.tif", smooth((3, 64, 64)), imagej=True, metadata={"axes": "TYX"})
    document = json.loads(texstat("assess", "in", "--alpha-for", "batch", "--format", "json").out)
    assert [result.get("slice") for result in document["results"]] == [None, 0, 1, 2]
    assert document["settings"]["alpha"] == 0.01 / 4


def test_masks_are_matched_by_name(texstat, save, here):
    save("in/a.tif"), save("in/b.tif"), (here / "masks").mkdir()
    np.save("masks/a.npy", np.tri(256))
    first, second = texstat("assess", "in", "--mask", "masks", "--format", "json").results
    assert first["estimate"]["mean"] == pytest.approx(
        tifffile.imread("in/a.tif")[np.tri(256) > 0].mean()
    )
    assert "no mask named b" in second["error"]


def test_a_long_batch_ends_with_counts_and_the_worst(texstat, save, smooth):
    for index in range(45):
        save(f"in/{index:02d}.tif", smooth((96, 96), 1) + (index == 30) * np.linspace(-2, 2, 96))
    out = texstat("assess", "in", "--alpha", "0.0001").out
    assert ("30.tif" in out, "31.tif" in out, "44 representative, 1 not uniform" in out) == (
        True,
        False,
        True,
    )


def test_files_of_one_name_are_shown_with_their_folders(texstat, save):
    out = texstat("assess", save("lot7/a.tif"), save("lot8/a.tif"), save("lot8/b.tif")).out
    assert ("lot7/a.tif" in out, "lot8/a.tif" in out, "lot8/b.tif" in out) == (True, True, False)


def test_a_resumed_run_clears_what_a_killed_one_left(texstat, save, here):
    words = ("assess", save("a.tif"), save("b.tif"), "--out", "out", "--resume")
    texstat(*words)
    (here / "out/.texstat-0123.partial").touch()
    (here / "a.tif").write_bytes(b"spoilt")
    assert texstat(*words).status == 2
    assert [path.name for path in (here / "out").glob("*.json")] == ["b.assess.json"]
    assert not list(here.rglob("*.partial"))


def test_a_resumed_run_knows_its_own_saved_field(texstat, save, here):
    inputs = save("a.tif", ramp=2), save("b.tif", ramp=2)
    words = ("correct", *inputs, "--shared", "--save-field", "f.json", "--out", "out", "--resume")
    assert texstat(*words).status == texstat(*words).status == 0
    (here / "f.json").write_text("mine")
    assert texstat(*words).status == 2
    assert (here / "f.json").read_text() == "mine"


@pytest.mark.parametrize("kind", ["png", "tif"])
@pytest.mark.parametrize("channels", [3, 4])
def test_colour_that_would_clip_is_still_seen_by_a_viewer(texstat, smooth, kind, channels):
    light = np.linspace(0.5, 1, 256)[:, None]
    colour = (220 + 25 * smooth()[..., None]) * light * [1, 0.7, 0.4]
    samples = np.dstack([colour.clip(0, 255), np.full((256, 256), 255)])[..., :channels]
    samples[100:112, :24, 0] = 245
    Image.fromarray(samples.astype(np.uint8)).save(f"a.{kind}")
    (result,) = texstat("correct", f"a.{kind}", "--out", "out", "--format", "json").results
    assert result["dtype"] == "uint16"
    shown = np.asarray(Image.open(result["outputs"]["image"]))
    assert shown.mean((0, 1))[:3] == pytest.approx(colour.mean((0, 1)) / 2, rel=0.05)
    assert (shown[..., 3:] == 255).all()
