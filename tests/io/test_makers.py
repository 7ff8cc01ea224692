"""Files as their formats' makers mean them: read rightly, or refused by name."""

import bz2
import json
from pathlib import Path

import h5py
import mrcfile
import numpy as np
import pytest

from texstat_cli import TexstatError, load_reference, read
from texstat_cli.units import in_metres

VOLUME = (np.arange(8 * 9 * 10) % 251).astype(np.uint8).reshape(8, 9, 10)
NRRD = "NRRD0004\ntype: uint8\ndimension: 3\nsizes: 10 9 8\n"


def mrc(values, flags=None, **header):
    with mrcfile.new("a.mrc", values.view(np.int8), overwrite=True) as file:
        for key, value in header.items():
            setattr(file.header, key, value)
    if flags is not None:
        with Path("a.mrc").open("r+b") as file:
            file.seek(152)
            file.write(np.array([1146047817, flags], "<i4").tobytes())
    return "a.mrc"


def nrrd(fields, body=None):
    Path("a.nrrd").write_bytes(f"{NRRD}{fields}\n\n".encode() + (body or VOLUME.tobytes()))
    return "a.nrrd"


def test_mrc_bytes_are_as_imod_reads_them(here):
    assert np.array_equal(read(mrc(VOLUME, dmin=0, dmax=250)), VOLUME)
    assert np.array_equal(read(mrc(VOLUME - np.uint8(128), flags=1)), VOLUME)
    assert np.array_equal(read(mrc(VOLUME)), VOLUME.view(np.int8))


@pytest.mark.parametrize(
    ("header", "words"),
    [({"flags": 16}, "packed"), ({"nsymbt": -8}, "damaged"), ({"ispg": 0}, "8 pictures")],
)
def test_an_mrc_that_is_no_plain_volume_is_not_read_as_one(here, header, words):
    with pytest.raises(TexstatError, match=words):
        read(mrc(VOLUME, **header))


def test_a_nrrd_in_microns_and_in_hex(here):
    fields = 'encoding: hex\nspacings: 2 2 2\nunits: "µm" "µm" "µm"'
    field = read(nrrd(fields, VOLUME.tobytes().hex().encode()))
    assert field.pixel_size == pytest.approx([2e-6] * 3)
    assert np.array_equal(field, VOLUME)


def test_a_nrrd_is_unpacked_no_further_than_it_declares(here):
    packed = bz2.compress(VOLUME.tobytes() + bytes(2**22))[:-4]
    assert np.array_equal(read(nrrd("encoding: bz2", packed)), VOLUME)


@pytest.mark.parametrize(
    ("field", "words"),
    [
        ("line skip: 99999999999", "truncated"),
        ("kinds: time domain domain", "time axis first"),
        ("kinds: domain domain RGB-color", "colours last"),
    ],
)
def test_a_nrrd_that_would_be_misread_is_refused(here, field, words):
    with pytest.raises(TexstatError, match=words):
        read(nrrd(f"encoding: raw\n{field}"))


@pytest.mark.parametrize("dataset", [None, "scan"])
def test_an_hdf5_link_names_the_file_with_the_data(here, dataset):
    with h5py.File("a.h5", "w") as file:
        file["data"] = VOLUME
        file["scan"] = h5py.ExternalLink("frames.h5", "/data")
    with pytest.raises(TexstatError, match=r"frames\.h5"):
        read("a.h5", dataset=dataset)
    assert np.array_equal(read("a.h5", dataset="/data"), VOLUME)


def test_hdf5_with_a_user_block_no_calibration_and_missing_chunks(here):
    with h5py.File("a.h5", "w", userblock_size=512) as file:
        file.create_dataset("whole", data=VOLUME).attrs["element_size_um"] = np.ones(3)
        file.create_dataset("part", VOLUME.shape, "u1", chunks=(2, 9, 10))[:4] = VOLUME[:4]
    assert read("a.h5", dataset="whole").pixel_size is None
    with pytest.raises(TexstatError, match="not written to the end"):
        read("a.h5", dataset="part")


def test_imagejs_spellings_of_units():
    units = ("\\u03BCm", "\\u212B", "nanometers", "micrometers", "microns", "ms")
    assert [in_metres(1, unit) for unit in units] == [1e-6, 1e-10, 1e-9, 1e-6, 1e-6, None]


@pytest.mark.parametrize(
    "damage", [{"area": float("nan")}, {"between": [-1] * 9}, {"pixel_size": [0, 0]}]
)
def test_a_reference_with_absurd_numbers_is_damaged(here, damage):
    stored = json.loads((Path(__file__).parents[1] / "stored/reference-2.json").read_text())
    Path("r.json").write_text(json.dumps(stored | damage))
    with pytest.raises(TexstatError, match="damaged"):
        load_reference("r.json")
