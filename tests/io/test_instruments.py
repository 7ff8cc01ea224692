import struct

import pytest
import tifffile
from PIL import Image

from texstat_cli.errors import InputError

FEI = (
    "[Scan]\r\nPixelWidth=2e-009\r\nPixelHeight=3e-009\r\n"
    "[Image]\r\nResolutionX=30\r\nResolutionY=16\r\n"
)
ZEISS = "0\r\n0\r\nAP_PIXEL_SIZE\r\nPixel Size = 10.00 nm\r\n"


def maker(code, text):
    return {"extratags": [(code, "s", 0, text, True)], "metadata": None}


@pytest.mark.parametrize(
    ("options", "size"),
    [
        (maker(34682, FEI), (3e-9, 2e-9)),
        (maker(34682, FEI.replace("X=30", "X=60")), None),
        (maker(34682, "[Scan]\r\nPixelWidth=wide\r\n"), None),
        (maker(34118, ZEISS), (10e-9 * 1024 / 30,) * 2),
        (
            maker(34118, ZEISS + "AP_IMAGE_PIXEL_SIZE\r\nImage Pixel Size = 2.5 um\r\n"),
            (2.5e-6,) * 2,
        ),
        (
            {"imagej": True, "resolution": (4, 2), "metadata": {"unit": "\\u00B5m"}},
            (0.5e-6, 0.25e-6),
        ),
        ({"imagej": True, "resolution": (300, 300), "metadata": {"unit": "inch"}}, None),
        ({"imagej": True, "resolution": (4, 4), "metadata": {"unit": "pixel"}}, None),
        (
            {
                "ome": True,
                "metadata": {"PhysicalSizeX": 5, "PhysicalSizeXUnit": "nm", "PhysicalSizeY": 2},
            },
            (2e-6, 5e-9),
        ),
        ({"resolution": (72, 72)}, None),
    ],
)
def test_the_pixel_size_is_what_the_tags_say(path, read, noise, options, size):
    tifffile.imwrite(path, noise(20, 30), **options)
    assert read(path).field.pixel_size == (size and pytest.approx(size, rel=1e-6, abs=0))
    assert read(path, pixel_size=(1e-6,)).field.pixel_size == (1e-6, 1e-6)


def test_fei_tags_say_where_the_bar_starts(path, read, noise):
    tifffile.imwrite(path, noise(20, 30), **maker(34682, FEI))
    assert read(path).values.shape == (16, 30)
    assert [(part.kind, part.share) for part in read(path).field.left_out] == [
        ("data bar", pytest.approx(0.2))
    ]
    assert read(path, no_crop=True).values.shape == (20, 30)


def test_the_size_of_an_ome_overview_is_not_given_to_the_picture(path, read, noise):
    with tifffile.TiffWriter(path, ome=True) as writer:
        for side, size in ((10, 8), (40, 2)):
            writer.write(noise(side, side), metadata={"PhysicalSizeX": size, "PhysicalSizeY": size})
    assert read(path).field.pixel_size == (2e-6, 2e-6)


def test_slices_have_a_pixel_size_even_when_their_spacing_is_unknown(path, read, read_all, noise):
    tifffile.imwrite(
        path,
        noise(5, 10, 12),
        ome=True,
        metadata={"axes": "ZYX", "PhysicalSizeX": 2, "PhysicalSizeY": 2},
    )
    assert read(path).field.pixel_size is None
    assert read_all(path, slices=True)[3].field.pixel_size == (2e-6, 2e-6)


TESCAN = "[MAIN]\r\nImageStripSize=4\r\nPixelSizeX=2.5e-6\r\nPixelSizeY=3.5e-6\r\n"
PHENOM = (
    '<FeiImage><databarHeight>4</databarHeight><pixelWidth unit="nm">2500</pixelWidth>'
    '<pixelHeight unit="um">3.5</pixelHeight></FeiImage>'
)
HITACHI = "[SemImageFile]\r\nImageName=花粉.tif\r\nDataSize=30x20\r\nPixelSize=82.5\r\n"
JEOL = "$CM_MAG 500\r\n$$SM_MICRON_BAR 25\r\n$$SM_MICRON_MARKER 10um\r\n$CM_FULL_SIZE 30 16\r\n"


