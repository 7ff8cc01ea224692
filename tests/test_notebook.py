"""The functions take paths, and their results show themselves as the command does."""

import csv
import io
import pickle

import numpy as np
import pytest
import tifffile

import texstat_cli
from texstat_cli import TexstatError, assess, compare, correct, pool, read


@pytest.fixture
def path(save, smooth):
    return save("a<b>.tif", 5.0 * (smooth(sigma=2) > -0.8) + 0.3 * smooth(sigma=0.5))


@pytest.mark.parametrize("command", ["assess", "curve", "scan"])
def test_a_result_prints_and_tabulates_as_the_command_does(texstat, path, command):
    result = getattr(texstat_cli, command)(path)
    assert str(result) == texstat(command, path).out.rstrip()
    rows = csv.DictReader(io.StringIO(texstat(command, path, "--format", "csv").out))
    for row, own in zip(rows, result.to_rows(), strict=True):
        assert {key: row[key] for key in own} == {
            key: "" if cell is None else str(cell) for key, cell in own.items()
        }
    assert "a&lt;b&gt;.tif" in result._repr_html_()
    assert result.plot().axes


def test_a_result_holds_the_segmentation_that_the_command_writes(texstat, path):
    (written,) = texstat(
        "assess", path, "--threshold", "auto", "--out", "o", "--format", "json"
    ).results
    saved = tifffile.imread(written["outputs"]["segmentation"])
    assert np.array_equal(assess(path, threshold="auto").labels, saved)


def test_what_is_read_is_an_array_to_numpy(path):
    assert np.array_equal(np.asarray(read(path)), tifffile.imread(path))
    assert np.array_equal(read(path)[3:9, ::2], tifffile.imread(path)[3:9, ::2])


def test_the_other_results_show_themselves(path, smooth):
    fields = [smooth() for _ in range(4)]
    assert "Pooled" in str(pool(map(assess, fields)))
    assert compare(fields[:2], fields[2:]).plot().axes
    assert correct(np.uint8(128 + 20 * smooth((128, 128, 3)))).plot().axes
    assert "Light" in str(correct(path))


def test_a_pickle_keeps_the_words_but_not_the_picture(path):
    result = assess(path, threshold="auto")
    again = pickle.loads(pickle.dumps(result))
    assert (str(again), again.to_row()) == (str(result), result.to_row())
    with pytest.raises(TexstatError, match="no picture"):
        again.plot()
