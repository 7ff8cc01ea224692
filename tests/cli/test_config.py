import json

import pytest

from texstat_cli.batch import batch


def settings(done):
    return json.loads(done.out)["settings"]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        (
            "texstat.toml",
            "alpha = 0.002\n[assess]\ntolerance = { mean = 0.2 }\n"
            "checks = ['mean']\n[scan]\nalpha = 0.3",
        ),
        (
            "texstat.toml",
            "\ufeffversion = 1\r\nalpha = '0.2%'\r\ntolerance = 'mean=0.2'\r\n"
            "checks = 'mean'\r\nmin_area = 9\r\n",
        ),
        (
            "pyproject.toml",
            "[tool.texstat]\nalpha = 0.5\n[tool.texstat.assess]\nalpha = 0.002\n"
            "tolerance.mean = 0.2\nchecks = 'mean'",
        ),
    ],
)
def test_settings_are_found_above_and_flags_overrule_them(
    texstat, save, here, monkeypatch, name, text
):
    (here / name).write_bytes(text.encode())
    save("below/a.tif")
    monkeypatch.chdir("below")
    found = settings(texstat("assess", "a.tif", "--format", "json"))
    assert (found["alpha"], found["tolerance"], found["checks"]) == (0.002, {"mean": 0.2}, ["mean"])
    assert (
        settings(texstat("assess", "a.tif", "--format", "json", "--alpha", "0.01"))["alpha"] == 0.01
    )
    assert (
        settings(texstat("assess", "a.tif", "--format", "json", "--no-config"))["tolerance"] is None
    )


def test_paths_start_from_the_settings_file_and_a_flag_can_be_switched_off(texstat, save, here):
    save("a.tif"), save("lab/mask.tif")
    (here / "lab/my.toml").write_text("mask = 'mask.tif'\ndiagnose = true\nformat = 'json'")
    found = settings(texstat("assess", "a.tif", "--config", "lab/my.toml", "--no-diagnose"))
    assert (found["mask"], found["diagnose"]) == ("lab/mask.tif", False)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("tolerence = 1", "Did you mean 'tolerance'?"),
        ("[scan]\nwindw = 1", "in [scan]. Did you mean 'window'?"),
        ("alpha = 'low'", "alpha: 'low' is not like"),
        ("alpha = 0,5", "line 1"),
        ("version = 2", "version 1"),
        ("assess = 3", "must be a table"),
    ],
)
def test_a_wrong_setting_is_one_line_that_names_it(texstat, save, here, text, cause):
    (here / "texstat.toml").write_text(text)
    done = texstat("assess", save("a.tif"))
    assert (done.status, done.err.count("\n")) == (2, 1)
    assert cause in done.err


def test_the_recorded_command_line_repeats_a_run_without_its_settings_file(
    texstat, save, here, monkeypatch
):
    runs = []
    deliver = batch.deliver
    monkeypatch.setattr(
        batch, "deliver", lambda run, *rest: runs.append(run) or deliver(run, *rest)
    )
    save("in/a.tif")
    save("in/b.tif")
    (here / "texstat.toml").write_text(
        "exclude = ['a*']\ndiagnose = true\npool = false\nalpha = '2%'\nchecks = ['mean']"
    )
    first = texstat("assess", "in", "--format", "json", "--exclude", "b*", "--alpha", "0.03")
    assert [result["input"] for result in first.results] == ["in/a.tif"]
    assert settings(first)["diagnose"]
    (here / "texstat.toml").write_text("alpha = 'broken'")
    assert texstat(*runs[0].command_line).out == first.out


def test_an_option_that_differs_between_commands_must_be_in_a_commands_table(texstat, save, here):
    (here / "texstat.toml").write_text("window = 9")
    assert "Put it under [correct] or [scan]" in texstat("assess", save("a.tif")).err
