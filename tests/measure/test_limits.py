import csv
import io
import json
from xml.etree import ElementTree

import numpy as np
import pytest
import tifffile

from texstat_cli import TexstatError, assess, pool


@pytest.mark.parametrize(
    ("limit", "verdict"),
    [
        (":30%", "within"),
        ("10%:0.3", "within"),
        ((0.1, None), "within"),
        (":10%", "outside"),
        ("30%:", "outside"),
        (":20%", "undecided"),
        ("20%:50%", "undecided"),
    ],
)
def test_a_limit_is_held_against_the_interval(pores, limit, verdict):
    assert assess(pores(0.2), phase=1, limit=limit).limit.verdict == verdict


def test_a_grey_image_is_held_by_its_mean(smooth):
    assert assess(100 + smooth(), limit="99:101").limit.verdict == "within"


@pytest.mark.parametrize(
    ("scale", "options", "words"),
    [
        (1, {"phase": 1, "limit": ":2"}, "with %"),
        (255, {"limit": ":2%"}, "--phase"),
        (1, {"threshold": 0.5, "limit": ":2%"}, "--phase"),
        (1, {"grey": True, "limit": ":2%"}, "not segmented"),
        (1, {"limit": "3%:1%"}, "LOW:HIGH"),
        (1, {"limit": ":"}, "LOW:HIGH"),
        (1, {"limit": 0.02}, "LOW:HIGH"),
        (1, {"threshold": 7, "phase": 0, "limit": "50%:"}, "wholly on one side"),
    ],
)
def test_a_limit_that_could_pass_by_mistake_is_refused(pores, scale, options, words):
    with pytest.raises(TexstatError, match=words):
        assess(scale * pores(), **options)


def test_a_limit_from_the_settings_file_fails_the_run_and_says_why(
    texstat, here, folder, pores, imaged
):
    folder("lot", [imaged(np.where(pores(fraction), 80, 180)) for fraction in (0.05, 0.2)])
    (here / "texstat.toml").write_text('[assess]\nthreshold = "auto"\nphase = 0\nlimit = ":10%"')
    done = texstat("assess", "lot", "--report", "gate.xml", "--report", "gate.html")
    heading, first, second, *_ = done.out.splitlines()
    assert (done.status, "Phase 0 (95%)" in heading) == (1, True)
    assert ("within" in first, "OUTSIDE" in second) == (True, True)
    assert max(map(len, done.out.splitlines())) <= 80
    (failure,) = ElementTree.parse("gate.xml").iter("failure")
    assert "OUTSIDE the limit of at most 10%" in failure.get("message")
    assert "OUTSIDE the limit" in (here / "gate.html").read_text("utf-8")


def test_a_pool_is_held_by_its_pooled_value(texstat, folder, pores):
    folder("lot", [pores(0.2) for _ in range(8)])
    words = ("assess", "lot", "--phase", 1, "--alpha", 1e-4, "--limit", ":21.5%")
    assert texstat(*words).status == 1
    done = texstat(*words, "--pool", "--format", "json")
    assert (done.status, json.loads(done.out)["pooled"]["limit"]["verdict"]) == (0, "within")
    assert texstat(*words[:-1], ":10%", "--pool").status == 1


def test_the_table_names_the_pores_and_the_csv_has_their_size(texstat, folder, pores):
    images = [255 * ~pores(0.03) for _ in range(2)]
    folder("lot", images)
    assert f"0: {np.mean(images[0] == 0):.2%}" in texstat("assess", "lot").out
    row = next(csv.DictReader(io.StringIO(texstat("assess", "lot", "--format", "csv").out)))
    assert float(row["intercept"]) == pytest.approx(assess(images[0]).phases[0].intercept.length)


def test_the_files_lie_over_the_picture(texstat, here, folder, pores, imaged):
    truth = ~pores()
    folder("lot", [imaged(np.where(truth, 180, 80))])
    words = ("--threshold", "auto", "--profile", "y", "--crop", "16:256,32:256", "--plot")
    (result,) = texstat("assess", "lot", *words, "--out", "out", "--format", "json").results
    saved = tifffile.imread(result["outputs"]["segmentation"])
    inside = saved != 255
    assert (saved.shape, inside.sum()) == (truth.shape, 240 * 224)
    assert np.mean(saved[inside] == truth[inside]) > 0.99
    table = np.loadtxt(result["outputs"]["profile"], delimiter=",", skiprows=1)
    assert table[:, 1] == pytest.approx(result["profile"]["value"])
    assert table[0, 0] > result["origin"][0]
    assert {"0.phases.png", "0.profile.png"} <= {path.name for path in (here / "out").iterdir()}


def test_doubt_that_more_fields_will_not_mend_is_said(texstat, folder, smooth, imaged):
    folder("lot", [imaged(128 + 20 * smooth())])
    out = " ".join(texstat("assess", "lot", "--threshold", "auto", "--precision", "2%").out.split())
    assert "More fields will not help" in out
    assert "cannot be known to ±2%" in out


@pytest.mark.parametrize("limit", [":1", ":0.5"])
def test_a_forgotten_per_cent_sign_does_not_open_the_gate(pores, limit):
    with pytest.raises(TexstatError, match="with %"):
        assess(pores(0.02), limit=limit)


def test_the_csv_ends_with_the_pooled_value_and_its_limit(texstat, folder, pores):
    fields = [pores(0.2) for _ in range(3)]
    words = ("--pool", "--phase", 1, "--limit", ":3%", "--format", "csv")
    *_, last = csv.DictReader(texstat("assess", folder("lot", fields), *words).out.splitlines())
    assert (last["input"], last["limit"]) == ("pooled", "outside")
    assert float(last["fraction"]) == pytest.approx(np.mean(fields))


def test_a_pool_of_pictures_without_phases_is_not_within_a_limit(smooth):
    fields = [assess(128 + 30 * smooth(), threshold="auto", phase=0) for _ in range(3)]
    assert pool(fields, limit=":99%").limit.verdict == "undecided"
