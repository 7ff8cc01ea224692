import errno

import numpy as np
import pytest
import tifffile
from numpy.testing import assert_array_equal
from PIL import Image

from texstat_cli.engine.rows import Rows
from texstat_cli.errors import InputError
from texstat_cli.io.stored import Stored
from texstat_cli.io.write import write_npy, write_png, write_tiff


@pytest.mark.parametrize("dtype", ["?", "u1", "u2", "i2", "i4", "i8", "f2", "f4", "f8"])
@pytest.mark.parametrize("shape", [(20, 30), (3, 20, 4)])
@pytest.mark.parametrize("sized", [False, True])
def test_a_grey_tiff_keeps_its_values_and_pixel_size(path, read, noise, dtype, shape, sized):
    pixels, size = (
        (noise(*shape, top=99) - 1).astype(dtype),
        (7e-6, 2.5e-7, 1.1e-9)[-len(shape) :] if sized else None,
    )
    write_tiff(path, pixels, size)
    assert_array_equal(tifffile.imread(path), pixels)
    assert_array_equal(read(path).values, pixels)
    assert read(path).field.pixel_size == (size and pytest.approx(size, rel=1e-6, abs=0))


@pytest.mark.parametrize(
    ("count", "colour", "alpha"), [(3, 1, 0), (4, 1, 1), (4, 1, 0), (2, 0, 1), (3, 0, 0), (5, 0, 0)]
)
@pytest.mark.parametrize("shape", [(20, 30), (2, 20, 30)])
@pytest.mark.parametrize("dtype", ["u1", "f4"])
@pytest.mark.parametrize("sized", [False, True])
def test_a_tiff_keeps_its_channels(path, read, noise, count, colour, alpha, shape, dtype, sized):
    samples, size = noise(*shape, count, dtype=dtype), (1e-6,) * len(shape) if sized else None
    samples[..., 0, -1] = 0
    write_tiff(path, samples, size, Stored("tiff", None, colour=bool(colour), alpha=bool(alpha)))
    seen = read(path, channel="red" if colour else "1")
    assert_array_equal(seen.samples, samples)
    assert (seen.valid is not None) == alpha
    assert seen.field.pixel_size == size


def test_png_and_npy_open_in_other_programs(path, noise):
    pixels = noise(20, 30, top=65535, dtype=np.uint16).T
    write_npy(path, pixels)
    assert_array_equal(np.load(path), pixels)
    write_png(path, pixels)
    with Image.open(path) as image:
        assert_array_equal(image, pixels)


@pytest.mark.parametrize("write", [write_npy, write_png, write_tiff])
@pytest.mark.parametrize(
    ("fault", "raised"),
    [(OSError(errno.ENOSPC, "No space"), InputError), (KeyboardInterrupt(), KeyboardInterrupt)],
)
def test_a_failed_write_leaves_no_file_and_spares_the_old_one(tmp_path, write, fault, raised):
    def fail(start, stop):
        raise fault

    old = tmp_path / "old"
    old.write_text("yesterday")
    for target in (tmp_path / "new", old):
        with pytest.raises(raised):
            write(target, Rows((20, 30), np.dtype(np.uint8), fail))
    assert list(tmp_path.iterdir()) == [old]
    assert old.read_text() == "yesterday"
