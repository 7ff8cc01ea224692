import csv
import io
import json
import os
from xml.etree import ElementTree

import pytest

# Each name, and how it must be recognisable.
NAMES = {
    "=1+1.tif": "=1+1.tif",
    "<img src=x onerror=alert(1)>.tif": "<img src=x onerror=alert(1)>.tif",
    "[red]a $x^$.tif": "[red]a $x^$.tif",
    "two\nlines.tif": r"two\nlines.tif",
    "\x1b[2J.tif": r"\x1b[2J.tif",
    os.fsdecode(b"caf\xe9.tif"): r"caf\xe9.tif",
}


@pytest.fixture
def awkward(save):
    return [save(name, ramp=2 + index) for index, name in enumerate(NAMES)]


def test_names_stay_text_in_the_terminal_and_in_plots(texstat, awkward):
    done = texstat("assess", *awkward, "--out", "o", "--plot")
    assert (done.status, "\x1b" in done.out) == (1, False)
    assert set(NAMES.values()) <= set(done.out.splitlines())


def test_names_stay_text_in_csv_and_json(texstat, awkward):
    rows = csv.DictReader(io.StringIO(texstat("assess", *awkward, "--format", "csv").out))
    assert [row["input"] for row in rows] == ["'=1+1.tif", *list(NAMES.values())[1:]]
    results = json.loads(texstat("assess", *awkward, "--format", "json").out.encode("ascii"))[
        "results"
    ]
    assert [result["input"].encode() for result in results] == [
        *map(str.encode, awkward[:-1]),
        rb"caf\xe9.tif",
    ]


@pytest.mark.parametrize(
    ("words", "counts"),
    [([], ("9", "7", "1", "0")), (["--allow-inconclusive"], ("9", "6", "1", "1"))],
)
def test_junit_counts_and_names_its_cases(texstat, awkward, save, smooth, words, counts):
    others = save("good.tif"), save("small.tif", smooth((160, 160), 24)), "absent.tif"
    texstat("assess", *awkward, *others, "--report", "r.xml", *words)
    (suite,) = ElementTree.parse("r.xml").getroot()
    assert tuple(map(suite.get, ("tests", "failures", "errors", "skipped"))) == counts
    assert [case.get("name") for case in suite] == [*NAMES.values(), *others]
    assert "The grey level runs from" in suite[0].find("failure").get("message")
