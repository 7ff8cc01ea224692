import tracemalloc

import numpy as np
import pytest
import tifffile
from scipy import ndimage

from texstat_cli import TexstatError, correct, load_field, save_field, shared_field, synth
from texstat_cli.engine.windows import Stretched

SHAPE = (512, 512)
Y, X = np.ogrid[-1:1:512j, -1:1:512j]
SHADOW = 1 - 0.3 * np.exp(-6 * ((X - 0.3) ** 2 + Y**2))
SHADINGS = {
    "added ramp": lambda f: f + X - Y,
    "vignette": lambda f: f / (1 + 0.2 * (X**2 + Y**2)) ** 2,
}


def error(image, truth):
    return np.sqrt(1 - np.corrcoef(image.ravel(), truth.ravel())[0, 1] ** 2)


@pytest.mark.parametrize("shade", SHADINGS.values(), ids=SHADINGS)
def test_shading_is_removed_and_the_grey_scale_kept(smooth, shade):
    truth = 6 + smooth(SHAPE, 1)
    result = correct(shade(truth))
    assert error(result.image, truth) < 0.05
    assert result.image.mean() == pytest.approx(shade(truth).mean(), rel=0.005)
    assert max(result.before.mean, result.before.variance) > 0.15
    assert max(result.after.mean, result.after.variance) < 0.03


def test_a_clean_image_comes_back_unchanged(smooth):
    images = [np.rint(128 + 20 * smooth()).astype(np.uint8) for _ in range(20)]
    results = [correct(image) for image in images]
    assert (
        sum(
            not r.changed and (r.image == image).all()
            for r, image in zip(results, images, strict=True)
        )
        >= 19
    )


def test_a_gradient_in_phase_fraction_is_not_taken_for_lighting(smooth, rng):
    truth = 3.0 * (smooth(SHAPE, 3) > X) + rng.normal(6, 0.2, SHAPE)
    result = correct(truth + 0.8 * Y)
    assert error(result.image, truth) < 0.01
    assert "mean" in result.after.failed


@pytest.mark.parametrize("depth", [-4, 2])
def test_a_large_pore_leaves_no_halo(smooth, depth):
    truth = 8 + smooth(SHAPE, 1) + depth * (np.hypot(X - 0.2, Y) < 0.3)
    assert error(correct(truth * (1 + 0.2 * X)).image, truth) < 0.03


def test_a_flat_pore_of_a_third_of_the_image_is_left_alone(smooth):
    truth = np.where(
        np.maximum(abs(X), abs(Y)) < 0.6, 2 + 0.1 * smooth(SHAPE), 8 + smooth(SHAPE, 2.5)
    )
    assert error(correct(truth).image, truth) < 0.02


def test_large_grains_of_several_phases_are_not_flattened():
    made = [
        synth("grains", diameter=70, seed=seed, noise=0.3, dtype="float32").image
        for seed in range(8)
    ]
    assert sum(correct(image).changed for image in made) <= 1


def test_a_black_surround_stays_black(smooth):
    inside = np.hypot(X, Y) < 0.9
    result = correct((inside * (120 + 10 * smooth(SHAPE) + 20 * X)).astype(np.uint8))
    assert (result.changed, result.image.dtype, result.image[~inside].max()) == (True, np.uint8, 0)


def test_masked_pixels_and_the_type_are_kept(smooth):
    image, inside = np.rint(1000 * (6 + smooth(SHAPE) + X)).astype(np.int16), np.hypot(X, Y) < 0.9
    result = correct(image, mask=inside)
    assert (result.changed, result.image.dtype) == (True, np.int16)
    assert (result.image[~inside] == image[~inside]).all()


def test_what_would_clip_becomes_float_unless_a_type_is_chosen(smooth):
    image = ((150 + 15 * smooth(SHAPE)) * (0.7 + 0.3 * X)).astype(np.uint8)
    image[::9, :60:3] = 250
    free, forced = correct(image), correct(image, dtype="uint8")
    assert (free.image.dtype, forced.image.dtype) == (np.float32, np.uint8)
    assert free.clipped == pytest.approx(np.mean((free.image > 255.5) | (free.image < -0.5)))


def test_a_segmented_image_is_refused(smooth):
    with pytest.raises(TexstatError, match="segmented"):
        correct(smooth() > 0)


def test_a_shared_field_keeps_real_differences_and_survives_saving(smooth, tmp_path):
    truths = [level + smooth(SHAPE, 3) for level in (5, 6, 7, 8, 9)]
    save_field(shared_field(truth * SHADOW for truth in truths), tmp_path / "lamp.json")
    graded = truths[0] + Y
    fixed = [
        correct(truth * SHADOW, field=load_field(tmp_path / "lamp.json")).image
        for truth in (graded, truths[4])
    ]
    assert error(fixed[0], graded) < 0.08
    assert fixed[1].mean() / fixed[0].mean() == pytest.approx(9 / 5, rel=0.03)
    with pytest.raises(TexstatError, match="shading field is for 512"):
        correct(smooth(), field=load_field(tmp_path / "lamp.json"))


