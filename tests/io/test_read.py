import numpy as np
import pytest
import tifffile
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image

from texstat_cli.errors import InputError


@pytest.fixture
def saved(tmp_path):
    def saved(array, name="array.npy"):
        np.save(tmp_path / name, array)
        return tmp_path / name

    return saved


@pytest.mark.parametrize("shape", [(50,), (20, 30), (9, 10, 11), (9, 1, 11)])
@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize("dtype", ["u1", ">i2", "<f8"])
def test_npy_is_read_in_either_order(saved, read, noise, any_size, shape, order, dtype):
    array = np.asarray(noise(*shape), dtype, order=order)
    assert_array_equal(read(saved(array)).values, array.squeeze())


@pytest.mark.parametrize(
    ("array", "cause"),
    [
        (np.array([{}, {}]), "pickled"),
        (np.ones((4, 4), complex), "not real"),
        (np.ones((0, 4)), "no array"),
        (np.ones((9, 1)), "1 pixel wide"),
        (np.ones((5, 5, 5, 5)), "4 dimensions"),
    ],
)
def test_an_array_that_is_no_picture_is_refused(saved, read, array, cause):
    with pytest.raises(InputError, match=cause):
        read(saved(array))


def test_colour_becomes_luminance(saved, read, noise):
    rgb = noise(20, 30, 3)
    assert_allclose(read(saved(rgb)).values, Image.fromarray(rgb).convert("F"), atol=1e-3)


def test_a_crop_remembers_where_it_lies(saved, read, noise):
    volume = noise(6, 20, 30)
    seen = read(saved(volume), crop=((5, None), (None, 12)))
    assert_array_equal(seen.values, volume[:, 5:, :12])
    assert (seen.field.origin, seen.field.frame) == ((0, 5, 0), (6, 20, 30))
    with pytest.raises(InputError, match="outside"):
        read(saved(volume), crop=((0, 21), (0, 5)))


@pytest.mark.parametrize("shape", [(20, 30), (6, 20, 30)])
def test_a_mask_may_cover_the_picture_or_the_crop(saved, read, noise, any_size, shape):
    picture, mask = saved(noise(*shape)), noise(20, 30) > 99
    for drawn in (mask, mask[2:15]):
        valid = read(picture, mask=saved(drawn * 7, "mask.npy"), crop=((2, 15), (0, 30))).valid
        assert_array_equal(valid, np.broadcast_to(mask[2:15], valid.shape))
    with pytest.raises(InputError, match="its mask is 20 × 30"):
        read(picture, mask=saved(mask.T, "mask.npy"))


def test_each_page_of_a_short_mask_stack_masks_its_own_slice(path, saved, read, read_all, noise):
    volume, mask = saved(noise(5, 20, 30)), noise(5, 20, 30) > 99
    tifffile.imwrite(path, mask.astype(np.uint8), metadata=None)
    assert_array_equal(read(volume, mask=path).valid, mask)
    assert_array_equal(
        [seen.valid for seen in read_all(volume, mask=path, slices=True).values()], mask
    )


def test_a_volumes_mask_serves_every_time_point(path, saved, read_all, noise):
    tifffile.imwrite(path, noise(5, 5, 20, 30), imagej=True, metadata={"axes": "TZYX"})
    mask = noise(5, 20, 30) > 99
    assert_array_equal(read_all(path, mask=saved(mask))[2].valid, mask)


@pytest.mark.parametrize(("kind", "ink"), [("png", (0, 0, 1)), ("jpeg", (255, 255, 255))])
def test_whatever_is_not_black_in_a_mask_is_analysed(path, saved, read, noise, kind, ink):
    inside = np.hypot(*np.ogrid[-10:10, -15:15]) < 9
    Image.fromarray((inside[..., None] * ink).astype(np.uint8)).save(path, kind)
    assert_array_equal(read(saved(noise(20, 30)), mask=path).valid, inside)


def test_a_black_surround_is_reported_until_it_is_ignored(saved, read, noise):
    picture = noise(40, 40, top=250)
    picture[:, :10] = 0
    assert "25% of the pixels are saturated at 0" in read(saved(picture)).warnings
    assert not read(saved(picture), ignore_value=0).warnings
    assert not read(saved((picture > 99) * np.uint8(255))).warnings
