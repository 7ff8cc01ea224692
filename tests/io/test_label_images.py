from contextlib import ExitStack

import numpy as np
import pytest
import tifffile
from numpy.testing import assert_array_equal
from PIL import Image
from scipy import ndimage

from texstat_cli.errors import InputError
from texstat_cli.io.masks import read_labels
from texstat_cli.methods.labels import phase_name, region_name

# The last two have the same luminance.
COLOURS = np.array([(255, 255, 0), (100, 100, 100), (115, 91, 107)], np.uint8)
NAMES = ["#ffff00", "#646464", "#735b6b"]


@pytest.fixture
def labels(smooth):
    return np.digitize(smooth((90, 120), 2), [-0.4, 0.5]).astype(np.uint8)


def paletted(labels, colours=COLOURS):
    image = Image.fromarray(labels)
    image.putpalette(colours.tobytes())
    return image


def names(seen):
    return np.array([phase_name(seen.field, label) for label in range(3)])[seen.values]


@pytest.mark.parametrize("kind", ["png", "tiff", "bmp", "gif"])
def test_labels_under_a_palette_keep_their_indices(path, read, labels, any_size, kind):
    paletted(labels).save(path, kind)
    seen = read(path)
    assert_array_equal(seen.values, labels)
    assert_array_equal(names(seen), np.array(NAMES)[labels])
    assert seen.field.colour is None
    assert_array_equal(read(path, crop=((5, 80), (7, None))).values, labels[5:80, 7:])


def test_indices_of_one_colour_stay_apart(path, read, labels):
    paletted(labels, COLOURS[[0, 2, 2]]).save(path, "png")
    assert_array_equal(names(read(path)), labels.astype(str))


def test_each_colour_is_a_phase_unless_grey_levels_are_asked_for(path, read, labels, any_size):
    Image.fromarray(COLOURS[labels]).save(path, "png")
    assert_array_equal(names(read(path)), np.array(NAMES)[labels])
    assert read(path, grey=True).values.min() == pytest.approx(100, abs=0.01)


def test_a_micrograph_under_a_coloured_palette_stays_as_displayed(path, read, noise):
    colours = noise(256, 3)
    indices = noise(40, 50)
    paletted(indices, colours).save(path, "png")
    assert_array_equal(read(path).field.colour[:], colours[indices])


def test_a_sixteen_bit_palette_keeps_its_depth(path, read, noise):
    values = noise(20, 30, top=65535, dtype=np.uint16)
    falling = np.tile(np.arange(2**16, dtype=np.uint16)[::-1], (3, 1))
    tifffile.imwrite(path, values, photometric="palette", colormap=falling)
    assert_array_equal(read(path).values, 65535 - values)


@pytest.mark.parametrize("palette", [False, True])
def test_a_transparent_label_is_a_phase_but_a_surround_is_not(path, read, labels, palette):
    def save(labels):
        image = paletted(labels)
        image.info["transparency"] = 0
        (image if palette else image.convert("RGBA")).save(path, "png")
        return read(path)

    seen = save(labels)
    assert seen.valid is None
    assert_array_equal(names(seen), np.array(NAMES)[labels])
    assert "counted as a phase" in seen.warnings
    framed = np.pad(np.maximum(labels, 1), 9)
    seen = save(framed)
    assert_array_equal(seen.valid, framed > 0)
    assert "left out" in seen.warnings


def test_numbered_objects_are_one_phase(path, read, labels):
    numbers = ndimage.label(labels == 2)[0]
    tifffile.imwrite(path, numbers)
    assert_array_equal(read(path).values, labels == 2)
    assert "--grey" in read(path).warnings
    assert_array_equal(read(path, grey=True).values, numbers)


@pytest.mark.parametrize("damage", ["jpeg", "resized"])
def test_a_blurred_segmentation_names_the_threshold_that_restores_it(path, read, labels, damage):
    image = Image.fromarray(np.uint8(255) * (labels == 2))
    if damage == "jpeg":
        image.save(path, "jpeg", quality=85)
    else:
        image.resize((180, 135), Image.Resampling.BICUBIC).save(path, "png")
    assert read(path).warnings.endswith("give --threshold 127.5.")


def test_grey_levels_and_counts_are_not_taken_for_a_blurred_segmentation(path, read, labels, rng):
    micrograph = ndimage.gaussian_filter(60.0 + 130 * (labels == 2), 1) + rng.normal(
        0, 3, (90, 120)
    )
    for values in (micrograph, rng.poisson(1.2, (90, 120))):
        tifffile.imwrite(path, values.astype(np.uint8))
        assert not read(path).warnings


def test_a_mask_whose_classes_lack_0_is_refused(path, tmp_path, read, labels, any_size):
    mask = tmp_path / "mask.tif"
    tifffile.imwrite(path, labels)
    tifffile.imwrite(mask, labels + 1)
    with pytest.raises(InputError, match="no 0, so it would leave nothing out"):
        read(path, mask=mask)
    tifffile.imwrite(mask, np.ones_like(labels))
    assert read(path, mask=mask).field.outlined


def test_regions_are_named_by_their_index_or_their_colour(path, labels):
    def named(image):
        image.save(path, "png")
        with ExitStack() as files:
            return np.vectorize(region_name)(read_labels(path, files, "label image")[:])

    assert_array_equal(named(paletted(labels)), labels.astype(str))
    expected = np.array(["#ffff00", "100", "#735b6b"])[labels]
    assert_array_equal(named(Image.fromarray(COLOURS[labels])), expected)


def test_a_grey_specimen_on_black_is_no_blurred_segmentation(path, read, smooth):
    specimen = np.clip(150 + 60 * smooth((100, 100), 4), 0, 255).astype(np.uint8)
    tifffile.imwrite(path, np.pad(specimen, 50))
    assert "segmentation" not in read(path).warnings
    assert "--ignore-value 0" in read(path).warnings
