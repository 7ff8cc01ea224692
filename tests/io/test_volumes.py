"""Each format is written by its own library, whose arrays are indexed as its manual says."""

import gzip
import json
import struct

import h5py
import mrcfile
import nibabel
import nrrd
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from texstat_cli.errors import InputError

MICRONS_ZYX = pytest.approx((3e-6, 2e-6, 1e-6), rel=1e-6, abs=0)


@pytest.fixture
def volume(noise):
    """Indexed by z, y and x."""
    return noise(6, 10, 12, dtype=np.int16)


def patch(path, offset, content):
    whole = bytearray(path.read_bytes())
    whole[offset : offset + len(content)] = content
    path.write_bytes(whole)


@pytest.mark.parametrize("dtype", ["<i2", ">f4", "<f2"])
def test_mrc_has_its_voxel_size_in_angstroms(path, read, volume, any_size, dtype):
    with mrcfile.new(path, volume.astype(dtype)) as file:
        file.set_extended_header(np.zeros(80, "V1"))
        file.voxel_size = (1e4, 2e4, 3e4)
    assert_array_equal(read(path).values, volume)
    assert read(path).field.pixel_size == MICRONS_ZYX


def test_mrc_sizes_follow_the_order_in_which_its_axes_are_stored(path, read, volume):
    with mrcfile.new(path, volume) as file:
        file.voxel_size = (3e4, 1e4, 2e4)
        file.header.mapc, file.header.mapr, file.header.maps = 2, 3, 1
    assert read(path).field.pixel_size == MICRONS_ZYX


@pytest.mark.parametrize("size", [0, 1])
def test_a_flat_mrc_with_the_default_cell_has_no_size(path, read, volume, size):
    mrcfile.write(path, volume[0], voxel_size=size)
    assert_array_equal(read(path).values, volume[0])
    assert read(path).field.pixel_size is None


@pytest.mark.parametrize(("flags", "shift"), [(0, 0), (1, 128)])
def test_imod_says_whether_its_bytes_are_signed(path, read, volume, flags, shift):
    mrcfile.write(path, volume.astype(np.int8))
    patch(path, 152, b"IMOD" + struct.pack("<i", flags))
    assert_array_equal(read(path).values, volume.astype(np.uint8) + np.uint8(shift))


@pytest.mark.parametrize("encoding", ["raw", "gzip", "bzip2", "ascii"])
@pytest.mark.parametrize(
    "scale",
    [
        {"spacings": [1, 2, 0.003], "units": ["um", "um", "mm"]},
        {"space directions": [[0, -1, 0], [2, 0, 0], [0, 0, 3]], "space units": ["microns"] * 3},
    ],
    ids=["spacings", "directions"],
)
def test_nrrd_lists_x_first(path, read, volume, any_size, encoding, scale):
    nrrd.write(str(path), volume.astype(">i2").T, {"encoding": encoding, **scale})
    assert_array_equal(read(path).values, volume)
    assert read(path).field.pixel_size == MICRONS_ZYX


def test_nrrd_without_a_unit_has_no_size(path, read, volume):
    nrrd.write(str(path), volume.T, {"spacings": [1, 2, 3]})
    assert read(path).field.pixel_size is None


def test_nrrd_kinds_tell_colour_and_time_from_space(path, read_all, noise):
    frames = noise(2, 10, 12, 3)
    nrrd.write(str(path), frames.T, {"kinds": ["RGB-color", "space", "space", "time"]})
    assert_array_equal([seen.field.colour[:] for seen in read_all(path).values()], frames)


def test_nrrd_whose_values_are_elsewhere_is_refused(tmp_path, read, volume):
    nrrd.write(str(tmp_path / "a.nhdr"), volume)
    with pytest.raises(InputError, match="another file"):
        read(tmp_path / "a.nhdr")


