import pytest
import tifffile

FEI = "[Scan]\r\nPixelWidth=2e-009\r\nPixelHeight=3e-009\r\n[Image]\r\nResolutionX=30\r\nResolutionY=16\r\n"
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
    assert "bottom 4 rows" in read(path).warnings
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
