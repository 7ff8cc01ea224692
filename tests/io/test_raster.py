import logging
import struct
import warnings
import zlib

import imageio.v3 as iio
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image

from texstat_cli.errors import InputError


def png(samples, depth, colour_type, size=None, **chunks):
    """Put together from the PNG standard, with no library's help."""
    bits = (samples.reshape(len(samples), -1, 1) >> np.arange(depth)[::-1] & 1).reshape(
        len(samples), -1
    )
    header = struct.pack(">IIBBxxx", *(size or samples.shape[1::-1]), depth, colour_type)
    data = zlib.compress(b"".join(b"\0" + row.tobytes() for row in np.packbits(bits, 1)))
    parts = [
        name.encode() + body
        for name, body in {"IHDR": header, **chunks, "IDAT": data, "IEND": b""}.items()
    ]
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        struct.pack(">I", len(part) - 4) + part + struct.pack(">I", zlib.crc32(part))
        for part in parts
    )


@pytest.mark.parametrize("depth", [1, 2, 4, 8, 16])
def test_grey_png_keeps_its_levels_and_its_transparent_one(path, read, noise, depth):
    grey = noise(9, 13, top=2**depth, dtype=int) - 1
    path.write_bytes(
        png(grey, depth, 0, gAMA=struct.pack(">I", 25000), tRNS=struct.pack(">H", grey[0, 0]))
    )
    assert_array_equal(read(path).values, grey)
    assert_array_equal(read(path).samples[..., 1] > 0, grey != grey[0, 0])
    if depth > 1:  # of two levels, the transparent one is a phase
        assert_array_equal(read(path).valid, grey != grey[0, 0])


def test_colour_png_keeps_all_sixteen_bits(path, read, noise):
    rgb = noise(9, 13, 3, top=65535, dtype=int)
    path.write_bytes(png(rgb, 16, 2))
    assert_array_equal(read(path, channel="b").values, rgb[..., 2])


@pytest.mark.parametrize("white", [255, 4095, 65535])
def test_the_white_of_a_colour_picture_can_be_ignored(path, read, noise, white):
    rgb = noise(9, 13, 3, top=200, dtype=int)
    rgb[0] = white
    path.write_bytes(png(rgb, 16, 2))
    assert read(path, ignore_value=white).valid.sum() == 8 * 13


def test_a_palette_png_gives_its_colours(path, read, noise):
    indices = noise(9, 13, top=3, dtype=int) - 1
    path.write_bytes(png(indices, 2, 3, PLTE=bytes([90] * 3 + [7] * 3 + [40] * 3), tRNS=b"\xff\0"))
    assert_array_equal(read(path).values, np.array([90, 7, 40])[indices])
    assert_array_equal(read(path).valid, indices != 1)


@pytest.mark.parametrize("most", [1, 100, 255, 4095])
@pytest.mark.parametrize("kind", [2, 3, 5, 6])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_pgm_and_ppm_keep_their_stored_values(path, read, noise, kind, most, newline):
    samples = noise(20, 30, 3 if kind % 3 == 0 else 1, top=most + 1, dtype=int) - 1
    text, binary = (
        " ".join(map(str, samples.ravel())),
        samples.astype(">u2" if most > 255 else "u1"),
    )
    header = f"P{kind}\n# 7 by 7\n30 20\n{most}\n".replace("\n", newline)
    path.write_bytes(header.encode() + (text.encode() if kind < 4 else binary.tobytes()))
    assert_array_equal(read(path).samples, samples)


@pytest.mark.parametrize("content", [b"P1\n3 2\n011\n0 0 1", b"P4 3 2\n\x60\x20"])
def test_one_is_black_in_a_pbm(path, read, content):
    path.write_bytes(content)
    assert_array_equal(read(path).values, [[1, 0, 0], [1, 1, 0]])


@pytest.mark.parametrize("kind", ["bmp", "gif"])
def test_palette_indices_become_their_levels(path, read, noise, kind):
    indices = noise(20, 30)
    image = Image.fromarray(indices)
    image.putpalette(np.repeat(np.arange(255, -1, -1, dtype=np.uint8), 3).tobytes())
    image.save(path, kind)
    assert_array_equal(read(path).values, 255 - indices)


def test_gif_frames_are_pages(path, read_all, noise):
    frames = noise(3, 20, 30)
    first, *others = map(Image.fromarray, frames)
    first.save(path, "gif", save_all=True, append_images=others)
    assert_array_equal([seen.values for seen in read_all(path, slices=True).values()], frames)
    path.write_bytes(path.read_bytes()[:-400])
    with pytest.raises(InputError, match="truncated"):
        read_all(path)