@pytest.mark.parametrize("name", ["a.nii", "a.nii.gz"])
@pytest.mark.parametrize("version", [nibabel.Nifti1Image, nibabel.Nifti2Image])
@pytest.mark.parametrize("unit", ["micron", "unknown"])
def test_nifti_is_scaled_and_lists_x_first(tmp_path, read, volume, any_size, name, version, unit):
    image = version(volume.T / 7 - 1000, np.diag([1, 2, 3, 1]), dtype=np.int16)
    image.header.set_xyzt_units(unit)
    image.header.extensions.append(nibabel.nifti1.Nifti1Extension("comment", b"scanned twice"))
    image.to_filename(tmp_path / name)
    seen = read(tmp_path / name)
    assert_allclose(seen.values, volume / 7 - 1000, atol=1e-3)
    assert seen.field.pixel_size == (MICRONS_ZYX if unit == "micron" else None)


def test_a_fourth_nifti_axis_is_time(path, read_all, noise):
    series = noise(2, 6, 10, 12)
    path.write_bytes(nibabel.Nifti1Image(series.T, np.eye(4)).to_bytes())
    assert_array_equal([seen.values for seen in read_all(path).values()], series)


@pytest.mark.parametrize("chunks", [None, (4, 5, 5)])
def test_hdf5_gives_its_only_picture(path, read, volume, any_size, chunks):
    with h5py.File(path, "w") as file:
        file["exchange/theta"] = np.arange(6)
        data = file.create_dataset("exchange/data", data=volume.astype(">i2"), chunks=chunks)
        data.attrs["element_size_um"] = np.float32([3, 2, 1])
    assert_array_equal(read(path).values, volume)
    assert read(path).field.pixel_size == MICRONS_ZYX


def test_of_several_datasets_the_user_chooses(path, read, volume):
    with h5py.File(path, "w") as file:
        file["dark"] = volume[None, :1, ..., None]
        file["scan/data"] = volume
    for name in (None, "scan"):
        with pytest.raises(InputError, match=r"dark, scan/data\. Choose one with --dataset"):
            read(path, dataset=name)
    assert_array_equal(read(path, dataset="/scan/data").values, volume)
    assert_array_equal(read(path, dataset="dark").values, volume[0])


@pytest.mark.parametrize("order", ["tzyxc", "cxyzt", "ytcxz"])
def test_ilastik_axis_tags_are_followed(path, read_all, noise, any_size, order):
    values = noise(2, 6, 10, 12, 3)
    with h5py.File(path, "w") as file:
        file["exported_data"] = values.transpose(["tzyxc".index(axis) for axis in order])
        tags = {"axes": [{"key": axis} for axis in order]}
        file["exported_data"].attrs["axistags"] = json.dumps(tags)
    assert_array_equal(read_all(path, channel="2")[1].values, values[1, ..., 1])


def test_a_virtual_dataset_is_not_read_as_zeros(path, read):
    layout = h5py.VirtualLayout((9, 9), "u1")
    layout[:] = h5py.VirtualSource("absent.h5", "data", (9, 9))
    with h5py.File(path, "w") as file:
        file.create_virtual_dataset("data", layout)
    with pytest.raises(InputError, match="other files"):
        read(path)


@pytest.mark.parametrize("kind", ["mrc", "nrrd", "nii", "nii.gz", "h5"])
def test_a_header_that_claims_an_absurd_size_is_refused(tmp_path, read, volume, kind):
    path = tmp_path / f"a.{kind}"
    if kind == "mrc":
        mrcfile.write(path, volume)
        patch(path, 0, struct.pack("<3i", *[2**31 - 1] * 3))
    elif kind == "nrrd":
        nrrd.write(str(path), volume)
        path.write_bytes(path.read_bytes().replace(b"6 10 12", b"90000 90000 90000"))
    elif kind == "h5":
        with h5py.File(path, "w") as file:
            file.create_dataset("data", (90000,) * 3, "u1", chunks=(9, 9, 9))[0, 0, 0] = 1
    else:
        path.write_bytes(nibabel.Nifti1Image(volume, np.eye(4)).to_bytes())
        patch(path, 42, struct.pack("<3h", *[30000] * 3))
        path.write_bytes(gzip.compress(path.read_bytes()) if "gz" in kind else path.read_bytes())
    with pytest.raises(InputError, match=r"truncated|far more pixels"):
        read(path)
