"""Stage 5: how a region differs from its surroundings, in words."""

from __future__ import annotations

import math

from texstat_cli.engine.boxes import widened
from texstat_cli.engine.morphology import grown
from texstat_cli.methods.scan import traits
from texstat_cli.methods.scan.findings import Outline
from texstat_cli.methods.scan.masks import is_slender
from texstat_cli.methods.scan.texture.outline import MARGIN, Kind
from texstat_cli.methods.scan.tiles import Picture


def described(outline: Outline, kind: Kind, picture: Picture) -> tuple[str, ...]:
    """Compare a region's traits with those of the ring round it, so that shading does not enter."""
    box = widened(outline.box, MARGIN, picture.values.shape)
    near = picture.crop(box)
    inside = outline.over(box)
    ring = grown(inside, MARGIN) & ~inside & near.known
    if not ring.any():
        return ("other texture",)
    unit = float(near.kept().std(dtype=float)) or 1.0
    centre = float(near.values[ring].mean(dtype=float))
    own, rest = (
        traits.traits(traits.moments(near, part, centre, unit).sum((1, 2)), centre, unit)
        for part in (inside, ring)
    )
    changes = traits.clarity(own - rest, math.exp(rest[traits.CONTRAST]))
    if kind == "texture":
        return traits.words_for(changes)
    changes[traits.STRUCTURE] = 0
    words = traits.words_for(changes)
    if is_slender(inside):
        return ("bright line" if changes[traits.BRIGHTNESS] > 0 else "dark line",)
    return words