def test_the_flanks_of_a_shared_shadow_are_no_steps_but_a_shared_layer_is(smooth):
    truths = [6 + smooth(SHAPE, 10) for _ in range(12)]
    lamp = shared_field(truth * SHADOW for truth in truths)
    assert error(correct(truths[0] * SHADOW, field=lamp).image, truths[0]) < 0.13
    layered = [truth + 1.5 * (Y > 0.1) for truth in truths]
    assert error(correct(layered[0], field=shared_field(layered)).image, layered[0]) < 0.15


@pytest.mark.parametrize("rescale", [False, True])
def test_the_moving_window_is_that_of_section_5c(smooth, rescale):
    image = (6 + smooth(SHAPE)) * SHADOW
    count = ndimage.uniform_filter(np.ones(SHAPE), 101, mode="constant")
    mean, squares = (
        ndimage.uniform_filter(image**power, 101, mode="constant") / count for power in (1, 2)
    )
    variance = squares - mean**2
    divisor = (
        0.8 + 0.4 * (variance - variance.min()) / np.ptp(variance)
        if rescale
        else np.sqrt(variance / variance.mean())
    )
    assert np.allclose(
        correct(image, method="local", rescale=rescale).image,
        (image - mean) / divisor + image.mean(),
    )


@pytest.mark.parametrize("shape", [(5000,), (48, 56, 64)])
def test_series_and_volumes_are_corrected_too(smooth, shape):
    truth = smooth(shape, 0.8)
    assert error(correct(truth + np.linspace(-2, 2, shape[-1])).image, truth) < 0.08


def test_clipped_colour_widens_to_16_bits_at_the_same_levels(smooth):
    grey = (150 + 15 * smooth(SHAPE)) * (0.7 + 0.3 * X)
    grey[::9, :60:3] = 230
    image = (grey[..., None] * [1.1, 1, 0.8]).astype(np.uint8)
    result = correct(image)
    assert (result.image.dtype, result.image.max() > 255) == (np.uint16, True)
    assert result.image.mean((0, 1)) == pytest.approx(image.mean((0, 1)), rel=0.01)


def test_resin_stays_dark_and_loses_its_vignette(smooth, rng):
    resin = np.broadcast_to(Y < -0.5, SHAPE)
    truth = np.where(resin, rng.normal(45, 2, SHAPE), 170 + 20 * smooth(SHAPE))
    vignette = 1 - 0.2 * X**2 - 0.1 * Y**2
    result = correct(truth * vignette)
    assert [part.kind for part in result.left_out] == ["resin"]
    gain = result.image / truth
    corner = gain[:100, :40].mean()
    assert [corner, gain[:100, 236:276].mean()] == pytest.approx([gain[200:].mean()] * 2, rel=0.04)


def test_mild_light_on_a_patchy_material_is_left_and_strong_light_is_not(rng):
    frequencies = np.hypot(*np.meshgrid(*[np.fft.fftfreq(512)] * 2))
    spectrum = np.fft.fft2(rng.normal(size=SHAPE)) / np.hypot(frequencies, 0.004)
    patchy = np.fft.ifft2(spectrum).real
    bowl = -(X**2) - Y**2
    found = [correct(patchy / patchy.std() + depth * bowl) for depth in (1, 3)]
    assert [(result.light, result.changed) for result in found] == [
        ("doubtful", False),
        ("assumed", True),
    ]


def test_the_words_say_whether_the_material_could_have_gone_too(texstat, smooth, rng):
    two_phase = rng.normal(np.where(smooth(SHAPE, 2) > 0, 180, 80), 5)
    one_peak = 128 + 20 * smooth(SHAPE)
    words = []
    for name, image in {"a.tif": two_phase, "b.tif": one_peak}.items():
        tifffile.imwrite(name, (image * (1 + 0.2 * X)).astype(np.uint8))
        words.append(" ".join(texstat("correct", name, "--out", "flat").out.split()))
    assert "told the light from the material" in words[0]
    assert "would have gone too" in words[1]


def test_one_shading_refuses_images_of_two_sizes(smooth):
    with pytest.raises(TexstatError, match="256 × 200"):
        shared_field([smooth(), smooth((200, 256))])


def test_shading_is_stretched_over_a_long_strip_in_little_memory(rng):
    nodes = rng.normal(size=(65, 65)).astype(np.float32)
    tracemalloc.start()
    row = Stretched(nodes, (8, 10**6)).band(3, 4)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 64 * 2**20
    expected = np.interp(np.arange(10**6) + 0.5, np.linspace(0, 10**6, 65), nodes[28])
    assert np.allclose(row[0], expected, atol=1e-5)


def test_a_layer_that_all_the_specimens_share_is_not_the_microscopes(smooth):
    truths = [(6 + smooth(SHAPE, 2)) * np.where(X > 0.2, 0.85, 1) for _ in range(4)]
    lamp = shared_field(truth * (1 + 0.1 * Y) for truth in truths)
    assert error(correct(truths[0] * (1 + 0.1 * Y), field=lamp).image, truths[0]) < 0.05


def test_a_picture_too_large_to_keep_is_corrected_alike(smooth, monkeypatch):
    image = ((128 + 15 * smooth(SHAPE)) * (1 + 0.2 * X)).astype(np.uint8)
    kept = correct(image)
    monkeypatch.setattr("texstat_cli.methods.correct.picture.IN_MEMORY", 0)
    assert kept.changed
    assert np.array_equal(correct(image).image, kept.image)
