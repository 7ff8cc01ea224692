import json

import numpy as np
import pytest
from scipy import stats

from texstat_cli import TexstatError, assess, pool
from texstat_cli.methods.measure.combine import combine


def pooled(texstat, *words):
    done = texstat("assess", *words, "--pool", "--format", "json", "--jobs", 1)
    return done.results, json.loads(done.out)["pooled"]


def test_the_scatter_and_the_relative_accuracy_are_the_plain_ones(pores):
    images = [pores() for _ in range(5)]
    fractions = [image.mean() for image in images]
    phase = pool(map(assess, images)).phases[1]
    assert phase.standard_deviation == pytest.approx(np.std(fractions, ddof=1))
    half = stats.t.ppf(0.975, 4) * stats.sem(fractions)
    assert phase.relative_accuracy == pytest.approx(half / np.mean(fractions), rel=1e-4)


def test_the_pooled_intercept_is_that_of_all_the_lines(pores):
    images = [pores(size=size) for size in (1.5, 5)]
    together = assess(np.vstack(images)).phases[1].intercept.length
    assert pool(map(assess, images)).phases[1].intercept.length == pytest.approx(together, rel=0.02)


@pytest.mark.parametrize("between", [0, 1, 2, 5])
def test_intervals_cover_however_much_fields_differ(rng, between):
    covered = []
    for values in rng.normal(0, np.hypot(1, between), (1000, 4)):
        combined = combine([(value, 1, 50) for value in values], [1] * 4)
        covered.append(abs(combined.mean) < max(v.half_width(0.05) for v in combined.variances))
    assert np.mean(covered) > 0.935


def test_the_advised_number_of_fields_gives_the_precision(smooth):
    fields = [assess(10 + smooth((96, 96)), checks="mean") for _ in range(60)]
    needed = pool(fields, precision=0.003).estimate.fields_required
    # The variance of a field's mean is its integral range over its area.
    assert needed == pytest.approx(4 * np.pi * 1.5**2 / 96**2 * (1.96 / 0.03) ** 2, rel=0.5)


@pytest.mark.parametrize("threshold", [None, 128])
def test_bit_depths_are_not_mixed(smooth, threshold):
    images = [(128 + 20 * smooth()).astype(kind) for kind in (np.uint8, np.uint16)]
    with pytest.raises(TexstatError, match=r"uint8.*uint16.*cannot be pooled"):
        pool(assess(image, threshold=threshold) for image in images)


def test_a_copy_is_refused_even_at_another_size_and_exposure(smooth):
    first = smooth(sigma=3)
    fields = {"a": first, "b": smooth(sigma=3), "c": 5 + 2 * first[::2, ::2]}
    with pytest.raises(TexstatError, match=r"a and c .*--stack"):
        pool({name: assess(image) for name, image in fields.items()})


@pytest.mark.parametrize("step", [1, 5])
def test_neighbouring_slices_are_refused_and_distant_ones_are_not(smooth, step):
    volume = smooth((100, 128, 128), 3) > 0
    with pytest.raises(TexstatError, match="--stack"):
        pool(map(assess, volume[: 12 * step : step]))
    assert pool(map(assess, volume[::18])).fields == 6


def test_a_common_vignette_mask_or_wave_is_no_copy(smooth):
    y, x = np.mgrid[-1:1:200j, -1:1:200j]
    common = 30 * (x**2 + y**2) + 3 * np.sin(40 * x)
    mask = np.hypot(x, y) < 0.9
    assert pool(assess(smooth(x.shape) + common, mask=mask) for _ in range(10)).fields == 10


def test_fields_share_thresholds_unless_exposed_otherwise(texstat, folder, pores, imaged):
    truths = [pores(0.1), pores(0.2), pores(0.3), np.zeros((256, 256), bool), pores(0.2)]
    images = [imaged(np.where(truth, 80, 180)) for truth in truths]
    folder("lot", [*images[:-1], images[-1] // 2])
    results, together = pooled(texstat, "lot", "--threshold", "auto", "--phase", 0)
    assert [r["segmentation"]["shared"] for r in results] == [True] * 4 + [False]
    assert len({r["threshold"] for r in results[:4]}) == 1
    assert together["phases"][0]["mean"] == pytest.approx(np.mean(truths), abs=0.003)


@pytest.mark.parametrize("words", [(), ("--phase", 255)])
def test_a_field_with_no_pores_counts(texstat, folder, pores, words):
    truths = [pores(0.01), pores(0.01), np.zeros((256, 256), bool)]
    folder("lot", [255 * truth for truth in truths])
    _, together = pooled(texstat, "lot", *words)
    assert together["phases"][-1]["mean"] == pytest.approx(np.mean(truths))


def test_a_phase_that_no_field_has_is_refused(texstat, folder, pores):
    folder("lot", [pores(), pores()])
    done = texstat("assess", "lot", "--pool", "--phase", 7, "--limit", ":2%")
    assert (done.status, "Check --phase" in done.err) == (2, True)


def test_pooling_does_not_shrink_the_doubt(smooth):
    fields = [assess(smooth(), threshold="otsu") for _ in range(6)]
    phase = pool(fields).phases[0]
    assert phase.doubt == pytest.approx(fields[0].phases[0].doubt, rel=0.15)
    assert np.ptp(phase.interval) > 5 * np.ptp(phase.sampling_interval)


def test_fields_of_two_magnifications_are_named_and_more_are_not_asked_for(texstat, folder, pores):
    folder("lot", [np.uint8(255) * pores(0.2, (512, 512), size) for size in (1.5, 1.5, 7.5)])
    out = " ".join(texstat("assess", "lot", "--pool", "--precision", "1%").out.split())
    assert "magnifications differ" in out
    assert "precision needs" not in out
