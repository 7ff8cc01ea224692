"""Phases of one mean level, which differ only in their texture, are learnt from examples."""

import json

import numpy as np
import pytest
import tifffile
from PIL import Image

from texstat_cli import TexstatError, assess, compare
from texstat_cli.methods.prepare.examples import features, teach
from texstat_cli.methods.prepare.phases import classify


@pytest.fixture(autouse=True)
def short_lessons(monkeypatch):
    monkeypatch.setattr(teach, "TAUGHT", 4000)


@pytest.fixture
def etched(pores, imaged, smooth):
    def make(fraction=0.3, shape=(256, 256), size=9):
        rough = pores(fraction, shape, size)
        return imaged(128 + 40 * rough * smooth(shape, 0.8), 3, 0), rough.astype(np.uint8)

    return make


@pytest.fixture
def examples(here, etched):
    """Writes a folder of examples, each with its labels changed as given."""

    def write(*changes):
        (here / "taught").mkdir()
        for number, change in enumerate(changes):
            image, labels = etched()
            Image.fromarray(image).save(f"taught/{number}.png")
            tifffile.imwrite(f"taught/{number}.segmentation.tif", change(labels))
        return "taught"

    return write


def strokes(labels, blank):
    painted = np.full_like(labels, blank)
    painted[::16] = labels[::16]
    inner = np.roll(labels, 3, 1) == np.roll(labels, -3, 1)
    return np.where(inner, painted, blank).astype(np.uint8)


def test_a_lot_is_measured_and_pooled_as_its_examples_were(texstat, folder, examples, etched):
    taught = examples(np.copy, lambda labels: strokes(labels, 255))
    made = [etched(0.25) for _ in range(3)]
    folder("lot", [image for image, _ in made])
    words = ("assess", "lot", "--examples", taught, "--phase", 1)
    done = texstat(*words, "--pool", "--out", "out", "--plot", "--jobs", 2, "--format", "json")
    for result, (_, truth) in zip(done.results, made, strict=True):
        (phase,) = result["phases"]
        assert abs(phase["fraction"] - truth.mean()) < max(phase["doubt"]) < 0.06
        assert np.mean(tifffile.imread(result["outputs"]["segmentation"]) == truth) > 0.95
        assert 0.9 < result["segmentation"]["agreement"] < 1
    pooled = json.loads(done.out)["pooled"]["phases"][0]["mean"]
    assert pooled == pytest.approx(np.mean([truth for _, truth in made]), rel=0.08)


def test_a_settings_file_names_them_and_the_page_gives_their_agreement(texstat, here, examples):
    (here / "texstat.toml").write_text(f'[assess]\nexamples = "{examples(np.copy)}"')
    assert "Held out, 9" in texstat("assess", "taught/0.png").out


def test_another_exposure_is_followed_and_another_material_is_inconclusive(etched, smooth, imaged):
    taught = [etched()]
    image, truth = etched()
    dimmer = assess(image // 2 + 20, examples=taught, phase=1)
    assert dimmer.segmentation.separate
    assert dimmer.phases[0].fraction == pytest.approx(truth.mean(), rel=0.1)
    other = assess(imaged(128 + 40 * smooth(sigma=5)), examples=taught, phase=1, limit=":100%")
    assert (other.verdict, other.limit.verdict) == ("inconclusive", "undecided")
    assert "unlike every example" in other.reason


def test_a_flawless_field_is_not_stretched_into_pores(pores, imaged):
    dark = pores(0.1)
    taught = [(imaged(np.where(dark, 60, 180)), ~dark)]
    assert (
        assess(imaged(np.full((256, 256), 180)), examples=taught, phase=0).phases[0].fraction == 0
    )


def test_lots_are_compared(etched):
    a, b = ([etched(fraction)[0] for _ in range(3)] for fraction in (0.2, 0.5))
    assert compare(a, b, examples=[etched()], phase=1).verdict == "different"


def test_colour_alone_can_teach(pores, imaged):
    def made():
        tinted = pores(0.3, size=5)
        return imaged(160 + np.where(tinted, 1, -1)[..., None] * [30, -9.455, -30]), tinted

    image, truth = made()
    found = assess(image, examples=[made()], phase=1).phases[0].fraction
    assert found == pytest.approx(truth.mean(), rel=0.03)


def test_a_volume_in_bands_and_tiles_is_as_the_whole(etched, monkeypatch):
    taught = [etched(0.3, (48, 56, 64), 6)]
    image, truth = etched(0.3, (48, 56, 64), 6)
    whole = assess(image, examples=taught, phase=1).phases[0].fraction
    assert whole == pytest.approx(truth.mean(), rel=0.15)
    monkeypatch.setitem(features.TILE, 3, 32)
    monkeypatch.setattr(classify, "IN_MEMORY", 0)
    assert assess(image, examples=taught, phase=1).phases[0].fraction == pytest.approx(
        whole, rel=0.03
    )


def test_naparis_strokes_name_their_option_and_keep_their_numbers(texstat, examples):
    taught = examples(lambda labels: strokes(labels + 1, 0))
    done = texstat("assess", "taught/0.png", "--examples", taught)
    assert (done.status, "--unlabelled 0" in done.err) == (2, True)
    words = ("--examples", taught, "--unlabelled", 0, "--format", "json")
    (result,) = texstat("assess", "taught/0.png", *words).results
    assert [phase["label"] for phase in result["phases"]] == [1, 2]
    truth = tifffile.imread("taught/0.segmentation.tif")
    assert result["phases"][1]["fraction"] == pytest.approx(
        np.mean(truth[truth > 0] == 2), abs=0.06
    )


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda labels: labels[:100], "is 256 × 256 but its segmentation is 256 × 100"),
        (np.zeros_like, "only one phase"),
        (lambda labels: 255 * labels, "255 is unlabelled"),
        (lambda labels: labels / 2, "whole numbers"),
    ],
)
def test_a_wrong_example_gets_one_line(texstat, examples, change, words):
    done = texstat("assess", "taught/0.png", "--examples", examples(change))
    assert (done.status, done.err.count("\n"), words in done.err) == (2, 1, True)


@pytest.mark.parametrize(
    ("lost", "words"), [("0.png", "no picture"), ("0.segmentation.tif", "has no 0.")]
)
def test_an_example_needs_its_partner(here, examples, etched, lost, words):
    (here / examples(np.copy, np.copy) / lost).unlink()
    with pytest.raises(TexstatError, match=words):
        assess(etched()[0], examples="taught")


def test_no_output_replaces_an_example(texstat, examples):
    taught = examples(np.copy)
    done = texstat("assess", "taught/0.png", "--examples", taught, "--out", taught, "--overwrite")
    assert done.status == 2
