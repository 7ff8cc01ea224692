import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage

from texstat_cli.engine import rows
from texstat_cli.engine.cells import summarise
from texstat_cli.engine.field import Field
from texstat_cli.engine.windows import Stretched, local_moments
from texstat_cli.errors import InputError

shapes = st.lists(st.integers(5, 23), min_size=1, max_size=3).map(tuple)
types = st.sampled_from(["uint8", "int16", "uint16", "float32", "float64"])


@given(shapes, st.sampled_from([1, 2, 4]), types, st.booleans(), st.sampled_from([16, 2**20]))
def test_cells_equal_a_naive_loop_however_the_field_is_banded(shape, side, dtype, masked, band):
    rng = np.random.default_rng(shape)
    values, valid = rng.integers(0, 250, shape).astype(dtype), rng.random(shape) > 0.2 * masked
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(rows, "BAND_PIXELS", band)
        cells = summarise(Field(values, valid), (side,) * len(shape), gradients=True)
    slopes = np.array(np.gradient(values.astype(float))).reshape(len(shape), *shape) * 2
    complete = ndimage.binary_erosion(valid)
    for index in np.ndindex(cells.sums.pixels.shape):
        box = tuple(slice(i * side, (i + 1) * side) for i in index)
        own, kept = values[box][valid[box]].astype(float), complete[box]
        assert cells.sums.pixels[index] == own.size
        assert cells.gradients[0].count[index] == kept.sum()
        assert cells.gradients[0].products[0][index] == pytest.approx(
            (slopes[0][box][kept] ** 2).sum()
        )
        assert cells.gradients[0].products[-1][index] == pytest.approx(
            (slopes[-1][box][kept] ** 2).sum()
        )
        if own.size:
            assert cells.centre + cells.sums.means[index] == pytest.approx(own.mean())
            assert cells.sums.deviations[index] == pytest.approx(own.var() * own.size, abs=1e-6)


def test_a_vast_offset_costs_no_precision(rng):
    values = rng.normal(0, 1, (64, 64))
    assert summarise(Field(values + 1e9), (64, 64)).sums.deviations.item() == pytest.approx(
        values.var() * 4096
    )


@pytest.mark.parametrize(
    ("values", "cause"),
    [
        (np.full((40, 40), 7), "constant"),
        (np.full((40, 40), np.nan), "no valid pixels"),
        (np.where(np.eye(40), np.inf, 1), "infinite"),
        (np.arange(40)[None], "1 pixel wide"),
        (np.ones((4, 4, 4, 4)), "4 dimensions"),
        (np.ones((40, 40), complex), "not real"),
    ],
)
def test_what_has_no_texture_is_refused_with_its_cause(values, cause):
    with pytest.raises(InputError, match=cause):
        summarise(Field(values))


def test_a_sample_draws_evenly_from_all_bands(monkeypatch):
    monkeypatch.setattr(rows, "BAND_PIXELS", 1000)
    sample = Field(np.arange(100_000.0).reshape(500, 200)).sample(2000)
    assert np.histogram(sample, 4, (0, 100_000))[0] == pytest.approx([500] * 4, rel=0.15)


@pytest.mark.parametrize("shape", [(40,), (20, 30), (9, 10, 11)])
def test_local_moments_are_those_of_the_valid_pixels_in_each_window(shape, rng):
    values = np.where(rng.random(shape) < 0.1, np.nan, rng.normal(50, 5, shape))
    mean, variance = local_moments(Field(values), 3, 8, 5)
    naive = {
        f: ndimage.generic_filter(values, f, 5, mode="constant", cval=np.nan)[3:8]
        for f in (np.nanmean, np.nanvar)
    }
    assert mean == pytest.approx(naive[np.nanmean])
    assert variance == pytest.approx(naive[np.nanvar])


def test_stretching_a_plane_gives_the_plane():
    nodes = np.add.outer(np.linspace(0, 10, 5), np.linspace(0, 20, 3))
    assert Stretched(nodes, (10, 20)).band(2, 9) == pytest.approx(
        np.add.outer(np.arange(2, 9), np.arange(20)) + 1
    )
