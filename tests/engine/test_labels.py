import numpy as np
import pytest
from numpy.testing import assert_array_equal
from scipy import ndimage

from texstat_cli.engine.colour import luminance
from texstat_cli.engine.field import Field
from texstat_cli.engine.labels import colours_as_phases, labels_of, objects_as_phase
from texstat_cli.engine.rows import Rows
from texstat_cli.errors import InputError
from texstat_cli.methods.labels import find_phase, phase_name


@pytest.fixture
def grains(rng):
    """Voronoi cells, each with a value that `draw(shape)` gives."""

    def make(draw, diameter=8, shape=(200, 260)):
        empty = rng.random(shape) > diameter ** -len(shape)
        nearest = ndimage.distance_transform_edt(empty, return_distances=False, return_indices=True)
        return draw(shape)[tuple(nearest)]

    return make


@pytest.mark.parametrize("count", [3, 13, 20, 50])
@pytest.mark.parametrize("shape", [(200, 260), (50, 60, 70)])
def test_labels_in_grains_are_labels_however_they_are_numbered(grains, rng, count, shape):
    numbers = grains(lambda shape: rng.integers(count, size=shape), shape=shape)
    for labels in (numbers, 5 * numbers + 1, -numbers / 7):
        assert_array_equal(labels_of(Field(labels)), np.unique(labels))
        assert objects_as_phase(Field(labels)) is None


def test_a_grey_level_for_each_grain_is_not_a_label(grains, rng):
    levels = grains(lambda shape: rng.normal(128, 22, shape).astype(np.uint8), 14)
    assert labels_of(Field(levels)) is None


@pytest.mark.parametrize("rate", [0.05, 0.3, 1.2, 5])
def test_low_counts_are_grey_even_between_empty_pores(rng, smooth, rate):
    counts = rng.poisson(rate, (256, 256))
    for values in (counts, counts * (smooth(sigma=5) > 0)):
        assert labels_of(Field(values)) is None
        assert objects_as_phase(Field(values)) is None


def test_a_few_thresholds_make_labels_and_many_make_a_grey_scale(smooth):
    texture = smooth(sigma=6)
    assert_array_equal(labels_of(Field(np.digitize(texture, [-1, 0, 1]))), [0, 1, 2, 3])
    assert labels_of(Field(np.digitize(texture, np.linspace(-2.5, 2.5, 11)))) is None


def test_two_values_are_labels_even_as_noise_and_a_marked_field_always_is(rng):
    assert_array_equal(labels_of(Field(rng.integers(2, size=(50, 50)))), [0, 1])
    noise = rng.integers(3, size=(50, 50))
    assert labels_of(Field(noise)) is None
    assert_array_equal(labels_of(Field(noise, segmented=True)), [0, 1, 2])


def test_a_label_of_one_pixel_is_found_and_a_masked_one_is_not(smooth):
    labels = (smooth() > 0).astype(np.uint8)
    labels[0, 0] = 7
    assert_array_equal(labels_of(Field(labels)), [0, 1, 7])
    assert_array_equal(labels_of(Field(labels, labels != 7)), [0, 1])


@pytest.mark.parametrize("contrast", [2, 30])
def test_only_a_few_rows_of_a_grey_image_are_read(rng, contrast):
    grey = rng.normal(contrast, contrast, (2000, 1000)).clip(0).astype(np.uint8)
    heights = []

    def read(start, stop):
        heights.append(stop - start)
        return grey[start:stop]

    field = Field(Rows(grey.shape, grey.dtype, read))
    assert labels_of(field) is None
    assert objects_as_phase(field) is None
    assert sum(heights) < 100


@pytest.mark.parametrize("dtype", ["u2", "f4"])
@pytest.mark.parametrize(
    ("shape", "level"), [((256, 256), 0.8), ((256, 256), 2.5), ((60, 70, 80), 1.8)]
)
def test_numbered_objects_become_one_phase(smooth, rng, shape, level, dtype):
    inside = smooth(shape, 2) > level
    numbers, count = ndimage.label(inside)
    shuffled = np.append(0, 1 + rng.permutation(count))[numbers]
    for values in (numbers, shuffled, numbers.T.copy().T[::-1]):
        merged = objects_as_phase(Field(values.astype(dtype)))
        assert_array_equal(merged.values[:], values > 0)


def test_rare_phases_in_a_matrix_are_not_objects(grains, rng):
    labels = grains(lambda shape: rng.integers(1, 16, shape) * (rng.random(shape) < 0.1))
    assert objects_as_phase(Field(labels)) is None
    assert_array_equal(labels_of(Field(labels)), np.unique(labels))


def test_colours_are_numbered_darkest_first_and_found_by_name(smooth):
    numbers = np.digitize(smooth(), [-0.5, 0.5])
    colour = np.array([(255, 0, 0), (0, 0, 255), (0, 200, 0)], np.uint8)[numbers]
    field = colours_as_phases(Field(luminance(colour), colour=colour))
    assert field.colour is None
    assert_array_equal(field.values[:], np.array([1, 0, 2])[numbers])
    labels = labels_of(field)
    assert [phase_name(field, label) for label in labels] == ["#0000ff", "#ff0000", "#00c800"]
    assert find_phase(field, labels, "#FF0000") == find_phase(field, labels, 1.0) == 1
    with pytest.raises(InputError, match=r"no phase 3\. Its labels are #0000ff, #ff0000"):
        find_phase(field, labels, 3)


def test_a_phase_is_found_by_its_number_as_printed():
    labels = np.array([0, 1 / 3], np.float32)
    assert find_phase(Field(labels), labels, 0.333333) == labels[1]


def test_objects_that_touch_are_one_phase_too(grains, rng):
    numbers = grains(lambda shape: rng.permutation(np.prod(shape)).reshape(shape))
    numbers *= numbers % 2
    assert_array_equal(objects_as_phase(Field(numbers)).values[:], numbers > 0)


@pytest.mark.parametrize("brightest", [40, 255])
def test_a_small_blurred_feature_on_black_is_neither_labels_nor_objects(brightest):
    disc = np.hypot(*np.ogrid[-20:280, -100:100]) < 6
    field = Field(np.rint(brightest * ndimage.gaussian_filter(1.0 * disc, 1.3)))
    assert labels_of(field) is None
    assert objects_as_phase(field) is None
