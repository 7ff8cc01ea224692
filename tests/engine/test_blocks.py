import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from texstat_cli.engine import blocks, rows
from texstat_cli.engine.blocks import Blocks, block_scatter
from texstat_cli.engine.field import Field


def naive(values, layout):
    boxes = (
        tuple(slice(s, s + layout.side) for s in at) for at in itertools.product(*layout.starts)
    )
    kept = [
        b for b in (values[box] for box in boxes) if np.isfinite(b).sum() >= max(2, 0.75 * b.size)
    ]
    if len(kept) < 2:
        return len(kept), np.nan, np.nan
    return (
        len(kept),
        np.var([np.nanmean(b) for b in kept], ddof=1),
        np.var([np.nanvar(b, ddof=1) for b in kept], ddof=1),
    )


@given(
    st.lists(st.integers(12, 27), min_size=1, max_size=3).map(tuple),
    st.sets(st.integers(2, 9), min_size=1, max_size=4),
    st.sampled_from([None, 3]),
    st.booleans(),
    st.sampled_from([0, 20, 2**15]),
    st.sampled_from(["uint8", "float64"]),
)
def test_equations_19_and_20_equal_a_naive_loop(shape, sides, step, masked, tabulated, dtype):
    rng = np.random.default_rng(shape)
    values, valid = rng.integers(0, 256, shape).astype(dtype), rng.random(shape) > 0.15 * masked
    layouts = [
        Blocks(s, tuple(np.arange(0, n - s + 1, step or s) for n in shape), step is None)
        for s in sorted(sides)
    ]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(rows, "BAND_PIXELS", 64)
        patch.setattr(blocks, "MOST_TABULATED", tabulated)
        found = block_scatter(Field(values, valid), layouts)
    for layout in layouts:
        means, variances = found[layout.side]
        wanted = naive(np.where(valid, values, np.nan), layout)
        assert (means.size, means.variance, variances.variance) == pytest.approx(
            wanted, rel=1e-5, nan_ok=True
        )