@pytest.mark.parametrize(
    "tag", [(50431, "B", None, b"\xff\0\n" + TESCAN.encode()), (34683, "s", 0, PHENOM)]
)
def test_tescan_and_phenom_tags_give_the_size_and_the_bar(path, read, noise, tag):
    tifffile.imwrite(path, noise(20, 30), extratags=[tag], metadata=None)
    assert read(path).field.pixel_size == pytest.approx((3.5e-6, 2.5e-6), rel=1e-6, abs=0)
    assert read(path).values.shape == (16, 30)


@pytest.mark.parametrize(("unit", "size"), [("nm", (3e-9, 2e-9)), ("1/nm", None)])
def test_gatan_tags_give_a_size_only_in_real_space(path, read, noise, unit, size):
    tags = [(65003, "s", 0, unit), (65004, "s", 0, unit), (65009, "d", 1, 2), (65010, "d", 1, 3)]
    tifffile.imwrite(path, noise(20, 30), extratags=tags, metadata=None)
    assert read(path).field.pixel_size == (size and pytest.approx(size, rel=1e-6, abs=0))


@pytest.mark.parametrize(("exponent", "step", "size"), [(-9, 2.5, 2.5e-9), (0, 1, None)])
def test_an_olympus_tag_gives_a_size_if_it_was_calibrated(path, read, noise, exponent, step, size):
    def write(place):
        record = struct.pack("<4s54xHhhI", b"SIS0", 1, 1, 1, place + 68)
        record += struct.pack("<10xhdd84x", exponent, step, step)
        tifffile.imwrite(path, noise(20, 30), extratags=[(33560, "B", None, record)])
        return path.read_bytes().index(b"SIS0")

    write(write(0))
    assert read(path).field.pixel_size == (size and pytest.approx((size, size), rel=1e-6, abs=0))


@pytest.mark.parametrize("suffix", ["tif", "bmp"])
@pytest.mark.parametrize(
    ("name", "content", "size", "rows"),
    [
        ("a.txt", HITACHI.encode("utf-16"), 82.5e-9, 20),
        ("a.txt", HITACHI.encode("shift-jis"), 82.5e-9, 20),
        ("a.txt", HITACHI.replace("30x", "60x").encode(), None, 20),
        ("a.txt", JEOL.encode(), 0.4e-6, 16),
        ("a.txt", JEOL.replace("BAR", "OTHER").encode(), None, 16),
        ("a.txt", JEOL.replace("SIZE 30", "SIZE 60").encode(), None, 20),
        ("a.txt", b"etched for 20 s\nPixelSize=3\n", None, 20),
        ("a-{}.hdr", TESCAN.encode(), 2.5e-6, 16),
        ("a.hdr", TESCAN.encode(), 2.5e-6, 16),
        ("b.hdr", TESCAN.encode(), None, 20),
    ],
)
def test_a_record_beside_a_picture_counts_if_it_fits(
    tmp_path, read, noise, suffix, name, content, size, rows
):
    Image.fromarray(noise(20, 30)).save(tmp_path / f"a.{suffix}")
    (tmp_path / name.format(suffix)).write_bytes(content)
    field = read(tmp_path / f"a.{suffix}").field
    assert (field.pixel_size and field.pixel_size[1]) == (
        size and pytest.approx(size, rel=1e-6, abs=0)
    )
    assert field.shape == (rows, 30)


def test_the_preview_of_an_afm_scan_is_refused(path, read, noise):
    tifffile.imwrite(path, noise(20, 30), extratags=[(50434, "B", None, bytes(2400))])
    with pytest.raises(InputError, match="only a preview"):
        read(path)
