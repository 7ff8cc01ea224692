"""The manual's commands run, and print what it says that they print."""

import re
import shlex
import shutil
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(
        f"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.DOTALL | re.MULTILINE
    )


@pytest.fixture
def samples(here):
    shutil.copytree(ROOT / "sample_images", here / "sample_images")


@pytest.mark.parametrize(
    "page", [page for page in PAGES if blocks(page, "console")], ids=lambda page: page.name
)
def test_commands_run_and_print_what_is_shown(page, texstat, samples):
    for step in re.split(r"^\$ texstat ", "".join(blocks(page, "console")), flags=re.MULTILINE)[1:]:
        command, _, shown = step.partition("\n")
        done = texstat(*shlex.split(command))
        assert (done.status in (0, 1), done.err) == (True, ""), command
        assert not shown or done.out == shown, command


def test_the_python_example_finds_what_it_planted(samples):
    names = {}
    exec(*blocks(ROOT / "docs/python.md", "python"), names)
    assert (names["result"].verdict, names["found"].verdict) == ("nonstationary", "nonhomogeneous")
    assert names["pores"].fraction == pytest.approx(0.3, abs=0.03)


def test_the_settings_example_and_the_recipes_are_accepted(texstat, samples, here):
    page = ROOT / "docs/batches.md"
    (here / "texstat.toml").write_text(*blocks(page, "toml"))
    shutil.copytree("sample_images", "micrographs")
    recipes = re.findall("texstat (assess .*)", "".join(blocks(page, "yaml")))
    assert [texstat(*recipe.split()).status for recipe in recipes] == [1, 1]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\(([\w./-]+)(?:#([\w-]+))?\)", page.read_text("utf-8")):
        assert (page.parent / target).exists()
        assert (
            not anchor
            or f"# {anchor.replace('-', ' ')}\n"
            in (page.parent / target).read_text("utf-8").lower()
        )
