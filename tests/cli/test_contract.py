import csv
import io
import json
import os
import subprocess
import sys

import jsonschema
import numpy as np
import pytest
import tifffile

from texstat_cli import TexstatError, __version__, assess, read


@pytest.mark.parametrize(
    ("status", "words"),
    [
        (0, ["good.tif"]),
        (1, ["good.tif", "shaded.tif", "--tolerance", "0"]),
        (0, ["shaded.tif", "--tolerance", "mean=0.9"]),
        (1, ["small.tif"]),
        (0, ["small.tif", "--allow-inconclusive"]),
        (2, ["shaded.tif", "absent.tif"]),
        (2, []),
        (2, ["good.tif", "--alpha", "nan"]),
        (2, ["good.tif", "--nonsense"]),
        (2, ["good.tif", "--plot"]),
    ],
)
def test_exit_statuses(texstat, save, smooth, status, words):
    save("good.tif"), save("shaded.tif", ramp=1), save("small.tif", smooth((160, 160), 24))
    done = texstat("assess", *words)
    assert done.status == status
    assert len(done.err.splitlines()) == (status == 2)


@pytest.mark.parametrize("command", ["curve", "assess", "scan", "correct"])
def test_a_bad_file_gets_one_line_and_the_batch_goes_on(texstat, save, here, command):
    save("in/a.tif"), save("in/flat.tif", np.zeros((99, 99))), save("in/z.tif")
    (here / "in/cut.tif").write_bytes((here / "in/a.tif").read_bytes()[:9000])
    (here / "in/notes.txt").write_text("etched")
    done = texstat(command, "in", "--format", "json", "--out", "out")
    assert [bool(result["error"]) for result in done.results] == [False, True, True, False]
    assert (done.status, done.err.count("\n")) == (2, 2)
    assert "in/cut.tif: is truncated" in done.err
    assert "in/flat.tif: is constant" in done.err


@pytest.mark.parametrize(
    "words",
    [
        ["curve", "in", "--predict"],
        ["assess", "in", "--pool", "--diagnose", "--precision", "1%", "--pixel-size", "2um"],
        ["assess", "in", "--threshold", "otsu", "--pool"],
        ["scan", "in", "--pixel-size", "2um"],
        ["compare", "in/a.tif", "in/b.tif", "--threshold", "otsu"],
        ["scan", "in", "flow.npy", "--method", "borrowed", "--window", "64", "--stride", "64"],
        ["correct", "in", "absent.tif"],
        ["synth", "priebe", "--size", "64", "--trend", "ramp"],
    ],
)
def test_results_fit_the_schema_and_name_files_that_exist(texstat, save, smooth, here, words):
    (
        save("in/a.tif", ramp=1),
        save("in/b.tif", smooth() - 5 * (np.hypot(*np.ogrid[-128:128, -128:128]) < 15)),
    )
    np.save("flow.npy", smooth((300,)))
    document = json.loads(texstat(*words, "--format", "json", "--out", "out", "--plot").out)
    schema = json.loads(texstat("--schema").out)
    jsonschema.validate(document, schema)
    for result in document["results"]:
        if result["input"] != "absent.tif" and words[0] != "compare":
            assert "plot" in result["outputs"]
        assert all((here / path).stat().st_size for path in result["outputs"].values())
    document["results"][0] = {
        key: document["results"][0][key] for key in list(document["results"][0])[:7]
    }
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(document, schema)


def test_every_format_and_the_python_api_give_the_same_numbers(texstat, save):
    save("a.tif", ramp=0.1)
    outputs = {
        kind: texstat("assess", "a.tif", "--format", kind) for kind in ("json", "jsonl", "csv")
    }
    (row,) = csv.DictReader(io.StringIO(outputs["csv"].out))
    assert outputs["json"].results == [json.loads(outputs["jsonl"].out)]
    assert (
        float(row["p_value"])
        == outputs["json"].results[0]["p_value"]
        == assess(read("a.tif")).p_value
    )
    assert float(row["mean"]) == pytest.approx(tifffile.imread("a.tif").mean())


def test_the_page_says_what_where_how_much_and_what_next_in_80_columns(texstat, save):
    out = texstat("assess", save("my alloy.tif", ramp=1), "--tolerance", "0").out
    assert max(map(len, out.splitlines())) <= 80
    for words in (
        "NOT UNIFORM",
        "at the right",
        "runs from 191",
        "texstat correct 'my alloy.tif'",
    ):
        assert words in " ".join(out.split())


def test_long_names_are_shown_whole_within_80_columns(texstat, save):
    names = [
        save(f"superalloy_etched_{kilovolts}kV_second_session_after_repolishing_0.tif", ramp=1)
        for kilovolts in (5, 15)
    ]
    table = texstat("assess", *names).out.split("\n\n")[0].splitlines()
    assert (table[1::2], max(map(len, table)) <= 80) == (names, True)


def test_scan_places_regions_and_maps_in_the_whole_picture(texstat, save, smooth):
    save("a.tif", smooth((300, 320)) - 4 * (np.hypot(*np.ogrid[-170:130, -200:120]) < 15))
    (result,) = texstat(
        "scan",
        "a.tif",
        "--crop",
        "40:,60:",
        "--pixel-size",
        "2um",
        "--out",
        "o",
        "--format",
        "json",
    ).results
    score, labels = (tifffile.imread(result["outputs"][name]) for name in ("score", "labels"))
    assert result["regions"][0]["centroid"] == pytest.approx([170, 200], abs=4)
    assert (score.shape, labels[170, 200]) == ((300, 320), 1)
    assert np.isnan(score).sum() == 300 * 320 - 260 * 260
    assert read(result["outputs"]["score"]).pixel_size == pytest.approx((2e-6, 2e-6))


