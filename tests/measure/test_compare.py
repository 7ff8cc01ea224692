import csv
import io
import json
from xml.etree import ElementTree

import numpy as np
import pytest
from scipy import ndimage, stats

from texstat_cli import TexstatError, compare
from texstat_cli.engine.field import Field
from texstat_cli.methods.compare.verdict import compare_fields
from texstat_cli.methods.measure.digest import Digest


def digests(values, error=1.0):
    return [Digest("", 2, "grey", None, 1, (v, error, 50), {}, [], "", False) for v in values]


def verdicts(result):
    return [quantity.verdict for quantity in result.quantities]


@pytest.mark.parametrize("between", [0, 2])
@pytest.mark.parametrize("counts", [(3, 3), (1, 5), (2, 8)])
def test_like_specimens_differ_no_more_often_than_alpha(rng, counts, between):
    def different():
        a, b = (digests(rng.normal(0, np.hypot(1, between), count)) for count in counts)
        return compare_fields(a, b, 0.05, None).verdict == "different"

    assert np.mean([different() for _ in range(600)]) < 0.07


def test_fields_that_scatter_alike_get_students_test():
    a = np.array([10.0, 12, 9, 14])
    (mean,) = compare_fields(digests(a, 0.01), digests(a + 3, 0.01), 0.05, None).quantities
    student = stats.ttest_ind(a + 3, a)
    assert mean.p_value == pytest.approx(student.pvalue)
    assert mean.interval == pytest.approx(tuple(student.confidence_interval()), rel=1e-4)


def test_a_margin_is_two_one_sided_tests():
    """B less 1.1 A has the variance 1 + 1.1², with Welch's degrees of freedom."""
    edge = 110 - stats.t.ppf(0.95, 50 * 2.21**2 / (1 + 1.21**2)) * np.sqrt(2.21)
    found = [
        compare_fields(digests([100]), digests([b]), 0.05, 0.1).verdict
        for b in (edge - 0.01, edge + 0.01, 220 - edge + 0.01)
    ]
    assert found == ["equivalent", "undecided", "different"]


def test_it_says_whether_the_fraction_or_the_size_differs(pores):
    shape = (384, 384)
    a = pores(0.2, shape, 2)
    assert compare(a, pores(0.2, shape, 2)).verdict == "alike"
    assert verdicts(compare(a, pores(0.2, shape, 2.4))) == ["alike", "different"]
    b = pores(0.26, shape, 2)
    fraction = compare(~a, ~b).quantities[0]
    assert (fraction.name, fraction.verdict) == ("fraction of phase 0", "different")
    assert fraction.difference == pytest.approx(b.mean() - a.mean())


def test_grey_textures_are_compared_in_mean_and_size(smooth):
    a = 100 + 10 * smooth(sigma=2)
    assert verdicts(compare(a, 100 + 10 * smooth(sigma=2.6))) == ["alike", "different"]
    assert verdicts(compare(a, 105 + 10 * smooth(sigma=2))) == ["different", "alike"]


def test_a_grey_images_size_is_that_of_its_pores_and_not_of_its_noise(pores, imaged):
    truth = pores(0.04, (384, 384), 5)
    size = compare(*(imaged(np.where(truth, 80, 180), noise) for noise in (3, 9))).quantities[1]
    assert (size.a, size.b) == pytest.approx([1 / np.mean(np.diff(truth))] * 2, rel=0.1)


def test_sizes_are_compared_in_metres_across_magnifications(pores):
    near = Field(pores(size=6, shape=(400, 400)), pixel_size=(1e-6, 1e-6))
    far = Field(pores(size=3), pixel_size=(2e-6, 2e-6))
    result = compare(near, far)
    assert (result.verdict, result.quantities[1].unit) == ("alike", "m")
    assert compare(near.values, far.values).verdict == "different"


def test_doubt_counts_only_where_the_thresholds_are_not_shared(pores, imaged):
    a, b = (imaged(np.where(pores(size=1.5), 80, 180), blur=1.2) for _ in range(2))
    shared, apart = (compare(a, other, threshold="auto").quantities[0] for other in (b, b // 2))
    assert np.ptp(apart.interval) > 1.3 * np.ptp(shared.interval)


def test_sides_that_cannot_be_compared_are_told_why(pores, smooth):
    image = pores()
    for other, words in (
        (smooth(), "segmented.*grey"),
        (255 * pores(), "labels"),
        (pores(shape=(40, 40, 40)), "2-D.*3-D"),
        (Field(pores(), pixel_size=(1e-6, 1e-6)), "--pixel-size"),
        ([image, ndimage.median_filter(image, 3)], "--stack"),
        ([], "no field"),
        ("b.tif", "No such file|not exist|cannot be opened|not found"),
    ):
        with pytest.raises(TexstatError, match=words):
            compare(image, other)


def test_the_command_gives_the_verdict_in_every_form(texstat, here, folder, pores, imaged):
    sides = [[imaged(np.where(pores(f), 80, 180)) for _ in range(3)] for f in (0.1, 0.2)]
    words = ("compare", folder("a", sides[0]), folder("b", sides[1]), "--threshold", "auto")
    done = texstat(*words, "--out", "out", "--plot", "--report", "r.xml", "--report", "r.html")
    assert (done.status, "DIFFERENT in fraction of phase 0" in done.out) == (1, True)
    assert max(map(len, done.out.splitlines())) <= 80
    assert (here / "out/comparison.png").stat().st_size > 5000
    assert len(list(ElementTree.parse("r.xml").iter("failure"))) == 1
    assert "DIFFERENT" in (here / "r.html").read_text("utf-8")
    expected = compare(*sides, threshold="auto").quantities[0]
    record = json.loads(texstat(*words, "--format", "json").out)["comparison"]
    assert record["quantities"][0]["interval"] == pytest.approx(expected.interval)
    rows = list(csv.DictReader(io.StringIO(texstat(*words, "--format", "csv").out)))
    assert float(rows[-2]["difference"]) == pytest.approx(expected.difference)


@pytest.mark.parametrize(
    ("words", "status"),
    [(("a", "b"), 0), (("a", "a"), 0), (("a", "b", "--margin", "0.1%"), 1), (("a",), 2)],
)
def test_exit_statuses(texstat, folder, pores, words, status):
    for name in "ab":
        folder(name, [pores(), pores()])
    assert texstat("compare", *words).status == status


def test_alpha_is_divided_among_the_quantities(pores):
    result = compare(pores(), pores(), alpha=0.05)
    assert (len(result.quantities), result.confidence) == (2, 0.975)


def test_a_second_field_does_not_hide_a_gross_difference():
    assert compare_fields(digests([100]), digests([119, 121]), 0.01, None).verdict == "different"


def test_two_fields_that_agree_by_luck_are_not_trusted():
    scattered = digests([80, 90, 100, 110, 120], 0.1)
    (mean,) = compare_fields(scattered, digests([124.9, 125.1], 0.1), 0.05, None).quantities
    assert mean.p_value == pytest.approx(
        stats.ttest_ind([80, 90, 100, 110, 120], [124.9, 125.1]).pvalue, rel=0.25
    )


def test_a_lot_at_the_margin_is_called_equivalent_no_more_often_than_alpha(rng):
    """A's own error moves the margin too."""

    def equivalent():
        a, b = (digests(rng.normal(mean, mean / 50, 1), mean / 50) for mean in (100, 150))
        return compare_fields(a, b, 0.05, 0.5).verdict == "equivalent"

    assert np.mean([equivalent() for _ in range(2000)]) < 0.06
