"""Files laid out as ImageJ 1.53 saves them. The calibrated values are ImageJ's own."""

import numpy as np
import pytest
import tifffile
from numpy.testing import assert_allclose, assert_array_equal

from texstat_cli.io.export import picture_writer
from texstat_cli.io.read import open_pictures
from texstat_cli.settings.reading import ReadSettings

RAMP = np.arange(256, dtype=np.uint16) * 256
INVERTED = np.stack([RAMP[::-1]] * 3)
GREEN = np.stack([0 * RAMP, RAMP, 0 * RAMP])
LOOKS = [
    ("u1", {"photometric": "palette", "colormap": INVERTED}),
    ("u1", {"photometric": "palette", "colormap": GREEN}),
    ("u2", {"photometric": "miniswhite", "extratags": [(320, "H", 768, INVERTED.ravel())]}),
    ("f4", {"photometric": "miniswhite"}),
]


def save(path, values, lines="", **options):
    tifffile.imwrite(path, values, description=f"ImageJ=1.53t\n{lines}", metadata=None, **options)


def write_back(path, **settings):
    with open_pictures(path, ReadSettings(**settings)) as loaders:
        picture = loaders[None]()
        suffix, write = picture_writer(picture.samples, picture)
        write(path.with_name("out" + suffix))
    return path.with_name("out" + suffix)


@pytest.mark.parametrize(("dtype", "look"), LOOKS)
def test_a_lookup_table_changes_no_value_and_is_written_back(path, read, noise, dtype, look):
    values = noise(20, 30, dtype=dtype)
    save(path, values, **look)
    for file in (path, write_back(path)):
        assert_array_equal(read(file).values, values)
        assert read(file).field.colour is None
    with tifffile.TiffFile(path) as before, tifffile.TiffFile(write_back(path)) as after:
        assert after.pages[0].photometric == before.pages[0].photometric
        assert_array_equal(after.pages[0].colormap, before.pages[0].colormap)


def test_signed_values_are_read_and_written_back_signed(path, read, noise, any_size):
    values = noise(20, 30, dtype=np.int16) - 200
    lines = "unit=\\u00B5m\ncf=0\nc0=-32768.0\nc1=1.0\n"
    save(path, (values.astype(int) + 32768).astype(np.uint16), lines, resolution=(4, 4))
    for file in (path, write_back(path)):
        assert_array_equal(read(file).values, values, strict=True)
        assert read(file).field.pixel_size == (0.25e-6, 0.25e-6)


@pytest.mark.parametrize(
    ("lines", "at_100"),
    [
        ("cf=0\nc0=2\nc1=0.5", 52),
        ("cf=0\nc0=-80\nc1=0.5\nzeroclip=true", 0),
        ("cf=1\nc0=2\nc1=0.5\nc2=0.01", 152),
        ("cf=4\nc0=2\nc1=0.01", 2 * np.e),
        ("cf=5\nc0=2\nc1=0.5", 20),
        ("cf=21", np.log10(2.55)),
    ],
)
def test_a_calibration_is_applied(path, read, lines, at_100):
    save(path, np.full((9, 9), 100, np.uint8), lines)
    assert_allclose(read(path).values, at_100, rtol=1e-6)


def test_a_calibration_that_is_not_applied_is_reported(path, read, noise):
    save(path, noise(9, 9), "cf=22")
    assert "calibration" in read(path).warnings


@pytest.mark.parametrize(
    ("unit", "dots", "size"),
    [("inch", 256.007, None), ("inch", 50800, 0.5e-6), ("cm", 118.11, None), ("cm", 2000, 5e-6)],
)
def test_a_printers_resolution_is_no_pixel_size(path, read, noise, unit, dots, size):
    save(path, noise(9, 9), f"unit={unit}\n", resolution=(dots, dots))
    assert read(path).field.pixel_size == (size and pytest.approx((size, size), rel=1e-6, abs=0))


@pytest.mark.parametrize("depth", [(), (3,)])
def test_a_composite_is_written_back_as_one(path, noise, any_size, depth):
    values = noise(*depth, 2, 40, 30)
    tables = [(table >> 8).astype(np.uint8) for table in (GREEN, INVERTED)]
    metadata = {
        "axes": "ZCYX"[-values.ndim :],
        "Labels": ["SE", "BSE"] * (3 if depth else 1),
        "LUTs": tables,
    }
    tifffile.imwrite(path, values, imagej=True, metadata=metadata)
    with tifffile.TiffFile(write_back(path, channel="BSE")) as file:
        assert file.series[0].axes == metadata["axes"]
        assert_array_equal(file.asarray(), values)
        assert file.imagej_metadata["Labels"][:2] == ["SE", "BSE"]
        assert_array_equal(file.imagej_metadata["LUTs"], tables)


def test_a_stack_too_large_for_its_offsets_has_tags_for_one_page(path, read, noise, monkeypatch):
    monkeypatch.setattr("texstat_cli.io.tiff_layout.LARGEST_CLASSIC_TIFF", 2000)
    volume = noise(9, 20, 30)
    tifffile.imwrite(path, volume)
    with tifffile.TiffFile(write_back(path)) as file:
        assert (len(file.pages), file.is_bigtiff) == (1, False)
    assert_array_equal(read(write_back(path)).values, volume)


def test_optical_density_follows_an_inverted_table(path, read):
    save(path, np.full((9, 9), 100, np.uint8), "cf=21", photometric="miniswhite")
    assert_allclose(read(path).values, np.log10(255 / 155), rtol=1e-6)


def test_16_bits_are_not_clipped_at_zero(path, read):
    save(path, np.full((9, 9), 100, np.uint16), "cf=0\nc0=-80\nc1=0.5\nzeroclip=true")
    assert_allclose(read(path).values, -30)
