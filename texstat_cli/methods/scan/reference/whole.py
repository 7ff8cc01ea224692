"""A part that differs all over has no peak. Its traits give it away."""

import math
from typing import NamedTuple

import numpy as np

from texstat_cli.engine.arrays import Array, pool
from texstat_cli.engine.boxes import whole_box
from texstat_cli.engine.field import Field
from texstat_cli.engine.rows import mapped
from texstat_cli.methods.distributions import Variance
from texstat_cli.methods.scan import tiles, traits
from texstat_cli.methods.scan.findings import Outline
from texstat_cli.methods.scan.regions import label_image
from texstat_cli.results.scan import Reference

# Within an image, the traits' scatter is measured over this many blocks each way.
BLOCKS = 4
SHARE = 0.2
# A brushed part may lie this many radians off, and still be good.
ASKEW = math.radians(25)


class Traits(NamedTuple):
    """A field's traits, and the variance that one pixel's worth of area gives each."""

    values: Array
    unit_variances: Array
    area: float


def field_traits(field: Field) -> Traits:
    """Measure the traits of a whole field, and their scatter within it."""
    centre = field.centre
    unit = float(field.glimpse.std(dtype=float)) or 1.0
    sums = []
    for strip in tiles.strips(field.shape, 0, 2 * traits.STEPS[-1]):
        for picture in tiles.read_strip(field, strip):
            cells = traits.moments(picture, picture.known, centre, unit)
            block = (1, *(-(-length // BLOCKS) for length in cells.shape[1:]))
            sums.append(pool(cells, block).reshape(len(cells), -1).T)
    blocks = np.concatenate(sums)
    areas = blocks[:, 0]
    is_full = areas >= areas.max() / 2
    each = np.array([traits.traits(block, centre, unit) for block in blocks[is_full]])
    unit_variances = each.var(0, ddof=len(each) > 1) * areas[is_full].mean()
    return Traits(traits.traits(blocks.sum(0), centre, unit), unit_variances, float(areas.sum()))


def judge_whole(
    field: Field, outlines: list[Outline], reference: Reference, limit: float
) -> tuple[list[Outline], float]:
    """Test a field's traits against those of the good images, by a t test for each."""
    local = [outline for outline in outlines if 2 * outline.area < field.size]
    own = field_traits(_outside(field, local))
    # A grey part may meet a reference in colour, or a part in colour a grey reference.
    shared = min(len(own.values), len(reference.traits))
    changes = _aligned(own.values, reference)[:shared] - reference.traits[:shared]
    tails = _p_values(changes, own.area, reference)
    tails *= shared / share_of(reference)
    count = float(tails.min())
    if count >= limit:
        return outlines, count
    sizes = traits.clarity(changes, math.exp(reference.traits[traits.CONTRAST]))
    words = traits.words_for(sizes * (tails < limit))
    everywhere = Outline(
        whole_box(field.shape),
        np.broadcast_to(True, field.shape),
        count,
        differs=tuple(f"{word} all over" for word in words),
    )
    return [*local, everywhere], count


def share_of(reference: Reference | None) -> float:
    """Give this test's share of alpha, against 1 for the search. A memory sees most of it too."""
    return 0 if reference is None else SHARE if reference.memory else 1


def _aligned(values: Array, reference: Reference) -> Array:
    """Turn a part's direction to that of the good images, if it is only a little askew."""
    own, usual = (np.array(each)[traits.SHAPE].view(complex) for each in (values, reference.traits))
    turn = np.angle(usual @ own.conj())
    aligned = values.copy()
    if abs(turn) <= 2 * ASKEW:
        aligned[traits.SHAPE] = (own * np.exp(1j * turn)).view(float)
    return aligned


def _outside(field: Field, outlines: list[Outline]) -> Field:
    return (
        field.with_mask(mapped(label_image(outlines, field), np.logical_not)) if outlines else field
    )


def _p_values(changes: Array, area: float, reference: Reference) -> Array:
    """With Satterthwaite's degrees of freedom for the sum of two variances."""
    count = reference.images
    within = np.square(reference.within[: len(changes)])
    between = np.square(reference.between[: len(changes)])
    # Good images may differ by more than their texture explains, as the light does between shots.
    from_shots = np.maximum(between - within / reference.area, 0) * (1 + 1 / count)
    from_texture = within * (1 / max(area, 1) + 1 / (count * reference.area)) + 1e-24
    variances = [
        Variance(texture, count * (BLOCKS**2 - 1)) + Variance(shots, max(count - 1, 1))
        for texture, shots in zip(from_texture, from_shots, strict=True)
    ]
    return np.array(list(map(Variance.p_value, variances, changes, strict=True)))
