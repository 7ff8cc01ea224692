import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage
from scipy.special import ndtri

from texstat_cli import TexstatError, assess
from texstat_cli.engine import rows
from texstat_cli.engine.field import Field
from texstat_cli.methods.measure.intercepts import count_crossings, mean_intercepts

# Rice's formula: the mean intercept of a blurred noise cut at its median, per unit of blur.
RICE = np.pi * np.sqrt(2)


def intercept(phase, **options):
    return mean_intercepts(Field(phase.astype(np.uint8), **options), [1])[0]


@given(st.lists(st.integers(2, 21), min_size=2, max_size=3), st.integers(0, 99))
def test_crossings_are_those_of_a_naive_count(shape, seed):
    rng = np.random.default_rng(seed)
    labels = rng.integers(0, 3, shape)
    mask = rng.random(shape) < 0.8
    counts = count_crossings(Field(labels, mask), [2])
    points = np.argwhere(mask)
    for step, pairs, crossings in zip(counts.steps, counts.pairs, counts.crossings[0], strict=True):
        starts = points[((points + step >= 0) & (points + step < shape)).all(1)]
        starts = starts[mask[tuple((starts + step).T)]]
        differ = (labels[tuple(starts.T)] == 2) != (labels[tuple((starts + step).T)] == 2)
        assert (pairs.sum(), crossings.sum()) == (len(starts), differ.sum())


def test_intercepts_follow_rice_and_their_intervals_cover(smooth):
    sizes = [intercept(smooth(sigma=3) > 0) for _ in range(100)]
    assert np.mean([size.length for size in sizes]) == pytest.approx(3 * RICE, rel=0.015)
    assert 0.89 <= np.mean([s.interval[0] < 3 * RICE < s.interval[1] for s in sizes]) < 1


def test_discs_have_a_quarter_of_their_circumference():
    y, x = np.mgrid[:400, :400] % 50 - 24.7
    size = intercept(np.hypot(y, x) < 15)
    assert size.length == pytest.approx(np.pi * 30 / 4, rel=0.01)
    assert size.anisotropy < 1.03


@pytest.mark.parametrize("angle", [0, 22, 60, 135])
def test_anisotropy_is_found_at_any_angle(smooth, angle):
    turned = ndimage.rotate(smooth((600, 600), (3, 9)), angle, reshape=False, order=1)
    size = intercept(turned[100:-100, 100:-100] > 0)
    assert size.anisotropy == pytest.approx(3, rel=0.12)
    down, right = size.direction
    assert abs(right * np.cos(np.radians(angle)) - down * np.sin(np.radians(angle))) > 0.995


def test_long_voxels_are_allowed_for_in_metres(smooth):
    size = intercept(smooth((80, 120, 120), (1.5, 3, 3)) > 0, pixel_size=(2e-6, 1e-6, 1e-6))
    assert size.physical.length == pytest.approx(3e-6 * RICE, rel=0.05)
    assert size.anisotropy < 1.1


def test_stripes_have_no_bounded_anisotropy():
    size = intercept(np.tile(np.arange(400) % 20 < 10, (200, 1)))
    assert size.length == pytest.approx(10 * np.pi / 2, rel=0.03)
    assert size.anisotropy is None


def test_a_mask_is_no_boundary(smooth):
    phase = smooth((512, 512), 2) > 0
    holes = smooth((512, 512), 2) > -0.5
    assert intercept(phase, mask=holes).length == pytest.approx(2 * RICE, rel=0.04)


def test_thin_bands_change_nothing(pores, monkeypatch):
    phase = pores(shape=(1100, 70))
    whole = assess(phase, profile="y")
    monkeypatch.setattr(rows, "BAND_PIXELS", 2**9)
    banded = assess(phase, profile="y")
    assert banded.phases[1].intercept.interval == pytest.approx(whole.phases[1].intercept.interval)
    assert banded.profile.high == pytest.approx(whole.profile.high)


@pytest.mark.parametrize(
    ("shape", "axis"), [((3000,), "x"), ((160, 200), "y"), ((48, 40, 56), "z")]
)
def test_a_profile_is_the_mean_of_each_strip(smooth, shape, axis):
    image = smooth(shape)
    profile = assess(image, profile=axis).profile
    thickness = round(2 * profile.position[0])
    strips = np.split(image, range(thickness, len(image), thickness))
    assert profile.value == pytest.approx([strip.mean() for strip in strips])


@pytest.mark.parametrize("ends", [(0.1, 0.4), (0.003, 0.03)])
def test_the_band_covers_a_graded_porosity(smooth, ends):
    truth = np.linspace(*ends, 320)
    inside = []
    for _ in range(12):
        profile = assess(smooth((256, 320), 2) < ndtri(truth), phase=1, profile="x").profile
        wanted = np.interp(profile.position, np.arange(320) + 0.5, truth)
        inside += list((profile.low <= wanted) & (wanted <= profile.high))
    assert 0.91 < np.mean(inside) < 0.997


def test_each_layer_gets_its_own_band(smooth):
    profile = assess(np.vstack([smooth((128, 512)), 5 * smooth((128, 512))]), profile="y").profile
    widths = np.subtract(profile.high, profile.low)
    assert np.median(widths[-8:]) / np.median(widths[:8]) == pytest.approx(5, rel=0.35)


def test_an_image_has_no_z_axis(smooth):
    with pytest.raises(TexstatError, match="no z axis"):
        assess(smooth(), profile="z")


@pytest.mark.parametrize(("shape", "side"), [((768, 768), 16), ((160, 160, 160), 28)])
def test_upright_squares_and_cubes_have_cauchys_intercept(rng, shape, side):
    """L = pi A / U in an image, and 4 V / S in a volume."""
    boxes = ndimage.maximum_filter(rng.random(shape) < 0.2 / side ** len(shape), side)
    faces = sum(np.diff(boxes, axis=axis).mean() for axis in range(len(shape)))
    truth = (np.pi if len(shape) == 2 else 4) * boxes.mean() / faces
    assert assess(boxes, phase=1).phases[0].intercept.length == pytest.approx(truth, rel=0.035)