def test_an_animated_png_says_that_frames_were_passed_over(path, read, noise):
    first, second = map(Image.fromarray, noise(2, 20, 30))
    first.save(path, "png", save_all=True, append_images=[second])
    assert "only its first frame" in read(path).warnings


def test_a_cmyk_jpeg_is_not_its_negative(path, read):
    Image.new("CMYK", (16, 16), (255, 0, 55, 0)).save(path, "jpeg")
    assert_allclose(read(path).samples[0, 0].astype(int), [0, 255, 200], atol=2)


@pytest.mark.parametrize(
    "content",
    [
        png(np.ones((2, 2), int), 8, 0, size=(60000, 60000)),
        b"P5 60000 60000 255\n",
        b"BM" + struct.pack("<IxxxxIIiiHH24x", 54, 54, 40, 60000, 60000, 1, 24),
    ],
    ids=["png", "pgm", "bmp"],
)
def test_a_header_that_claims_too_much_is_refused(path, read, content):
    path.write_bytes(content)
    with pytest.raises(InputError, match="over the limit"):
        read(path)


@pytest.mark.parametrize("kind", ["png", "jpeg"])
@pytest.mark.parametrize("orientation", [1, 6])
def test_an_exif_orientation_is_reported(path, read, noise, kind, orientation):
    exif = Image.Exif()
    exif[271] = "a camera"
    exif[274] = orientation
    Image.fromarray(noise(20, 30)).save(path, kind, exif=exif)
    assert ("orientation" in read(path).warnings) == (orientation == 6)
    assert read(path).values.shape == (20, 30)


@pytest.mark.parametrize("mode", ["L", "RGB", "CMYK"])
@pytest.mark.parametrize("options", [{}, {"progressive": True, "subsampling": 0}], ids=str)
def test_a_jpeg_has_the_levels_that_pillow_decodes(path, read, noise, mode, options):
    Image.frombytes(mode, (50, 41), noise(41, 50, len(mode)).tobytes()).save(
        path, "jpeg", **options
    )
    with Image.open(path) as image:
        expected = np.atleast_3d(image if mode == "L" else image.convert("RGB"))
    assert_allclose(read(path).samples.astype(int), expected, atol=mode == "CMYK")


@pytest.mark.parametrize("kind", ["jpeg", "bmp", "gif", "png", "ppm", "tiff"])
def test_reading_neither_obeys_nor_changes_the_hosts_settings(path, read, noise, monkeypatch, kind):
    Image.fromarray(noise(20, 30)).save(path, kind)
    monkeypatch.setattr(Image, "MAX_IMAGE_PIXELS", 10)
    filters = list(warnings.filters)
    assert read(path).values.shape == (20, 30)
    assert Image.MAX_IMAGE_PIXELS == 10
    assert warnings.filters == filters
    assert not any(getattr(module, "pattern", "").count("PIL") for *_, module, _ in filters)
    for library in ("tifffile", "imagecodecs"):
        assert logging.getLogger(library).filters == logging.getLogger(library).handlers == []


@pytest.mark.parametrize("channels", [3, 4])
def test_a_lossless_webp_keeps_its_values(path, read, noise, channels):
    samples = noise(20, 30, channels)
    Image.fromarray(samples).save(path, "webp", lossless=True, exact=True)
    assert_array_equal(read(path).samples, samples)


def test_a_lossy_webp_mask_has_no_stray_pixels(path, read, noise, tmp_path):
    inside = np.hypot(*(np.indices((64, 64)) - 32)) < 20
    Image.fromarray(inside * np.uint8(255)).save(tmp_path / "mask.webp")
    Image.fromarray(noise(64, 64)).save(path, "png")
    assert_array_equal(read(path, mask=tmp_path / "mask.webp").valid, inside)


@pytest.mark.parametrize(
    ("content", "stored"),
    [
        (png(np.full((2, 2, 3), 1000), 16, 2), 1000),
        (png(np.full((2, 2, 2), [1000, 65535]), 16, 4), 1000),
        (png(np.full((2, 2), 3), 4, 0), 3),
        (b"P5 2 2 4095\n" + b"\3\xe8" * 4, 1000),
    ],
    ids=["16-bit colour", "16-bit opacity", "4 bits", "12-bit pgm"],
)
def test_what_goes_round_imageio_would_be_changed_by_it(path, read, content, stored):
    path.write_bytes(content)
    assert read(path).samples[0, 0, 0] == stored != iio.imread(content).ravel()[0]
