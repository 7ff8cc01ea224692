"""Warnings about a picture's grey levels: clipping, and a segmentation that has been blurred."""

import numpy as np

from texstat_cli.engine.arrays import Array
from texstat_cli.engine.field import Band, Field
from texstat_cli.engine.labels import labels_of, strips_of

# Past this share of clipped pixels, the mean and the variance are no longer the specimen's.
SATURATED = 0.05
# With no more levels than this, black is a count or a label, and not clipping.
FEW_LEVELS = 16
# A blurred segmentation has this share of its pixels at one level,
COMMONEST = 0.15
# and this share near the level of some phase: within a tenth of the grey range.
NEAR_PHASES = 0.7
NEAR = 0.1
# Of the pixels outside its commonest phase, at most this share are near no level.
MOST_BLURRED = 0.6
# Of the pixels near a phase's level, this share lie in patches without any noise;
FLAT = 0.2
# or this share at black and white, where clipping hides some of a JPEG's ringing.
FLAT_AT_ENDS = 0.03
# A phase has at least this share of the pixels in such patches.
RAREST = 0.001


def level_warnings(field: Field) -> tuple[str, ...]:
    """Look for grey levels that would mislead."""
    if field.segmented:
        return ()
    phases = _phase_levels(field) if field.ndim > 1 else None
    if phases is not None and labels_of(field) is None:
        between = ",".join(f"{level:.4g}" for level in (phases[1:] + phases[:-1]) / 2)
        return (
            "looks like a segmentation that was resized or saved as JPEG. "
            f"For its phases, give --threshold {between}.",
        )
    return _saturation(field)


def _phase_levels(field: Field) -> Array | None:
    """The levels that a blurred segmentation had; None if the field is not of that kind."""
    if np.unique(field.glimpse, return_counts=True)[1].max() < COMMONEST * field.glimpse.size:
        return None
    strips = strips_of(field)
    seen = np.concatenate([strip.kept() for strip in strips]).astype(float)
    if not seen.size or (np.ptp(seen) < FEW_LEVELS and np.all(seen % 1 == 0)):  # low counts
        return None
    levels, counts = np.unique(
        np.concatenate([_flat_pixels(strip) for strip in strips]), return_counts=True
    )
    reach = NEAR * np.ptp(seen)
    phases: list[float] = []
    explained = []
    for rank in np.argsort(-counts)[: np.count_nonzero(counts >= RAREST * seen.size)]:
        level = float(levels[rank])
        near = np.count_nonzero(np.abs(seen - level) <= reach)
        flat = FLAT_AT_ENDS if level in (seen.min(), seen.max()) else FLAT
        if counts[rank] >= flat * near and all(abs(level - other) > 2 * reach for other in phases):
            phases.append(level)
            explained.append(near / seen.size)
    if len(phases) < 2 or sum(explained) < NEAR_PHASES:
        return None
    # A grey specimen on a plain surround may have a few flat patches too.
    rest = 1 - max(explained)
    return np.sort(phases) if 1 - sum(explained) <= MOST_BLURRED * rest else None


def _flat_pixels(strip: Band) -> Array:
    """The valid values that equal the next pixel along both axes."""
    values, valid = strip
    corner = values[:-1, :-1]
    flat = (corner == values[1:, :-1]) & (corner == values[:-1, 1:])
    return np.asarray(corner[flat if valid is None else flat & valid[:-1, :-1]])


def _saturation(field: Field) -> tuple[str, ...]:
    if field.values.dtype.kind != "u":
        return ()
    seen = field.glimpse
    white = 2 ** max(8, int(seen.max()).bit_length()) - 1
    if np.mean((seen == 0) | (seen == white)) < SATURATED / 2:
        return ()
    if len(np.unique(seen)) <= FEW_LEVELS or labels_of(field) is not None:
        return ()

    sample = field.sample(2**17)
    remedies = {0: " If that is a surround, and is not listed as left out, give --ignore-value 0."}
    return tuple(
        f"{share:.0%} of the pixels are saturated at {level}.{remedies.get(level, '')}"
        for level in (0, white)
        if (share := np.mean(sample == level)) > SATURATED
    )