def test_a_reference_gives_the_same_results_saved_as_from_its_images(texstat, save, smooth):
    save("good/a.tif"), save("good/b.tif"), save("part.tif", smooth(sigma=2))
    assert texstat("scan", "--reference", "good", "--save-reference", "good.json").status == 0
    direct, saved = (
        texstat("scan", "part.tif", "--reference", r, "--format", "json")
        for r in ("good", "good.json")
    )
    assert (direct.status, direct.results) == (1, saved.results)
    assert (
        "made with window at its default"
        in texstat("scan", "part.tif", "--reference", "good.json", "--window", "20").err
    )


def test_correct_keeps_colour_and_what_lies_outside_the_crop(texstat, smooth):
    grey = (100 + 12 * smooth()) * np.linspace(0.6, 1.3, 256)
    picture = np.rint(grey[..., None] * [1.2, 1, 0.5]).astype(np.uint8)
    tifffile.imwrite("a.tif", picture)
    (result,) = texstat(
        "correct", "a.tif", "--crop", ":230,:", "--out", "o", "--format", "json"
    ).results
    fixed = tifffile.imread(result["outputs"]["image"])
    assert (fixed.dtype, fixed[230:].tobytes()) == (np.uint8, picture[230:].tobytes())
    for side in (fixed[:230, :60], fixed[:230, -60:]):
        assert side.mean((0, 1)) == pytest.approx([114, 95, 47.5], rel=0.03)


def test_the_advised_command_sees_the_same_pixels(texstat, save):
    out = texstat(
        "assess",
        save("a.tif", ramp=1),
        "--ignore-value",
        "0",
        "--crop",
        ":200,10:",
        "--threshold",
        "otsu",
    ).out
    assert "texstat correct a.tif --ignore-value 0 --crop :200,10: --out flat" in out


def test_a_field_that_does_not_fit_is_said_not_to(texstat, save):
    texstat("correct", save("shaded.tif", ramp=2), "--out", "a", "--save-field", "lamp.json")
    assert "not fit the image" in " ".join(
        texstat("correct", save("even.tif"), "--out", "b", "--field", "lamp.json").out.split()
    )


@pytest.mark.parametrize(
    "other", [lambda x: (x > 0) * 1, lambda x: x, lambda x: np.stack([x[:64, :64] > 0] * 9) * 255]
)
def test_fields_of_different_kinds_are_not_pooled(texstat, smooth, other):
    np.save("a.npy", (smooth() > 0) * 255), np.save("b.npy", other(smooth()))
    done = texstat("assess", "a.npy", "b.npy", "--pool")
    assert (done.status, "cannot be pooled" in done.err) == (2, True)


def test_a_volumes_slices_are_not_pooled_and_a_failed_pool_fails_in_junit(
    texstat, save, smooth, here
):
    assert (
        "not independent"
        in texstat("assess", save("v.tif", smooth((9, 64, 64))), "--slices", "--pool").err
    )
    assert (
        texstat(
            "assess", save("a.tif"), save("b.tif", smooth() + 1), "--pool", "--report", "r.xml"
        ).status
        == 1
    )
    assert 'tests="3" failures="1"' in (here / "r.xml").read_text()


def test_synths_truth_files_are_not_taken_for_images(texstat):
    texstat("synth", "white", "--size", "96x64", "--count", "2", "--trend", "ramp", "--out", "made")
    assert [result["shape"] for result in texstat("curve", "made", "--format", "json").results] == [
        [64, 96]
    ] * 2


def test_help_has_examples_and_imports_no_numpy(texstat):
    for command in (
        [],
        ["curve"],
        ["assess"],
        ["scan"],
        ["compare"],
        ["correct"],
        ["synth"],
        ["synth", "grains"],
    ):
        assert "Examples:" in texstat(*command, "-h").out
    code = (
        "import sys; from texstat_cli.cli.main import main; "
        "main(['assess', '-h']); sys.exit('numpy' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code], capture_output=True).returncode == 0
    assert texstat("--version").out == f"texstat {__version__}\n"


def test_shell_completion(spawn):
    asked = {
        "_TEXSTAT_COMPLETE": "bash_complete",
        "COMP_WORDS": "texstat assess --tol",
        "COMP_CWORD": "2",
    }
    assert b"--tolerance" in spawn(env=os.environ | asked).stdout


def test_a_closed_pipe_is_quiet(save, here):
    for index in range(6):
        save(f"in/{index}.tif")
    words = [
        sys.executable,
        "-m",
        "texstat_cli",
        "assess",
        "in",
        "--format",
        "jsonl",
        "--report",
        "r.xml",
    ]
    with subprocess.Popen(words, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 141)
    assert not list(here.glob(".texstat*"))


@pytest.mark.parametrize(
    ("option", "value"), [("alpha", 5), ("tolerance", -1), ("precision", 2), ("checks", "skew")]
)
def test_python_and_the_command_line_refuse_a_value_in_the_same_words(texstat, save, option, value):
    done = texstat("assess", save("a.tif"), f"--{option}", value)
    with pytest.raises(TexstatError) as refusal:
        assess(read("a.tif"), **{option: value if option == "checks" else float(value)})
    assert (done.status, done.err) == (2, f"texstat: {refusal.value}\n")


def test_a_note_that_images_share_is_printed_once(texstat, save, smooth):
    for name in "abc":
        save(f"in/{name}.tif", np.pad(smooth(), 16, constant_values=-10))
    assert "All 3 images\n  Left out" in texstat("curve", "in").out
    save("in/d.tif")
    out = texstat("curve", "in").out
    assert "a.tif, b.tif, c.tif\n  Left out" in out
    assert out.count("Left out") == 1
