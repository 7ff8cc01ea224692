import itertools
import logging
import threading

import numpy as np
import pytest
import tifffile
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image

from texstat_cli.errors import InputError
from texstat_cli.io.remarks import caught_remarks

LAYOUTS = [
    {},
    {"byteorder": ">", "rowsperstrip": 7},
    {"bigtiff": True, "tile": (16, 32)},
    {"compression": "lzw", "predictor": True, "rowsperstrip": 7, "byteorder": ">"},
    {"compression": "zstd", "tile": (32, 16)},
    {"compression": "packbits"},
]


def write_pages(path, pages, **options):
    with tifffile.TiffWriter(path) as writer:
        for page in pages:
            writer.write(page, **options)


@pytest.mark.parametrize("layout", LAYOUTS, ids=str)
@pytest.mark.parametrize("planar", ["contig", "separate"])
def test_every_layout_gives_the_samples_written(path, read, noise, any_size, layout, planar):
    rgb = noise(45, 50, 3, top=65535, dtype=np.uint16)
    stored = rgb if planar == "contig" else np.moveaxis(rgb, -1, 0)
    tifffile.imwrite(path, stored, photometric="rgb", planarconfig=planar, **layout)
    assert_array_equal(read(path).samples, rgb)
    assert_array_equal(
        read(path, channel="green", crop=((9, 40), (3, None))).values, rgb[9:40, 3:, 1]
    )


@pytest.mark.parametrize("layout", LAYOUTS, ids=str)
def test_eight_unlabelled_pages_are_a_volume(path, read, noise, any_size, layout):
    volume = noise(8, 20, 35)
    tifffile.imwrite(path, volume, metadata=None, **layout)
    assert_array_equal(read(path).values, volume)


def test_a_stack_saved_in_a_loop_is_a_volume(path, read, noise):
    volume = noise(9, 20, 30)
    write_pages(path, volume)
    assert_array_equal(read(path).values, volume)


def test_of_a_few_pages_the_first_is_read_unless_slices_are_asked_for(path, read, read_all, noise):
    pages = noise(2, 20, 30)
    write_pages(path, pages, metadata=None)
    assert_array_equal(read(path).values, pages[0])
    assert "has 2 pages" in read(path).warnings
    assert_array_equal(read_all(path, slices=True)[1].values, pages[1])


def test_a_thumbnail_is_passed_over(path, read, noise):
    picture = noise(40, 60)
    write_pages(path, [picture[::4, ::4], picture, picture[::2, ::2]], metadata=None)
    assert_array_equal(read(path).values, picture)


@pytest.mark.parametrize("options", [{}, {"truncate": True}, {"compression": "zlib"}], ids=str)
def test_a_hyperstack_is_a_volume_for_each_time(path, read_all, noise, any_size, options):
    stack = noise(2, 3, 4, 10, 12)
    labels = ["DAPI", "GFP", "RFP", "Cy5"] * 6
    tifffile.imwrite(
        path, stack, imagej=True, metadata={"axes": "TZCYX", "Labels": labels}, **options
    )
    assert_array_equal(
        [seen.values for seen in read_all(path, channel="gfp").values()], stack[:, :, 1]
    )
    assert_array_equal(read_all(path, channel="4", slices=True)[5].values, stack[1, 2, 3])
    with pytest.raises(InputError, match=r"4 channels that differ \(DAPI, GFP, RFP, Cy5\)"):
        read_all(path)


@pytest.mark.parametrize("order", ["".join(order) for order in itertools.permutations("TZC")])
def test_ome_axes_may_come_in_any_order(path, read_all, noise, order):
    stack = noise(2, 3, 2, 10, 12)
    stored = stack.transpose(*map("TZC".index, order), 3, 4)
    metadata = {"axes": order + "YX", "Channel": {"Name": ["SE", "BSE"]}}
    tifffile.imwrite(path, stored, ome=True, photometric="minisblack", metadata=metadata)
    assert_array_equal(read_all(path, channel="BSE")[1].values, stack[1, :, 1])


@pytest.mark.parametrize("truncate", [False, True])
@pytest.mark.parametrize(("shape", "axes"), [((9, 40, 40), "ZYX"), ((3, 40, 40, 3), "ZYXS")])
def test_an_imagej_stack_cut_short_is_refused(path, read, noise, truncate, shape, axes):
    tifffile.imwrite(path, noise(*shape), imagej=True, truncate=truncate, metadata={"axes": axes})
    path.write_bytes(path.read_bytes()[:8000])
    with pytest.raises(InputError, match="truncated"):
        read(path)


