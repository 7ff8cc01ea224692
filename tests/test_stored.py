"""Files saved by a release open in every later one. Those in stored/ are never regenerated."""

import json
from pathlib import Path

import numpy as np
import pytest

from texstat_cli import (
    TexstatError,
    correct,
    load_field,
    load_reference,
    save_reference,
    scan,
    synth,
)

STORED = Path(__file__).parent / "stored"


def test_a_version_1_field_is_undone(rng):
    truth, places = rng.normal(50, 1, (64, 64)), (np.arange(64) + 0.5) / 64
    observed = 2 * truth + 10 * places[:, None]
    assert correct(observed, field=load_field(STORED / "field-1.json")).image == pytest.approx(
        truth
    )


def test_a_version_1_reference_opens_whole_and_judges(tmp_path):
    reference = load_reference(STORED / "reference-1.json")
    save_reference(reference, tmp_path / "again.json")
    assert json.loads((tmp_path / "again.json").read_text()) == json.loads(
        (STORED / "reference-1.json").read_text()
    )
    parts = (synth("grains", 128, diameter=diameter, seed=5).image for diameter in (5, 9))
    assert [scan(part, reference=reference).verdict for part in parts] == [
        "homogeneous",
        "nonhomogeneous",
    ]


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('"version": 1', '"version": 2', "Upgrade"),
        ("}", "", "cut short"),
        ("shading field", "x", "not a"),
        ("[2, 2]]", "[0, 2]]", "damaged"),
    ],
)
def test_a_file_that_cannot_be_used_says_why(tmp_path, old, new, cause):
    (tmp_path / "f.json").write_text((STORED / "field-1.json").read_text().replace(old, new))
    with pytest.raises(TexstatError, match=cause):
        load_field(tmp_path / "f.json")
