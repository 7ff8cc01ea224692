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


@pytest.mark.parametrize(
    "name", ["reference-1", "reference-1-texture", "reference-2", "reference-3"]
)
def test_a_reference_opens_whole_and_judges(tmp_path, name):
    reference = load_reference(STORED / f"{name}.json")
    save_reference(reference, tmp_path / "again.json")
    stored = json.loads((STORED / f"{name}.json").read_text())
    assert json.loads((tmp_path / "again.json").read_text()) == {
        "pixels": "",
        "memory": None,
    } | stored | {"version": 3}
    good, coarse = (synth("grains", 128, diameter=diameter, seed=9).image for diameter in (5, 9))
    assert scan(good, reference=reference).verdict == "homogeneous"
    assert "coarser all over" in scan(coarse, reference=reference).regions[-1].differs
    good[50:66, 60:76] = 0
    assert scan(good, reference=reference).labels[58, 68] == 1


def test_a_reference_whose_pixels_are_damaged_says_so(tmp_path):
    content = json.loads((STORED / "reference-2.json").read_text())
    content["pixels"] = (
        content["pixels"][:1000] + content["pixels"][1000:1100][::-1] + content["pixels"][1100:]
    )
    (tmp_path / "r.json").write_text(json.dumps(content))
    with pytest.raises(TexstatError, match="damaged"):
        load_reference(tmp_path / "r.json")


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