def ome_naming(*files):
    """Two channels of four slices, each channel in the file named."""
    data = "".join(
        f'<TiffData FirstC="{c}" IFD="{4 * files[:c].count(name)}" PlaneCount="4">'
        f'<UUID FileName="{name}">urn:uuid:{len(name)}</UUID></TiffData>'
        for c, name in enumerate(files)
    )
    return (
        '<?xml version="1.0"?>'
        '<OME xmlns="http://www.openmicroscopy.org/Schemas/OME/2016-06">'
        '<Image ID="Image:0">'
        '<Pixels DimensionOrder="XYZCT" Type="uint8" '
        'SizeX="12" SizeY="10" SizeZ="4" SizeC="2" SizeT="1">'
        f"{data}</Pixels></Image></OME>"
    )


def test_an_ome_file_may_name_itself_but_no_sibling(path, read, noise):
    pages = noise(8, 10, 12)
    tifffile.imwrite(path, pages, description=ome_naming(path.name, path.name), metadata=None)
    assert_array_equal(read(path, channel="2").values, pages[4:])
    tifffile.imwrite(path, pages, description=ome_naming(path.name, "other.tif"), metadata=None)
    with pytest.raises(InputError, match="other files"):
        read(path)


def test_pages_that_are_rows_of_a_picture_are_refused(path, read, noise):
    tifffile.imwrite(path, noise(20, 30, 5), photometric="minisblack", metadata={"axes": "YXC"})
    with pytest.raises(InputError, match="order YXC"):
        read(path)


@pytest.mark.parametrize("scale", [1, 256, 257])
def test_each_page_is_shown_through_its_own_palette(path, read_all, noise, scale):
    indices, ramp = noise(20, 30), np.arange(256, dtype=np.uint16)
    with tifffile.TiffWriter(path) as writer:
        for levels in (ramp, ramp[::-1]):
            writer.write(
                indices,
                photometric="palette",
                colormap=np.stack([levels * scale] * 3),
                metadata=None,
            )
    assert_array_equal(
        [seen.values for seen in read_all(path, slices=True).values()], [indices, 255 - indices]
    )


@pytest.mark.parametrize(("bits", "dtype"), [(1, bool), (8, np.uint8), (16, np.uint16)])
def test_min_is_white_gives_the_negative(path, read, noise, any_size, bits, dtype):
    stored = noise(20, 30, top=2**bits, dtype=int) - 1
    tifffile.imwrite(path, stored.astype(dtype), photometric="miniswhite")
    assert_array_equal(read(path).values, 2**bits - 1 - stored)


@pytest.mark.parametrize(
    ("mode", "compression"),
    [("CMYK", None), ("P", "tiff_lzw"), ("1", "group4"), ("RGB", "jpeg"), ("YCbCr", "jpeg")],
)
def test_libtiff_files_look_as_pillow_shows_them(path, read, noise, any_size, mode, compression):
    image = Image.fromarray(noise(32, 48, 3)).convert(mode)
    if mode == "CMYK":
        image = Image.frombytes(mode, (48, 32), noise(32, 48, 4).tobytes())
    image.save(path, "tiff", compression=compression)
    with Image.open(path) as shown:
        expected = np.atleast_3d(shown if mode == "1" else shown.convert("RGB"))
    assert_allclose(read(path).samples.astype(int), expected, atol=mode != "1")


def test_transparent_pixels_are_left_out(path, read, noise, any_size):
    samples = noise(20, 30, 2)
    samples[:5, :, 1] = 0
    tifffile.imwrite(path, samples, photometric="minisblack", extrasamples=["unassalpha"])
    assert_array_equal(read(path).values, samples[..., 0])
    assert_array_equal(read(path).valid, samples[..., 1] >= 128)


def test_a_missing_tile_is_not_read_as_zeros(path, read, noise):
    tiles = iter([noise(16, 16), None, noise(16, 16), noise(16, 16)])
    tifffile.imwrite(path, tiles, shape=(32, 32), dtype=np.uint8, tile=(16, 16), compression="zlib")
    with pytest.raises(InputError, match="lacks some"):
        read(path)


def test_a_lost_tag_for_the_sample_type_is_not_read_as_its_default(path, read, noise):
    tifffile.imwrite(path, noise(20, 30, dtype=np.float32))
    with tifffile.TiffFile(path) as file:
        place = file.pages[0].tags["SampleFormat"].offset + 2
    content = path.read_bytes()
    path.write_bytes(content[:place] + b"\xff" + content[place + 1 :])
    with pytest.raises(InputError, match="damaged"):
        read(path)


def test_a_fault_in_another_threads_file_is_not_blamed_on_this_one():
    with caught_remarks() as complaints:
        other = threading.Thread(
            target=logging.getLogger("tifffile").error, args=["invalid page offset"]
        )
        other.start()
        other.join()
    assert not complaints
