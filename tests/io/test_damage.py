"""A damaged file gives a picture or an InputError: no other exception, and no hang."""

import faulthandler
import io
import struct
import tempfile
from contextlib import suppress
from pathlib import Path

import h5py
import mrcfile
import nibabel
import nrrd
import numpy as np
import pytest
import tifffile
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_array_equal
from PIL import Image

from texstat_cli.errors import InputError

RGB = np.random.default_rng(0).integers(0, 256, (18, 20, 3), np.uint8)
GREY, STACK = RGB[..., 0], np.moveaxis(RGB, -1, 0)
PALETTE = np.stack([np.arange(256, dtype=np.uint16) * 257] * 3)


def saved(save, *arguments, **options):
    save(buffer := io.BytesIO(), *arguments, **options)
    return buffer.getvalue()


def on_disk(save):
    with tempfile.TemporaryDirectory() as folder:
        save(Path(folder, "file"))
        return Path(folder, "file").read_bytes()


def save_hdf5(buffer, values):
    with h5py.File(buffer, "w") as file:
        file.create_dataset("data", data=values, compression="gzip")


FILES = {
    "tiff": saved(tifffile.imwrite, GREY.astype(np.float32)),
    "lzw": saved(tifffile.imwrite, RGB, compression="lzw", rowsperstrip=5),
    "tiles": saved(
        tifffile.imwrite, STACK, photometric="rgb", tile=(16, 16), compression="zlib", bigtiff=True
    ),
    "palette": saved(tifffile.imwrite, GREY, colormap=PALETTE),
    "pages": saved(tifffile.imwrite, RGB.reshape(9, 10, 12), metadata=None),
    "imagej": saved(tifffile.imwrite, STACK, imagej=True, metadata={"axes": "ZYX", "unit": "um"}),
    "ome": saved(
        tifffile.imwrite,
        STACK,
        ome=True,
        photometric="minisblack",
        metadata={"axes": "ZYX", "UUID": "1"},
    ),
    **{
        kind: saved(Image.fromarray(RGB).save, kind)
        for kind in ("png", "jpeg", "gif", "bmp", "ppm")
    },
    "mrc": on_disk(lambda path: mrcfile.write(path, STACK.astype(np.float32), voxel_size=2)),
    "nrrd": saved(nrrd.write, STACK, {"encoding": "raw"}),
    "gzipped nrrd": saved(nrrd.write, STACK),
    "nifti": nibabel.Nifti1Image(STACK, np.eye(4)).to_bytes(),
    "hdf5": saved(save_hdf5, STACK),
    "matrix": saved(np.savetxt, GREY, "%d"),
    "npy": saved(np.save, GREY.T),
    "text pgm": b"P2 3 3 9\n1 2 3\n4 5 6\n7 8 9\n",
    "csv": b'Title\nday;"depth"\n2024-01-01;1,5\n2024-01-02;\n2024-01-03;-2e3\n2024-01-04;7\n',
}
seeded = settings(derandomize=True, database=None, deadline=None, max_examples=40)


@pytest.fixture(scope="module")
def attempt(tmp_path_factory, read_all):
    path = tmp_path_factory.mktemp("damage") / "file.csv"

    def attempt(content):
        path.write_bytes(content)
        faulthandler.dump_traceback_later(
            60, exit=True, file=2
        )  # a decoder stuck in C would ignore a signal
        try:
            with suppress(InputError):
                return [seen.values for seen in read_all(path).values()]
        finally:
            faulthandler.cancel_dump_traceback_later()

    return attempt


@pytest.mark.parametrize("kind", FILES)
@seeded
@given(data=st.data())
def test_a_file_cut_short_is_refused_or_has_lost_no_pixel(attempt, kind, data):
    content = FILES[kind]
    pictures = attempt(content[: data.draw(st.integers(0, len(content) - 1))])
    if pictures is not None and kind not in ("csv", "matrix"):
        assert_array_equal(pictures, attempt(content))


@pytest.mark.parametrize("kind", FILES)
@seeded
@given(data=st.data())
def test_a_corrupt_file_raises_only_input_errors(attempt, kind, data):
    content = bytearray(FILES[kind])
    places = st.integers(0, min(300, len(content) - 1)) | st.integers(0, len(content) - 1)
    for place, value in data.draw(
        st.lists(st.tuples(places, st.integers(0, 255)), min_size=1, max_size=4)
    ):
        content[place] = value
    attempt(content)


@pytest.mark.parametrize("kind", FILES)
def test_the_undamaged_files_are_read(attempt, kind):
    assert attempt(FILES[kind])


@pytest.mark.parametrize(
    ("content", "cause"), [(None, "cannot be opened"), (b"", "is empty"), (b"a,1", "is not a")]
)
def test_a_file_that_is_no_picture_is_refused(tmp_path, read, content, cause):
    if content is not None:
        (tmp_path / "a.png").write_bytes(content)
    with pytest.raises(InputError, match=cause):
        read(tmp_path / "a.png")


@pytest.mark.parametrize("pages", [5, 99, 150])
def test_a_chain_of_pages_that_loops_is_refused(attempt, pages):
    content = saved(tifffile.imwrite, np.ones((pages, 6, 6), np.uint8), metadata=None)
    with tifffile.TiffFile(io.BytesIO(content)) as file:
        link = file.pages[-1].offset + 2 + 12 * len(file.pages[-1].tags)
    assert attempt(content[:link] + content[4:8] + content[link + 4 :]) is None


def test_a_small_run_length_bmp_cannot_claim_a_vast_picture(tmp_path, read):
    header = struct.pack("<IxxxxIIiiHHI20x", 1082, 1078, 40, 4000, 4000, 1, 8, 1)
    (tmp_path / "a.bmp").write_bytes(b"BM" + header + bytes(1024) + b"\1\1\0\1")
    with pytest.raises(InputError, match="far more pixels"):
        read(tmp_path / "a.bmp")
