"""No input, no earlier output and no other run's result is lost."""

import ntpath
import os
import shutil
import unicodedata
from pathlib import Path

import pytest

from texstat_cli.batch import guard, names
from texstat_cli.batch.commands.assess import AssessTask
from texstat_cli.batch.commands.correct import CorrectTask


def contents(folder):
    files = (path for path in Path(folder).rglob("*") if path.is_file())
    return {path: path.read_bytes() for path in files if ".texstat" not in path.parts}


def assert_refused(texstat, cause, *words):
    before = contents(".")
    done = texstat(*words)
    assert (done.status, done.out) == (2, "")
    assert cause in done.err
    assert contents(".") == before


@pytest.mark.parametrize("name", ["a.tif", "SEM1.TIF", "deep/a.Tif"])
def test_an_input_is_never_replaced_whatever_the_case_of_its_name(texstat, save, name):
    save(f"in/{name}", ramp=1)
    assert_refused(texstat, "is an input", "correct", "in", "-r", "--out", "in/.", "--overwrite")


@pytest.mark.parametrize("link", [os.link, os.symlink])
def test_an_input_is_never_replaced_through_a_link(texstat, save, here, link):
    save("in/a.tif", ramp=1)
    (here / "out").mkdir()
    link(here / "in/a.tif", here / "out/a.tif")
    assert_refused(texstat, "is an input", "correct", "in", "--out", "out", "--overwrite")


@pytest.mark.parametrize("earlier", ["É.TIF", unicodedata.normalize("NFD", "é.tif")])
def test_an_earlier_output_is_found_under_any_spelling(texstat, save, earlier):
    save(f"out/{earlier}")
    assert_refused(texstat, "already there", "correct", save("é.tif"), "--out", "out")


def test_output_names_are_recognised_with_either_separator_of_windows(monkeypatch):
    class Windows:
        path = ntpath

    monkeypatch.setattr(names, "os", Windows)
    found = names.OutputNames("out", ["deep/a"], [".tif"])
    assert found.stem_of("OUT\\deep\\A.slice0002.tif") == "deep/a"
    assert found.stem_of("out\\a.tif") is None


@pytest.mark.parametrize(
    "words",
    [
        ["correct", "a.tif", "--save-field", "out/a.correct.json"],
        ["correct", "a.tif", "--save-field", "./out/A.Correct.JSON"],
        ["scan", "a.tif", "--reference", "a.tif", "--save-reference", "out/a.scan.json"],
        ["assess", "a.tif", "--report", "r.xml", "--report", "R.xml"],
    ],
)
def test_two_outputs_of_one_run_cannot_share_a_name(texstat, save, words):
    save("a.tif", ramp=1)
    assert_refused(texstat, "name of another output", *words, "--out", "out", "--overwrite")


def test_resume_redoes_only_what_has_changed(texstat, save, here, monkeypatch):
    runs = []
    run = AssessTask.run
    monkeypatch.setattr(AssessTask, "run", lambda *arguments: runs.append(1) or run(*arguments))
    words = ("assess", save("a.tif"), "--out", "o", "--resume", "--format", "json")
    assert texstat(*words).out == texstat(*words).out
    assert len(runs) == 1
    save("a.tif", ramp=1)
    assert (texstat(*words, "--tolerance", "0").status, len(runs)) == (1, 2)
    (here / "o/a.mean-trend.tif").unlink()
    assert (texstat(*words, "--tolerance", "0").status, len(runs)) == (1, 3)
    assert (texstat(*words, "--tolerance", "0.9").status, len(runs)) == (0, 4)


def test_resume_does_not_replace_what_it_never_wrote(texstat, save):
    save("out/a.tif")
    assert_refused(texstat, "already there", "correct", save("a.tif"), "--out", "out", "--resume")


def test_resume_does_not_replace_another_inputs_result(texstat, save):
    save("monday/a.tif", ramp=1)
    save("tuesday/a.tif", ramp=1)
    texstat("correct", "monday", "--out", "out")
    assert_refused(texstat, "already there", "correct", "tuesday", "--out", "out", "--resume")
    assert texstat("correct", "tuesday", "--out", "out", "--resume", "--overwrite").status == 0


@pytest.mark.parametrize("edited", ["out/a.tif", "out/correct-summary.csv"])
def test_resume_does_not_replace_an_edited_output(texstat, save, here, edited):
    save("in/a.tif", ramp=1)
    texstat("correct", "in", "--out", "out")
    (here / edited).write_text("my own work")
    assert_refused(texstat, edited, "correct", "in", "--out", "out", "--resume")


def test_resume_goes_on_after_an_interruption_in_a_project_that_has_moved(
    texstat, save, here, monkeypatch
):
    def write_and_stop(*arguments):
        run(*arguments)
        raise KeyboardInterrupt

    run = CorrectTask.run
    save("old/in/a.tif", ramp=1)
    with monkeypatch.context() as patch:
        patch.setattr(CorrectTask, "run", write_and_stop)
        assert texstat("correct", "old/in", "--out", "old/out").status == 130
    assert (here / "old/out/a.tif").exists()
    shutil.move("old", "new")
    for _ in range(2):
        assert texstat("correct", "new/in", "--out", "new/out", "--resume").status == 0
    assert (here / "new/out/a.correct.json").exists()


@pytest.mark.parametrize(
    ("held", "given", "status"),
    [(None, "in", 2), (None, "in/a.tif", 2), ("A", "in/a.tif", 2), ("b", "in/a.tif", 0)],
)
def test_runs_at_once_share_a_folder_only_if_their_names_differ(spawn, save, held, given, status):
    save("in/a.tif")
    with guard.locked("out", "curve", held):
        done = spawn("curve", given, "--out", "out")
    assert done.returncode == status
    assert (b"Another texstat curve is writing" in done.stderr) == (status == 2)
