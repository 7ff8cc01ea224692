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


def test_the_column_that_was_read_is_named(read_text):
    assert "column 'depth' was read" in read_text(PLAIN).warnings
    assert not read_text(PLAIN, column="depth").warnings


def test_uneven_times_in_the_second_column_are_not_taken_for_the_values(read_text):
    text = "value,time\n5.5,0\n3.1,1.01\n7.2,2.02\n4.4,3\n6.1,4.3\n"
    with pytest.raises(InputError, match=r"\(value, time\). Choose one with --column"):
        read_text(text)
    assert read_text(text, column="value").field.labels[-1] == "4.3"


@pytest.mark.parametrize("blank", ["", '""'])
def test_a_blank_in_the_only_column_keeps_its_place(read_text, blank):
    assert_array_equal(read_text(f"depth\n1\n2\n{blank}\n4\n\n").values, [1, 2, np.nan, 4])


def test_a_double_spaced_column_has_no_gaps(read_text):
    assert_array_equal(read_text("depth\r\r\n1\r\r\n2\r\r\n4\r\r\n").values, [1, 2, 4])


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("0,1\n1990,5\n1991,3\n1992,4\n", [5, 3, 4]),
        ("0,1\n0.0,5.5\n1.0,3.5\n2.0,4.5\n", [5.5, 3.5, 4.5]),
        ("0,1\n1.0,5.5\n2.0,3.5\n3.0,4.5\n", [5.5, 3.5, 4.5]),
        ("0\n5.5\n3.5\n4.0\n", [5.5, 3.5, 4]),
        ("0,1\n1,5\n2,3\n3,4\n", [1, 5, 3, 4]),
        ("0,1\n10,5\n20,3\n30,4\n", [1, 5, 3, 4]),
        ("0\n5\n3\n4\n", [0, 5, 3, 4]),
    ],
)
def test_pandas_numbered_header_is_told_from_data(read_text, text, values):
    assert_array_equal(read_text(text).values, values)


def test_a_quote_that_is_never_closed_does_not_swallow_the_rest(read_text):
    with pytest.raises(InputError, match="never closed"):
        read_text('name,depth\na,1\nb,2\nc,5\n"d,3\ne,4\nf,7\n')


def test_a_fault_far_down_a_long_column_names_its_line(read_text, monkeypatch):
    monkeypatch.setattr("texstat_cli.io.text.numbers.BATCH", 100)
    rows = [f"{row},{row % 7}.5" for row in range(3000)]
    assert_array_equal(read_text("\n".join(rows)).values, np.arange(3000) % 7 + 0.5)
    rows[10] = "10,"
    rows[2500] = "2500,3.5 mm"
    with pytest.raises(InputError, match=r"line 2501: '3\.5 mm'"):
        read_text("\n".join(rows))


@pytest.fixture
def heights(noise):
    return noise(20, 24) / 8 - 3


def matrix_text(values, separator):
    return "".join(separator.join(f"{value:.4f}" for value in row) + "\n" for row in values)


@pytest.mark.parametrize("separator", ["\t", " ", "   ", ",", ", ", ";"])
@pytest.mark.parametrize("mark", ".,")
def test_a_matrix_is_an_image(read_text, heights, separator, mark):
    text = matrix_text(heights, separator)
    if "," not in separator:
        text = text.replace(".", mark)
    assert_array_equal(read_text(text).values, heights)
    assert_array_equal(read_text(text, column="3").values, heights[:, 2])


@pytest.mark.parametrize("corner", ["", "y"])
@pytest.mark.parametrize("heading", ["{}", "X{}", "{}.5"])
def test_a_matrix_is_read_without_its_coordinates(read_text, heights, corner, heading):
    header = ",".join([corner, *(heading.format(column) for column in range(24))])
    text = matrix_text(np.column_stack([np.arange(20), heights]), ",")
    assert_array_equal(read_text(f"{header}\n{text}").values, heights)


def test_named_columns_are_no_image(read_text, heights):
    header = ",".join(f"sensor {column}" for column in range(24))
    with pytest.raises(InputError, match="--column"):
        read_text(f"{header}\n{matrix_text(heights, ',')}")


def test_gwyddion_gives_the_size_of_its_matrix(read_text, heights):
    heights[0, 0] = heights[-1, -1] = np.nan
    comments = "# Channel: Z\n# Width: 12.00 µm\n# Height: 500 nm\n# Value units: m\n"
    seen = read_text(comments + matrix_text(heights, "\t"))
    assert_array_equal(seen.values, heights)
    assert seen.field.pixel_size == pytest.approx((25e-9, 0.5e-6), rel=1e-6, abs=0)


@pytest.mark.parametrize("cell", ["inf", "#DIV/0!", "about 3"])
def test_a_spoilt_first_cell_does_not_make_its_row_a_header(read_text, heights, cell):
    text = matrix_text(heights, ",")
    with pytest.raises(InputError, match="line 1"):
        read_text(cell + text[text.index(",") :])


def test_a_doubtful_header_of_a_lone_column_is_reported(read_text):
    assert "'about 3' was taken for the header" in read_text("depth\nabout 3\n1\n2\n").warnings
    assert not read_text("PM2.5\n1\n2\n").warnings


def test_quoted_cells_between_tabs_are_read(read_text):
    assert_array_equal(read_text('"a"\t"1.5"\n"b"\t"2"\n').values, [1.5, 2])
