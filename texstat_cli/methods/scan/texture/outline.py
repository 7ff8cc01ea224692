"""Stage 4: from the ground that a window found to the pixels of the defect itself.

The sharpest account that holds is taken: a patch of another tone, then a line, then a patch of
another texture.
"""

import math
from dataclasses import replace
from typing import Literal

import numpy as np

from texstat_cli.engine.arrays import Array
from texstat_cli.engine.boxes import Box, widened, within
from texstat_cli.engine.morphology import closed, connected_to, depth_in, grown, length_of
from texstat_cli.methods.scan.findings import Outline
from texstat_cli.methods.scan.grids import at_pixels, blurred, filled, is_slender
from texstat_cli.methods.scan.texture.features import ENERGY_LEVEL, Features
from texstat_cli.methods.scan.texture.lines import LENGTH
from texstat_cli.methods.scan.texture.maps import ORDINARY_PEAK, WINDOW, Key
from texstat_cli.methods.scan.texture.norm import discriminant, fit_normal, picked

Kind = Literal["tone", "line", "texture"]

# A defect is sought this many pixels beyond its ground, and its surroundings lie there.
MARGIN = 32
# A tone is clear if it lies this many standard deviations from its surroundings.
CLEAR = 3.0
# One that lies this many away accounts for any ground, however far its windows spread it.
GROSS = 200.0
# A sharp outline accounts for its ground if this share of that lies within `REACH` pixels of it.
ACCOUNTED = 0.75
REACH = 12


def outlined(ground: Outline, features: Features, maps: dict[Key, Array]) -> tuple[Outline, Kind]:
    """Outline what raised the score over some ground."""
    outline, kind = _within_margin(ground, MARGIN, features, maps)
    if kind == "texture":
        return outline, kind
    if _runs_out(outline, features):
        # A crack may raise the score at one spot only. The rest of it is followed from there.
        farther, same_kind = _within_margin(ground, 8 * MARGIN, features, maps)
        outline = farther if same_kind == kind else outline
    mask = filled(closed(outline.mask, REACH // 2)) & features.valid[outline.box]
    return replace(outline, mask=mask), kind


def sharpened(part: Outline, features: Features) -> tuple[Outline, Kind]:
    """Give a large `part` the border of its tone, if in these `features` it is all of one."""
    box = widened(part.box, MARGIN, features.valid.shape)
    valid = features.valid[box]
    inside = part.over(box)
    mask = _by_tone(features.flat.channels[box], grown(inside, REACH) & valid, valid)
    if mask is None:
        return part, "texture"
    return Outline(box, filled(closed(mask, REACH // 2)) & valid, part.count), "tone"


def _runs_out(outline: Outline, features: Features) -> bool:
    """Whether it meets a side of its box that is not the picture's."""
    beyond = widened(outline.trimmed().box, 1, features.valid.shape)
    pairs = zip(beyond, outline.box, strict=True)
    return any(side.start < box.start or side.stop > box.stop for side, box in pairs)


def _within_margin(
    ground: Outline, margin: int, features: Features, maps: dict[Key, Array]
) -> tuple[Outline, Kind]:
    box = widened(ground.box, margin, features.valid.shape)
    valid = features.valid[box]
    inside = ground.over(box) & valid
    mask = _by_tone(features.flat.channels[box], inside, valid)
    if mask is not None:
        return Outline(box, mask, ground.count), "tone"
    mask = _by_lines(maps, box, inside, valid)
    if mask is not None:
        return Outline(box, mask, ground.count), "line"
    mask = _by_texture(features, box, inside, valid)
    return Outline(box, mask if mask.any() else inside, ground.count), "texture"


def _accounts_for(mask: Array, ground: Array, least_reach: int = REACH) -> bool:
    """A gross defect raises the score further out, so its reach grows with its size."""
    reach = max(least_reach, round(math.sqrt(np.count_nonzero(mask)) / 4))
    return bool(grown(mask, reach)[ground].mean() >= ACCOUNTED)


def _by_tone(channels: Array, ground: Array, valid: Array) -> Array | None:
    """Half way between the colour of the defect and that of its surroundings."""
    around = valid & ~ground
    if not (ground.any() and around.any()):
        return None
    for sigma in (0.4 * WINDOW, WINDOW):
        smooth = blurred(np.ascontiguousarray(channels), sigma)
        usual = fit_normal(picked(smooth, around))
        distances = usual.distances(smooth)
        core = ground & (distances >= np.quantile(distances[ground], 0.9))
        for _ in range(3):
            towards = discriminant(smooth, usual, picked(smooth, core))
            core = ground & (towards > 0.5)
        mask = connected_to(valid & (towards > 0.5), ground & (towards >= 0.9))
        # A patch of higher contrast has dark specks too, but the rest of it is not ordinary.
        rest = towards[ground & ~grown(mask, 2)]
        noise = towards[around].std()
        rest_is_ordinary = np.square(rest).sum() <= len(rest) / CLEAR**2
        # A speck far clearer than it need be is felt by the widest windows too.
        reach = 2 * REACH if CLEAR**2 * noise < 1 else REACH
        is_whole = GROSS * noise < 1 or _accounts_for(mask, ground, reach)
        if mask.any() and CLEAR * noise < 1 and rest_is_ordinary and is_whole:
            return mask
    return None


def _by_lines(maps: dict[Key, Array], box: Box, ground: Array, valid: Array) -> Array | None:
    """The ridges of the two finest line maps, down to half their height: a quarter in squares."""
    if not ground.any():
        return None
    strength = (maps["lines", 0][box] + at_pixels(maps["lines", 1], 2, box)) / 2
    top = float(np.quantile(strength[ground], 0.98))
    mask = connected_to(
        valid & (strength > max(top / 4, ORDINARY_PEAK)), ground & (strength >= top)
    )
    # The filter draws any speck out to its own length.
    is_line = mask.any() and length_of(mask) > 2 * LENGTH and is_slender(mask)
    return mask if is_line and _accounts_for(mask, ground) else None


def _by_texture(features: Features, box: Box, ground: Array, valid: Array) -> Array:
    """Energies are averaged without a logarithm, so they are half way on the edge itself."""
    level = features.levels[ENERGY_LEVEL]
    step = level.step
    cells = tuple(slice(-(-side.start // step), -(-side.stop // step)) for side in box)
    on_grid = tuple(slice(-side.start % step, None, step) for side in box)
    seed = ground[on_grid]
    around = valid[on_grid] & ~seed
    if not (seed.any() and around.any()):
        return ground
    radius = depth_in(seed).max()
    vectors = np.dstack([level.channels[cells], features.energies[cells]])
    smooth = blurred(vectors, min(max(radius / 4, 1), 2 * WINDOW))
    outside = picked(smooth, around)
    inside = picked(smooth, seed)
    # Fisher's pooled covariance, with equal weight on the two sides.
    scatter = np.resize(inside - inside.mean(0), outside.shape)
    pooled = fit_normal(np.vstack([outside, outside.mean(0) + scatter]))
    towards = discriminant(smooth, pooled, inside)
    corner = tuple(slice(side.start * step, side.stop * step) for side in cells)
    return connected_to(valid & (at_pixels(towards, step, within(box, corner)) > 0.5), ground)
