import numpy as np
import pytest
from numpy.testing import assert_array_equal

from texstat_cli.errors import InputError

PLAIN = "year,depth\n1990,1.5\n1991,-2.25\n1992,1200\n1993,4\n"
VALUES = [1.5, -2.25, 1200, 4]
DATED = "day,depth\n2024-01-01,{}\n2024-01-02,2\n2024-01-03,7\n2024-01-04,{}\n"


@pytest.fixture
def read_text(path, read):
    def read_text(text, **settings):
        path.write_bytes(text.encode())
        return read(path, **settings)

    return read_text


@pytest.mark.parametrize(
    "text",
    [
        PLAIN,
        "\ufeff" + PLAIN.replace("\n", "\r\n"),
        PLAIN.replace(",", ";").replace(".", ",").replace("1200", "1.200"),
        PLAIN.replace(",", "\t").replace("1200", "1 200"),
        PLAIN.replace(",", "  "),
        PLAIN.replace("1200", '"1,200.0"').replace("-", "\N{MINUS SIGN}"),
        "Survey of 2024\n\n# a remark\n" + PLAIN.replace("\n", "\n,\n"),
        PLAIN.partition("\n")[2],
        PLAIN.replace("1992", "Subtotal,-0.75\n1992") + "Total,1203.25\n",
        "depth,year\n1.5,1990\n-2.25,1991\n1200,1992\n4,1993\n",
    ],
)
def test_a_table_gives_the_same_series_however_it_was_saved(read_text, text):
    seen = read_text(text)
    assert_array_equal(seen.values, VALUES)
    assert seen.field.labels == ("1990", "1991", "1992", "1993")


@pytest.mark.parametrize(
    "text",
    [
        "1.5\n-2.25\n1200\n4",
        "depth\n1,5\n-2,25\n1200\n4\n",
        ",0\nA,1.5\nB,-2.25\nC,1200\nD,4\n",
        "#1,1.5\n#2,-2.25\n#3,1200\n#4,4\n",
    ],
)
def test_labels_and_headers_are_optional(read_text, text):
    assert_array_equal(read_text(text).values, VALUES)


def test_columns_between_spaces_are_not_joined_as_thousands(read_text):
    assert_array_equal(read_text("1 963\n2 210\n3 874\n").values, [963, 210, 874])
    assert_array_equal(read_text("1 963\n2 210\n1 874\n").values, [1963, 2210, 1874])


@pytest.mark.parametrize("gap", ["", "NaN", "n/a", "#N/A", "-"])
def test_a_gap_in_the_first_or_last_row_keeps_its_place(read_text, gap):
    seen = read_text(DATED.format(gap, gap), column="depth")
    assert_array_equal(seen.values, [np.nan, 2, 7, np.nan])
    assert "2 empty values" in seen.warnings


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (DATED.format("about 3", 1), "line 2: 'about 3' is not a number"),
        (DATED.format(1, "inf"), "line 5: 'inf' is not a number"),
        ("depth\n1\n#DIV/0!\n3\n", "line 3"),
        ("year;depth\n1990;1.120\n1991;963\n", "--decimal"),
        ("year,depth\n1990,\n1991,\n1992,\n", "no values in its column 'depth'"),
        ("year,a,b\n1990,1,2\n1991,3,4\n", r"2 columns of numbers \(a, b\)"),
        ("year,depth\n", "no column of numbers"),
        ("y\0e\0a\0r\0", "not UTF-8"),
    ],
)
def test_a_doubtful_table_is_refused_with_its_cause(read_text, text, cause):
    with pytest.raises(InputError, match=cause):
        read_text(text)


def test_options_settle_the_column_and_the_decimal_mark(read_text):
    text = "year;a;b\n1990;1.120;5\n1991;963;6\n"
    assert_array_equal(read_text(text, column="A", decimal=",").values, [1120, 963])
    assert_array_equal(read_text(text, column="2", decimal=".").values, [1.12, 963])
